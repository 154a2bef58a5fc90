#pragma once

#include "reference/kernels/layer.hpp"
#include "reference/kernels/sampling/filter.hpp"

/// Spatial transformers. A grid holds points whose coordinates run from the last axis to the first,
/// and from -1 to 1 across the image: between the centres of the corner pixels if `align_corners`,
/// else between their outer edges.
namespace tensorproof {

namespace rules {
inline const Rule grid_finite{"grid.finite", Force::unspecified,
                              "Nothing is said of a point that is NaN or infinite."};
inline const Rule grid_has_two_corners{
    "grid.two-corners", Force::unspecified,
    "With corners aligned, a grid has two or more pixels on each axis: one cannot be -1 and 1."};
}  // namespace rules

namespace kernels {

enum class GridPadding : std::uint8_t { zeros, border, reflection };

struct GridSampling {
  Curve curve;
  GridPadding padding;
  bool align_corners;
  bool ties_to_even;  ///< else the nearest pixel is either, halfway between two
};

/// `x` is (N, C, D1, ..., Dr) and `grid` is (N, O1, ..., Or, r).
Result grid_sample(const Tensor& x, const Tensor& grid, const GridSampling& how);

/// The image under `theta`, which is (N, r, r + 1), of each pixel of `size`, (N, C, D1, ..., Dr).
Expected affine_grid(const Tensor& theta, const Shape& size, bool align_corners);

}  // namespace kernels
}  // namespace tensorproof
