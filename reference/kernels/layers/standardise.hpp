#pragma once

#include <optional>

#include "reference/kernels/layer.hpp"

/// Layer, group, instance, batch and RMS normalisation: (x - mean) / deviation * scale + bias.
namespace tensorproof {

namespace rules {
inline const Rule stable_variance{
    "norm.large-offset", Force::should_hold,
    "Where every mean is far larger than its deviation, the variance is that of the differences "
    "from the mean. The mean of squares less the squared mean loses it."};
inline const Rule wide_squares{
    "norm.squares-in-float32", Force::should_hold,
    "Squares that float16 has no room for are summed in float32, as in ONNX's node tests."};
inline const Rule variance_not_negative{"norm.variance-not-negative", Force::unspecified,
                                        "No epsilon and no given variance is negative."};
}  // namespace rules

/// The elements that share their statistics make a lane. With `x` seen as of shape `view`, the
/// statistics have shape `lanes`, which is 1 in each dim that a lane runs along.
struct Standardisation {
  Tensor x;
  Shape view;
  Shape lanes;
  double epsilon;
  DType working;  ///< in which the statistics are computed
  DType result;
  /// Each broadcasts to `view`.
  std::optional<Tensor> scale{};
  std::optional<Tensor> bias{};
  /// One for each lane, in place of those of `x`.
  std::optional<Tensor> mean{};
  std::optional<Tensor> variance{};
  bool centres = true;
  bool epsilon_outside_root = false;
};

struct Moments {
  Bounded mean;
  Bounded variance;
  Bounded inverse_deviation;
};

struct Standardised {
  Result result;
  std::vector<Moments> lanes;  ///< none without data
};

namespace kernels {

/// Whether `count` squares of elements of `x` may overflow float16, if that is `working`.
bool squares_overflow(const Tensor& x, std::size_t count, DType working);

/// The bound admits two passes, Welford's updates, a scale and a shift that are folded together,
/// and, unless `stable_variance` applies, the mean of squares.
Standardised standardise(Standardisation task);

/// The gradients of `x`, and of the scale and the bias that are given, each of its own shape.
Outputs standardise_gradient(const Standardisation& task, const Tensor& cotangent);

}  // namespace kernels
}  // namespace tensorproof
