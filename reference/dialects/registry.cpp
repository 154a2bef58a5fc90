#include "reference/dialects/registry.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <unordered_map>

#include "reference/dialects/array_api/array_api.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/paddle/paddle.hpp"
#include "reference/dialects/torch/torch.hpp"

namespace tensorproof {
namespace {

/// What `dialect` calls the operator that another dialect calls `op`.
std::optional<std::string_view> counterpart(const Dialect& dialect, std::string_view op) {
  for (const Dialect& other : dialects()) {
    const auto foreign = std::ranges::find(other.operators, op, &Operator::name);
    if (foreign == other.operators.end()) continue;
    for (const Operator& own : dialect.operators) {
      if (own.meaning.kernel == foreign->meaning.kernel) return own.name;
    }
  }
  return std::nullopt;
}

}  // namespace

const std::vector<Dialect>& dialects() {
  static const std::vector<Dialect> all{onnx_dialect(), array_api_dialect(), torch_dialect(),
                                        paddle_dialect()};
  return all;
}

const Dialect& find_dialect(std::string_view name) {
  const auto found = std::ranges::find(dialects(), name, &Dialect::name);
  if (found != dialects().end()) return *found;
  std::vector<std::string> known;
  for (const Dialect& dialect : dialects()) known.emplace_back(dialect.name);
  refuse("no dialect ", in_quotes(name), suggestion(name, known));
}

std::vector<std::string> operator_names(const Dialect& dialect) {
  std::vector<std::string> known;
  for (const Operator& op : dialect.operators) {
    if (known.empty() || known.back() != op.name) known.emplace_back(op.name);
  }
  return known;
}

const std::vector<const Operator*>& find_entries(const Dialect& dialect, std::string_view op) {
  static const auto index = [] {
    std::map<const Dialect*, std::unordered_map<std::string_view, std::vector<const Operator*>>>
        all;
    for (const Dialect& each : dialects()) {
      for (const Operator& entry : each.operators) all[&each][entry.name].push_back(&entry);
    }
    return all;
  }();
  const auto& by_name = index.at(&dialect);
  if (const auto found = by_name.find(op); found != by_name.end()) return found->second;
  const auto other_name = counterpart(dialect, op);
  refuse("no operator ", in_quotes(op), " in dialect ", dialect.name,
         other_name ? text("; it is ", in_quotes(*other_name), " there")
                    : suggestion(op, operator_names(dialect)));
}

Call Definition::call(Mode mode) const {
  return {.dialect = std::string(dialect->name),
          .op = std::string(op->name),
          .opset = version->since > 0 ? std::optional(version->since) : std::nullopt,
          .mode = mode};
}

Definition definition_of(const Call& call) {
  const Dialect& dialect = find_dialect(call.dialect);
  const auto& entries = find_entries(dialect, call.op);
  const int oldest = entries.front()->versions.front().since;
  if (oldest == 0 && call.opset) refuse("opset: dialect ", dialect.name, " has no opsets");
  std::optional<Definition> in_force;
  for (const Operator* entry : entries) {
    for (const Version& version : entry->versions) {
      if (version.since <= call.opset.value_or(INT_MAX)) in_force = {&dialect, entry, &version};
    }
  }
  if (!in_force) refuse("opset: ", call.op, " is covered from opset ", oldest, " on");
  return *in_force;
}

std::vector<Mode> modes_of(const Dialect& dialect, const Operator& op) {
  std::vector<Mode> modes{Mode::value};
  if (dialect.has_gradients && op.meaning.backward) modes.push_back(Mode::grad);
  const Parameter* operand = find_parameter(op.signature, Role::operand);
  if (operand != nullptr && op.meaning.infers_shapes) modes.push_back(Mode::shape);
  return modes;
}

}  // namespace tensorproof
