#pragma once

#include <cstdint>

#include "reference/kernels/layer.hpp"

/// Pooling over regions of interest in images of shape (N, C, H, W).
namespace tensorproof {

namespace rules {
inline const Rule region_in_batch{"roi.image-in-batch", Force::should_reject,
                                  "Each region names an image of the batch.",
                                  "a batch index out of range"};
inline const Rule region_finite{
    "roi.finite", Force::unspecified,
    "The scale is positive, and the scaled corners are below 2^24 in size."};
inline const Rule region_customary{
    "roi.as-in-detectron", Force::should_hold,
    "As in Mask R-CNN's code, a sample over half a pixel outside the image is 0, a nearer one is "
    "the edge's, and a region is at least a pixel wide unless it is shifted by half a pixel."};
inline const Rule region_quantised{
    "roi.as-in-fast-rcnn", Force::should_hold,
    "As in Fast R-CNN, corners round to pixels, a bin has each pixel that it touches, and an "
    "empty bin is 0."};
}  // namespace rules

namespace kernels {

struct RegionAlignment {
  Shape bins;  ///< down and across
  double scale;
  std::int64_t samples;  ///< on each side of a bin; 0 for as many as it has pixels
  bool half_pixel;
  bool takes_max;
};

/// `regions` is (R, 4), each x1, y1, x2, y2; `images` is (R,).
Result roi_align(const Tensor& x, const Tensor& regions, const Tensor& images,
                 const RegionAlignment& how);

/// `regions` is (R, 5), each an image, x1, y1, x2, y2.
Result max_roi_pool(const Tensor& x, const Tensor& regions, const Shape& bins, double scale);

}  // namespace kernels
}  // namespace tensorproof
