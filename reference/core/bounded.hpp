#pragma once

#include <cstddef>
#include <span>

#include "reference/core/budgets.hpp"
#include "reference/core/real.hpp"
#include "reference/core/value.hpp"

namespace tensorproof {

/// An exact value, and how far from it a sound computation in `dtype` can land.
/// A kernel written on these derives its own tolerance. An infinite error means that some sound
/// computation overflows on the way, so that the value cannot be judged.
struct Bounded {
  DType dtype;
  Real value;
  Real error{};
};

Bounded operator+(const Bounded& a, const Bounded& b);
Bounded operator-(const Bounded& a, const Bounded& b);
Bounded operator*(const Bounded& a, const Bounded& b);
/// Also as a product with the reciprocal, which is how compilers divide by a constant.
Bounded operator/(const Bounded& a, const Bounded& b);
inline Bounded operator-(const Bounded& x) { return {x.dtype, -x.value, x.error}; }
Bounded sqrt(const Bounded& x);
Bounded exp(const Bounded& x);
Bounded log(const Bounded& x);

/// The error that `x` brings into the next operation: infinite if `x` may have overflowed.
Real carried(const Bounded& x);

/// The result of an operation that is exact to `relative`, with the error that its operands
/// `brought`. The bound also lets a backend flush the result to zero.
Bounded finish(DType dtype, const Real& value, const Real& brought, double relative);

/// `x` after one more rounding, to `dtype`.
Bounded rounded(const Bounded& x, DType dtype);

/// What a sum may lose to a flush on account of `term`. A normal number with bits below the normal
/// range can leave a subnormal partial sum. A subnormal one has its own error, or a caveat.
double flush_loss(const Real& term, DType dtype);

/// The sum in any order and grouping. It has no error if every order is exact.
Bounded sum(std::span<const Bounded> terms, DType dtype);

/// How many of `terms` can move their sum: the others together stay below one rounding of it.
std::size_t significant_terms(std::span<const Bounded> terms, DType dtype);

/// Rounds each value once, and turns its error into the tolerance of that element.
Expected settle(DType dtype, const Shape& shape, std::span<const Bounded> elements);

}  // namespace tensorproof
