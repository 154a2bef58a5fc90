#pragma once

#include "reference/kernels/windows/convolution.hpp"

namespace tensorproof::kernels {

/// How each tap of a convolution is moved and weighed, at each position, for each group of
/// channels.
struct Deformation {
  Tensor offsets;              ///< (N, groups * taps * axes, positions...)
  std::optional<Tensor> mask;  ///< (N, groups * taps, positions...)
  std::int64_t groups = 1;
};

/// A moved tap interpolates linearly, among zeros outside the image.
Result convolve_deformed(const Convolution& convolution, const Deformation& deformation);

}  // namespace tensorproof::kernels
