#include "reference/kernels/windows/window.hpp"

#include <algorithm>
#include <utility>

#include "reference/core/text.hpp"

namespace tensorproof::kernels {
namespace {

/// `count` values of an option. The limit keeps all arithmetic on them inside 64 bits.
Shape option_list(const std::optional<Shape>& given, std::size_t count, std::int64_t least,
                  const Rule& in_range = rules::option_in_range) {
  Shape values = given.value_or(Shape(count, least));
  require(values.size() == count, rules::option_for_each_axis);
  for (const std::int64_t value : values) {
    require(value >= least, in_range);
    if (std::cmp_greater(value, max_elements)) {
      refuse("a window's size, step or pad of ", value, " is past the limit of 2^24");
    }
  }
  return values;
}

/// The window as its options give it, before its positions are counted.
Window unplaced(const Shape& image, const WindowOptions& options) {
  const std::size_t dims = image.size();
  const Shape kernel = option_list(options.kernel, dims, 1);
  const Shape strides = option_list(options.strides, dims, 1);
  const Shape dilations = option_list(options.dilations, dims, 1);
  const Shape pads = option_list(options.pads, 2 * dims, 0, rules::pads_not_negative);
  Window window;
  for (std::size_t d = 0; d < dims; ++d) {
    window.push_back({image[d], kernel[d], strides[d], dilations[d], pads[d], pads[dims + d]});
  }
  return window;
}

/// Shares out the padding that the sizes call for. Where none is, the image has pixels to spare.
void share_padding(Slide& slide, AutoPad auto_pad) {
  slide.before = 0;
  const std::int64_t total = slide.reach();
  const std::int64_t shared = std::max<std::int64_t>(total, 0);
  slide.before = auto_pad == AutoPad::same_upper ? shared / 2 : shared - (shared / 2);
  slide.after = total - slide.before;
}

}  // namespace

Shape image_of(const Shape& shape) {
  require(rank(shape) >= 3, rules::layer_ranks);
  require(std::find(shape.begin() + 1, shape.end(), 0) == shape.end(), rules::layer_not_empty);
  return {shape.begin() + 2, shape.end()};
}

Window window_over(const Shape& image, const WindowOptions& options) {
  Window window = unplaced(option_list(image, image.size(), 1), options);
  for (Slide& slide : window) {
    if (options.auto_pad != AutoPad::none) {
      slide.count = ((slide.size - 1) / slide.stride) + 1;
      share_padding(slide, options.auto_pad);
      continue;
    }
    const std::int64_t room = slide.before + slide.size + slide.after - slide.span();
    require(room >= 0, rules::window_fits);
    slide.count = (room / slide.stride) + 1;
    const bool starts_inside = slide.count * slide.stride < slide.before + slide.size;
    if (room % slide.stride != 0 && options.last != LastWindow::dropped &&
        (starts_inside || options.last == LastWindow::kept)) {
      ++slide.count;
    }
  }
  return window;
}

Window window_with(const Shape& counts, const WindowOptions& options,
                   const std::optional<Shape>& output_padding, const std::optional<Shape>& image) {
  Window window = unplaced(option_list(counts, counts.size(), 1), options);
  const Shape extra = option_list(output_padding, counts.size(), 0);
  const Shape sizes = option_list(image, counts.size(), 1);
  for (std::size_t d = 0; d < window.size(); ++d) {
    Slide& slide = window[d];
    require(extra[d] < std::max(slide.stride, slide.dilation), rules::output_padding_small);
    slide.count = counts[d];
    if (image || options.auto_pad != AutoPad::none) {
      // The output padding has its say in the pads, but adds nothing to the size.
      slide.size = (image ? sizes[d] : slide.count * slide.stride) - extra[d];
      share_padding(slide, options.auto_pad);
    } else {
      slide.size = 0;
      slide.size = slide.reach() - slide.after;
    }
    slide.size += extra[d];
    require(slide.size > 0, rules::window_fits);
  }
  return window;
}

Shape along(const Window& window, std::int64_t Slide::* field) {
  Shape values;
  for (const Slide& slide : window) values.push_back(slide.*field);
  return values;
}

Shape planes_of(std::int64_t batch, std::int64_t channels, Shape image) {
  image.insert(image.begin(), {batch, channels});
  return image;
}

std::vector<std::vector<Tap>> taps_of(const Window& window) {
  if (element_count(along(window, &Slide::count)) * element_count(along(window, &Slide::kernel)) >
      max_elements) {
    refuse("the window's positions have more taps than the limit of 2^24");
  }
  std::vector<std::vector<Tap>> positions{{{0, 0}}};
  for (const Slide& slide : window) {
    for (const std::vector<Tap>& outer : std::exchange(positions, {})) {
      for (std::int64_t position = 0; position < slide.count; ++position) {
        std::vector<Tap>& taps = positions.emplace_back();
        for (const Tap& tap : outer) {
          for (std::int64_t k = 0; k < slide.kernel; ++k) {
            const std::int64_t at = (position * slide.stride) + (k * slide.dilation) - slide.before;
            if (at < 0 || at >= slide.size) continue;
            taps.push_back({(tap.weight * slide.kernel) + k, (tap.pixel * slide.size) + at});
          }
        }
      }
    }
  }
  return positions;
}

}  // namespace tensorproof::kernels
