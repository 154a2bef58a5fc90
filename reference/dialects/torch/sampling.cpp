#include "reference/dialects/meanings/sampling.hpp"

#include <algorithm>

#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/dialects/torch/torch.hpp"

namespace tensorproof::torch {
namespace {

kernels::Resizing read_interpolate(const Arguments& given, std::vector<const Rule*>& caveats) {
  using enum kernels::Curve;
  require(!given.has(roles::resize_sizes) || !given.has(roles::resize_scales),
          rules::resize_one_target);
  kernels::Resizing how =
      meanings::interpolation(given, meanings::spatial_stretches(given, 2), caveats);
  const kernels::Curve curve = how.filter.curve;
  // Only None "leaves align_corners unset for modes that do not use it".
  if (given.has(roles::align_corners) && (curve == nearest || curve == bins || curve == box)) {
    caveats.push_back(&rules::idle_option);
  }
  // The default, None, is not explained. For the other modes, the result is said to be
  // "independent of input size", so the scale is used as it is.
  if (curve == nearest && !given.has(roles::recompute_scales)) {
    how.readings.push_back(
        kernels::with_scales_recomputed(given.tensor().shape(), how.readings.front()));
  }
  // OpenCV takes areas if no axis grows or none shrinks. Otherwise it follows no stated formula.
  const auto scale = [](const kernels::Stretch& one) { return one.scale.value; };
  const auto [least, most] = std::ranges::minmax(how.readings.front(), std::less(), scale);
  require(curve != box || scale(least) >= 1 || scale(most) <= 1, rules::call_described);
  return how;
}

}  // namespace

std::vector<Operator> sampling() {
  using parameters::option;
  return {
      {"nn.functional.interpolate",
       always(dtypes::floats | DTypes{DType::uint8}),
       {parameters::input("input"),
        option("size", roles::resize_sizes, Form::integer_or_integers, Value()),
        option("scale_factor", roles::resize_scales, Form::real_or_reals, Value()),
        option("mode", roles::interpolation, Form::word, std::string("nearest")),
        option("align_corners", roles::align_corners, Form::flag, Value()),
        option("recompute_scale_factor", roles::recompute_scales, Form::flag, Value()),
        option("antialias", roles::antialias, Form::flag, false)},
       meanings::resizing(layer_family("interpolate"), read_interpolate)},
  };
}

}  // namespace tensorproof::torch
