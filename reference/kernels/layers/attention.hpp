#pragma once

#include <functional>
#include <optional>

#include "reference/kernels/layer.hpp"

namespace tensorproof {

namespace rules {
inline const Rule heads_divide{
    "attention.heads-divide", Force::must_reject,
    "Keys and values have as many heads, and queries a multiple of that.",
    "heads that do not divide"};
inline const Rule row_sees_a_key{"attention.row-sees-a-key", Force::unspecified,
                                 "Each query attends to some key, unless the operator says what "
                                 "a row that is all masked gives."};
}  // namespace rules

/// softmax(cap(scale * queries . keys) + mask) . values, each (batch, heads, length, width).
struct Attention {
  Tensor queries;
  Tensor keys;
  Tensor values;
  /// Of bools that say what takes part, or of floats to add. It broadcasts to the scores.
  std::optional<Tensor> mask{};
  /// By default, one over the root of the width.
  std::optional<double> scale{};
  /// The dtype in which the scale and its root are held, and in which the softmax is computed, if
  /// that may be a narrower one than the queries'.
  std::optional<DType> scale_dtype{};
  std::optional<DType> softmax_dtype{};
  double cap = 0;  ///< cap * tanh(score / cap), unless it is 0
  std::function<bool(std::int64_t batch, std::int64_t query, std::int64_t key)> may_see{};
  bool blind_rows_are_zero = false;
};

/// The scores, as they are after each step.
enum class ScoreStage : std::uint8_t { scaled, capped, masked, weights };

namespace kernels {

/// The result, and the scores if a stage is asked for. The bound admits scaling either operand or
/// the scores, and a softmax in one pass that rescales its sums as its maximum grows.
Result attend(const Attention& attention, std::optional<ScoreStage> stage = {});

/// The gradients of the queries, the keys, the values and a floating mask, where there is no cap.
Outputs attend_gradient(const Attention& attention, const Tensor& cotangent);

}  // namespace kernels
}  // namespace tensorproof
