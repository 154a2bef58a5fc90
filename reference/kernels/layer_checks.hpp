#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "reference/core/budgets.hpp"
#include "reference/kernels/layer.hpp"
#include "reference/kernels/term_limit.hpp"

/// Checks that a layer's kernel makes before its work.
namespace tensorproof::kernels::checks {

/// An operand, if it is given, has exactly `shape`.
inline void shaped(const std::optional<Tensor>& operand, const Shape& shape) {
  if (!operand) return;
  require(rank(operand->shape()) == rank(shape), rules::layer_ranks);
  require(operand->shape() == shape, rules::layer_shapes);
}

/// Refuses a computation whose count of terms, the product of `factors`, is past the limit.
inline void few_terms(const Shape& factors) {
  double terms = 1;
  for (const std::int64_t factor : factors) terms *= static_cast<double>(factor);
  limit_terms(terms);
}

/// Whether each operand that is given has data.
inline bool have_data(std::initializer_list<std::optional<Tensor>> operands) {
  return std::ranges::all_of(operands, [](const auto& one) { return !one || one->has_data(); });
}

/// The caveat for NaN or an infinity in any operand.
inline std::vector<const Rule*> finite(std::initializer_list<std::optional<Tensor>> operands) {
  const auto is_finite = [](const std::optional<Tensor>& one) {
    return !one || std::ranges::all_of(one->reals(), [](double x) { return std::isfinite(x); });
  };
  if (std::ranges::all_of(operands, is_finite)) return {};
  return {&rules::layer_not_finite};
}

/// A fast exp, log or tanh that loses up to ten bits is imprecise, not wrong. The narrow formats
/// have no ten bits to lose.
inline Expected with_fast_functions(Expected output) {
  const DType dtype = output.value.as<Tensor>().dtype();
  if (output.tolerance && dtypes::full_floats.contains(dtype)) {
    output.loose = {.ulp = 1024, .abs = {1024 * format(dtype).epsilon()}};
  }
  return output;
}

/// An activation that is only imprecise on its own is no worse inside a layer, in any format.
inline Expected with_fast_activations(Expected output) {
  const DType dtype = output.value.as<Tensor>().dtype();
  if (!output.tolerance || !dtypes::half_floats.contains(dtype)) return with_fast_functions(output);
  output.loose = Tolerance{loose_budget(dtype), output.tolerance->abs};
  if (output.loose->abs.empty()) output.loose->abs = {0};
  for (double& bound : output.loose->abs) bound += 4 * relative_budget(Elementary::tanh, dtype);
  return output;
}

}  // namespace tensorproof::kernels::checks
