#include "reference/kernels/sequence/recurrent.hpp"

#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/meanings/sequence.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"

namespace tensorproof::onnx {
namespace {

namespace rnn = roles::recurrent;
using kernels::RecurrentCell;
using parameters::keyword, parameters::operand, parameters::output_count;

const Rule hidden_size_from_weights{
    "recurrent.hidden-size-omitted", Force::should_hold,
    "hidden_size is optional and has no default, so the weights give it."};

template <typename Item>
std::vector<Item> listed_items(const Arguments& given, Role role) {
  std::vector<Item> items;
  if (!given.has(role)) return items;
  for (const Value& item : given[role].as<List>()) items.push_back(item.as<Item>());
  return items;
}

std::vector<bool> backward_runs(const std::string& direction) {
  if (direction == "bidirectional") return {false, true};
  require(direction == "forward" || direction == "reverse", rules::word_listed);
  return {direction == "reverse"};
}

kernels::GateFunctions named_gate_functions(const Arguments& given, RecurrentCell cell,
                                            std::size_t directions) {
  std::vector<std::string> names = listed_items<std::string>(given, rnn::activations);
  const std::vector<std::string> usual = kernels::usual_gate_functions(cell);
  for (std::size_t d = 0; d < directions && !given.has(rnn::activations); ++d) {
    names.insert(names.end(), usual.begin(), usual.end());
  }
  // RNN's default has two names whatever the direction.
  if (cell == RecurrentCell::simple && directions == 1 && names.size() == 2) {
    require(names[1] == "Tanh", rules::call_described);
    names.pop_back();
  }
  return kernels::gate_functions(names, listed_items<double>(given, rnn::alphas),
                                 listed_items<double>(given, rnn::betas));
}

Result run_recurrence(RecurrentCell cell, const Arguments& given) {
  one_layer_dtype(given, {4});
  const std::vector<Tensor> operands = given.tensors();
  kernels::Recurrence layer{
      .cell = cell,
      .x = operands[0],
      .input_weights = operands[1],
      .state_weights = operands[2],
      .bias = given.operand(3),
      .lengths = given.operand(4),
      .initial_hidden = given.operand(5),
      .initial_cell = given.operand(6),
      .peepholes = given.operand(7),
      .backwards = backward_runs(given.word(rnn::direction)),
      .batch_first = given.value_or(rnn::batch_first, false),
      .linear_before_reset = given.integer_or(rnn::linear_before_reset, 0) != 0,
      .couples_gates = given.value_or(rnn::couples_gates, false)};
  layer.activations = named_gate_functions(given, cell, layer.backwards.size());
  if (given.has(rnn::hidden_size)) layer.hidden_size = given.integer(rnn::hidden_size);
  if (given.has(rnn::clip)) {
    require(given.real(rnn::clip) >= 0, rules::option_in_range);
    require(given.real(rnn::clip) > 0, rules::call_described);
    layer.clip = given.real(rnn::clip);
  }
  Result result = kernels::recur(layer);
  if (!layer.hidden_size) result.caveats.push_back(&hidden_size_from_weights);
  return result;
}

/// The entry of opset 7, and that of opset 14, which added the layout.
void add_recurrence(std::vector<Operator>& table, std::string_view name, std::string_view kernel,
                    RecurrentCell cell, const Signature& own) {
  Signature signature{operand("X"),
                      operand("W"),
                      operand("R"),
                      operand("B").optional(),
                      operand("sequence_lens").of({DType::int32}).optional(),
                      operand("initial_h").optional(),
                      keyword("activation_alpha", rnn::alphas, Form::reals, Value()),
                      keyword("activation_beta", rnn::betas, Form::reals, Value()),
                      keyword("activations", rnn::activations, Form::words, Value()),
                      keyword("clip", rnn::clip, Form::real, Value()),
                      keyword("direction", rnn::direction, Form::word, std::string("forward")),
                      keyword("hidden_size", rnn::hidden_size, Form::integer, Value()),
                      output_count(1)};
  signature.insert(signature.end(), own.begin(), own.end());
  const Meaning meaning =
      meanings::layer(layer_family("recurrent"), kernel,
                      [cell](const Arguments& given) { return run_recurrence(cell, given); });
  table.push_back({name, floats_at({7}, 22), signature, meaning});
  signature.push_back(keyword("layout", rnn::batch_first, Form::flag_code, false));
  table.push_back({name, floats_at({14, 22}, 22), signature, meaning});
}

}  // namespace

std::vector<Operator> recurrent() {
  std::vector<Operator> table;
  add_recurrence(table, "RNN", "rnn", RecurrentCell::simple, {});
  add_recurrence(table, "GRU", "gru", RecurrentCell::gru,
                 {keyword("linear_before_reset", rnn::linear_before_reset, Form::integer, Int{0})});
  add_recurrence(table, "LSTM", "lstm", RecurrentCell::lstm,
                 {operand("initial_c").optional(), operand("P").optional(),
                  keyword("input_forget", rnn::couples_gates, Form::flag_code, false)});
  return table;
}

}  // namespace tensorproof::onnx
