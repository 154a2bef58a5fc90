#include "reference/kernels/sampling/grid.hpp"

#include <algorithm>
#include <utility>

#include "reference/kernels/sampling/answers.hpp"
#include "reference/kernels/term_limit.hpp"

namespace tensorproof::kernels {
namespace {

Outside outside_of(const GridSampling& how) {
  if (how.padding == GridPadding::zeros) return Outside::zero;
  if (how.padding == GridPadding::border) return Outside::edge;
  return how.align_corners ? Outside::mirrored_at_centres : Outside::mirrored_at_edges;
}

/// The position of coordinate `g`. Each way to compute and reflect it has at most six roundings, of
/// numbers up to (|g| + 1) dim / 2.
Bounded unnormalised(double g, DType grid, std::int64_t dim, const GridSampling& how) {
  const DType dtype = position_dtype(grid);
  const auto size = static_cast<double>(dim);
  const Real span = (abs(Real(g)) + 1) * size;
  if (!std::isfinite((span * 2).to(dtype))) return {dtype, 0, HUGE_VAL};
  const Real value = ((Real(g) * (how.align_corners ? size - 1 : size)) + (size - 1)) / 2;
  const long last_bit = g == 0 ? 0 : std::min(Real(g).last_bit(), 0L);
  const bool exact =
      span * 4 <= std::ldexp(1.0, format(dtype).precision + static_cast<int>(last_bit));
  const Real error = exact ? Real(0) : span * 3 * format(dtype).unit_roundoff();
  // Unless the image is mirrored, all points beyond the reach of a curve are alike. The one that
  // stands for them has no exact weights, since those of a backend need only add up to 1.
  if (how.padding != GridPadding::reflection) {
    if (value + error < -3) return {dtype, -3.3};
    if (value - error > size + 2) return {dtype, size + 2.3};
  }
  return {dtype, value, error};
}

Shape grid_pixels(double g, DType grid, std::int64_t dim, const GridSampling& how) {
  Bounded position = unnormalised(g, grid, dim, how);
  // A mirror at an edge swaps odd and even, and may come before the rounding or after it.
  const bool swaps = outside_of(how) == Outside::mirrored_at_edges && std::abs(g) > 1;
  if (swaps || !how.ties_to_even) position.error += 0x1p-80;
  Shape pixels;
  for (const std::int64_t index : roundings_of(position, PixelRounding::half_even)) {
    const std::int64_t pixel = pixel_for(index, dim, outside_of(how));
    if (std::ranges::count(pixels, pixel) == 0) pixels.push_back(pixel);
  }
  // "Use 0 for out-of-bound grid locations": with corners aligned, some are nearest to a pixel.
  const bool outside = how.padding == GridPadding::zeros && std::abs(g) > 1;
  if (outside && !pixels.empty() && std::ranges::count(pixels, no_pixel) == 0) {
    pixels.push_back(no_pixel);
  }
  return pixels;
}

/// The coordinate of point `point` of `grid` on spatial axis `axis`.
double coordinate_of(const Tensor& grid, std::size_t point, std::size_t axis) {
  const auto count = static_cast<std::size_t>(grid.shape().back());
  return grid.reals()[(point * count) + (count - 1 - axis)];
}

Expected sample_nearest(const Tensor& x, const Tensor& grid, const Shape& shape,
                        const GridSampling& how) {
  const std::size_t points = extent(shape, 2, shape.size());
  const auto positions = [&](std::size_t i) {
    const Shape at = unravel(i, shape);
    const std::size_t point = (static_cast<std::size_t>(at[0]) * points) + (i % points);
    std::vector<Shape> all{{at[0]}, {at[1]}};
    for (std::size_t axis = 2; axis < shape.size(); ++axis) {
      all.push_back(
          grid_pixels(coordinate_of(grid, point, axis - 2), grid.dtype(), x.shape()[axis], how));
    }
    return all;
  };
  Expected expected = picked(x, shape, positions, convert(Int{0}, x.dtype()));
  // An integer is "computed as floating point", which may round it.
  const auto rounds = [](const Element& element) {
    const Int* integer = std::get_if<Int>(&element);
    return integer != nullptr && std::abs(static_cast<double>(*integer)) > 0x1p24;
  };
  const auto& nominal = expected.value.as<Tensor>();
  for (std::size_t i = 0; i < nominal.integers().size(); ++i) {
    const auto found = expected.choices.find(i);
    if (rounds(nominal[i]) ||
        (found != expected.choices.end() && std::ranges::any_of(found->second, rounds))) {
      expected.choices[i] = {};
    }
  }
  return expected;
}

/// The cast to an integer is not said to cut towards zero, so it may round either way.
Expected settle_samples(DType dtype, const Shape& shape, std::vector<Bounded> samples) {
  if (is_floating(dtype)) return settle(dtype, shape, samples);
  for (Bounded& sample : samples) {
    const bool is_whole = sample.error == 0 && sample.value == Real::apply(mpfr_rint, sample.value);
    if (!is_whole) sample.error += 1;
  }
  return settle_cast(dtype, shape, samples);
}

/// What is moved onto the border for a point outside the image, besides its taps.
enum class Clamped : std::uint8_t { nothing, axes_outside, every_axis };

/// Where point `point` of `grid` lies on each of `dims`.
std::vector<Bounded> positions_of(const Tensor& grid, std::size_t point,
                                  std::span<const std::int64_t> dims, const GridSampling& how,
                                  Clamped clamped) {
  const auto is_outside = [](double g) { return std::abs(g) > 1; };
  const auto coordinates = grid.reals().subspan(point * dims.size(), dims.size());
  const bool whole = clamped == Clamped::every_axis && std::ranges::any_of(coordinates, is_outside);
  std::vector<Bounded> positions;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    const double g = coordinate_of(grid, point, axis);
    const auto last = static_cast<double>(dims[axis] - 1);
    Bounded position = unnormalised(g, grid.dtype(), dims[axis], how);
    const bool moves = whole || (clamped == Clamped::axes_outside && is_outside(g));
    if (moves && (g < -1 || position.value < 0)) position.value = 0;
    if (moves && (g > 1 || position.value > last)) position.value = last;
    positions.push_back(position);
  }
  return positions;
}

Expected sample_blending(const Tensor& x, const Tensor& grid, const Shape& shape,
                         const GridSampling& how, Clamped clamped) {
  const std::span dims = std::span(x.shape()).subspan(2);
  const std::size_t points = extent(shape, 2, shape.size());
  const auto channels = static_cast<std::size_t>(shape[1]);
  const DType working = is_floating(x.dtype()) ? x.dtype() : DType::float32;
  const std::vector<Blend> pixels = pixels_of(x);
  std::vector elements(element_count(shape), Bounded{working, 0});
  auto terms = static_cast<double>(elements.size());
  for (std::size_t axis = 0; axis < dims.size(); ++axis) terms *= how.curve == Curve::cubic ? 4 : 2;
  limit_terms(terms);
  for (std::size_t point = 0; point < elements.size() / channels; ++point) {
    const std::vector<Bounded> positions = positions_of(grid, point, dims, how, clamped);
    std::vector<Taps> taps;
    taps.reserve(dims.size());
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      taps.push_back(taps_at(positions[axis], dims[axis], {how.curve, outside_of(how)}));
    }
    // An axis without taps would hide that another one's are unknown.
    const bool unknown = std::ranges::any_of(
        taps, [](const Taps& along) { return !along.empty() && std::isinf(along.front().error); });
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const std::size_t plane = (point / points * channels) + channel;
      Bounded& element = elements[(plane * points) + (point % points)];
      element =
          unknown ? Bounded{working, 0, HUGE_VAL} : sampled(pixels, plane, dims, taps).in(working);
    }
  }
  return settle_samples(x.dtype(), shape, std::move(elements));
}

