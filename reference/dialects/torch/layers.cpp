#include <algorithm>
#include <array>

#include "reference/dialects/meanings/attention.hpp"
#include "reference/dialects/meanings/layouts.hpp"
#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/meanings/normalisation.hpp"
#include "reference/dialects/meanings/windows.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/dialects/torch/torch.hpp"

namespace tensorproof::torch {
namespace {

using parameters::argument, parameters::input, parameters::keyword, parameters::option;

const Rule same_unstrided{"torch.same-without-stride", Force::must_reject,
                          "padding=\"same\" takes no stride but 1.", "a stride with \"same\""};
const Rule pad_to_half{"torch.pad-to-half-a-window", Force::must_reject,
                       "A pool's padding is at most half of its kernel_size.", "a wide padding"};
const Rule mask_or_causal{"torch.mask-or-causal", Force::must_reject,
                          "attn_mask and is_causal are not both set.", "a mask beside is_causal"};

Parameter per_axis(std::string_view name, Role role, const Value& fallback) {
  return option(name, role, Form::integer_or_integers, fallback);
}

Parameter layer_flag(std::string_view name, Role role, bool fallback) {
  return option(name, role, Form::flag, fallback);
}

void padding_word_fits(const Arguments& given) {
  const auto* word = given[roles::even_pads].find<std::string>();
  if (word == nullptr) return;
  require(*word == lowercase(*word), rules::word_listed);
  for (const std::int64_t stride : given.integers(roles::window_strides)) {
    require(*word != "same" || stride == 1, same_unstrided);
  }
}

/// On arguments in ONNX's spelling.
void pads_within_half(const Arguments& given) {
  const Shape kernel = given.integers(roles::window_size);
  const Shape pads = given.integers(roles::edge_pads);
  for (std::size_t d = 0; d < std::min(kernel.size(), pads.size()); ++d) {
    require(kernel[d] < 1 || pads[d] <= kernel[d] / 2, pad_to_half);
  }
}

/// The names of an operator for 1, 2 and 3 dims.
using NameByDims = std::array<std::string_view, 3>;

void add_for_dims(std::vector<Operator>& table, const NameByDims& names, const Signature& signature,
                  const Meaning& meaning) {
  for (std::int64_t dims = 1; dims <= 3; ++dims) {
    Signature own = signature;
    if (dims == 1) std::erase_if(own, [](const Parameter& p) { return p.role == roles::divisor; });
    table.push_back(
        {names.at(dims - 1), always(dtypes::floats), own,
         meanings::with_optional_batch(dims, meanings::spelt_in_python(dims, meaning))});
  }
}

Meaning adaptive(Meaning pool) {
  pool.family = families::adaptive_pool;
  return pool;
}

std::vector<Operator> over_windows() {
  const Parameter x = input("input");
  const Parameter weight = input("weight");
  const Parameter bias = input("bias").optional();
  const Parameter stride = per_axis("stride", roles::window_strides, Int{1});
  const Parameter pool_stride = per_axis("stride", roles::window_strides, Value());
  const Parameter padding = per_axis("padding", roles::even_pads, Int{0});
  const Parameter dilation = per_axis("dilation", roles::dilations, Int{1});
  const Parameter groups = option("groups", roles::groups, Form::integer, Int{1});
  const Parameter kernel = argument("kernel_size", roles::window_size, Form::integer_or_integers);
  const Parameter cells = argument("output_size", roles::cell_counts, Form::integer_or_integers);
  const Parameter ceil_mode = layer_flag("ceil_mode", roles::ceil_mode, false);
  const Parameter indices = layer_flag("return_indices", roles::with_indices, false);
  const Meaning average = meanings::average_pool(LastWindow::kept_if_it_starts_in_the_image);
  const Meaning maximum =
      meanings::max_pool(LastWindow::kept_if_it_starts_in_the_image, PoolIndex::in_plane);
  std::vector<Operator> table;
  add_for_dims(
      table, {"nn.functional.conv1d", "nn.functional.conv2d", "nn.functional.conv3d"},
      {x, weight, bias, stride, option("padding", roles::even_pads, Form::integers_or_word, Int{0}),
       dilation, groups},
      meanings::checked(padding_word_fits, meanings::convolution()));
  add_for_dims(table,
               {"nn.functional.conv_transpose1d", "nn.functional.conv_transpose2d",
                "nn.functional.conv_transpose3d"},
               {x, weight, bias, stride, padding,
                per_axis("output_padding", roles::output_padding, Int{0}), groups, dilation},
               meanings::transposed_convolution());
  add_for_dims(table,
               {"nn.functional.avg_pool1d", "nn.functional.avg_pool2d", "nn.functional.avg_pool3d"},
               {x, kernel, pool_stride, padding, ceil_mode,
                layer_flag("count_include_pad", roles::counts_pads, true),
                option("divisor_override", roles::divisor, Form::integer, Value())},
               meanings::checked(pads_within_half, average));
  add_for_dims(table,
               {"nn.functional.max_pool1d", "nn.functional.max_pool2d", "nn.functional.max_pool3d"},
               {x, kernel, pool_stride, padding, dilation, ceil_mode, indices},
               meanings::checked(pads_within_half, maximum));
  add_for_dims(table,
               {"nn.functional.adaptive_avg_pool1d", "nn.functional.adaptive_avg_pool2d",
                "nn.functional.adaptive_avg_pool3d"},
               {x, cells}, adaptive(average));
  add_for_dims(table,
               {"nn.functional.adaptive_max_pool1d", "nn.functional.adaptive_max_pool2d",
                "nn.functional.adaptive_max_pool3d"},
               {x, cells, indices}, adaptive(maximum));
  return table;
}

/// torch refuses to differentiate a call whose running statistics ask for a gradient.
Meaning batch_norm_in_training() {
  Meaning meaning = meanings::batch_norm(0);
  meaning.backward = [backward = meaning.backward](const Arguments& given, const List& cotangents) {
    require(!given.operand(1), rules::call_described);
    return backward(given, cotangents);
  };
  return meaning;
}

void mask_or_is_causal(const Arguments& given) {
  require(!given.operand(3) || !given.flag(roles::causal), mask_or_causal);
}

}  // namespace

std::vector<Operator> layers() {
  const std::vector<Version> floats = always(dtypes::floats);
  const Parameter x = input("input");
  const Parameter weight = input("weight").optional();
  const Parameter bias = input("bias").optional();
  const Parameter eps = option("eps", roles::epsilon, Form::real, 1e-5);
  const auto one_dtype = [](const Arguments& given) { one_described_layer_dtype(given); };
  Tables tables;
  tables.add(over_windows());
  tables.add({
      {"nn.functional.batch_norm",
       floats,
       {x, input("running_mean").optional(), input("running_var").optional(), weight, bias,
        layer_flag("training", roles::training, false),
        option("momentum", roles::momentum, Form::real, 0.1), eps},
       batch_norm_in_training()},
      {"nn.functional.group_norm",
       floats,
       {x, argument("num_groups", roles::channel_groups, Form::integer), weight, bias, eps},
       meanings::checked(one_dtype, meanings::group_norm())},
      {"nn.functional.layer_norm",
       floats,
       {x, argument("normalized_shape", roles::normalised_dims, Form::integers), weight, bias, eps},
       meanings::layer_norm(Factors::shaped)},
      {"nn.functional.linear",
       floats,
       {x, input("weight"), bias},
       meanings::linear(families::linear_by_rows)},
      {"nn.functional.scaled_dot_product_attention",
       floats,
       {input("query"), input("key"), input("value"),
        input("attn_mask").of(dtypes::floats | dtypes::bools).optional(),
        keyword("is_causal", roles::causal, Form::flag, false),
        keyword("scale", roles::score_scale, Form::real, Value()),
        keyword("enable_gqa", roles::shares_heads, Form::flag, false)},
       meanings::checked(mask_or_is_causal, meanings::dot_product_attention(families::attention))},
  });
  return tables.by_name();
}

}  // namespace tensorproof::torch
