#include "reference/kernels/sequence/gate_functions.hpp"

#include <cmath>
#include <optional>
#include <span>

#include "reference/kernels/activations.hpp"

namespace tensorproof::kernels {
namespace {

/// The alphas or the betas that no activation has taken yet.
struct Unconsumed {
  std::span<const double> rest;

  double take() {
    require(!rest.empty(), rules::gate_parameters_described);
    return take_or(0);
  }
  double take_or(float usual) {
    if (rest.empty()) return usual;
    const double next = rest.front();
    rest = rest.subspan(1);
    return next;
  }
};

/// `formula`, where its operand is a number that no sound computation overflows on the way to.
GateFunction guarded(const GateFunction& formula) {
  return [formula](const Bounded& x) -> Bounded {
    if (!carried(x).is_finite()) return functions::kink(x);
    return std::isnan(x.value.ceiling()) ? x : formula(x);
  };
}

/// For a `formula` that expects an exact operand, and is monotonic on each side of 0.
GateFunction by_its_ends(const GateFunction& formula) {
  return [formula](const Bounded& x) {
    Bounded y = formula({x.dtype, x.value});
    if (x.error == 0) return y;
    for (const Real& end : {x.value - x.error, x.value + x.error}) {
      const Bounded there = functions::regrouped(formula({x.dtype, end}), 1);
      y.error = max(y.error, abs(there.value - y.value) + there.error);
    }
    return y;
  };
}

/// Also as (1 - e) / (1 + e), with e = exp(-2x), which cancels near 0.
Bounded gate_tanh(const Bounded& x) {
  Bounded y = functions::through(mpfr_tanh, Elementary::tanh, x);
  if (y.error == 0) return y;
  y.error += (Real(1) - (y.value * y.value)) * (relative_budget(Elementary::exp, x.dtype) / 2);
  return y;
}

GateFunction required_function(const std::string& name) {
  if (name == "Relu") return functions::relu().formula;
  if (name == "Sigmoid") return functions::sigmoid().formula;
  return name == "Tanh" ? gate_tanh : GateFunction();
}

GateFunction optional_function(const std::string& name, Unconsumed& alphas, Unconsumed& betas) {
  using functions::constant;
  if (name == "Softplus") return functions::softplus(1, std::nullopt).formula;
  if (name == "Softsign") return by_its_ends(functions::softsign().formula);
  if (name == "Elu") return by_its_ends(functions::elu(alphas.take_or(1)).formula);
  if (name == "LeakyRelu") return by_its_ends(functions::leaky_relu(alphas.take_or(0.01F)).formula);
  if (name == "HardSigmoid") {
    return functions::hard_sigmoid(alphas.take_or(0.2F), betas.take_or(0.5F)).formula;
  }
  if (name == "ThresholdedRelu") {
    // Unlike the operator of that name, this one keeps the threshold itself.
    const double alpha = alphas.take_or(1);
    return [alpha, above = functions::thresholded_relu(alpha, 0).formula](const Bounded& x) {
      return x.value == alpha && x.error == 0 ? x : above(x);
    };
  }
  require(name == "Affine" || name == "ScaledTanh", rules::gate_function_listed);
  return [affine = name == "Affine", alpha = alphas.take(), beta = betas.take()](const Bounded& x) {
    return affine ? (constant(x, alpha) * x) + constant(x, beta)
                  : constant(x, alpha) * gate_tanh(constant(x, beta) * x);
  };
}

}  // namespace

GateFunctions gate_functions(const std::vector<std::string>& names,
                             const std::vector<double>& alphas, const std::vector<double>& betas) {
  Unconsumed alpha{alphas};
  Unconsumed beta{betas};
  GateFunctions all;
  for (const std::string& name : names) {
    const GateFunction required = required_function(name);
    all.optional = all.optional || !required;
    all.each.push_back(guarded(required ? required : optional_function(name, alpha, beta)));
  }
  require(alpha.rest.empty() && beta.rest.empty(), rules::gate_parameters_described);
  return all;
}

GateFunction gate_clip(double threshold) {
  return guarded(functions::hard_tanh(-threshold, threshold).formula);
}

}  // namespace tensorproof::kernels
