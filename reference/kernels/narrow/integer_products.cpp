#include "reference/kernels/narrow/integer_products.hpp"

#include <algorithm>
#include <cmath>

#include "reference/kernels/broadcast.hpp"
#include "reference/kernels/elementwise.hpp"

namespace tensorproof::kernels {
namespace {

/// `combine` of each element of `x` and of `other`, which broadcasts to it.
Tensor combined(const Tensor& x, const Tensor& other, double (*combine)(double, double)) {
  if (!x.has_data() || !other.has_data()) return {DType::float64, x.shape()};
  const Tensor spread = broadcast_to(other, x.shape());
  return {DType::float64, x.shape(),
          [&](std::size_t i) { return combine(real_at(x, i), real_at(spread, i)); }};
}

Tensor sizes_of_elements(const Tensor& x) {
  return combined(x, x, [](double value, double /*same*/) { return std::abs(value); });
}

bool is_a_power_of_two(double x) { return std::abs(x) == std::ldexp(1.0, std::ilogb(x)); }

struct Scales {
  double a;
  double b;
  double y;
  DType dtype;

  [[nodiscard]] double factor() const { return a * b / y; }

  /// How far the factor is off when it is worked out in the scales' own dtype, in any order.
  [[nodiscard]] double factor_error() const {
    const auto held = [this](double x) { return round_to(dtype, x); };
    double error = 0;
    for (const double near : {held(a * b) / y, a * held(b / y), held(a / y) * b}) {
      error = std::max(error, std::abs(held(near) - factor()));
    }
    return error;
  }
};

/// How far a sound computation of total * factor can land from it.
double rescaling_error(double total, double magnitude, std::int64_t terms, const Scales& scales) {
  const double steps = total * scales.factor();
  const double unit = format(DType::float32).unit_roundoff();
  double error = std::abs(total) * scales.factor_error();
  const bool sums_exactly =
      total == std::trunc(total) && magnitude == std::trunc(magnitude) && magnitude < 1 / unit;
  if (!sums_exactly || !is_a_power_of_two(scales.a) || !is_a_power_of_two(scales.b) ||
      !is_a_power_of_two(scales.y)) {
    // Operands that are dequantized first bring two roundings a term, and the scaling two more.
    const double growth = static_cast<double>(terms + 4) * unit;
    error +=
        growth < 0.5 ? growth / (1 - growth) * magnitude * std::abs(scales.factor()) : HUGE_VAL;
  }
  if (error > 0 || round_to(scales.dtype, steps) != steps) {
    error += std::abs(steps) * format(scales.dtype).epsilon();
  }
  return error;
}

Candidates integers_between(double low, double high, double zero_point, DType dtype) {
  Candidates right;
  const Int last = quantized_integer(high, zero_point, dtype);
  for (Int y = quantized_integer(low, zero_point, dtype); y <= last; ++y) right.emplace_back(y);
  return right;
}

/// The zero point may be added before or after a rounding to `dtype`.
Candidates floats_between(double low, double high, double zero_point, DType dtype) {
  const auto ends = [&](double steps) {
    return std::minmax({round_saturating(dtype, steps + zero_point),
                        round_saturating(dtype, round_to(DType::float32, steps + zero_point)),
                        round_saturating(dtype, round_significand(dtype, steps) + zero_point)});
  };
  const double first = ends(low).first;
  const double last = ends(high).second;
  if (first == last && first != 0) return {first};
  Candidates right;
  for (std::uint64_t pattern = 0; pattern < 1ULL << bits(dtype); ++pattern) {
    const double y = std::get<double>(from_bits(dtype, pattern));
    if (y >= first && y <= last) right.emplace_back(y);
  }
  return right;
}

}  // namespace

Tensor centred(const Tensor& x, const std::optional<Tensor>& zero_point) {
  if (!zero_point) return convert(x, DType::float64);
  return combined(x, *zero_point, [](double value, double zero) { return value - zero; });
}

QuantizedSums quantized_sums(const Bilinear& product, const Tensor& a, const Tensor& b,
                             std::int64_t terms) {
  return {product(a, b), product(sizes_of_elements(a), sizes_of_elements(b)), terms};
}

QuantizedSums with_bias(const QuantizedSums& sums, const Tensor& bias) {
  return {
      combined(sums.total, bias, [](double sum, double term) { return sum + term; }),
      combined(sums.magnitude, bias, [](double sum, double term) { return sum + std::abs(term); }),
      sums.terms + 1};
}

Result as_int32(const QuantizedSums& sums) {
  Result result = exactly(convert(sums.total, DType::int32));
  if (std::ranges::any_of(sums.magnitude.reals(), [](double size) { return size >= 0x1p31; })) {
    result.caveats.push_back(&rules::integer_wraps);
  }
  return result;
}

Result requantize(const QuantizedSums& sums, const Rescaling& by) {
  const Shape& shape = sums.total.shape();
  const DType dtype = by.y_zero_point.dtype();
  if (!sums.total.has_data() || !by.a_scale.has_data() || !by.b_scale.has_data() ||
      !by.y_scale.has_data() || !by.y_zero_point.has_data()) {
    return exactly(Tensor(dtype, shape));
  }
  const Tensor a_scale = broadcast_to(by.a_scale, shape);
  const Tensor b_scale = broadcast_to(by.b_scale, shape);
  const double y_scale = real_at(by.y_scale, 0);
  const double zero_point = real_at(by.y_zero_point, 0);
  require(std::isfinite(y_scale) && y_scale != 0, rules::scale_divides);
  const auto finite = [](double scale) { return std::isfinite(scale); };
  require(std::ranges::all_of(by.a_scale.reals(), finite) &&
              std::ranges::all_of(by.b_scale.reals(), finite),
          rules::scale_finite);
  return {{one_of(dtype, shape, true, [&](std::size_t i) -> Candidates {
    const Scales scales{a_scale.reals()[i], b_scale.reals()[i], y_scale, by.y_scale.dtype()};
    const double total = sums.total.reals()[i];
    const double magnitude = sums.magnitude.reals()[i];
    const double steps = total * scales.factor();
    if (!std::isfinite(steps + zero_point) || magnitude >= 0x1p31) return {};
    double error = steps == 0 && magnitude * scales.factor() == 0
                       ? 0
                       : rescaling_error(total, magnitude, sums.terms, scales);
    if (!std::isfinite(error)) return {};
    if (!by.ties_to_even) error += std::abs(steps) * 0x1p-40;
    return (is_floating(dtype) ? floats_between : integers_between)(steps - error, steps + error,
                                                                    zero_point, dtype);
  })}};
}

}  // namespace tensorproof::kernels
