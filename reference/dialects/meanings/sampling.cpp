#include "reference/dialects/meanings/sampling.hpp"

#include <algorithm>
#include <utility>

#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/meanings/movement.hpp"

namespace tensorproof::meanings {
namespace {

struct InterpolationMode {
  kernels::Curve curve;
  kernels::PixelMapping mapping;
  std::int64_t rank;  ///< 0 if it takes 3, 4 or 5
};

InterpolationMode interpolation_mode(const std::string& word) {
  using enum kernels::Curve;
  using enum kernels::PixelMapping;
  return chosen<InterpolationMode>(word, {{"nearest", {nearest, asymmetric, 0}},
                                          {"nearest-exact", {nearest, half_pixel_unshifted, 0}},
                                          {"linear", {linear, half_pixel, 3}},
                                          {"bilinear", {linear, half_pixel, 4}},
                                          {"trilinear", {linear, half_pixel, 5}},
                                          {"bicubic", {cubic, half_pixel, 4}},
                                          {"lanczos", {lanczos, half_pixel, 4}},
                                          {"area", {bins, half_pixel, 0}},
                                          {"inter-area", {box, half_pixel, 4}}});
}

}  // namespace

Meaning resizing(Family family, const ResizingOf& read) {
  const auto forward = [read](const Arguments& given) {
    std::vector<const Rule*> caveats;
    Result result = kernels::resize(given.tensor(), read(given, caveats));
    result.caveats.insert(result.caveats.end(), caveats.begin(), caveats.end());
    return result;
  };
  const auto backward = [read](const Arguments& given, const List& cotangents) -> Outputs {
    std::vector<const Rule*> caveats;
    const kernels::Resizing how = read(given, caveats);
    // PyTorch, which alone has the box, gives it no gradient.
    require(how.filter.curve != kernels::Curve::box, rules::call_described);
    return {kernels::resize_gradient(given.tensor(), how, cotangents.front().as<Tensor>())};
  };
  return layer(family, "resize", forward, backward);
}

std::vector<kernels::Stretch> spatial_stretches(const Arguments& given, std::size_t first_axis) {
  const Shape& shape = given.tensor().shape();
  require(rank(shape) >= 3 && rank(shape) <= 5, rules::layer_ranks);
  const bool sized = given.has(roles::resize_sizes);
  // A scale cannot be recomputed unless there is one.
  require(
      given.has(roles::resize_scales) || (sized && !given.value_or(roles::recompute_scales, false)),
      rules::resize_one_target);
  const Value& target = given[sized ? roles::resize_sizes : roles::resize_scales];
  const List each = target.is<List>() ? target.as<List>() : List(shape.size() - 2, target);
  require(each.size() == shape.size() - 2, rules::option_for_each_axis);
  std::vector<kernels::Stretch> stretches;
  for (const Value& one : each) {
    const std::size_t axis = first_axis + stretches.size();
    stretches.push_back(sized ? kernels::stretch_to(shape, axis, integers_of(one).front())
                              : kernels::stretch_by(shape, axis, one.as<double>()));
  }
  return stretches;
}

kernels::Resizing interpolation(const Arguments& given, std::vector<kernels::Stretch> stretches,
                                std::vector<const Rule*>& caveats) {
  using enum kernels::Curve;
  const Shape& shape = given.tensor().shape();
  const InterpolationMode mode = interpolation_mode(given.word(roles::interpolation));
  require(mode.rank == 0 || mode.rank == rank(shape), rules::layer_ranks);
  const bool antialias = given.flag(roles::antialias);
  require(antialias ? mode.rank == 4 && mode.curve != box : mode.curve != lanczos,
          rules::interpolation_options);
  const bool corners = given.value_or(roles::align_corners, false);
  // Pillow, which is all that defines antialiasing, does not align corners.
  require(!corners || !antialias, rules::call_described);
  const auto enlarges = [](const kernels::Stretch& one) { return one.scale.value > 1; };
  if (antialias && mode.curve == cubic && std::ranges::any_of(stretches, enlarges)) {
    caveats.push_back(&rules::enlarged_as_in_pillow);
  }
  if (given.value_or(roles::recompute_scales, false)) {
    stretches = kernels::with_scales_recomputed(shape, std::move(stretches));
  }
  const bool aligns = corners && (mode.curve == linear || mode.curve == cubic);
  if (corners && !aligns) caveats.push_back(&rules::idle_option);
  const bool excludes = antialias || mode.curve == box;
  return {.readings = {std::move(stretches)},
          .mapping = aligns ? kernels::PixelMapping::corners : mode.mapping,
          .filter = {mode.curve, excludes ? kernels::Outside::excluded : kernels::Outside::edge,
                     antialias ? -0.5 : -0.75},
          .antialias = antialias};
}

}  // namespace tensorproof::meanings
