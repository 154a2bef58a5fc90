#include "reference/evaluate.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

namespace tensorproof {
namespace {

const Rule subnormal{"float.subnormal", Force::should_hold,
                     "Subnormal numbers are kept, not flushed to zero."};
const Rule zero_sign{"float.zero-sign", Force::should_hold,
                     "A computed zero has the sign that IEEE 754 gives it."};
const Rule high_rank{"rank.above-8", Force::should_hold, "Tensors may have a rank above 8."};
const Rule documented_rank{"rank.above-documented", Force::may_refuse,
                           "Above the rank that the operator's documentation promises, a backend "
                           "may refuse, but what it answers should be right."};

constexpr std::size_t max_symbols = 6;
constexpr std::int64_t largest_binding = 3;

template <typename Test>
bool any_real(const Value& value, const Test& test) {
  const auto in = [&](const Tensor& tensor) {
    return std::ranges::any_of(tensor.reals(), [&](double x) { return test(tensor.dtype(), x); });
  };
  const auto* tensor = value.find<Tensor>();
  if (tensor != nullptr && !is_complex(tensor->dtype())) return in(*tensor);
  return (tensor != nullptr || is_scalar(value)) && in(parts_of(as_tensor(value)));
}

template <typename Test>
bool any_real(const List& values, const Test& test) {
  return std::ranges::any_of(values, [&](const Value& value) { return any_real(value, test); });
}

/// No arithmetic is done in a narrow dtype, and its subnormals are a good share of its values.
bool may_be_flushed(DType dtype, double x) { return !is_narrow(dtype) && is_subnormal(dtype, x); }

/// A Python scalar takes the dtype of an array beside it, and may be subnormal there.
bool has_subnormal_scalar(const List& operands) {
  List scalars;
  std::ranges::copy_if(operands, std::back_inserter(scalars), is_scalar);
  return std::ranges::any_of(operands, [&](const Value& operand) {
    const DType dtype = tensor_dtype(operand).value_or(DType::boolean);
    return is_inexact(dtype) && any_real(scalars, [&](DType /*own*/, double x) {
             return is_subnormal(dtype, round_to(part_dtype(dtype), x));
           });
  });
}

std::int64_t highest_rank(const List& values) {
  std::int64_t highest = 0;
  for (const Value& value : values) {
    if (const auto* tensor = value.find<Tensor>()) {
      highest = std::max(highest, rank(tensor->shape()));
    }
    if (const auto* shape = value.find<List>()) highest = std::max(highest, std::ssize(*shape));
  }
  return highest;
}

/// The caveats that hold for any operator.
void add_caveats(const Definition& definition, const List& given, Result& result) {
  List exact;  // a bound already allows for a flushed or an unsigned zero
  List bounded;
  for (const Expected& output : result.outputs) {
    (output.tolerance ? bounded : exact).push_back(output.value);
  }
  const auto note = [&](bool applies, const Rule& rule) {
    if (applies) result.caveats.push_back(&rule);
  };
  const auto anywhere = [&](const auto& test) {
    return any_real(given, test) || any_real(exact, test);
  };
  note(anywhere(may_be_flushed) || has_subnormal_scalar(given), subnormal);
  const auto highest = std::max({highest_rank(given), highest_rank(exact), highest_rank(bounded)});
  note(highest > 8, high_rank);
  note(highest > definition.op->max_rank.value_or(INT64_MAX), documented_rank);
  note(!definition.dialect->specifies_zero_sign && definition.op->meaning.family.computes &&
           anywhere([](DType /*dtype*/, double x) { return is_negative_zero(x); }) &&
           any_real(exact, [](DType /*dtype*/, double x) { return x == 0; }),
       zero_sign);
}

Result forward(const Definition& definition, const Arguments& arguments) {
  require(takes_dtypes(*definition.op, *definition.version, arguments),
          *definition.dialect->dtype_rule);
  Result result = definition.op->meaning.forward(arguments);
  add_caveats(definition, arguments.operands, result);
  return result;
}

void record(const std::vector<const Rule*>& caveats, Case& vector) {
  std::set<std::string> labels(vector.caveats.begin(), vector.caveats.end());
  for (const Rule* caveat : caveats) {
    labels.emplace(caveat->label);
    vector.level = Level::should;
    vector.may_refuse = vector.may_refuse || caveat->force == Force::may_refuse;
  }
  vector.caveats.assign(labels.begin(), labels.end());
}

void record_broken(const Rule& rule, bool binding, Case& vector) {
  if (binding && rule.force != Force::unspecified) {
    vector.expect = Error{std::string(rule.label)};
    vector.level = rule.force == Force::must_reject ? Level::must : Level::should;
  } else {
    vector.expect = Unspecified{std::string(rule.label)};
    vector.level = Level::unspecified;
  }
}

void settle_cotangents(const Outputs& outputs, const CotangentSource& source, List& cotangents) {
  const bool given = !cotangents.empty() || !source;
  if (given && cotangents.size() != outputs.size()) {
    refuse("cotangents: needs one for each output, ", outputs.size(), ", found ",
           cotangents.size());
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto& output = outputs[i].value.as<Tensor>();
    const bool floating = is_floating(output.dtype());
    if (!given) cotangents.push_back(floating ? Value(source(output)) : Value());
    const auto* tensor = cotangents[i].find<Tensor>();
    if (!floating && !cotangents[i].is<Null>()) {
      refuse("cotangents[", i, "]: must be null, since that output is not floating");
    }
    if (floating && (tensor == nullptr || tensor->dtype() != output.dtype() ||
                     tensor->shape() != output.shape())) {
      refuse("cotangents[", i, "]: must be a ", output.dtype(), " tensor of shape ",
             describe(output.shape()), ", like that output");
    }
  }
}

Result backward(const Definition& definition, const Arguments& arguments,
                const CotangentSource& source, List& cotangents) {
  if (!has_floating_operand(arguments)) {
    refuse("mode: grad needs a floating tensor among the inputs");
  }
  Result result = forward(definition, arguments);
  const auto complex = [](const Value& value) {
    return value.is<Complex>() || is_complex(tensor_dtype(value).value_or(DType::boolean));
  };
  if (std::ranges::any_of(arguments.operands, complex) ||
      std::ranges::any_of(result.outputs, complex, &Expected::value)) {
    refuse(
        "mode: grad takes real numbers only, since libraries conjugate complex gradients "
        "differently");
  }
  settle_cotangents(result.outputs, source, cotangents);
  result.outputs = definition.op->meaning.backward(arguments, cotangents);
  result.unordered = false;
  if (any_real(cotangents, is_subnormal)) result.caveats.push_back(&subnormal);
  return result;
}

/// Runs the operator on tensors without data, once for each value of the symbols.
void infer_shapes(const Definition& definition, const Arguments& arguments, Case& vector) {
  Bindings bindings;
  const Rule* broken = nullptr;
  for (const Symbols& symbols : symbol_values(arguments)) {
    const auto bound = bind_symbols(arguments, symbols);
    if (!bound) continue;
    try {
      const Result result = forward(definition, *bound);
      record(result.caveats, vector);
      bindings.push_back({symbols, {}});
      vector.output_dtypes.clear();
      for (const Expected& output : result.outputs) {
        bindings.back().shapes.push_back(output.value.as<Tensor>().shape());
        vector.output_dtypes.push_back(output.value.as<Tensor>().dtype());
      }
    } catch (const Violation& violation) {
      broken = &violation.rule();
    }
  }
  if (!bindings.empty()) {
    vector.expect = std::move(bindings);
  } else if (broken != nullptr) {
    // An answer cannot be false for a call that never runs, so inference need not reject it.
    record_broken(*broken, false, vector);
  } else {
    refuse("inputs: some dim is negative or undefined whenever the symbols are from 0 to 3");
  }
}

}  // namespace

bool has_floating_operand(const Arguments& arguments) {
  return std::ranges::any_of(arguments.operands, [](const Value& operand) {
    return is_floating(tensor_dtype(operand).value_or(DType::boolean));
  });
}

std::vector<Symbols> symbol_values(const Arguments& arguments) {
  std::set<std::string> names;
  for (const Value& operand : arguments.operands) {
    const auto* tensor = operand.find<SymbolicTensor>();
    if (tensor == nullptr || !tensor->shape) continue;
    for (const Dim& dim : *tensor->shape) collect_symbols(dim, names);
  }
  if (names.size() > max_symbols) {
    refuse("inputs: ", names.size(), " symbols are past the limit of ", max_symbols);
  }
  std::vector<Symbols> all{{}};
  for (const std::string& name : names) {
    for (const Symbols& partial : std::exchange(all, {})) {
      for (std::int64_t value = 0; value <= largest_binding; ++value) {
        all.emplace_back(partial)[name] = value;
      }
    }
  }
  return all;
}

std::optional<Arguments> bind_symbols(Arguments arguments, const Symbols& symbols) {
  for (Value& operand : arguments.operands) {
    const auto* tensor = operand.find<SymbolicTensor>();
    if (tensor == nullptr) continue;
    if (!tensor->shape) return std::nullopt;
    Shape shape;
    for (const Dim& dim : *tensor->shape) shape.push_back(value_of(dim, symbols).value_or(-1));
    if (std::ranges::any_of(shape, [](std::int64_t dim) { return dim < 0; })) return std::nullopt;
    operand = Tensor(tensor->dtype, shape);
  }
  return arguments;
}

Case evaluate(Call call, const CotangentSource& cotangent_for) {
  const Definition definition = definition_of(call);
  const Signature& signature = definition.op->signature;
  const std::vector<Mode> modes = modes_of(*definition.dialect, *definition.op);
  if (std::ranges::find(modes, call.mode) == modes.end()) {
    refuse("mode: ", call.op, " in dialect ", call.dialect, " has no mode ", call.mode, "; it has ",
           join(modes, ", "));
  }

  call.opset = definition.call(call.mode).opset;
  const Arguments arguments = with_fallbacks(signature, bind_arguments(signature, call));
  Case vector{.call = std::move(call)};
  if (vector.call.mode == Mode::shape) {
    infer_shapes(definition, arguments, vector);
    return vector;
  }
  try {
    Result result = vector.call.mode == Mode::grad
                        ? backward(definition, arguments, cotangent_for, vector.call.cotangents)
                        : forward(definition, arguments);
    record(result.caveats, vector);
    vector.unordered = result.unordered;
    vector.expect = std::move(result.outputs);
  } catch (const Violation& violation) {
    record_broken(violation.rule(), true, vector);
  }
  return vector;
}

}  // namespace tensorproof
