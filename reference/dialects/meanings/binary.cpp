#include "reference/dialects/meanings/binary.hpp"

#include <algorithm>
#include <cmath>

#include "reference/kernels/arithmetic.hpp"
#include "reference/kernels/bivariate.hpp"
#include "reference/kernels/comparison.hpp"
#include "reference/kernels/sampling/answers.hpp"

namespace tensorproof {
namespace {

const Rule alpha_fits{"add.alpha-fits", Force::unspecified,
                      "alpha is a value of the result's dtype, and a bool only if that is bool."};
const Rule known_operation{"elementwise.known-operation", Force::must_reject,
                           "A direction or a rounding mode is one that the operator defines.",
                           "an unknown direction or rounding mode"};
const Rule has_operand{"variadic.has-operand", Force::must_reject, "There is at least one operand.",
                       "no operands"};
const Rule whole_exponent{"pow.whole-exponent", Force::unspecified,
                          "An integer is raised to a whole number, or else has a power below 64."};
const Rule exact_float_exponent{
    "pow.float-exponent-exact", Force::should_hold,
    "An integer raised to a whole floating exponent is the exact power."};

/// An operand of another dtype beside a half float may stay in float32 until the result is rounded.
std::vector<Tensor> operand_conversions(const Tensor& x, DType dtype) {
  std::vector<Tensor> ways = conversions(x, dtype);
  if (dtypes::half_floats.contains(dtype) && x.dtype() != dtype) {
    ways.push_back(convert(x, DType::float32));
  }
  return ways;
}

/// Every combination of the ways in which each operand may reach `dtype`.
std::vector<Converted> ways_into(DType dtype, const List& operands) {
  std::vector<Converted> ways{{{}, dtype}};
  for (const Value& operand : operands) {
    const std::vector<Tensor> forms = operand_conversions(as_tensor(operand), dtype);
    for (const Converted& partial : std::exchange(ways, {})) {
      for (const Tensor& form : forms) {
        Converted& way = ways.emplace_back(partial);
        way.operands.push_back(form);
        if (form.dtype() != dtype) way.working = form.dtype();
      }
    }
  }
  return ways;
}

Backward backward_of(const BinaryGradient& gradient) {
  if (!gradient) return {};
  return [gradient](const Arguments& arguments, const List& cotangents) {
    const auto terms = [&](std::span<const Bounded> pair, const Bounded& g) {
      const auto [of_a, of_b] = gradient(pair[0], pair[1], g);
      return std::vector{of_a, of_b};
    };
    return kernels::elementwise_gradient(terms, arguments.operands, cotangents[0].as<Tensor>());
  };
}

bool suits(const Value& alpha, DType dtype) {
  const Element given = as_tensor(alpha)[0];
  if (alpha.is<bool>()) return dtype == DType::boolean;
  if (is_floating(dtype)) return std::isfinite(std::get<double>(convert(given, dtype)));
  return alpha.is<Int>() && convert(given, dtype) == given;
}

/// `kernel`, which is a + sign * b, with b scaled by alpha.
Meaning with_alpha(const BinaryKernel& kernel, int sign, const Promotion& promote) {
  const Meaning plain = meanings::binary(kernel, promote);
  const auto scale = [sign](const Arguments& arguments) -> Element {
    const Element alpha = as_tensor(arguments[Role::alpha])[0];
    if (const Int* integer = std::get_if<Int>(&alpha)) return sign * *integer;
    return sign * std::get<double>(alpha);
  };
  return {families::binary, plain.kernel,
          [=](const Arguments& arguments) {
            const DType dtype = promote(arguments.operands);
            require(!arguments[Role::alpha].is<Complex>() && suits(arguments[Role::alpha], dtype),
                    alpha_fits);
            if (std::get<double>(convert(scale(arguments), DType::float64)) == sign) {
              return plain.forward(arguments);
            }
            const std::vector<Tensor> operands = arguments.tensors();
            return kernels::add_scaled(operands[0], operands[1], scale(arguments), dtype);
          },
          [=](const Arguments& arguments, const List& cotangents) {
            return backward_of(kernels::add_scaled_gradient(scale(arguments)))(arguments,
                                                                               cotangents);
          }};
}

/// No text says how a root becomes an integer, and one that is a little low is truncated.
Result integer_root(const Tensor& base, const Tensor& exponent) {
  const Converted wide{{convert(base, DType::float64), convert(exponent, DType::float64)},
                       DType::float64};
  const Result real = kernels::elementwise(kernels::power(), std::array{wide}, DType::float64);
  const auto& roots = real.outputs.front().value.as<Tensor>();
  for (const double x : roots.reals()) require(x >= 0 && x < 64, whole_exponent);
  const auto truncated = [&](double shift) {
    return Expected{Tensor(base.dtype(), roots.shape(), [&](std::size_t i) {
      return static_cast<Int>(roots.reals()[i] + shift);
    })};
  };
  return {{kernels::either_reading(std::array{truncated(0), truncated(-0.25), truncated(0.75)})}};
}

Result integer_power(const Tensor& base, const Tensor& exponent) {
  const auto has_fraction = [](double x) { return std::isfinite(x) && x != std::trunc(x); };
  if (std::ranges::any_of(exponent.reals(), has_fraction)) return integer_root(base, exponent);
  for (const double x : exponent.reals()) {
    require(x == std::trunc(x) && std::abs(x) < 0x1p63, whole_exponent);
  }
  const bool floating = is_floating(exponent.dtype());
  const Converted whole{{base, floating ? convert(exponent, DType::int64) : exponent},
                        base.dtype()};
  Result result = kernels::elementwise(kernels::power(), std::array{whole}, base.dtype());
  if (floating && exponent.has_data()) result.caveats.push_back(&exact_float_exponent);
  return result;
}

/// The exponent may be taken as it is, or first be rounded to the base's dtype or to float32.
Result floating_power(const Tensor& base, const Tensor& exponent) {
  const DType dtype = base.dtype();
  std::vector<Converted> ways{{{base, convert(exponent, DType::float64)}, dtype}};
  if (exponent.dtype() != dtype) {
    ways.push_back({{base, convert(exponent, dtype)}, dtype});
    if (bits(dtype) < 32) ways.push_back({{base, convert(exponent, DType::float32)}, dtype});
  }
  return kernels::elementwise(kernels::power(), ways, dtype);
}

bool names_the_same(const Value& a, const Value& b) {
  if (a.index() != b.index()) return false;
  if (a.is<bool>()) return a.as<bool>() == b.as<bool>();
  return !a.is<std::string>() || a.as<std::string>() == b.as<std::string>();
}

/// The operands of a clip that are given, and where among them each bound is.
struct Clip {
  List operands;
  std::optional<std::size_t> lower{};
  std::optional<std::size_t> upper{};
};

Clip clip_of(const Arguments& arguments) {
  Clip clip{{arguments.operands[0]}};
  for (const std::size_t i : {1, 2}) {
    if (arguments.operands[i].is<Null>()) continue;
    (i == 1 ? clip.lower : clip.upper) = clip.operands.size();
    clip.operands.push_back(arguments.operands[i]);
  }
  return clip;
}

kernels::ElementRule clipping(const Clip& clip, const ClipRules& own, DType dtype) {
  return [=, raise = kernels::maximum(), lower = kernels::minimum(), above = kernels::greater()](
             std::span<const Element> elements, DType working) {
    Admitted result{elements[0]};
    if (clip.lower) result = raise(result.value, elements[*clip.lower], working);
    if (clip.upper) result = lower(result.value, elements[*clip.upper], working);
    result.others.clear();
    for (const Element& element : elements) {
      if (element == result.value) result.others.push_back(element);
    }
    const auto* real = std::get_if<double>(&result.value);
    const bool unlisted = real != nullptr && std::isnan(*real) && !own.lists_nan;
    result.caveat = unlisted ? &rules::unlisted_operands : nullptr;
    if (own.may_default_to_finite && real != nullptr && std::isinf(*real) &&
        !(*real > 0 ? clip.upper : clip.lower)) {
      result.others.emplace_back(std::copysign(format(dtype).largest(), *real));
    }
    if (own.crossed != nullptr && clip.lower && clip.upper &&
        above(elements[*clip.lower], elements[*clip.upper], working).value == Element(Int{1})) {
      require(own.crossed->force == Force::should_hold, *own.crossed);
      result.caveat = own.crossed;
    }
    return result;
  };
}

/// The cotangent goes to the operand that is the result, unless another one ties with it.
kernels::ElementGradient clip_gradient(const Clip& clip, const ClipRules& own) {
  return [=](std::span<const Bounded> x, const Bounded& g) {
    std::size_t chosen = 0;
    if (clip.lower && x[*clip.lower].value > x[chosen].value) chosen = *clip.lower;
    if (clip.upper && x[*clip.upper].value < x[chosen].value) chosen = *clip.upper;
    const auto apart = [&](const Bounded& other) {
      return abs(other.value - x[chosen].value) > other.error + x[chosen].error;
    };
    const bool smooth = std::ranges::count_if(x, apart) + 1 == std::ssize(x);
    std::vector<Bounded> terms(x.size(), kernels::no_derivative(g.dtype));
    for (std::size_t i = 0; smooth && i < (own.differentiates_bounds ? x.size() : 1); ++i) {
      terms[i] = i == chosen ? g : Bounded{g.dtype, 0};
    }
    return terms;
  };
}

}  // namespace

namespace meanings {

Meaning binary(const BinaryKernel& kernel, const Promotion& promote) {
  return {families::binary, kernel.name,
          [=](const Arguments& arguments) {
            const DType dtype = promote(arguments.operands);
            return kernels::elementwise(kernel, ways_into(dtype, arguments.operands), dtype);
          },
          backward_of(kernel.gradient)};
}

Meaning add_with_alpha(const Promotion& promote) { return with_alpha(kernels::add(), 1, promote); }

Meaning subtract_with_alpha(const Promotion& promote) {
  return with_alpha(kernels::subtract(), -1, promote);
}

Meaning power_in_base_dtype() {
  return {families::binary, kernels::power().name, [](const Arguments& arguments) {
            const std::vector<Tensor> operands = arguments.tensors();
            return is_floating(operands[0].dtype()) ? floating_power(operands[0], operands[1])
                                                    : integer_power(operands[0], operands[1]);
          }};
}

Meaning by_operation(const std::vector<std::pair<Value, Meaning>>& choices) {
  const auto chosen = [choices](const Arguments& arguments) -> const Meaning& {
    for (const auto& [name, meaning] : choices) {
      if (names_the_same(name, arguments[roles::operation])) return meaning;
    }
    throw Violation(known_operation);
  };
  Meaning meaning = choices.front().second;
  meaning.forward = [chosen](const Arguments& arguments) {
    return chosen(arguments).forward(arguments);
  };
  if (!meaning.backward) return meaning;
  meaning.backward = [chosen](const Arguments& arguments, const List& cotangents) {
    const Meaning& own = chosen(arguments);
    if (!own.backward) refuse("mode: ", own.kernel, " has no gradient");
    return own.backward(arguments, cotangents);
  };
  return meaning;
}

Meaning variadic(std::string_view kernel, const kernels::ElementRule& rule) {
  return {families::variadic, kernel, [rule](const Arguments& arguments) {
            require(!arguments.operands.empty(), has_operand);
            const DType dtype = same_dtype(arguments.operands);
            return kernels::elementwise(rule, std::array{Converted{arguments.tensors(), dtype}},
                                        dtype);
          }};
}

Meaning variadic(const BinaryKernel& extreme) {
  return variadic(extreme.name, [extreme](std::span<const Element> elements, DType dtype) {
    return kernels::extreme_of(extreme, elements, dtype);
  });
}

Meaning where(const Promotion& promote) {
  return {families::where, "where",
          [promote](const Arguments& arguments) {
            const List choices(arguments.operands.begin() + 1, arguments.operands.end());
            const DType dtype = promote(choices);
            std::vector<Converted> ways = ways_into(dtype, choices);
            for (Converted& way : ways) way.operands.push_back(arguments.tensor());
            const auto choose = [](std::span<const Element> x, DType /*working*/) {
              return Admitted{std::get<Int>(x[2]) != 0 ? x[0] : x[1]};
            };
            return kernels::elementwise(choose, ways, dtype);
          },
          [](const Arguments& arguments, const List& cotangents) {
            const auto route = [](std::span<const Bounded> x, const Bounded& g) {
              const Bounded zero{g.dtype, 0};
              return x[0].value != 0 ? std::vector{zero, g, zero} : std::vector{zero, zero, g};
            };
            return kernels::elementwise_gradient(route, arguments.operands,
                                                 cotangents[0].as<Tensor>());
          }};
}

Meaning clip(const Promotion& promote, const ClipRules& own) {
  return {families::clip, "clip",
          [=](const Arguments& arguments) {
            const Clip clip = clip_of(arguments);
            const DType dtype = promote(clip.operands);
            require(!is_complex(dtype), rules::promoted_kind);
            return kernels::elementwise(clipping(clip, own, dtype), ways_into(dtype, clip.operands),
                                        dtype);
          },
          [=](const Arguments& arguments, const List& cotangents) {
            const Clip clip = clip_of(arguments);
            return kernels::elementwise_gradient(clip_gradient(clip, own), clip.operands,
                                                 cotangents[0].as<Tensor>());
          }};
}

}  // namespace meanings
}  // namespace tensorproof
