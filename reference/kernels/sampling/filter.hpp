#pragma once

#include <cstdint>

#include "reference/core/rule.hpp"
#include "reference/kernels/sampling/blend.hpp"

/// From a position on one axis of an image to the pixels that make its sample. Pixel `i` has its
/// centre at `i`. A position is a `Bounded`, whose error passes into the weights.
namespace tensorproof {

namespace rules {
inline const Rule blends_numbers{"sampling.blends-numbers", Force::unspecified,
                                 "Nothing is said of a weighted average of bools."};
}  // namespace rules

namespace kernels {

enum class Curve : std::uint8_t {
  nearest,
  linear,
  cubic,    ///< Keys's convolution kernel
  lanczos,  ///< of three lobes
  box,      ///< each pixel by how much of it the output's pixel covers
  bins,     ///< each pixel that the output's pixel touches, alike: adaptive average pooling
};

/// What stands for a pixel outside the image.
enum class Outside : std::uint8_t {
  zero,
  edge,
  excluded,  ///< nothing, and the other weights are scaled to add up to 1
  mirrored_at_edges,
  mirrored_at_centres,
};

enum class PixelRounding : std::uint8_t { half_down, half_up, half_even, down, up };

struct Filter {
  Curve curve = Curve::linear;
  Outside outside = Outside::edge;
  double cubic_a = -0.75;
  /// Output pixels for each input pixel. Below 1 it widens the curve, against aliasing.
  Real scale = 1;
};

/// Backends compute positions in float32, even for float64 data, unless their operands are
/// narrower.
inline DType position_dtype(DType operand) {
  return dtypes::half_floats.contains(operand) ? operand : DType::float32;
}

inline Bounded in_dtype(DType dtype, double x) { return rounded({DType::float64, x}, dtype); }

/// A ratio of two sizes, which is one division and no product with a reciprocal.
Bounded size_ratio(const Bounded& a, const Bounded& b);

/// `position`, with room for the forms that add a half, or a padding, before they split it.
Bounded in_any_form(const Bounded& position);

/// The pixel that stands for `index`, or `no_pixel`.
std::int64_t pixel_for(std::int64_t index, std::int64_t dim, Outside outside);

/// Taps that leave a sample unjudged.
inline Taps unknown_taps() { return {SampleTap(0, 0, HUGE_VAL)}; }

/// For any curve but `nearest` and `bins`. `dim` is 1 or more.
Taps taps_at(const Bounded& position, std::int64_t dim, const Filter& filter);

/// The integers that `position` may round to, the nominal one first. None if it is too vague.
Shape roundings_of(const Bounded& position, PixelRounding rounding);

}  // namespace kernels
}  // namespace tensorproof
