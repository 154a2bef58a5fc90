#pragma once

#include "reference/kernels/elementwise.hpp"

namespace tensorproof::kernels {

/// a / b, correctly rounded; of integers, cut towards zero.
BinaryKernel divide();

/// The same, where nothing is said of rounding: a product with the reciprocal is only imprecise.
BinaryKernel divide_or_scale();

/// The whole part of a / b. Of floats, the quotient may or may not be rounded first.
BinaryKernel floor_divide();
BinaryKernel trunc_divide();

/// Python's %, which has the sign of b.
BinaryKernel remainder();

/// C's fmod, which has the sign of a.
BinaryKernel fmod();

/// For a text that defines `leftover` as a - quotient(a, b) * b, which rounds the product. That
/// passes too, where the result has the promised sign and size.
BinaryKernel or_by_quotient(BinaryKernel leftover, const BinaryKernel& quotient);

}  // namespace tensorproof::kernels
