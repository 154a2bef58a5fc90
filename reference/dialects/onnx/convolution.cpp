#include "reference/dialects/onnx/convolution.hpp"

#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/meanings/windows.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"

namespace tensorproof::onnx {
namespace {

using parameters::index_input, parameters::keyword, parameters::operand, parameters::output_count;

const Rule planes_by_rows{"onnx.column-major-within-planes", Force::should_hold,
                          "With storage_order, only the spatial dims are counted by columns, as "
                          "in ONNX's evaluator."};
const Rule old_average_size{
    "onnx.average-pool-11-auto-pad", Force::should_hold,
    "Before opset 19, AveragePool's formulas for a strided auto_pad contradict the attribute's "
    "text, which later opsets keep."};

Parameter for_each_axis(std::string_view name, Role role) {
  return keyword(name, role, Form::integers, Value());
}

Parameter window_flag(std::string_view name, Role role) {
  return keyword(name, role, Form::flag_code, false);
}

Parameter auto_pad_attribute() {
  return keyword("auto_pad", roles::auto_pad, Form::word, std::string("NOTSET"));
}

Signature pool_signature(const Signature& own) {
  Signature all{operand("X"), keyword("kernel_shape", roles::window_size, Form::integers),
                for_each_axis("strides", roles::window_strides),
                for_each_axis("pads", roles::edge_pads), auto_pad_attribute()};
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

Operator global_pool(std::string_view name, int first, Signature signature, Meaning meaning) {
  // (N, C) could be an image of no dims.
  const auto has_image = [](const Arguments& given) { return rank(given.tensor().shape()) != 2; };
  meaning.family = families::adaptive_pool;
  return {name, floats_at({first, 22}, 22), std::move(signature),
          meanings::described_if(has_image, meaning)};
}

Meaning max_pool_with_indices(LastWindow in_ceil_mode) {
  const auto of_several_planes = [](const Arguments& given) {
    return given.flag(roles::by_columns) && given.integer(Role::outputs) == 2 &&
           extent(given.tensor().shape(), 0, 2) > 1;
  };
  return meanings::with_caveat(planes_by_rows, of_several_planes,
                               meanings::max_pool(in_ceil_mode, PoolIndex::in_tensor));
}

bool pads_itself_with_strides(const Arguments& given) {
  return given.word(roles::auto_pad) != "NOTSET" && given.has(roles::window_strides) &&
         !given.flag(roles::ceil_mode);
}

Result max_unpool(const Arguments& given) {
  const Shape& from = given.tensor().shape();
  const Window window = kernels::window_with(
      kernels::image_of(from), window_options(given, given.integers(roles::window_size)), {}, {});
  Shape shape = kernels::planes_of(from[0], from[1], kernels::along(window, &Slide::size));
  if (given.has(roles::image_size)) {
    const Shape asked = given.integers(roles::image_size);
    require(asked.size() == shape.size(), rules::option_for_each_axis);
    for (std::size_t d = 0; d < shape.size(); ++d) {
      require(d < 2 ? asked[d] == shape[d] : asked[d] >= shape[d], rules::call_described);
    }
    shape = asked;
  }
  return kernels::unpool(given.tensor(), given.tensors()[1], shape);
}

Result col2im(const Arguments& given) {
  const Shape image = given.integers(roles::image_size);
  require(rank(image) >= 2, rules::call_described);
  return kernels::fold_columns(
      given.tensor(),
      kernels::window_over(image, window_options(given, given.integers(roles::window_size))));
}

std::vector<Operator> pools() {
  using enum LastWindow;
  const Parameter ceil_mode = window_flag("ceil_mode", roles::ceil_mode);
  const Parameter dilations = for_each_axis("dilations", roles::dilations);
  const Parameter counts_pads = window_flag("count_include_pad", roles::counts_pads);
  const Parameter p = keyword("p", roles::norm_power, Form::integer, Int{2});
  const Signature of_averages = pool_signature({ceil_mode, counts_pads, dilations});
  const Signature of_maxima = pool_signature(
      {ceil_mode, dilations, window_flag("storage_order", roles::by_columns), output_count(1)});
  const DTypes bytes{DType::int8, DType::uint8};
  const DTypes old_floats = dtypes::floats - dtypes::bfloat16;
  return {
      {"AveragePool", floats_at({11}, 22), pool_signature({ceil_mode, counts_pads}),
       meanings::with_caveat(old_average_size, pads_itself_with_strides,
                             meanings::average_pool(kept))},
      {"AveragePool", floats_at({19}, 22), of_averages, meanings::average_pool(kept)},
      {"AveragePool", floats_at({22}, 22), of_averages,
       meanings::average_pool(kept_if_it_starts_in_the_image)},
      global_pool("GlobalAveragePool", 1, {operand("X")}, meanings::average_pool(dropped)),
      global_pool("GlobalLpPool", 2, {operand("X"), p}, meanings::norm_pool()),
      global_pool("GlobalMaxPool", 1, {operand("X")},
                  meanings::max_pool(dropped, PoolIndex::in_tensor)),
      {"LpPool", floats_at({11}, 22), pool_signature({p}), meanings::norm_pool()},
      {"LpPool", floats_at({18, 22}, 22), pool_signature({p, ceil_mode, dilations}),
       meanings::norm_pool()},
      {"MaxPool",
       {{11, old_floats}, {12, old_floats | bytes}},
       of_maxima,
       max_pool_with_indices(kept)},
      {"MaxPool",
       {{22, dtypes::floats | bytes}},
       of_maxima,
       max_pool_with_indices(kept_if_it_starts_in_the_image)},
      {"MaxUnpool",
       floats_at({11, 22}, 22),
       {operand("X"), operand("I").of({DType::int64}),
        index_input("output_shape", roles::image_size).optional(),
        keyword("kernel_shape", roles::window_size, Form::integers),
        for_each_axis("strides", roles::window_strides), for_each_axis("pads", roles::edge_pads)},
       meanings::layer(families::unpool, "unpool", max_unpool)},
  };
}

}  // namespace

Signature with_convolution_attributes(Signature inputs) {
  inputs.insert(inputs.end(), {for_each_axis("kernel_shape", roles::window_size),
                               for_each_axis("strides", roles::window_strides),
                               for_each_axis("dilations", roles::dilations),
                               for_each_axis("pads", roles::edge_pads), auto_pad_attribute(),
                               keyword("group", roles::groups, Form::integer, Int{1})});
  return inputs;
}

std::vector<Operator> windows() {
  const Signature plain =
      with_convolution_attributes({operand("X"), operand("W"), operand("B").optional()});
  Signature transposed = plain;
  transposed.insert(transposed.end(), {for_each_axis("output_padding", roles::output_padding),
                                       for_each_axis("output_shape", roles::image_size)});
  const auto one_dtype = [](const Arguments& given) { one_layer_dtype(given); };
  Tables tables;
  tables.add(pools());
  tables.add({
      {"Col2Im",
       {{18, dtypes::all}},
       {operand("input"), index_input("image_shape", roles::image_size),
        index_input("block_shape", roles::window_size),
        for_each_axis("strides", roles::window_strides),
        for_each_axis("dilations", roles::dilations), for_each_axis("pads", roles::edge_pads)},
       meanings::layer(families::fold_columns, "fold_columns", col2im)},
      {"Conv", floats_at({11, 22}, 22), plain,
       meanings::checked(one_dtype, meanings::convolution())},
      {"ConvTranspose", floats_at({11, 22}, 22), transposed,
       meanings::checked(one_dtype, meanings::transposed_convolution())},
  });
  return tables.by_name();
}

}  // namespace tensorproof::onnx
