#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <variant>

#include "reference/core/dtype.hpp"

namespace tensorproof {

using Complex = std::complex<double>;

/// One element of a tensor. A bool is an integer.
using Element = std::variant<Int, double, Complex>;

/// The nearest value of a floating dtype, ties to even, rounded once. A narrow dtype that has no
/// infinity gives NaN for one, and a dtype that has neither gives its largest value for both.
double round_to(DType floating, double value);
double round_to(DType floating, Int value);

/// The nearest number that has the precision of `floating`, however far past its largest value.
double round_significand(DType floating, double value);

/// The value that is congruent to `value` in an integer dtype; for bool, whether it is non-zero.
Int wrap_to(DType dtype, Int value);

/// Rounds or wraps. To bool it tests for non-zero, and to a real dtype it keeps the real part. A
/// float is cut towards zero to make an integer; the caller sees to it that the result is in range.
Element convert(const Element& element, DType dtype);

/// The gap from |value| to the next larger magnitude; for zero, the smallest subnormal.
double ulp(DType floating, double value);

bool is_subnormal(DType floating, double value);
bool is_negative_zero(double value);

/// Equal, with the two zeros told apart, and any NaN matching any other.
bool identical(const Element& a, const Element& b);

/// A real element's bit pattern in `dtype`, in the low bits.
std::uint64_t to_bits(DType dtype, const Element& element);
Element from_bits(DType dtype, std::uint64_t pattern);

/// "3", "1.5", "-0.0", "NaN", "-Infinity", "(1.0, -2.0)"
std::string describe(const Element& element);

}  // namespace tensorproof
