#include "reference/kernels/terms.hpp"

#include <cmath>

#include "reference/kernels/error_growth.hpp"

namespace tensorproof::kernels {

void Terms::add(double x, double y) {
  if ((x == 0 || y == 0) && std::isfinite(x + y)) return;
  ++count_;
  const double size = std::abs(x * y);
  if (std::isfinite(x) && std::isfinite(y)) magnitude_ += size;
  // 2^24 such terms still add up exactly.
  if (size < 0x1p28 && x == std::trunc(x) && y == std::trunc(y)) {
    whole_ += x * y;
  } else {
    all_whole_ = false;
    rest_ += Real(x) * y;
  }
}

void Terms::add(const Bounded& x, double y) {
  if (y == 0 && x.value.is_finite() && x.error.is_finite()) return;
  ++count_;
  all_whole_ = false;
  rest_ += x.value * y;
  const double error = x.error.is_finite() ? x.error.ceiling() * std::abs(y) : HUGE_VAL;
  brought_ += error;
  if (x.value.is_finite()) magnitude_ += std::abs(x.value.ceiling() * y) + error;
}

Bounded Terms::total(DType dtype, std::size_t more) const {
  const FloatFormat floats = format(dtype);
  const Real value = rest_ + whole_;
  if (count_ == 0) return {dtype, 0};
  if (all_whole_ && more == 0 && magnitude_ <= std::ldexp(1.0, floats.precision)) {
    return {dtype, value};
  }
  const auto roundings = static_cast<double>(count_ + more);
  const double share = roundings * floats.unit_roundoff();
  const double growth =
      share < 0.125 ? share / (1 - share) : error_growth(count_ + more, dtype).ceiling();
  // Each product and each partial sum may be flushed to zero.
  const double error =
      brought_ + (growth * magnitude_) + (2 * roundings * floats.smallest_normal());
  if (magnitude_ + error > floats.largest() || std::isnan(error)) return {dtype, value, HUGE_VAL};
  return {dtype, value, value.is_finite() ? error : 0};
}

}  // namespace tensorproof::kernels