/// Pixel `i` of `dim`, from -1 to 1. A backend may multiply a rounded step, as ONNX's function body
/// does, or add it over and over in float32 or wider.
Bounded base_coordinate(std::int64_t i, std::int64_t dim, bool align_corners, DType dtype) {
  const std::int64_t steps = align_corners ? dim - 1 : dim;
  const Real value = Real(static_cast<double>((2 * i) + 1 - dim)) / static_cast<double>(steps);

  const DType wide = dtype == DType::float64 ? dtype : DType::float32;
  return {dtype, value,
          (static_cast<double>(dim) * format(wide).unit_roundoff()) +
              (6 * format(dtype).unit_roundoff())};
}

}  // namespace

Result grid_sample(const Tensor& x, const Tensor& grid, const GridSampling& how) {
  const std::int64_t spatial = rank(x.shape()) - 2;
  require(spatial >= 1 && rank(grid.shape()) == spatial + 2, rules::layer_ranks);
  require(grid.shape().front() == x.shape().front() && grid.shape().back() == spatial,
          rules::layer_shapes);
  Shape shape{x.shape()[0], x.shape()[1]};
  shape.insert(shape.end(), grid.shape().begin() + 1, grid.shape().end() - 1);
  for (const Shape& dims : {x.shape(), shape}) {
    require(std::count(dims.begin() + 1, dims.end(), 0) == 0, rules::layer_not_empty);
  }
  require(how.curve == Curve::nearest || x.dtype() != DType::boolean, rules::blends_numbers);
  if (!x.has_data() || !grid.has_data()) return exactly(Tensor(x.dtype(), shape));
  for (const double g : grid.reals()) require(std::isfinite(g), rules::grid_finite);
  if (how.curve == Curve::nearest) return {{sample_nearest(x, grid, shape, how)}};
  std::vector readings{sample_blending(x, grid, shape, how, Clamped::nothing)};
  // "Use border values for out-of-bound grid locations" may mean the point, or each of its taps.
  if (how.curve == Curve::cubic && how.padding == GridPadding::border) {
    for (const Clamped clamped : {Clamped::axes_outside, Clamped::every_axis}) {
      readings.push_back(sample_blending(x, grid, shape, how, clamped));
    }
  }
  return {{either_reading(readings)}};
}

