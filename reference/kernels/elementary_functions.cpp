#include "reference/kernels/elementary_functions.hpp"

#include <cmath>
#include <cstdint>

#include "reference/kernels/complex_functions.hpp"

namespace tensorproof::functions {
namespace {

const Rule gradual_underflow{"function.underflow", Force::should_hold,
                             "A result below the normal range is not flushed to zero."};
const Rule long_pi{"function.argument-reduction", Force::should_hold,
                   "sin, cos and tan stay accurate for arguments past 2^13, and tan beside a pole, "
                   "which takes many more bits of pi than the dtype has."};

/// How a function's ordinary algorithms lose accuracy where its value is near 0.
enum class NearZero : std::uint8_t {
  relative,  ///< they do not, or keeping it is the function's purpose
  absolute,  ///< a textbook formula cancels there, which is only imprecise
  periodic,  ///< the same, and the argument is reduced by multiples of pi
};

struct Function {
  MpfrFunction exact;
  Elementary budget;
  NearZero near_zero = NearZero::relative;
};

/// The points at which IEEE 754 and the Array API give the result outright.
bool is_special(double x, const Real& y) {
  if (!std::isfinite(x) || x == 0 || std::abs(x) == 1) {
    return !y.is_finite() || y == 0 || abs(y) == 1;
  }
  return std::isnan(y.to(DType::float64));
}

const Rule* caveat_of(const Function& function, double x, double y, DType dtype) {
  if (std::isinf(y)) return &rules::ieee_special_value;
  if (function.near_zero == NearZero::periodic && (std::abs(x) > 0x1p13 || std::abs(y) > 0x1p13)) {
    return &long_pi;
  }
  const double least = format(dtype).smallest_normal();
  const bool underflows =
      y != 0 && std::abs(y) < least * (1 + relative_budget(function.budget, dtype));
  return underflows ? &gradual_underflow : nullptr;
}

Image approximation(const Function& function, double x, DType dtype) {
  const Real exact = Real::apply(function.exact, Real(x));
  const double y = exact.to(dtype);
  if (is_special(x, exact)) {
    const bool finite = std::isfinite(x) && std::isfinite(y);
    return {.value = y,
            .caveat = finite ? nullptr : &rules::ieee_special_value,
            .exact_by = &rules::ieee_special_value};
  }
  Image image{
      .value = y,
      .tolerance = Leeway{ulp_budget(function.budget, dtype)},
      .loose = Leeway{loose_budget(dtype)},
      .caveat = std::isinf(x) ? &rules::ieee_special_value : caveat_of(function, x, y, dtype)};
  if (function.near_zero != NearZero::relative) {
    // The ulp of what cancels: a term below 4, or an argument that is reduced to below 2 pi.
    const double epsilons = function.near_zero == NearZero::periodic ? 4 : 2;
    image.loose = Leeway{loose_budget(dtype), epsilons * format(dtype).epsilon()};
  }
  if (function.near_zero == NearZero::relative && std::abs(y) < format(dtype).smallest_normal()) {
    // Vector code often clamps its argument, and so stops short of 0.
    image.loose = Leeway{loose_budget(dtype), format(dtype).smallest_normal()};
  }
  // An expected infinity is exact, so one within the budget of the largest value needs a choice.
  const double shrunk = (exact * (1 - relative_budget(function.budget, dtype))).to(dtype);
  if (std::isinf(y) && std::isfinite(shrunk)) {
    image.choices = {y, std::copysign(format(dtype).largest(), y)};
  }
  return image;
}

UnaryKernel elementary(std::string_view name, Function function, Image (*complex)(Complex, DType),
                       Bounded (*slope)(const Bounded&)) {
  return {
      .name = name,
      .on_reals = [function](double x, DType dtype) { return approximation(function, x, dtype); },
      .on_complexes = complex,
      .slope = slope};
}

/// 1 / sqrt(x), in two steps or in one.
Bounded over_root(const Bounded& x) {
  Bounded result = one(x) / sqrt(x);
  result.error += abs(result.value) * relative_budget(Elementary::rsqrt, x.dtype);
  return result;
}

/// MPFR gives +infinity for -0, where IEEE 754 has -infinity.
int reciprocal_root(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return mpfr_zero_p(x) != 0 ? mpfr_ui_div(result, 1, x, rounding)
                             : mpfr_rec_sqrt(result, x, rounding);
}

}  // namespace

UnaryKernel exp() {
  return elementary("exp", {mpfr_exp, Elementary::exp}, complex_exp,
                    [](const Bounded& x) { return exp(x); });
}

UnaryKernel expm1() {
  return elementary("expm1", {mpfr_expm1, Elementary::expm1}, complex_expm1, [](const Bounded& x) {
    Bounded slope = through(mpfr_expm1, Elementary::expm1, x) + one(x);
    slope.error = max(slope.error, exp(x).error);
    return slope;
  });
}

UnaryKernel log() {
  return elementary("log", {mpfr_log, Elementary::log}, complex_log,
                    [](const Bounded& x) { return one(x) / x; });
}

UnaryKernel log1p() {
  return elementary("log1p", {mpfr_log1p, Elementary::log1p}, complex_log1p,
                    [](const Bounded& x) { return one(x) / (one(x) + x); });
}

UnaryKernel log2() {
  return elementary("log2", {mpfr_log2, Elementary::log2}, complex_log2,
                    [](const Bounded& x) { return one(x) / (x * constant(x, log(Real(2)))); });
}

UnaryKernel log10() {
  return elementary("log10", {mpfr_log10, Elementary::log10}, complex_log10,
                    [](const Bounded& x) { return one(x) / (x * constant(x, log(Real(10)))); });
}

UnaryKernel rsqrt() {
  return elementary("rsqrt", {reciprocal_root, Elementary::rsqrt}, nullptr, [](const Bounded& x) {
    const Bounded y = over_root(x);
    return constant(x, -0.5) * y * y * y;
  });
}

UnaryKernel sin() {
  return elementary("sin", {mpfr_sin, Elementary::sin, NearZero::periodic}, complex_sin,
                    [](const Bounded& x) { return through(mpfr_cos, Elementary::cos, x); });
}

UnaryKernel cos() {
  return elementary("cos", {mpfr_cos, Elementary::cos, NearZero::periodic}, complex_cos,
                    [](const Bounded& x) { return -through(mpfr_sin, Elementary::sin, x); });
}

UnaryKernel tan() {
  return elementary("tan", {mpfr_tan, Elementary::tan, NearZero::periodic}, complex_tan,
                    [](const Bounded& x) {
                      const Bounded y = through(mpfr_tan, Elementary::tan, x);
                      const Bounded cosine = through(mpfr_cos, Elementary::cos, x);
                      Bounded slope = one(x) + (y * y);
                      slope.error = max(slope.error, (one(x) / (cosine * cosine)).error);
                      return slope;
                    });
}

UnaryKernel asin() {
  return elementary("asin", {mpfr_asin, Elementary::asin, NearZero::absolute}, complex_asin,
                    [](const Bounded& x) { return over_root(one(x) - (x * x)); });
}

UnaryKernel acos() {
  return elementary("acos", {mpfr_acos, Elementary::acos, NearZero::absolute}, complex_acos,
                    [](const Bounded& x) { return -over_root(one(x) - (x * x)); });
}

UnaryKernel atan() {
  return elementary("atan", {mpfr_atan, Elementary::atan, NearZero::absolute}, complex_atan,
                    [](const Bounded& x) { return one(x) / (one(x) + (x * x)); });
}

UnaryKernel sinh() {
  return elementary("sinh", {mpfr_sinh, Elementary::sinh, NearZero::absolute}, complex_sinh,
                    [](const Bounded& x) { return through(mpfr_cosh, Elementary::cosh, x); });
}

UnaryKernel cosh() {
  return elementary("cosh", {mpfr_cosh, Elementary::cosh}, complex_cosh,
                    [](const Bounded& x) { return through(mpfr_sinh, Elementary::sinh, x); });
}

UnaryKernel tanh() {
  return elementary("tanh", {mpfr_tanh, Elementary::tanh, NearZero::absolute}, complex_tanh,
                    [](const Bounded& x) {
                      const Bounded y = through(mpfr_tanh, Elementary::tanh, x);
                      return one(x) - (y * y);
                    });
}

UnaryKernel asinh() {
  return elementary("asinh", {mpfr_asinh, Elementary::asinh, NearZero::absolute}, complex_asinh,
                    [](const Bounded& x) { return over_root((x * x) + one(x)); });
}

UnaryKernel acosh() {
  return elementary("acosh", {mpfr_acosh, Elementary::acosh, NearZero::absolute}, complex_acosh,
                    [](const Bounded& x) { return over_root((x * x) - one(x)); });
}

UnaryKernel atanh() {
  return elementary("atanh", {mpfr_atanh, Elementary::atanh, NearZero::absolute}, complex_atanh,
                    [](const Bounded& x) { return regrouped(one(x) / (one(x) - (x * x)), 2); });
}

UnaryKernel erf() {
  UnaryKernel kernel = elementary(
      "erf", {mpfr_erf, Elementary::erf, NearZero::absolute}, nullptr,
      [](const Bounded& x) { return constant(x, Real(2) / sqrt(pi())) * exp(-(x * x)); });
  kernel.on_integers = [](Int x, DType /*dtype*/) {
    const Int limit = x < 0 ? -1 : 1;
    return x == 0 ? Image{x} : Image{limit, std::vector<Element>{limit, Int{0}}};
  };
  return kernel;
}

}  // namespace tensorproof::functions
