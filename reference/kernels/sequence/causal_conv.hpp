#pragma once

#include <cstdint>
#include <optional>

#include "reference/kernels/result.hpp"

namespace tensorproof {

namespace rules {
inline const Rule causal_conv_reach{
    "causal-conv.kernel-in-range", Force::must_reject,
    "The kernel's size and its dilation are at least 1, and its dilated size fits in 64 bits.",
    "a kernel of no size, or of too large a size"};
}

namespace kernels {

/// A depthwise convolution of (batch, channels, length) that sees the `past` before the input.
struct CausalConv {
  Tensor x;
  Tensor weights;
  std::optional<Tensor> bias{};
  std::optional<Tensor> past{};
  std::int64_t dilation = 1;
  bool swish = false;
};

/// The output, and the samples that are the next call's past.
Result convolve_causally(const CausalConv& call);

}  // namespace kernels
}  // namespace tensorproof
