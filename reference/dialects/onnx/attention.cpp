#include "reference/dialects/meanings/attention.hpp"

#include <algorithm>
#include <array>

#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/movement.hpp"
#include "reference/kernels/rearranging.hpp"
#include "reference/kernels/relayout.hpp"

namespace tensorproof::onnx {
namespace {

using parameters::keyword, parameters::operand, parameters::output_count;

const Rule cache_whole{"attention.cache-whole", Force::must_reject,
                       "Past keys and past values are given together, and not beside the lengths "
                       "of a cache that is kept outside.",
                       "half a cache, or two"};
const Rule heads_counted{"attention.heads-counted", Force::must_reject,
                         "Operands of rank 3 come with numbers of heads that divide their width.",
                         "a width that the heads do not divide"};
const Rule past_and_present{"attention.past-with-present", Force::may_refuse,
                            "The text wants past and present keys and values all four or none. "
                            "ONNX's evaluator gives the present without a past, and the reverse."};
const Rule stage_reworded{"attention.scores-after-cap", Force::should_hold,
                          "Modes 1 and 2 of the scores are those after the cap and after the mask. "
                          "Earlier releases of ONNX had the mask first, in the same opsets."};

// The places of the operands after the queries.
constexpr std::size_t keys_at = 1;
constexpr std::size_t values_at = 2;
constexpr std::size_t mask_at = 3;
constexpr std::size_t past_keys_at = 4;
constexpr std::size_t past_values_at = 5;
constexpr std::size_t lengths_at = 6;

/// An operand as (batch, heads, length, width), behind the cached one at `past`.
Tensor split_into_heads(const Arguments& given, std::size_t index, Role heads,
                        const std::optional<Tensor>& past) {
  Tensor x = given.operands[index].as<Tensor>();
  const Shape shape = x.shape();
  require(rank(shape) == 3 || rank(shape) == 4, rules::layer_ranks);
  require(rank(shape) == rank(given.tensor().shape()) && (rank(shape) == 3 || !given.has(heads)),
          rules::call_described);
  if (rank(shape) == 3) {
    const std::int64_t count = given.integer_or(heads, 0);
    require(count >= 1 && shape[2] % count == 0, heads_counted);
    x = kernels::with_dim_moved(reshape(x, {shape[0], shape[1], count, shape[2] / count}), 2, 1);
  }
  if (!past) return reshape(x, x.shape());
  same_dtype({x, *past});
  require(rank(past->shape()) == 4, rules::layer_ranks);
  for (const std::size_t d : {0, 1, 3})
    require(past->shape()[d] == x.shape()[d], rules::layer_shapes);
  return kernels::concat(std::array{*past, x}, 2);
}

/// From opset 24 on, a mask may be shorter than the keys, and hides the rest.
std::optional<Tensor> whole_mask(const Arguments& given, std::int64_t keys, bool may_be_short) {
  std::optional<Tensor> mask = given.operand(mask_at);
  if (!mask) return mask;
  const bool is_bool = mask->dtype() == DType::boolean;
  require((is_bool || mask->dtype() == given.tensor().dtype()) && !mask->shape().empty(),
          rules::call_described);
  const std::int64_t length = mask->shape().back();
  if (!may_be_short || length >= keys) return mask;
  // A length of 1 could broadcast, or be padded.
  require(length > 1, rules::call_described);
  std::vector<kernels::Margin> margins(mask->shape().size());
  margins.back() = {0, keys - length};
  return kernels::pad(*mask, margins, kernels::PadMode::constant,
                      is_bool ? Element(Int{0}) : Element(-HUGE_VAL));
}

/// The number of real keys in each sample, if the cache is kept outside.
Shape real_keys(const Arguments& given, const Shape& keys) {
  const std::optional<Tensor> lengths = given.operand(lengths_at);
  if (!lengths) return {};
  require(rank(lengths->shape()) == 1, rules::layer_ranks);
  require(lengths->shape().front() == keys.front(), rules::layer_shapes);
  const std::optional<Tensor> mask = given.operand(mask_at);
  const std::int64_t most = std::min(keys[2], mask ? mask->shape().back() : keys[2]);
  for (const Int length : lengths->integers()) {
    require(length >= 0 && length <= most, rules::call_described);
  }
  return {lengths->integers().begin(), lengths->integers().end()};
}

void limit_sight(Attention& attention, const Arguments& given) {
  const Shape lengths = real_keys(given, attention.keys.shape());
  const std::optional<Tensor> past = given.operand(past_keys_at);
  const std::int64_t cached = past ? past->shape()[2] : 0;
  const std::int64_t queries = attention.queries.shape()[2];
  const std::int64_t before = given.integer_or(roles::keys_before, -1);
  const std::int64_t listed_after = given.integer_or(roles::keys_after, -1);
  require(before >= -1 && listed_after >= -1, rules::option_in_range);
  const std::int64_t after = given.flag(roles::causal) ? 0 : listed_after;
  attention.may_see = [=](std::int64_t batch, std::int64_t query, std::int64_t key) {
    const std::int64_t ahead = key - query - (lengths.empty() ? cached : lengths[batch] - queries);
    return (lengths.empty() || key < lengths[batch]) && (before < 0 || -ahead <= before) &&
           (after < 0 || ahead <= after);
  };
}

Attention attention_in(const Arguments& given, bool may_be_short) {
  const std::optional<Tensor> past_keys = given.operand(past_keys_at);
  const std::optional<Tensor> past_values = given.operand(past_values_at);
  require(
      past_keys.has_value() == past_values.has_value() && !(past_keys && given.operand(lengths_at)),
      cache_whole);
  same_dtype({given.operands[0], given.operands[keys_at]});
  Attention attention{.queries = split_into_heads(given, 0, roles::query_heads, {}),
                      .keys = split_into_heads(given, keys_at, roles::key_heads, past_keys),
                      .values = split_into_heads(given, values_at, roles::key_heads, past_values),
                      .scale_dtype = DType::float32,
                      .cap = given.real(roles::score_cap),
                      .blind_rows_are_zero = true};
  attention.mask = whole_mask(given, attention.keys.shape()[2], may_be_short);
  if (given.has(roles::score_scale)) attention.scale = given.real(roles::score_scale);
  if (given.has(roles::softmax_dtype))
    attention.softmax_dtype = given[roles::softmax_dtype].as<DType>();
  // The text takes the root of the scale.
  require(attention.scale.value_or(1) > 0 && attention.cap >= 0 &&
              is_floating(attention.softmax_dtype.value_or(DType::float32)),
          rules::call_described);
  limit_sight(attention, given);
  return attention;
}

Meaning onnx_attention(bool may_be_short) {
  return meanings::layer(families::attention, "attention", [may_be_short](const Arguments& given) {
    const Attention attention = attention_in(given, may_be_short);
    const std::int64_t outputs = given.integer(Role::outputs);
    const std::int64_t stage = given.integer(roles::score_stage);
    require(stage >= 0 && stage <= 3, rules::option_in_range);
    require(outputs != 2, rules::call_described);
    Result result = kernels::attend(attention, static_cast<ScoreStage>(stage));
    Expected& y = result.outputs.front();
    if (rank(given.tensor().shape()) == 3) {
      const Shape dims = y.value.as<Tensor>().shape();
      y = kernels::reshaped(kernels::with_dim_moved(y, 1, 2),
                            {dims[0], dims[2], dims[1] * dims[3]});
    }
    result.outputs.insert(result.outputs.begin() + 1, {{attention.keys}, {attention.values}});
    if (given.operand(past_keys_at).has_value() != (outputs > 1)) {
      result.caveats.push_back(&past_and_present);
    }
    if (outputs == 4 && stage == 1) result.caveats.push_back(&stage_reworded);
    return result;
  });
}

}  // namespace

std::vector<Operator> attention() {
  const auto count = [](std::string_view name, Role role, const Value& fallback) {
    return keyword(name, role, Form::integer, fallback);
  };
  const Signature first{
      operand("Q"),
      operand("K"),
      operand("V"),
      operand("attn_mask").of(dtypes::all).optional(),
      operand("past_key").optional(),
      operand("past_value").optional(),
      keyword("is_causal", roles::causal, Form::flag_code, false),
      count("q_num_heads", roles::query_heads, Value()),
      count("kv_num_heads", roles::key_heads, Value()),
      count("qk_matmul_output_mode", roles::score_stage, Int{0}),
      keyword("scale", roles::score_scale, Form::real, Value()),
      keyword("softcap", roles::score_cap, Form::real, 0.0),
      keyword("softmax_precision", roles::softmax_dtype, Form::dtype_code, Value()),
      output_count(1)};
  Signature padded = first;
  padded.push_back(operand("nonpad_kv_seqlen").of({DType::int64}).optional());
  Signature windowed = padded;
  windowed.insert(windowed.end(), {count("left_window_size", roles::keys_before, Int{-1}),
                                   count("right_window_size", roles::keys_after, Int{-1})});
  return {{"Attention", floats_at({23}, 23), first, onnx_attention(false)},
          {"Attention", floats_at({24}, 23), padded, onnx_attention(true)},
          {"Attention", floats_at({25}, 23), windowed, onnx_attention(true)}};
}

}  // namespace tensorproof::onnx
