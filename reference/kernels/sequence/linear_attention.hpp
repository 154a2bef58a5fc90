#pragma once

#include <cstdint>
#include <optional>

#include "reference/kernels/result.hpp"

namespace tensorproof {

namespace rules {
inline const Rule linear_attention_heads{
    "linear-attention.heads-divide", Force::must_reject,
    "Counts and widths of heads are positive, and each head of the keys serves as many heads of "
    "the queries, or else of the values.",
    "heads that do not divide"};
}

namespace kernels {

/// Queries, keys, values, decays and rates are (batch, tokens, heads x width).
struct LinearAttention {
  Tensor query;
  Tensor key;
  Tensor value;
  std::optional<Tensor> past{};
  std::optional<Tensor> decay{};  ///< logarithms; given for the gated rules
  std::optional<Tensor> rate{};   ///< given for the delta rules
  std::int64_t query_heads = 1;
  std::int64_t key_heads = 1;
  std::int64_t value_heads = 0;  ///< 0 for as many as the keys have
  double scale = 0;              ///< 0 for 1 / sqrt(key width)
  bool in_float32 = false;       ///< else a backend may compute in the operands' dtypes
  bool keeps_states = false;
};

/// The output, the last state and, if kept, the state after each token. The bound admits going
/// token by token, and chunks of any size with cumulative decays and a triangular solve.
Result attend_linearly(const LinearAttention& call);

}  // namespace kernels
}  // namespace tensorproof
