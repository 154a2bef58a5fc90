#pragma once

#include <cstddef>
#include <set>
#include <string_view>

#include "reference/dialects/meanings.hpp"
#include "reference/kernels/layer.hpp"

/// What operators with many coupled options share: convolutions, normalisations and their like.
namespace tensorproof {

/// The family of such operators that one builder in `generator/recipes` draws calls for.
constexpr Family layer_family(std::string_view name) {
  return {.name = name, .computes = true, .has_options = true};
}

/// Requires one dtype of all operands that are given, but for those at `others`.
void one_layer_dtype(const Arguments& given, const std::set<std::size_t>& others = {});

/// The same, for a specification that promises no error where they differ.
void one_described_layer_dtype(const Arguments& given, const std::set<std::size_t>& others = {});

namespace meanings {

/// `forward` gives every output that the operator has, and the call's count of outputs says how
/// many are kept. A call whose first operand is empty or not finite is at level `should`.
Meaning layer(Family family, std::string_view kernel, const Forward& forward,
              const Backward& backward = {});

}  // namespace meanings
}  // namespace tensorproof
