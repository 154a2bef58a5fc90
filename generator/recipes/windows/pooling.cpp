#include <algorithm>
#include <numeric>

#include "generator/recipes/recipes.hpp"
#include "generator/recipes/windows/window_draw.hpp"

namespace tensorproof::recipes {
namespace {

/// Maxima want distinct values, so that each has one place. All below zero, they lose to a padding
/// or a start of 0; at the dtype's lowest, they tie with a start of that.
Tensor pooled_values(Draw& draw, const Shape& shape) {
  if (draw.op().meaning.kernel != "max_pool") return draw.data(shape);
  const std::size_t level = draw.level("values", 4);
  const DType dtype = draw.dtype();
  if (level == 1) return draw.data(shape);
  Tensor x = values::distinct_tensor(draw.rng(), dtype, shape);
  if (level == 0) return x;
  return {dtype, shape, [&](std::size_t i) -> Element {
            const bool least = level == 3 && i < x.size() * 2 / 3;
            if (is_floating(dtype))
              return least ? -format(dtype).largest() : -std::abs(x.reals()[i]);
            return lowest(dtype) + (least ? 0 : std::abs(static_cast<int>(x.integers()[i])));
          }};
}

Draft with_pooled_input(Draw& draw, const Shape& image) {
  const Shape shape = draw_planes(draw, draw_channels(draw, "channels"), image);
  const Value omitted;
  draw.choose(roles::norm_power, {omitted, Int{1}, Int{3}});
  draw.choose(roles::with_indices, {omitted, true});
  draw.choose(Role::outputs, {omitted, Int{2}});
  if (element_count(shape) > 1500) return std::nullopt;
  draw.add(pooled_values(draw, shape));
  return draw.done();
}

Draft build_pool(Draw& draw) {
  const std::int64_t dims = draw_dims(draw);
  const DrawnWindow window = draw_window(draw, Sliding::pool, dims);
  set_for_axes(draw, roles::window_size, window.kernel);
  const Value omitted;
  draw.choose(roles::ceil_mode, {omitted, true});
  // torch counts the pads by default, and ONNX does not.
  draw.choose(roles::counts_pads, {omitted, !draw.takes(roles::even_pads)});
  draw.choose(roles::skips_pads, {omitted, false});
  draw.choose(roles::divisor, {omitted, Int{3}});
  draw.choose(roles::by_columns, {omitted, true});
  return with_pooled_input(draw, window.image);
}

Draft build_adaptive_pool(Draw& draw) {
  const std::int64_t dims = draw_dims(draw);
  Shape image;
  for (std::int64_t d = 0; d < dims; ++d) image.push_back(draw.rng().between(2, 7 - dims));
  const auto width = draw.among<std::int64_t>("width", {0, 1, 8, 9, 17, 33, 67, 130});
  if (width > 0) image.back() = width;
  if (draw.takes(roles::cell_counts)) {
    // One cell, cells that tile the image, cells that overlap, and more cells than pixels.
    const std::size_t level = draw.level("cells", 5);
    Shape counts;
    for (const std::int64_t size : image) {
      const std::int64_t some = draw.rng().between(1, std::min<std::int64_t>(size, 9));
      counts.push_back(Shape{2, 1, size, some, size + std::min<std::int64_t>(some, 2)}[level]);
    }
    set_for_axes(draw, roles::cell_counts, counts);
  }
  return with_pooled_input(draw, image);
}

Draft build_unpool(Draw& draw) {
  const std::int64_t dims = draw_dims(draw);
  const DrawnWindow drawn = draw_window(draw, Sliding::transposed, dims);
  draw.set(roles::window_size, list_of(drawn.kernel));
  const Shape shape =
      draw_planes(draw, draw.among<std::int64_t>("channels", {1, 2, 9}), drawn.image);
  const Window window =
      kernels::window_with(drawn.image, window_options(draw.done(), drawn.kernel), {}, {});
  Shape output = kernels::planes_of(shape[0], shape[1], kernels::along(window, &Slide::size));
  const std::size_t sized = draw.level("output_shape", 3);
  for (std::size_t d = 0; sized == 2 && d < window.size(); ++d)
    output[d + 2] += window[d].stride - 1;
  if (sized > 0) draw.set(roles::image_size, list_of(output));
  if (element_count(output) > 2000) return std::nullopt;
  // As from a pool, each index lies in its own plane.
  const std::size_t pooled = element_count(drawn.image);
  std::vector<std::size_t> pixels(extent(output, 2, output.size()));
  std::iota(pixels.begin(), pixels.end(), 0);
  draw.rng().shuffle(pixels);
  draw.add(draw.data(shape));
  draw.add(Tensor(DType::int64, shape, [&](std::size_t i) {
    return Int{(i / pooled * pixels.size()) + pixels[i % pixels.size()]};
  }));
  return draw.done();
}

}  // namespace

Recipe pool() { return by_options<build_pool, mix_windows<build_pool>>(); }
Recipe adaptive_pool() { return by_options<build_adaptive_pool>(); }
Recipe unpool() { return by_options<build_unpool>(); }

}  // namespace tensorproof::recipes
