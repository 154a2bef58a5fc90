#include "reference/dialects/meanings/sampling.hpp"

#include <set>

#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/meanings/movement.hpp"
#include "reference/dialects/paddle/paddle.hpp"
#include "reference/dialects/parameters.hpp"

namespace tensorproof::paddle {
namespace {

std::size_t first_image_axis(const Arguments& given) {
  if (!given.has(roles::image_format)) return 2;
  const std::string& layout = given.word(roles::image_format);
  const auto first = chosen<std::size_t>(
      layout, {{"NCW", 2}, {"NCHW", 2}, {"NCDHW", 2}, {"NWC", 1}, {"NHWC", 1}, {"NDHWC", 1}});
  require(layout.size() == given.tensor().shape().size(), rules::option_for_each_axis);
  return first;
}

kernels::Resizing read_interpolate(const Arguments& given, std::vector<const Rule*>& caveats) {
  const Shape& shape = given.tensor().shape();
  const std::string& mode = given.word(roles::interpolation);
  require(std::set<std::string>{"nearest", "linear", "bilinear", "trilinear", "bicubic", "area"}
              .contains(mode),
          rules::word_listed);
  const std::int64_t align_mode = given.integer(roles::align_mode);
  require(align_mode == 0 || align_mode == 1, rules::option_in_range);
  // The documentation gives the nearest neighbour a height and a width.
  require(mode != "nearest" || rank(shape) != 3, rules::call_described);
  kernels::Resizing how = meanings::interpolation(
      given, meanings::spatial_stretches(given, first_image_axis(given)), caveats);
  if (align_mode == 1 && how.filter.curve == kernels::Curve::linear) {
    require(!how.antialias, rules::call_described);
    if (!given.flag(roles::align_corners)) how.mapping = kernels::PixelMapping::asymmetric;
  }
  if (given.has(roles::resize_sizes)) return how;
  for (const kernels::Stretch& stretch :
       meanings::spatial_stretches(given, first_image_axis(given))) {
    kernels::require_length_in_float32(shape, stretch);
  }
  // The formulas divide the sizes, and the parameters say that the scale is "used directly".
  how.readings.push_back(kernels::with_scales_recomputed(shape, how.readings.front()));
  return how;
}

}  // namespace

std::vector<Operator> sampling() {
  using parameters::keyword, parameters::option;
  return {
      {"nn.functional.interpolate",
       always(dtypes::full_floats | DTypes{DType::uint8}),
       {parameters::input("x"), option("size", roles::resize_sizes, Form::integers, Value()),
        option("scale_factor", roles::resize_scales, Form::real_or_reals, Value()),
        option("mode", roles::interpolation, Form::word, std::string("nearest")),
        option("align_corners", roles::align_corners, Form::flag, false),
        option("align_mode", roles::align_mode, Form::integer, Int{0}),
        option("data_format", roles::image_format, Form::word, Value()),
        option("recompute_scale_factor", roles::recompute_scales, Form::flag, Value()),
        keyword("antialias", roles::antialias, Form::flag, false)},
       meanings::resizing(layer_family("interpolate"), read_interpolate)},
  };
}

}  // namespace tensorproof::paddle
