#pragma once

#include "reference/kernels/result.hpp"

namespace tensorproof {

namespace rules {
inline const Rule determinant_square{"det.square", Force::must_reject,
                                     "The last two dims are those of square matrices.",
                                     "an operand that is no square matrix"};
inline const Rule determinant_of_nothing{"det.of-nothing", Force::should_hold,
                                         "A matrix of no rows has determinant 1, as in NumPy."};
}  // namespace rules

namespace kernels {

/// The bound admits elimination with partial pivoting by rows or by columns, a product of the
/// pivots that goes through their logarithms, and expansion by cofactors up to order 8.
Result determinant(const Tensor& x);

}  // namespace kernels
}  // namespace tensorproof
