#include "reference/kernels/narrow/narrow_cast.hpp"

#include <algorithm>
#include <cmath>

#include "reference/kernels/cast.hpp"

namespace tensorproof::kernels {
namespace {

struct Narrowed {
  Candidates right;
  const Rule* caveat = nullptr;
};

/// ONNX's notes round to the nearest even, where NumPy cuts the fraction off.
Narrowed to_narrow_integer(double x, DType dtype) {
  const bool fits =
      x >= static_cast<double>(lowest(dtype)) && x <= static_cast<double>(highest(dtype));
  if (!fits) return {};
  return {{static_cast<Int>(x), static_cast<Int>(std::nearbyint(x))},
          x == std::trunc(x) ? nullptr : &rules::cast_truncates};
}

double power_of_two_near(double x, PowerRounding rounding) {
  if (x == 0 || std::isinf(x)) return x;
  const double below = std::ldexp(1.0, std::ilogb(x));
  if (rounding == PowerRounding::down || x == below) return below;
  return rounding == PowerRounding::up || x / below >= 1.5 ? 2 * below : below;
}

Narrowed to_scale(double x, const Narrowing& how) {
  if (std::isnan(x)) return {{double{NAN}}};
  if (std::signbit(x)) return {};
  const FloatFormat range = format(DType::float8_e8m0fnu);
  const auto clamped = [&](double y) {
    return std::clamp(y, range.smallest_normal(), range.largest());
  };
  const double power = power_of_two_near(x, how.rounding);
  if (clamped(x) == x) return {{power}};
  Narrowed narrowed{{how.saturate ? clamped(x) : double{NAN}}};
  if (how.rounding == (how.saturate ? PowerRounding::up : PowerRounding::nearest)) return narrowed;
  if (clamped(power) == power) narrowed.right.emplace_back(power);
  narrowed.caveat = &rules::scale_out_of_range;
  return narrowed;
}

Narrowed to_float8(double x, DType dtype, const Narrowing& how) {
  const bool stays_out = std::isinf(x) && !how.infinity_saturates &&
                         format(dtype).specials == Specials::nan_for_negative_zero;
  return {{how.saturate && !stays_out ? round_saturating(dtype, x) : round_to(dtype, x)}};
}

Narrowed to_finite_float(double x, DType dtype) {
  const double largest = format(dtype).largest();
  if (std::isnan(x)) return {{largest, -largest, 0.0, -0.0}, &rules::narrow_saturates};
  const double nearest = round_to(dtype, x);
  if (std::abs(x) > largest) return {{nearest}, &rules::narrow_saturates};
  // Only float4 has a note that gives its rounding.
  return {{nearest}, nearest == x || dtype == DType::float4_e2m1fn ? nullptr : &rules::cast_rounds};
}

Narrowed narrowed_real(double x, DType dtype, const Narrowing& how) {
  if (is_integer(dtype)) return to_narrow_integer(x, dtype);
  if (dtype == DType::float8_e8m0fnu) return to_scale(x, how);
  return dtypes::float8s.contains(dtype) ? to_float8(x, dtype, how) : to_finite_float(x, dtype);
}

/// An integer past 2^53 keeps a sticky last bit, so that only the next step rounds.
double real_for_rounding(const Element& element) {
  const Int* integer = std::get_if<Int>(&element);
  if (integer == nullptr) return std::get<double>(element);
  Int size = *integer < 0 ? -*integer : *integer;
  int shift = 0;
  for (; size >= Int{1} << 53; ++shift) size = (size >> 1) | (size & 1);
  return std::ldexp(static_cast<double>(*integer < 0 ? -size : size), shift);
}

Narrowed narrowed_element(const Element& element, DType dtype, const Narrowing& how) {
  if (is_integer(dtype) && std::holds_alternative<Int>(element)) return {{convert(element, dtype)}};
  const double x = real_for_rounding(element);
  Narrowed narrowed = narrowed_real(x, dtype, how);
  // As among the wider dtypes, rounding twice by way of float32 is only a warning.
  const Narrowed twice = narrowed_real(round_to(DType::float32, x), dtype, how);
  if (narrowed.caveat == nullptr && !narrowed.right.empty() &&
      !std::ranges::equal(narrowed.right, twice.right, identical)) {
    narrowed.caveat = &rules::cast_rounds;
  }
  return narrowed;
}

}  // namespace

Expected one_of(DType dtype, const Shape& shape, bool has_data,
                const std::function<Candidates(std::size_t)>& candidates) {
  if (!has_data) return {Tensor(dtype, shape)};
  Expected expected;
  expected.value = Tensor(dtype, shape, [&](std::size_t i) {
    Candidates right;
    for (const Element& one : candidates(i)) {
      const auto same = [&](const Element& other) { return identical(one, other); };
      if (std::ranges::none_of(right, same)) right.push_back(one);
    }
    if (right.size() != 1) expected.choices[i] = right;
    return right.empty() ? convert(Int{0}, dtype) : right.front();
  });
  return expected;
}

double round_saturating(DType floating, double value) {
  const double largest = format(floating).largest();
  return round_to(floating, std::clamp(value, -largest, largest));
}

Result narrow_cast(const Tensor& x, DType narrow, const Narrowing& how) {
  Result result;
  result.outputs.push_back(one_of(narrow, x.shape(), x.has_data(), [&](std::size_t i) {
    Narrowed narrowed = narrowed_element(x[i], narrow, how);
    // A cast to the same dtype may be left out, and then no infinity saturates.
    if (x.dtype() == narrow) narrowed.right.push_back(x[i]);
    if (narrowed.caveat != nullptr && std::ranges::count(result.caveats, narrowed.caveat) == 0) {
      result.caveats.push_back(narrowed.caveat);
    }
    return std::move(narrowed.right);
  }));
  return result;
}

}  // namespace tensorproof::kernels
