#pragma once

#include <cstdint>
#include <optional>

#include "reference/kernels/result.hpp"

namespace tensorproof {

namespace rules {
inline const Rule loss_target{"loss.target-in-range", Force::should_reject,
                              "Each target is a class, or the value that is ignored. The function "
                              "body also counts a negative one from the back.",
                              "a target that is no class"};
inline const Rule loss_mean_of_applied{
    "loss.mean-without-ignored", Force::should_hold,
    "An ignored sample does not count in the divisor of a mean, and a mean of no weight is NaN, "
    "as in PyTorch. The text also calls it the mean of all samples."};
}  // namespace rules

namespace kernels {

enum class LossReduction : std::uint8_t { none, sum, mean };

/// `scores` are (batch, classes, ...), and `targets` lack the classes.
struct ClassLoss {
  Tensor scores;
  Tensor targets;
  std::optional<Tensor> weights{};
  std::optional<std::int64_t> ignored{};
  LossReduction reduction = LossReduction::mean;
};

/// Of scores that are logarithms of probabilities.
Result negative_log_likelihood(const ClassLoss& call);

/// The same of log_softmax(scores), which is a second output if it is `kept`.
Result softmax_cross_entropy(const ClassLoss& call, bool kept);

}  // namespace kernels
}  // namespace tensorproof
