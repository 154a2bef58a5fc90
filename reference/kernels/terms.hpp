#pragma once

#include <cstddef>

#include "reference/core/bounded.hpp"

namespace tensorproof::kernels {

/// A long sum of products. Its value is exact, and its bound is kept in doubles, which makes it
/// many times quicker than a `sum` of `Bounded` terms.
class Terms {
 public:
  void add(double x, double y);
  void add(const Bounded& x, double y);

  /// The sum in any order, fused or not. With `more` roundings of each term, such as those of a
  /// factor that may be applied before, during or after the sum, it is never exact.
  [[nodiscard]] Bounded total(DType dtype, std::size_t more = 0) const;

 private:
  double whole_ = 0;  ///< the sum of the terms that are small integers
  Real rest_;
  bool all_whole_ = true;
  std::size_t count_ = 0;  ///< of terms that are not 0
  double magnitude_ = 0;
  double brought_ = 0;
};

}  // namespace tensorproof::kernels
