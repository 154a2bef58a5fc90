#include "reference/kernels/cast.hpp"

#include <algorithm>
#include <cmath>

#include "reference/kernels/elementwise.hpp"

namespace tensorproof::kernels {
namespace {

bool fits(double value, DType integer) {
  // The largest 64-bit integers are no doubles, so the comparison is made in integers.
  return std::abs(value) <= 0x1p64 && static_cast<Int>(std::floor(value)) >= lowest(integer) &&
         static_cast<Int>(std::ceil(value)) <= highest(integer);
}

/// The rule that a real element's conversion to `dtype` rests on, unless it is beyond doubt.
const Rule* caveat_of(const Element& element, DType dtype, CastOverflow overflow) {
  if (dtype == DType::boolean) return nullptr;
  const bool specified = overflow == CastOverflow::specified;
  const Int* integer = std::get_if<Int>(&element);
  const double real = std::get<double>(convert(element, DType::float64));
  if (is_integer(dtype)) {
    if (integer == nullptr) return real == std::trunc(real) ? nullptr : &rules::cast_truncates;
    return specified || wrap_to(dtype, *integer) == *integer ? nullptr : &rules::integer_wraps;
  }
  const double result = std::get<double>(convert(element, dtype));
  const bool exact = integer != nullptr
                         ? std::isfinite(result) && static_cast<Int>(result) == *integer
                         : identical(result, real);
  const bool far_out = std::abs(real) / 2 >= std::ldexp(1.0, format(dtype).max_exponent);
  return exact || (specified && far_out) ? nullptr : &rules::cast_rounds;
}

}  // namespace

Result cast(const Tensor& x, DType dtype, CastOverflow overflow) {
  require(!is_complex(x.dtype()) || is_complex(dtype) || dtype == DType::boolean,
          rules::cast_keeps_imaginary);
  Result result = exactly(convert(x, dtype));
  if (!x.has_data()) return result;
  const Tensor parts = parts_of(x);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (is_floating(x.dtype()) && is_integer(dtype) && !fits(x.reals()[i], dtype)) {
      result.outputs.front().choices[i] = {};
      continue;
    }
    const Rule* caveat = caveat_of(parts[i], part_dtype(dtype), overflow);
    if (caveat != nullptr && std::ranges::count(result.caveats, caveat) == 0) {
      result.caveats.push_back(caveat);
    }
  }
  return result;
}

Result bitcast(const Tensor& x, DType dtype) {
  const bool one_is_bool = (x.dtype() == DType::boolean) != (dtype == DType::boolean);
  require(bits(x.dtype()) == bits(dtype),
          one_is_bool ? rules::bitcast_bool_width : rules::bitcast_same_width);
  const auto reread = [&](std::size_t i) { return from_bits(dtype, to_bits(x.dtype(), x[i])); };
  Result result =
      exactly(x.has_data() ? Tensor(dtype, x.shape(), reread) : Tensor(dtype, x.shape()));
  if (one_is_bool) result.caveats.push_back(&rules::bitcast_bool);
  const bool has_payloads = is_floating(x.dtype()) && format(x.dtype()).specials == Specials::ieee;
  for (std::size_t i = 0; x.has_data() && dtype != x.dtype() && i < x.size(); ++i) {
    const bool open = (has_payloads && std::isnan(x.reals()[i])) ||
                      (dtype == DType::boolean && to_bits(x.dtype(), x[i]) > 1);
    if (open) result.outputs.front().choices[i] = {};
  }
  return result;
}

}  // namespace tensorproof::kernels
