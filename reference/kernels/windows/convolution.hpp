#pragma once

#include <functional>
#include <optional>

#include "reference/kernels/windows/window.hpp"

namespace tensorproof {

namespace rules {
inline const Rule groups_divide{
    "conv.groups-divide", Force::must_reject,
    "The channels and the feature maps are each a multiple of the number of groups, and a filter "
    "has the channels of one group.",
    "channels that do not fit the groups"};
inline const Rule filters_finite{
    "conv.weights-finite", Force::unspecified,
    "Nothing says whether a weight of NaN or an infinity meets the zeros of the padding."};
}  // namespace rules

/// Weights are (maps, channels of a group, kernel...). In a transposed convolution they are
/// (channels, maps of a group, kernel...), and the window slides over the output.
struct Convolution {
  Tensor x;
  Tensor weights;
  std::optional<Tensor> bias;
  Window window;
  std::int64_t groups = 1;
  bool transposed = false;
};

namespace kernels {

/// The dims of a filter, once `weights` are known to have the rank of `x`.
Shape filter_of(const Shape& x, const Shape& weights);

/// The output's shape, once the channels, the groups and the bias are known to agree.
Shape convolved_shape(const Convolution& convolution);

/// Calls `visit` with the places in the output, the input and the weights of each product.
void for_each_product(const Convolution& convolution,
                      const std::function<void(std::size_t, std::size_t, std::size_t)>& visit);

/// Of floats. The bound admits any order of summation, and Winograd's algorithm.
Result convolve(const Convolution& convolution);

/// The gradients of the input, the weights and the bias.
Outputs convolve_gradient(const Convolution& convolution, const Tensor& cotangent);

/// Adds each column of (batch, channels * taps, positions) to the pixels under its window.
Result fold_columns(const Tensor& columns, const Window& window);

}  // namespace kernels
}  // namespace tensorproof
