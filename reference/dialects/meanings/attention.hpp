#pragma once

#include "reference/dialects/meanings/layer.hpp"
#include "reference/kernels/layers/attention.hpp"

/// Attention, and the linear layer.
namespace tensorproof {

namespace roles {
inline constexpr Role causal{"causal"}, score_scale{"score_scale"}, score_cap{"score_cap"},
    shares_heads{"shares_heads"}, query_heads{"query_heads"}, key_heads{"key_heads"},
    score_stage{"score_stage"}, softmax_dtype{"softmax_dtype"}, keys_before{"keys_before"},
    keys_after{"keys_after"};
}

namespace families {
/// The operands of the first are (batch, heads, length, width), and of the second (batch, length,
/// heads, width).
inline constexpr Family attention = layer_family("attention"),
                        attention_by_token = layer_family("attention_by_token");
/// The weights of the first are (outputs, inputs), and of the second (inputs, outputs).
inline constexpr Family linear_by_rows = layer_family("linear_by_rows"),
                        linear_by_columns = layer_family("linear_by_columns");
}  // namespace families

namespace meanings {

/// Python's `scaled_dot_product_attention` of queries, keys, values and a mask, in the layout of
/// `family`. Operands of rank 3 have no batch.
Meaning dot_product_attention(const Family& family);

/// x . weights + bias, in the layout of `family`.
Meaning linear(const Family& family);

}  // namespace meanings
}  // namespace tensorproof
