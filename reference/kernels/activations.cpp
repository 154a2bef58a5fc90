#include "reference/kernels/activations.hpp"

#include <algorithm>
#include <cmath>

namespace tensorproof::functions {
namespace {

const Rule overflow_on_the_way{
    "activation.overflow-on-the-way", Force::should_hold,
    "An activation is finite wherever its value is, though its formula as written overflows."};
const Rule whole_bias{"shrink.whole-bias", Force::unspecified,
                      "Integers are shrunk by a bias that is a value of their dtype."};

using Formula = std::function<Bounded(const Bounded& x)>;

struct Activation {
  Formula formula;
  Formula slope;
  /// Whether it is made of elementary functions, and so is approximate even where it gives x or 0.
  bool smooth = true;
  /// The largest value that the formula as written meets, if that can be larger than the result.
  std::function<Real(const Real& x)> peak{};
  /// What the formula's last branch gives to NaN, which fails every comparison.
  std::optional<double> otherwise{};
};

/// Activations are often fitted for a small absolute error, and their constants held in float32.
/// Either is only imprecise.
Leeway rough(DType dtype) {
  if (dtype != DType::float64) {
    return {loose_budget(dtype), 4 * relative_budget(Elementary::tanh, dtype)};
  }
  const Leeway single = rough(DType::float32);
  return {single.abs / format(dtype).epsilon(), single.abs};
}

Image settled(const Activation& f, const Real& x, DType dtype) {
  const Bounded y = f.formula({dtype, x});
  const Expected expected = settle(dtype, {}, std::span(&y, 1));
  Image image{.value = expected.value.as<Tensor>()[0],
              .tolerance = Leeway{.abs = expected.tolerance.value_or(Tolerance{}).abs_at(0)}};
  if (!expected.choices.empty()) image.choices.emplace();
  if (f.smooth || y.error != 0 || (y.value != 0 && y.value != x)) image.loose = rough(dtype);
  return image;
}

Image activate(const Activation& f, double x, DType dtype) {
  if (std::isnan(x)) {
    Image image{.value = double{NAN}, .tolerance = Leeway{}, .caveat = &rules::ieee_special_value};
    if (f.otherwise) image.choices = {image.value, round_to(dtype, *f.otherwise)};
    return image;
  }
  Image image = settled(f, x, dtype);
  const double y = std::get<double>(image.value);
  if (std::isinf(x) && std::isnan(y)) {
    // The formula multiplies infinity by 0, or divides it by itself. Its limit is as right.
    const Real far = pow(Real(2), Real(2000)) * std::copysign(1.0, x);
    const double limit = f.formula({dtype, far}).value.to(dtype);
    image = {limit, std::vector<Element>{limit, double{NAN}}, Leeway{}, rough(dtype)};
  }
  if (f.peak && std::isinf(f.peak(x).to(dtype))) image.caveat = &overflow_on_the_way;
  if (std::isinf(x) || !std::isfinite(y)) image.caveat = &rules::ieee_special_value;
  return image;
}

UnaryKernel kernel_of(std::string_view name, const Activation& f) {
  return {.name = name,
          .on_reals = [f](double x, DType dtype) { return activate(f, x, dtype); },
          .slope = f.slope,
          .loose_slope = rough,
          .formula = f.formula};
}

Bounded zero(const Bounded& x) { return {x.dtype, 0}; }
Bounded half(const Bounded& x) { return {x.dtype, 0.5}; }
Bounded tanh(const Bounded& x) { return through(mpfr_tanh, Elementary::tanh, x); }

bool straddles(const Bounded& x, const Bounded& corner) {
  return x.value.is_finite() && abs(x.value - corner.value) <= x.error + corner.error;
}

/// `above` if x > corner, else `below`. Where rounding could turn the comparison, either.
Bounded branch(const Bounded& x, const Bounded& corner, const Bounded& below,
               const Bounded& above) {
  Bounded taken = x.value > corner.value ? above : below;
  if (straddles(x, corner) && x.error + corner.error > 0) {
    taken.error = abs(above.value - below.value) + max(above.error, below.error);
  }
  return taken;
}

/// The same for a derivative, which the corner itself does not have.
Bounded slope_branch(const Bounded& x, const Bounded& corner, const Bounded& below,
                     const Bounded& above) {
  return straddles(x, corner) ? kink(x) : branch(x, corner, below, above);
}

Bounded clamp(const Bounded& x, const Bounded& lower, const Bounded& upper) {
  return branch(x, lower, lower, branch(x, upper, x, upper));
}

Bounded clamp_slope(const Bounded& x, const Bounded& lower, const Bounded& upper) {
  return slope_branch(x, lower, zero(x), slope_branch(x, upper, one(x), zero(x)));
}

/// `rough`, a difference of numbers near 1, with its true value. Far into the tail that it ends
/// in, the cancellation is total, so every sound way gives 0 or about that value.
Bounded tail(Bounded rough, const Real& value) {
  const double u = format(rough.dtype).unit_roundoff();
  rough.value = value;
  if (value < u * u * u) rough.error = value;
  return rough;
}

Real logistic(const Real& x) { return Real(1) / (Real(1) + exp(-x)); }

/// 1 / (1 + exp(-x)) or exp(x) / (1 + exp(x)): an exp, a sum, and a quotient in up to two steps.
/// Where exp(-x) overflows the value is below the normal range, and may be flushed.
Bounded sigmoid_of(const Bounded& x) {
  const Real value = logistic(x.value);
  const Real brought =
      x.error == 0 ? Real(0)
                   : max(logistic(x.value + x.error) - value, value - logistic(x.value - x.error));
  return finish(x.dtype, value, brought,
                relative_budget(Elementary::exp, x.dtype) + (2 * format(x.dtype).epsilon()));
}

/// log(1 + exp(x)), or max(x, 0) + log1p(exp(-|x|)). The sum with 1 costs an absolute rounding.
Bounded softplus_of(const Bounded& x) {
  const double u = format(x.dtype).unit_roundoff();
  const Real value = max(x.value, 0) + log1p(exp(-abs(x.value)));
  const Real brought =
      (logistic(x.value + x.error) * (x.error + relative_budget(Elementary::exp, x.dtype))) + u;
  return tail(finish(x.dtype, value, brought, relative_budget(Elementary::log, x.dtype) + u),
              value);
}

/// gamma x for x > 0, else gamma (alpha exp(x / width) - alpha).
UnaryKernel exponential_unit(std::string_view name, double alpha, double gamma, double width) {
  const auto left = [=](const Bounded& x) {
    const Bounded scale = constant(x, alpha);
    const Bounded t = x / constant(x, width);
    Bounded y = constant(x, gamma) * ((scale * through(mpfr_exp, Elementary::exp, t)) - scale);
    y.value = Real::apply(mpfr_expm1, t.value) * alpha * gamma;
    return regrouped(y, 1);
  };
  return kernel_of(
      name, {[=](const Bounded& x) { return x.value >= 0 ? constant(x, gamma) * x : left(x); },
             [=](const Bounded& x) {
               // From the output, as (y + gamma alpha) / width.
               const Bounded gain = constant(x, gamma);
               const Bounded slope = (left(x) + (gain * constant(x, alpha))) / constant(x, width);
               return slope_branch(x, zero(x), slope, gain);
             }});
}

Bounded hard_sigmoid_argument(const Bounded& x, const Real& alpha, double beta) {
  return regrouped((constant(x, alpha) * x) + constant(x, beta), 2);
}

/// `x`, kept to where a function of it has not yet gone flat in any dtype.
Bounded kept_to(double limit, const Bounded& x) {
  return clamp(x, {x.dtype, -limit}, {x.dtype, limit});
}

/// The normal distribution function, (1 + erf(x / sqrt(2))) / 2.
Bounded normal_share(const Bounded& x) {
  const Bounded t = kept_to(64, x) / constant(x, sqrt(Real(2)));
  const Bounded sum = one(x) + through(mpfr_erf, Elementary::erf, t);
  return half(x) * (t.value > -4 ? sum : tail(sum, Real::apply(mpfr_erfc, -t.value)));
}

Bounded root_of_two_over_pi(const Bounded& x) { return constant(x, sqrt(Real(2) / pi())); }
Bounded cubic_weight(const Bounded& x) { return constant(x, Real(44715) / 1e6); }

/// sqrt(2 / pi) (x + 0.044715 x^3)
Bounded gelu_cubic(const Bounded& whole) {
  const Bounded x = kept_to(32, whole);
  return regrouped(root_of_two_over_pi(x) * (x + (cubic_weight(x) * x * x * x)), 2);
}

Bounded tanh_share(const Bounded& x) {
  const Bounded t = gelu_cubic(x);
  return half(x) * tail(one(x) + tanh(t), logistic(t.value * 2) * 2);
}

Real doubled(const Real& x) { return max(x, 0) * 2; }

}  // namespace

UnaryKernel relu() {
  UnaryKernel kernel = kernel_of(
      "relu", {[](const Bounded& x) { return branch(x, zero(x), zero(x), x); },
               [](const Bounded& x) { return slope_branch(x, zero(x), zero(x), one(x)); }, false});
  kernel.on_integers = [](Int x, DType /*dtype*/) { return Image{std::max<Int>(x, 0)}; };
  return kernel;
}

UnaryKernel relu6() {
  UnaryKernel kernel = hard_tanh(0, 6);
  kernel.name = "relu6";
  return kernel;
}

UnaryKernel leaky_relu(double alpha) {
  return kernel_of(
      "leaky_relu",
      {[=](const Bounded& x) { return x.value >= 0 ? x : constant(x, alpha) * x; },
       [=](const Bounded& x) { return slope_branch(x, zero(x), constant(x, alpha), one(x)); },
       false});
}

UnaryKernel hard_tanh(double lower, double upper) {
  return kernel_of(
      "hardtanh",
      {[=](const Bounded& x) { return clamp(x, constant(x, lower), constant(x, upper)); },
       [=](const Bounded& x) { return clamp_slope(x, constant(x, lower), constant(x, upper)); },
       false});
}

UnaryKernel thresholded_relu(double threshold, double otherwise) {
  return kernel_of("thresholded_relu",
                   {.formula =
                        [=](const Bounded& x) {
                          return branch(x, constant(x, threshold), constant(x, otherwise), x);
                        },
                    .slope =
                        [=](const Bounded& x) {
                          return slope_branch(x, constant(x, threshold), zero(x), one(x));
                        },
                    .smooth = false,
                    .otherwise = otherwise});
}

UnaryKernel shrink(double threshold, double bias) {
  const auto size = [](const Bounded& x) { return x.value < 0 ? -x : x; };
  UnaryKernel kernel = kernel_of(
      "shrink", {.formula =
                     [=](const Bounded& x) {
                       const Bounded shrunk = x - constant(x, x.value < 0 ? -bias : bias);
                       return branch(size(x), constant(x, threshold), zero(x), shrunk);
                     },
                 .slope =
                     [=](const Bounded& x) {
                       return slope_branch(size(x), constant(x, threshold), zero(x), one(x));
                     },
                 .smooth = false,
                 .otherwise = 0.0});
  kernel.on_integers = [=](Int x, DType dtype) {
    const Int step = std::get<Int>(convert(bias, dtype));
    require(static_cast<double>(step) == bias, whole_bias);
    const auto bound = static_cast<Int>(std::min(threshold, 0x1p64));
    if (x >= -bound && x <= bound) return Image{Int{0}};
    return Image{x < 0 ? x + step : x - step};
  };
  return kernel;
}

UnaryKernel hard_sigmoid(const Real& alpha, double beta) {
  return kernel_of("hardsigmoid",
                   {[=](const Bounded& x) {
                      return clamp(hard_sigmoid_argument(x, alpha, beta), zero(x), one(x));
                    },
                    [=](const Bounded& x) {
                      return clamp_slope(hard_sigmoid_argument(x, alpha, beta), zero(x), one(x)) *
                             constant(x, alpha);
                    },
                    false});
}

UnaryKernel hard_swish() {
  const auto gate = [](const Bounded& x) { return hard_sigmoid_argument(x, Real(1) / 6, 0.5); };
  return kernel_of(
      "hardswish",
      {[=](const Bounded& x) { return regrouped(x * clamp(gate(x), zero(x), one(x)), 3); },
       [=](const Bounded& x) {
         const Bounded inside = hard_sigmoid_argument(x, Real(1) / 3, 0.5);
         return slope_branch(gate(x), zero(x), zero(x),
                             slope_branch(gate(x), one(x), inside, one(x)));
       },
       false});
}

UnaryKernel elu(double alpha) { return exponential_unit("elu", alpha, 1, 1); }
UnaryKernel selu(double alpha, double gamma) { return exponential_unit("selu", alpha, gamma, 1); }
UnaryKernel celu(double alpha) { return exponential_unit("celu", alpha, 1, alpha); }

UnaryKernel sigmoid() {
  return kernel_of("sigmoid", {sigmoid_of, [](const Bounded& x) {
                                 const Bounded y = sigmoid_of(x);
                                 return y * (one(x) - y);
                               }});
}

UnaryKernel log_sigmoid() {
  return kernel_of("log_sigmoid", {.formula = [](const Bounded& x) { return -softplus_of(-x); },
                                   .slope =
                                       [](const Bounded& x) {
                                         Bounded slope = sigmoid_of(-x);
                                         slope.error += sigmoid_of(x).error;  // for 1 - sigmoid(x)
                                         return slope;
                                       },
                                   .peak = [](const Real& x) { return exp(-x); }});
}

UnaryKernel softsign() {
  const auto size = [](const Bounded& x) { return Bounded{x.dtype, abs(x.value)}; };
  return kernel_of("softsign", {[=](const Bounded& x) {
                                  // A sum and a quotient, whose divisor rounds down if it is near
                                  // overflow.
                                  return regrouped({x.dtype, x.value / (abs(x.value) + 1)}, 4);
                                },
                                [=](const Bounded& x) {
                                  const Bounded divisor = one(x) + size(x);
                                  return (one(x) / divisor) -
                                         regrouped(size(x) / divisor / divisor, 3);
                                }});
}

UnaryKernel tanh_shrink() {
  return kernel_of("tanhshrink", {[](const Bounded& x) { return x - tanh(x); },
                                  [](const Bounded& x) {
                                    // As g - g (1 - y^2), whose product rounds at the size of g.
                                    const Bounded y = tanh(x);
                                    return one(x) - regrouped(one(x) - (y * y), 2);
                                  }});
}

UnaryKernel softplus(double beta, std::optional<double> threshold) {
  const auto scaled = [=](const Bounded& x) { return constant(x, beta) * x; };
  return kernel_of("softplus",
                   {.formula =
                        [=](const Bounded& x) {
                          const Bounded curve = softplus_of(scaled(x));
                          const Bounded y = beta == 1 ? curve : curve / constant(x, beta);
                          return threshold ? branch(scaled(x), constant(x, *threshold), y, x) : y;
                        },
                    .slope =
                        [=](const Bounded& x) {
                          const Bounded slope = sigmoid_of(scaled(x));
                          return threshold ? slope_branch(scaled(x), constant(x, *threshold), slope,
                                                          one(x))
                                           : slope;
                        },
                    .peak =
                        [=](const Real& x) {
                          return x * beta > threshold.value_or(HUGE_VAL) ? x : exp(x * beta);
                        }});
}

UnaryKernel swish(double alpha) {
  return kernel_of("swish",
                   {[=](const Bounded& x) { return x * sigmoid_of(constant(x, alpha) * x); },
                    [=](const Bounded& x) {
                      const Bounded t = constant(x, alpha) * x;
                      const Bounded gate = sigmoid_of(t);
                      return gate + regrouped(t * gate * (one(x) - gate), 2);
                    }});
}

UnaryKernel mish() {
  // Far to the right the gate is 1, whether or not exp overflows.
  const auto gate = [](const Bounded& x) {
    return tanh(softplus_of(x.value > 64 ? Bounded{x.dtype, 64} : x));
  };
  return kernel_of("mish", {[=](const Bounded& x) { return x * gate(x); },
                            [=](const Bounded& x) {
                              const Bounded y = gate(x);
                              return y + regrouped(x * sigmoid_of(x) * (one(x) - (y * y)), 2);
                            }});
}

UnaryKernel gelu() {
  return kernel_of("gelu", {.formula = [](const Bounded& x) { return x * normal_share(x); },
                            .slope =
                                [](const Bounded& x) {
                                  const Bounded density = constant(x, Real(1) / sqrt(pi() * 2)) *
                                                          exp(-regrouped(half(x) * x * x, 4));
                                  return normal_share(x) + regrouped(x * density, 2);
                                },
                            .peak = doubled});
}

UnaryKernel gelu_by_tanh() {
  return kernel_of(
      "gelu", {.formula = [](const Bounded& x) { return x * tanh_share(x); },
               .slope =
                   [](const Bounded& x) {
                     const Bounded y = tanh(gelu_cubic(x));
                     const Bounded inner = root_of_two_over_pi(x) *
                                           (one(x) + (constant(x, 3) * cubic_weight(x) * x * x));
                     return tanh_share(x) + regrouped(half(x) * x * (one(x) - (y * y)) * inner, 2);
                   },
               .peak = doubled});
}

}  // namespace tensorproof::functions
