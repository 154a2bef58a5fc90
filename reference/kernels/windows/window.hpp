#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "reference/kernels/layer.hpp"

/// Where a kernel's taps fall as it slides over an image. Tensors are (batch, channels, image...).
namespace tensorproof {

namespace rules {
inline const Rule window_fits{"window.fits", Force::unspecified,
                              "The kernel is no larger than the padded image, and the padding of "
                              "a transposed convolution leaves some of it."};
inline const Rule pads_not_negative{"window.pads-not-negative", Force::must_reject,
                                    "No pad of a window is negative.", "a negative pad"};
inline const Rule output_padding_small{"window.output-padding-small", Force::should_reject,
                                       "An output padding is less than its stride or its dilation.",
                                       "a large output padding"};
}  // namespace rules

/// How a window slides along one axis.
struct Slide {
  std::int64_t size;  ///< of the image
  std::int64_t kernel;
  std::int64_t stride;
  std::int64_t dilation;
  std::int64_t before = 0;
  std::int64_t after = 0;
  std::int64_t count = 0;  ///< of the window's positions

  [[nodiscard]] std::int64_t span() const { return ((kernel - 1) * dilation) + 1; }
  /// How far the last position reaches past the image, if it starts `before` it.
  [[nodiscard]] std::int64_t reach() const {
    return ((count - 1) * stride) + span() - before - size;
  }
};

using Window = std::vector<Slide>;

/// With `same`, the pads follow from the sizes, and an odd one goes to the named end.
enum class AutoPad : std::uint8_t { none, same_upper, same_lower };

/// What becomes of a last position that the padded image does not fill.
enum class LastWindow : std::uint8_t { dropped, kept, kept_if_it_starts_in_the_image };

/// An omitted list means 1 for each stride and dilation, and 0 for each pad.
struct WindowOptions {
  Shape kernel;
  std::optional<Shape> strides{};
  std::optional<Shape> dilations{};
  std::optional<Shape> pads{};  ///< before each axis, and then after each
  AutoPad auto_pad = AutoPad::none;
  LastWindow last = LastWindow::dropped;
};

/// A weight of the kernel over a pixel of the image, both counted in C order.
struct Tap {
  std::size_t weight;
  std::size_t pixel;
};

namespace kernels {

/// The dims after the batch and the channels. Requires some, and none empty but the batch.
Shape image_of(const Shape& shape);

Window window_over(const Shape& image, const WindowOptions& options);

/// The window that has `counts` positions, and so the image that a transposed convolution makes.
/// A given `image` decides the pads, as `same` does; then `after` may be negative.
Window window_with(const Shape& counts, const WindowOptions& options,
                   const std::optional<Shape>& output_padding, const std::optional<Shape>& image);

/// One field of each axis: `along(window, &Slide::count)`.
Shape along(const Window& window, std::int64_t Slide::* field);

/// (batch, channels, image...)
Shape planes_of(std::int64_t batch, std::int64_t channels, Shape image);

/// For each position of the window, in C order, the taps that fall on the image.
std::vector<std::vector<Tap>> taps_of(const Window& window);

}  // namespace kernels
}  // namespace tensorproof
