#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "reference/kernels/error_growth.hpp"

namespace tensorproof::kernels {

/// A sum of products, as its factors come in.
class Dot {
 public:
  explicit Dot(DType dtype) : dtype_(dtype) {}

  void add(double x, double y) {
    factors_.emplace_back(x, y);
    whole_ = whole_ && x == std::trunc(x) && y == std::trunc(y);
    magnitude_ += std::abs(x * y);
    total_ += x * y;
  }

  [[nodiscard]] Bounded value() const {
    if (is_exact()) return {dtype_, total_};
    std::vector<Bounded> terms;
    terms.reserve(factors_.size());
    for (const auto& [x, y] : factors_) terms.push_back(Bounded{dtype_, x} * Bounded{dtype_, y});
    return sum(terms, dtype_);
  }

  /// alpha * this + beta * addend. A backend may scale either operand, or any partial sum, and may
  /// start from the addend, so each term meets up to four roundings besides those of the sum.
  [[nodiscard]] Bounded scaled(double alpha, double beta, double addend) const {
    const auto factor = [&](double x) { return rounded({DType::float64, x}, dtype_); };
    const Bounded added = factor(beta) * Bounded{dtype_, addend};
    Bounded result = sum(std::array{factor(alpha) * value(), added}, dtype_);
    if (!result.value.is_finite()) return result;
    const Real magnitude = (abs(Real(alpha)) * magnitude_) + abs(added.value);
    long unit = 0;
    for (const Real& x : {Real(alpha), added.value})
      unit = x == 0 ? unit : std::min(unit, x.last_bit());
    if (is_exact() &&
        magnitude < std::ldexp(1.0, format(dtype_).precision + static_cast<int>(unit)))
      return result;
    result.error = max(result.error, error_growth(factors_.size() + 4, dtype_) * magnitude);
    return result;
  }

  /// Whole numbers whose every partial sum the dtype holds.
  [[nodiscard]] bool is_exact() const {
    return whole_ && magnitude_ < std::ldexp(1.0, format(dtype_).precision);
  }

 private:
  DType dtype_;
  std::vector<std::pair<double, double>> factors_;
  bool whole_ = true;
  double magnitude_ = 0;
  double total_ = 0;
};

}  // namespace tensorproof::kernels
