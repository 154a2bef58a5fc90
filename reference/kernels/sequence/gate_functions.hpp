#pragma once

#include <functional>
#include <string>
#include <vector>

#include "reference/core/bounded.hpp"
#include "reference/core/rule.hpp"

namespace tensorproof {

namespace rules {
inline const Rule gate_function_listed{"recurrent.activation-listed", Force::must_reject,
                                       "Each activation is one of those that the operator lists.",
                                       "an unknown activation"};
inline const Rule gate_function_optional{
    "recurrent.optional-activation", Force::may_refuse,
    "Activations other than Relu, Tanh and Sigmoid are optional. Each that has an alpha or a beta "
    "takes the next of its list."};
inline const Rule gate_parameters_described{
    "recurrent.activation-parameters", Force::unspecified,
    "No alpha or beta is left over, and none is missing for Affine or ScaledTanh, which have no "
    "operator to take a default from."};
}  // namespace rules

namespace kernels {

/// An activation of a value that already has an error.
using GateFunction = std::function<Bounded(const Bounded& x)>;

struct GateFunctions {
  std::vector<GateFunction> each;
  bool optional = false;  ///< a backend need not have one of them
};

GateFunctions gate_functions(const std::vector<std::string>& names,
                             const std::vector<double>& alphas, const std::vector<double>& betas);

/// Keeps a value to [-threshold, threshold].
GateFunction gate_clip(double threshold);

}  // namespace kernels
}  // namespace tensorproof
