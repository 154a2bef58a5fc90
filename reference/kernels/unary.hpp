#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "reference/core/bounded.hpp"
#include "reference/kernels/result.hpp"

namespace tensorproof {

namespace rules {
inline const Rule ieee_special_value{
    "function.special-value", Force::should_hold,
    "At NaN, an infinity, a pole or an exact point such as exp(0), outside its domain and on "
    "overflow, a function gives what IEEE 754 and NumPy give."};
inline const Rule ieee_signed_zero{
    "function.signed-zero", Force::should_hold,
    "Negation flips the sign of a zero, and rounding to zero keeps the sign, as in IEEE 754."};
}  // namespace rules

/// How far one element may stray: `ulp` units in the last place, plus `abs`.
struct Leeway {
  double ulp = 0;
  double abs = 0;
};

/// What a function makes of one element.
struct Image {
  Element value;
  /// Every right value, if there are several. An empty list admits any.
  std::optional<std::vector<Element>> choices{};
  std::optional<Leeway> tolerance{};
  std::optional<Leeway> loose{};
  const Rule* caveat = nullptr;
  /// The rule without which the value would only have to be near. It is invoked for a tensor of
  /// nothing but such elements; beside others they are judged by tolerance, at the others' level.
  const Rule* exact_by = nullptr;
};

/// The mathematics of an elementwise operator of one operand. Each function is told the operand's
/// dtype, and is empty if the operator has no meaning for that kind of dtype.
struct UnaryKernel {
  std::string_view name;
  std::function<Image(Int, DType)> on_integers{};  ///< the value is wrapped afterwards
  std::function<Image(double, DType)> on_reals{};
  std::function<Image(Complex, DType)> on_complexes{};
  /// The derivative, written as autograd systems compute it, so that its bound admits their
  /// cancellations. Its error is infinite at a kink.
  std::function<Bounded(const Bounded& x)> slope{};
  /// What is only imprecise in a derivative; by default, `loose_budget` or an underflow.
  Leeway (*loose_slope)(DType) = nullptr;
  DType (*result_dtype)(DType) = [](DType operand) { return operand; };
  /// An activation before it is rounded and judged, for a layer that goes on computing with it.
  std::function<Bounded(const Bounded& x)> formula{};
};

namespace kernels {

Result map_elements(const UnaryKernel& kernel, const Tensor& x);

/// Elements at which the function or its derivative is not a number are left unjudged.
Expected map_elements_gradient(const UnaryKernel& kernel, const Tensor& x, const Tensor& cotangent);

}  // namespace kernels

/// Words in which formulas and derivatives are written.
namespace functions {

using MpfrFunction = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

Real pi();

/// `value` as an operand beside `x`, with the error of rounding it to that dtype.
Bounded constant(const Bounded& x, const Real& value);

inline Bounded one(const Bounded& x) { return {x.dtype, 1}; }

/// One call of `function` within its budget. It must be monotonic within the error of `x`.
Bounded through(MpfrFunction function, Elementary budget, const Bounded& x);

/// `x` with room for `count` more roundings, for the other ways to group a product.
Bounded regrouped(Bounded x, int count);

/// A derivative where there is none.
Bounded kink(const Bounded& x);

}  // namespace functions
}  // namespace tensorproof
