#include <algorithm>
#include <array>

#include "reference/dialects/meanings/attention.hpp"
#include "reference/dialects/meanings/layouts.hpp"
#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/meanings/normalisation.hpp"
#include "reference/dialects/meanings/windows.hpp"
#include "reference/dialects/paddle/paddle.hpp"
#include "reference/dialects/parameters.hpp"

namespace tensorproof::paddle {
namespace {

using parameters::argument, parameters::input, parameters::keyword;

const Rule padding_word_described{
    "paddle.padding-word", Force::unspecified,
    "The documentation does not define SAME or VALID. The source drops a dilation with SAME, and "
    "with either refuses ceil_mode or an output padding."};

const Rule layer_norm_limits{"paddle.layer-norm-limits", Force::may_refuse,
                             "The source of layer_norm wants a dim that is not normalised, and an "
                             "epsilon of at most 0.001."};

Parameter for_axes(std::string_view name, Role role, const Value& fallback) {
  return keyword(name, role, Form::integer_or_integers, fallback);
}

Parameter format_keyword(std::string_view usual_format) {
  return keyword("data_format", roles::data_format, Form::word, std::string(usual_format));
}

bool all_equal(const Arguments& given, Role role, std::int64_t value) {
  return !given.has(role) ||
         std::ranges::all_of(given.integers(role), [=](std::int64_t x) { return x == value; });
}

void padding_word_is_plain(const Arguments& given) {
  if (!given.has(roles::auto_pad)) return;
  const bool same = given.word(roles::auto_pad) != "VALID";
  require(
      !given.value_or(roles::ceil_mode, false) && all_equal(given, roles::output_padding, 0) &&
          (!same || (all_equal(given, roles::dilations, 1) && !given.has(roles::output_padding))),
      padding_word_described);
}

/// An operator for 1, 2 and 3 dims, and the least number of them at which it takes a data format.
struct ByDims {
  std::array<std::string_view, 3> names;
  DTypes dtypes;
  std::int64_t format_from;
  Signature signature;
  Meaning meaning;
};

void add_by_dims(std::vector<Operator>& table, const ByDims& entry) {
  constexpr auto formats = std::to_array<std::string_view>({"NCL", "NCHW", "NCDHW"});
  for (std::int64_t dims = 1; dims <= 3; ++dims) {
    Signature own = entry.signature;
    if (dims == 1) std::erase_if(own, [](const Parameter& p) { return p.role == roles::divisor; });
    if (dims >= entry.format_from) own.push_back(format_keyword(formats.at(dims - 1)));
    const Meaning plain =
        meanings::softened({&rules::pads_not_negative}, rules::option_in_range,
                           meanings::checked(padding_word_is_plain, entry.meaning));
    table.push_back({entry.names.at(dims - 1), always(entry.dtypes), own,
                     meanings::in_either_format(meanings::spelt_in_python(dims, plain))});
  }
}

Meaning adaptively(Meaning pool) {
  pool.family = families::adaptive_pool;
  return pool;
}

/// Indices are "only supported" with the channels first.
bool indexes_planes(const Arguments& given) {
  return !given.flag(roles::with_indices) ||
         given.value_or<std::string>(roles::data_format, "NC")[1] == 'C';
}

/// Paddle's indices are int32, though its documentation does not say so.
Meaning with_int32_indices(Meaning pool) {
  pool.forward = [forward = pool.forward](const Arguments& given) {
    Result result = forward(given);
    if (result.outputs.size() == 2) {
      result.outputs[1].value = convert(result.outputs[1].value.as<Tensor>(), DType::int32);
    }
    return result;
  };
  return meanings::described_if(indexes_planes, pool);
}

std::vector<Operator> windowed() {
  constexpr DTypes full = dtypes::full_floats;
  constexpr std::int64_t never = 4;
  const Parameter x = input("x");
  const Parameter padding = keyword("padding", roles::paired_pads, Form::integers_or_word, Int{0});
  const Signature convolving{x,
                             input("weight"),
                             input("bias").optional(),
                             for_axes("stride", roles::window_strides, Int{1}),
                             padding,
                             for_axes("dilation", roles::dilations, Int{1}),
                             keyword("groups", roles::groups, Form::integer, Int{1})};
  Signature transposing = convolving;
  transposing.push_back(for_axes("output_padding", roles::output_padding, Int{0}));
  const Parameter kernel = argument("kernel_size", roles::window_size, Form::integer_or_integers);
  const Parameter stride = for_axes("stride", roles::window_strides, Value());
  const Parameter cells = argument("output_size", roles::cell_counts, Form::integer_or_integers);
  const Parameter ceil_mode = keyword("ceil_mode", roles::ceil_mode, Form::flag, false);
  const Parameter indices = keyword("return_mask", roles::with_indices, Form::flag, false);
  const Meaning average = meanings::average_pool(LastWindow::kept);
  const Meaning maximum =
      with_int32_indices(meanings::max_pool(LastWindow::kept, PoolIndex::in_plane));
  std::vector<Operator> table;
  add_by_dims(table, {{"nn.functional.conv1d", "nn.functional.conv2d", "nn.functional.conv3d"},
                      full | DTypes{DType::float16},
                      1,
                      convolving,
                      meanings::convolution()});
  add_by_dims(table, {{"nn.functional.conv1d_transpose", "nn.functional.conv2d_transpose",
                       "nn.functional.conv3d_transpose"},
                      full,
                      1,
                      transposing,
                      meanings::transposed_convolution()});
  add_by_dims(table,
              {{"nn.functional.avg_pool1d", "nn.functional.avg_pool2d", "nn.functional.avg_pool3d"},
               full,
               2,
               {x, kernel, stride, padding, ceil_mode,
                keyword("exclusive", roles::skips_pads, Form::flag, true),
                keyword("divisor_override", roles::divisor, Form::integer, Value())},
               average});
  add_by_dims(table,
              {{"nn.functional.max_pool1d", "nn.functional.max_pool2d", "nn.functional.max_pool3d"},
               full,
               2,
               {x, kernel, stride, padding, ceil_mode, indices},
               maximum});
  add_by_dims(table, {{"nn.functional.adaptive_avg_pool1d", "nn.functional.adaptive_avg_pool2d",
                       "nn.functional.adaptive_avg_pool3d"},
                      full,
                      2,
                      {x, cells},
                      adaptively(average)});
  add_by_dims(table, {{"nn.functional.adaptive_max_pool1d", "nn.functional.adaptive_max_pool2d",
                       "nn.functional.adaptive_max_pool3d"},
                      full,
                      never,
                      {x, cells, indices},
                      adaptively(maximum)});
  return table;
}

/// The documentation gives keys and values the same dims, and does not say how a causal mask is
/// aligned where the lengths differ.
bool attends_alike(const Arguments& given) {
  const Shape& queries = given.tensor().shape();
  const Shape& keys = operand_shape(given, 1);
  return keys == operand_shape(given, 2) &&
         (!given.flag(roles::causal) || queries.size() < 3 || keys.size() < 3 ||
          queries.rbegin()[2] == keys.rbegin()[2]);
}

/// In a graph, Paddle's check of shapes takes -1 for any size.
bool has_no_wildcard(const Arguments& given) {
  return std::ranges::count(given.integers(roles::normalised_dims), -1) == 0;
}

bool past_layer_norm_limits(const Arguments& given) {
  return given.real(roles::epsilon) > 1e-3 ||
         given.integers(roles::normalised_dims).size() == given.tensor().shape().size();
}

bool has_listed_format(const Arguments& given) { return given.word(roles::data_format) != "NC"; }

bool has_a_batch(const Arguments& given) { return rank(given.tensor().shape()) >= 2; }

}  // namespace

std::vector<Operator> layers() {
  const Parameter x = input("x");
  const Parameter weight = input("weight").optional();
  const Parameter bias = input("bias").optional();
  const Parameter epsilon = keyword("epsilon", roles::epsilon, Form::real, 1e-5);
  const auto one_dtype = [](const Arguments& given) { one_described_layer_dtype(given); };
  Parameter epsilon_in_place = epsilon;
  epsilon_in_place.passing = Passing::position_or_keyword;
  Tables tables;
  tables.add(windowed());
  tables.add({
      {"nn.functional.batch_norm",
       always(dtypes::full_floats),
       {x, input("running_mean"), input("running_var"), weight, bias,
        keyword("training", roles::training, Form::flag, false),
        keyword("momentum", roles::momentum, Form::real, 0.9), epsilon, format_keyword("NCHW")},
       meanings::in_either_format(meanings::batch_norm(1))},
      {"nn.functional.group_norm",
       always(dtypes::full_floats),
       {x, argument("num_groups", roles::channel_groups, Form::integer), epsilon_in_place, weight,
        bias, format_keyword("NCHW")},
       meanings::described_if(has_listed_format, meanings::in_either_format(meanings::checked(
                                                     one_dtype, meanings::group_norm())))},
      {"nn.functional.layer_norm",
       always(dtypes::floats),
       {x, argument("normalized_shape", roles::normalised_dims, Form::integer_or_integers), weight,
        bias, epsilon},
       meanings::with_caveat(
           layer_norm_limits, past_layer_norm_limits,
           meanings::described_if(has_no_wildcard, meanings::layer_norm(Factors::flat)))},
      {"nn.functional.linear",
       always(dtypes::floats - dtypes::bfloat16),
       {x, input("weight"), bias},
       meanings::described_if(has_a_batch, meanings::linear(families::linear_by_columns))},
      {"nn.functional.scaled_dot_product_attention",
       always(dtypes::floats),
       {input("query"), input("key"), input("value"),
        input("attn_mask").of(dtypes::floats | dtypes::bools).optional(),
        keyword("is_causal", roles::causal, Form::flag, false),
        keyword("scale", roles::score_scale, Form::real, Value()),
        keyword("enable_gqa", roles::shares_heads, Form::flag, true)},
       meanings::described_if(attends_alike,
                              meanings::dot_product_attention(families::attention_by_token))},
  });
  return tables.by_name();
}

}  // namespace tensorproof::paddle
