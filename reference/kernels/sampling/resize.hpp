#pragma once

#include <cstdint>
#include <vector>

#include "reference/kernels/layer.hpp"
#include "reference/kernels/sampling/filter.hpp"

namespace tensorproof {

namespace rules {
inline const Rule resize_one_target{"resize.sizes-or-scales", Force::must_reject,
                                    "The call gives either sizes or scales.",
                                    "both sizes and scales, or neither"};
inline const Rule resize_scale_positive{"resize.scale-positive", Force::must_reject,
                                        "Each scale is greater than 0.", "a scale of 0 or less"};
inline const Rule resize_length_settled{
    "resize.length-settled", Force::unspecified,
    "The output's length does not hang on how a scale, or its product with a dim, is rounded."};
inline const Rule resize_lone_corner{
    "resize.lone-corner", Force::should_hold,
    "With corners aligned, an output of one pixel takes the first, as numpy.linspace does."};
inline const Rule resize_integers{
    "resize.integers", Force::should_hold,
    "A weighted average of integers is rounded, in either direction, and saturates."};
}  // namespace rules

namespace kernels {

/// Where in the input output pixel `x` lies.
enum class PixelMapping : std::uint8_t {
  half_pixel,            ///< (x + 1/2) / scale - 1/2
  half_pixel_symmetric,  ///< the same, centred where the output's length was rounded
  half_pixel_or_first,   ///< the same, but 0 for an output of one pixel
  half_pixel_unshifted,  ///< (x + 1/2) / scale
  asymmetric,            ///< x / scale
  corners,               ///< from the first pixel to the last
  crop,                  ///< from `start` to `end`, where 0 and 1 are those two pixels
};

/// What becomes of one axis.
struct Stretch {
  std::size_t axis;
  std::int64_t length;
  Bounded scale;
  Bounded unrounded_length;
  double start = 0;
  double end = 1;
};

/// The scale is the ratio of the lengths.
Stretch stretch_to(const Shape& shape, std::size_t axis, std::int64_t length);

/// The length is the floor of the product with `scale`, taken in float64.
Stretch stretch_by(const Shape& shape, std::size_t axis, double scale);

/// Requires that float32 gives the length of `stretch_by` too.
void require_length_in_float32(const Shape& shape, const Stretch& stretch);

/// `stretches`, each with the ratio of its lengths for a scale.
std::vector<Stretch> with_scales_recomputed(const Shape& shape, std::vector<Stretch> stretches);

struct Resizing {
  /// Each way to read the call. They differ in their scales alone, and each one's answer passes.
  std::vector<std::vector<Stretch>> readings;
  PixelMapping mapping = PixelMapping::half_pixel;
  Filter filter{};
  PixelRounding rounding = PixelRounding::down;
  bool antialias = false;
  double fill = 0;  ///< for what a crop finds outside the input
};

Result resize(const Tensor& x, const Resizing& how);
Expected resize_gradient(const Tensor& x, const Resizing& how, const Tensor& cotangent);

}  // namespace kernels
}  // namespace tensorproof
