#include "reference/dialects/meanings/sampling.hpp"

#include <numeric>

#include "reference/dialects/meanings/movement.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/sampling/grid.hpp"
#include "reference/kernels/sampling/regions.hpp"
#include "reference/kernels/sampling/suppression.hpp"

namespace tensorproof::onnx {
namespace {

using parameters::keyword, parameters::operand;

Parameter aligns_corners() {
  return keyword("align_corners", roles::align_corners, Form::flag_code, false);
}

/// Opset 16 has images of rank 4 alone, other names for its modes, and no rule for ties.
Operator grid_sample_at(int opset) {
  const bool planar = opset < 20;
  const auto forward = [planar](const Arguments& given) {
    using enum kernels::Curve;
    using enum kernels::GridPadding;
    require(!planar || rank(given.tensor().shape()) == 4, rules::layer_ranks);
    return kernels::grid_sample(
        given.tensor(), given.operands[1].as<Tensor>(),
        {.curve = chosen<kernels::Curve>(given.word(roles::interpolation),
                                         {{planar ? "bilinear" : "linear", linear},
                                          {"nearest", nearest},
                                          {planar ? "bicubic" : "cubic", cubic}}),
         .padding = chosen<kernels::GridPadding>(
             given.word(roles::grid_padding),
             {{"zeros", zeros}, {"border", border}, {"reflection", reflection}}),
         .align_corners = given.flag(roles::align_corners),
         .ties_to_even = !planar});
  };
  const DTypes lacking = opset < 22 ? dtypes::bfloat16 : DTypes{};
  return {"GridSample",
          {{opset, dtypes::all - lacking}},
          {operand("X"), operand("grid").of(dtypes::floats - lacking), aligns_corners(),
           keyword("mode", roles::interpolation, Form::word,
                   std::string(planar ? "bilinear" : "linear")),
           keyword("padding_mode", roles::grid_padding, Form::word, std::string("zeros"))},
          meanings::layer(layer_family("grid_sample"), "grid_sample", forward)};
}

Result affine_grid_of(const Arguments& given) {
  return {{kernels::affine_grid(given.tensor(), given.integers(roles::resize_sizes),
                                given.flag(roles::align_corners))}};
}

/// Opset 10 has no shift, which opset 16 calls "backward-compatible".
Result aligned_regions(const Arguments& given) {
  one_layer_dtype(given, {2});
  return kernels::roi_align(
      given.tensor(), given.operands[1].as<Tensor>(), given.operands[2].as<Tensor>(),
      {.bins = {given.integer(roles::roi_rows), given.integer(roles::roi_columns)},
       .scale = given.real(roles::roi_scale),
       .samples = given.integer(roles::roi_samples),
       .half_pixel =
           chosen<bool>(given.value_or(roles::pixel_mapping, std::string("output_half_pixel")),
                        {{"half_pixel", true}, {"output_half_pixel", false}}),
       .takes_max = chosen<bool>(given.word(roles::roi_pooling), {{"avg", false}, {"max", true}})});
}

Operator roi_align_at(std::initializer_list<int> opsets) {
  Signature signature{operand("X"),
                      operand("rois"),
                      operand("batch_indices").of({DType::int64}),
                      keyword("mode", roles::roi_pooling, Form::word, std::string("avg")),
                      keyword("output_height", roles::roi_rows, Form::integer, Int{1}),
                      keyword("output_width", roles::roi_columns, Form::integer, Int{1}),
                      keyword("sampling_ratio", roles::roi_samples, Form::integer, Int{0}),
                      keyword("spatial_scale", roles::roi_scale, Form::real, 1.0)};
  if (*opsets.begin() >= 16) {
    signature.push_back(keyword("coordinate_transformation_mode", roles::pixel_mapping, Form::word,
                                std::string("half_pixel")));
  }
  return {"RoiAlign", floats_at(opsets, 22), signature,
          meanings::layer(layer_family("roi_align"), "roi_align", aligned_regions)};
}

Result pooled_regions(const Arguments& given) {
  one_layer_dtype(given);
  return kernels::max_roi_pool(given.tensor(), given.operands[1].as<Tensor>(),
                               given.integers(roles::roi_bins), given.real(roles::roi_scale));
}

/// An odd pixel is cropped from the end, and padded at the end.
Result centre_cropped(const Arguments& given) {
  const Tensor& x = given.tensor();
  const auto& window = given[roles::resize_sizes].as<Tensor>();
  require(DTypes{DType::int32, DType::int64}.contains(window.dtype()) && rank(window.shape()) == 1,
          rules::setting_form);
  Shape axes(x.shape().size());
  std::iota(axes.begin(), axes.end(), 0);
  if (given.has(Role::axes)) axes = given.integers(Role::axes);
  const std::vector<std::size_t> positions = kernels::axis_positions(axes, rank(x.shape()));
  require(window.size() == positions.size(), rules::option_for_each_axis);
  std::vector<kernels::Margin> margins(x.shape().size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    require(window.integers()[i] >= 0, rules::option_in_range);
    const std::int64_t added = kernels::as_dim(window.integers()[i]) - x.shape()[positions[i]];
    margins[positions[i]] = {added / 2, added - (added / 2)};
  }
  return exactly(kernels::pad(x, margins, kernels::PadMode::constant, Int{0}));
}

/// The text says "a scalar", and the node tests give a vector of one as well.
Element threshold_or(const Arguments& given, std::size_t index, const Element& fallback) {
  const std::optional<Tensor> tensor = given.operand(index);
  if (!tensor) return fallback;
  require(tensor->size() == 1 && rank(tensor->shape()) <= 1, rules::setting_form);
  return tensor->has_data() ? (*tensor)[0] : fallback;
}

Meaning suppressing() {
  const auto forward = [](const Arguments& given) {
    return kernels::non_max_suppression(
        given.tensor(), given.operands[1].as<Tensor>(),
        {.centred = given.flag(roles::centred_boxes),
         .most = kernels::as_dim(std::get<Int>(threshold_or(given, 2, Int{0}))),
         .overlap = std::get<double>(threshold_or(given, 3, 0.0)),
         .least_score = std::get<double>(threshold_or(given, 4, -HUGE_VAL))});
  };
  Meaning meaning = meanings::layer(layer_family("suppression"), "non_max_suppression", forward);
  meaning.infers_shapes = false;
  return meaning;
}

}  // namespace

std::vector<Operator> sampling() {
  return {
      {"AffineGrid",
       {{20, dtypes::floats}},
       {operand("theta"), parameters::index_input("size", roles::resize_sizes), aligns_corners()},
       meanings::layer(layer_family("affine_grid"), "affine_grid", affine_grid_of)},
      {"CenterCropPad",
       {{18, dtypes::all}},
       {operand("input_data"),
        {"shape", roles::resize_sizes, Form::constant_tensor},
        keyword("axes", Role::axes, Form::integers, Value())},
       {{.name = "centre_crop", .has_options = true}, "centre_crop", centre_cropped}},
      grid_sample_at(16),
      grid_sample_at(20),
      grid_sample_at(22),
      {"MaxRoiPool",
       floats_at({1, 22}, 22),
       {operand("X"), operand("rois"), keyword("pooled_shape", roles::roi_bins, Form::integers),
        keyword("spatial_scale", roles::roi_scale, Form::real, 1.0)},
       meanings::layer(layer_family("roi_pool"), "max_roi_pool", pooled_regions)},
      {"NonMaxSuppression",
       {{11, {DType::float32}}},
       {operand("boxes"), operand("scores"),
        operand("max_output_boxes_per_class").of({DType::int64}).optional(),
        operand("iou_threshold").of({DType::float32}).optional(),
        operand("score_threshold").of({DType::float32}).optional(),
        keyword("center_point_box", roles::centred_boxes, Form::flag_code, false)},
       suppressing()},
      roi_align_at({10}),
      roi_align_at({16, 22}),
  };
}

}  // namespace tensorproof::onnx