Expected affine_grid(const Tensor& theta, const Shape& size, bool align_corners) {
  require(rank(theta.shape()) == 3, rules::layer_ranks);
  const std::int64_t spatial = rank(size) - 2;
  require((spatial == 2 || spatial == 3) && theta.shape() == Shape{size[0], spatial, spatial + 1},
          rules::layer_shapes);
  require(std::ranges::min(size) >= 0, rules::option_in_range);
  require(std::count(size.begin() + 1, size.end(), 0) == 0, rules::layer_not_empty);
  require(!align_corners || std::count(size.begin() + 2, size.end(), 1) == 0,
          rules::grid_has_two_corners);
  Shape shape = size;
  shape.erase(shape.begin() + 1);
  shape.push_back(spatial);
  const DType dtype = theta.dtype();
  return tabulated(dtype, shape, theta.has_data(), [&](std::size_t i) {
    const Shape at = unravel(i, shape);
    const auto row = theta.reals().subspan(((at.front() * spatial) + at.back()) * (spatial + 1));
    std::vector terms{Bounded{dtype, row[spatial]}};
    for (std::int64_t k = 0; k < spatial; ++k) {
      const std::int64_t axis = spatial - k;
      terms.push_back(Bounded{dtype, row[k]} *
                      base_coordinate(at[axis], shape[axis], align_corners, dtype));
    }
    const Bounded total = sum(terms, dtype);
    // An infinity times a coordinate that may not be quite 0 is anything.
    const bool open =
        std::ranges::any_of(row.first(spatial), [](double x) { return std::isinf(x); });
    return Bounded{dtype, total.value, open ? Real(HUGE_VAL) : carried(total)};
  });
}

}  // namespace tensorproof::kernels
