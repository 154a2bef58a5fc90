#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/meanings/sequence.hpp"
#include "reference/dialects/meanings/unary.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/activations.hpp"
#include "reference/kernels/sequence/cache_update.hpp"
#include "reference/kernels/sequence/causal_conv.hpp"
#include "reference/kernels/sequence/gated_unit.hpp"
#include "reference/kernels/sequence/linear_attention.hpp"
#include "reference/kernels/sequence/rotary.hpp"

namespace tensorproof::onnx {
namespace {

namespace decode = roles::decoding;
using parameters::keyword, parameters::operand, parameters::output_count;

constexpr DTypes decoder_floats = dtypes::half_floats | DTypes{DType::float32};

const Rule gates_of_update_rule{
    "linear-attention.gates-of-rule", Force::must_reject,
    "decay is given for the gated rules and beta for the delta rules, and neither otherwise.",
    "a gate that does not go with the rule"};

/// From opset 29 the recurrence is in float32, and an unused gate or an empty head is forbidden.
Result run_linear_attention(const Arguments& given, bool since_29) {
  one_layer_dtype(given, {3});
  const std::string& rule = given.word(decode::update_rule);
  const bool gated = rule == "gated" || rule == "gated_delta";
  const bool delta = rule == "delta" || rule == "gated_delta";
  require(gated || delta || rule == "linear", rules::word_listed);
  const std::vector<Tensor> operands = given.tensors();
  const kernels::LinearAttention call{
      .query = operands[0],
      .key = operands[1],
      .value = operands[2],
      .past = given.operand(3),
      .decay = given.operand(4),
      .rate = given.operand(5),
      .query_heads = given.integer(decode::query_heads),
      .key_heads = given.integer(decode::key_heads),
      .value_heads = given.integer_or(decode::value_heads, 0),
      .scale = given.real(decode::output_scale),
      .in_float32 = since_29,
      .keeps_states = since_29 && given.integer(Role::outputs) == 3};
  require((!gated || call.decay) && (!delta || call.rate), gates_of_update_rule);
  require((gated || !call.decay) && (delta || !call.rate),
          since_29 ? gates_of_update_rule : rules::call_described);
  for (const Tensor& packed : {call.query, call.value}) {
    require(since_29 || rank(packed.shape()) != 3 || packed.shape()[2] > 0, rules::layer_not_empty);
  }
  require(given.integer(decode::chunk_size) > 0, rules::call_described);
  require(given.integer(Role::outputs) >= 2, rules::layer_outputs);
  return kernels::attend_linearly(call);
}

Result run_causal_conv(const Arguments& given) {
  one_layer_dtype(given);
  const std::string& activation = given.word(decode::activation);
  require(activation == "none" || activation == "silu" || activation == "swish",
          rules::word_listed);
  require(given.integer(Role::outputs) >= 2, rules::layer_outputs);
  return kernels::convolve_causally({.x = given.tensor(),
                                     .weights = given.tensors()[1],
                                     .bias = given.operand(2),
                                     .past = given.operand(3),
                                     .dilation = given.integer_or(decode::dilation, 1),
                                     .swish = activation != "none"});
}

/// `meaning`, in a text that says what becomes of a sequence of no tokens.
Meaning describing_no_tokens(std::size_t token_axis, Meaning meaning) {
  meaning.forward = [token_axis, forward = meaning.forward](const Arguments& given) {
    Result result = forward(given);
    Shape others = given.tensor().shape();
    others[token_axis] = 1;
    if (element_count(others) > 0) std::erase(result.caveats, &rules::layer_empty_batch);
    return result;
  };
  return meaning;
}

void add_linear_attention(std::vector<Operator>& table) {
  Signature signature{
      operand("query"),
      operand("key"),
      operand("value"),
      operand("past_state").of(decoder_floats).optional(),
      operand("decay").optional(),
      operand("beta").optional(),
      keyword("chunk_size", decode::chunk_size, Form::integer, Int{64}),
      keyword("kv_num_heads", decode::key_heads, Form::integer),
      keyword("q_num_heads", decode::query_heads, Form::integer),
      keyword("scale", decode::output_scale, Form::real, 0.0),
      keyword("update_rule", decode::update_rule, Form::word, std::string("gated_delta")),
      output_count(2)};
  const auto meaning = [](bool since_29) {
    return meanings::layer(
        layer_family("linear_attention"), "linear_attention",
        [since_29](const Arguments& given) { return run_linear_attention(given, since_29); });
  };
  table.push_back({"LinearAttention", {{27, decoder_floats}}, signature, meaning(false)});
  signature.push_back(keyword("v_num_heads", decode::value_heads, Form::integer, Int{0}));
  table.push_back({"LinearAttention",
                   {{29, decoder_floats}},
                   signature,
                   describing_no_tokens(1, meaning(true))});
}

void add_causal_conv(std::vector<Operator>& table) {
  Signature signature{operand("input"),
                      operand("weight"),
                      operand("bias").optional(),
                      operand("past_state").optional(),
                      keyword("activation", decode::activation, Form::word, std::string("none")),
                      output_count(2)};
  const Meaning meaning =
      meanings::layer(layer_family("causal_conv"), "causal_conv", run_causal_conv);
  table.push_back(
      {"CausalConvWithState",
       {{27, decoder_floats}},
       signature,
       meanings::softened({&rules::causal_conv_reach}, rules::layer_not_empty, meaning)});
  signature.push_back(keyword("dilation", decode::dilation, Form::integer, Int{1}));
  table.push_back(
      {"CausalConvWithState", {{29, decoder_floats}}, signature, describing_no_tokens(2, meaning)});
}

Result run_rotation(const Arguments& given) {
  one_layer_dtype(given, {3});
  const std::vector<Tensor> operands = given.tensors();
  kernels::Rotation call{.x = operands[0],
                         .cosines = operands[1],
                         .sines = operands[2],
                         .positions = given.operand(3),
                         .rotated = given.integer(decode::rotated),
                         .interleaved = given.flag(decode::interleaved)};
  if (given.has(decode::heads)) call.heads = given.integer(decode::heads);
  return kernels::rotate_pairs(call);
}

Result run_cache_update(const Arguments& given) {
  one_layer_dtype(given, {2});
  const std::string& mode = given.word(decode::write_mode);
  require(mode == "linear" || mode == "circular", rules::word_listed);
  return exactly(kernels::update_cache(given.tensor(), given.tensors()[1], given.operand(2),
                                       given.integer(Role::axis), mode == "circular"));
}

/// Its text has the narrow floats go through float32.
Result run_geglu(const Arguments& given) {
  one_layer_dtype(given);
  const std::string& approximation = given.word(roles::unary::approximate);
  require(approximation == "none" || approximation == "tanh", rules::word_listed);
  return kernels::gated_unit(
      approximation == "none" ? functions::gelu() : functions::gelu_by_tanh(), given.tensor(),
      given.tensors()[1], true);
}

Result run_swiglu(const Arguments& given) {
  one_layer_dtype(given);
  return kernels::gated_unit(functions::swish(given.real(Role::alpha)), given.tensor(),
                             given.tensors()[1], false);
}

}  // namespace

std::vector<Operator> decoding() {
  std::vector<Operator> table{
      {"GeGLU",
       {{29, dtypes::floats}},
       {operand("A"), operand("B"),
        keyword("approximate", roles::unary::approximate, Form::word, std::string("none"))},
       meanings::layer(layer_family("gated_unit"), "geglu", run_geglu)},
      {"RotaryEmbedding",
       {{23, decoder_floats}},
       {operand("X"), operand("cos_cache"), operand("sin_cache"),
        operand("position_ids").of({DType::int64}).optional(),
        keyword("interleaved", decode::interleaved, Form::flag_code, false),
        keyword("num_heads", decode::heads, Form::integer, Value()),
        keyword("rotary_embedding_dim", decode::rotated, Form::integer, Int{0})},
       meanings::layer(layer_family("rotary"), "rotary_embedding", run_rotation)},
      {"SwiGLU",
       {{28, dtypes::floats}},
       {operand("A"), operand("B"), keyword("alpha", Role::alpha, Form::real, 1.0)},
       meanings::layer(layer_family("gated_unit"), "swiglu", run_swiglu)},
      {"TensorScatter",
       with_narrow({{24, dtypes::all}}, 24),
       {operand("past_cache"), operand("update"),
        operand("write_indices").of({DType::int64}).optional(),
        keyword("axis", Role::axis, Form::integer, Int{-2}),
        keyword("mode", decode::write_mode, Form::word, std::string("linear"))},
       {{.name = "cache_update", .has_options = true}, "cache_update", run_cache_update}},
  };
  add_linear_attention(table);
  add_causal_conv(table);
  return table;
}

}  // namespace tensorproof::onnx
