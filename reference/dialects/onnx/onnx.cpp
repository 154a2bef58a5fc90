#include "reference/dialects/onnx/onnx.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "reference/dialects/meanings.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/broadcast.hpp"
#include "reference/kernels/sampling/answers.hpp"

namespace tensorproof {
namespace {

using dtypes::all, dtypes::bfloat16;
using parameters::index_input, parameters::keyword, parameters::operand, parameters::operands;

// A runtime that computes the natural result for a further dtype harms no valid model.
const Rule type_constraint{"onnx.type-constraint", Force::should_reject,
                           "Each input has a type that this version of the operator allows.",
                           "a dtype outside its type constraint"};

/// Expand stretches the target as well as the input.
Shape both_ways(const Shape& from, const Shape& given) {
  return kernels::broadcast_shapes(std::array{from, given});
}

std::vector<Operator> first_operators() {
  return {
      {"Concat",
       {{11, all - bfloat16}, {13, all}},
       {operands("inputs"), keyword("axis", Role::axis, Form::integer)},
       meanings::concat(same_dtype)},
      {"Expand",
       {{8, all - bfloat16}, {13, all}},
       {operand("input"), index_input("shape", Role::shape)},
       meanings::broadcast_to(both_ways)},
      {"Unsqueeze",
       {{11, all - bfloat16}},
       {operand("data"), keyword("axes", Role::axes, Form::integers)},
       meanings::unsqueeze()},
      {"Unsqueeze",
       onnx::with_narrow({{13, all}, {21, all}, {23, all}, {24, all}, {25, all}}, 21),
       {operand("data"), index_input("axes", Role::axes)},
       meanings::unsqueeze()},
  };
}

Arguments in_float32(Arguments arguments) {
  for (auto& [role, setting] : arguments.settings) {
    std::span whole(&setting, 1);
    for_each_leaf(whole, [](Value& value) {
      if (value.is<double>()) value = round_to(DType::float32, value.as<double>());
    });
  }
  return arguments;
}

/// The defaults that a call takes and float32 cannot hold, such as an epsilon of 1e-5.
std::map<Role, Value> decimal_defaults(const Signature& signature, const Arguments& arguments) {
  std::map<Role, Value> found;
  for (const Parameter& parameter : signature) {
    if (!parameter.fallback || !parameter.fallback->is<double>()) continue;
    const double decimal = parameter.fallback->as<double>();
    if (decimal != round_to(DType::float32, decimal) && arguments.real(parameter.role) == decimal) {
      found.emplace(parameter.role, decimal);
    }
  }
  return found;
}

bool has_doubles(const Expected& output) {
  const auto* tensor = output.value.find<Tensor>();
  return tensor != nullptr && tensor->dtype() == DType::float64 && tensor->has_data();
}

/// A float attribute has 32 bits, whatever a vector or a table writes. A default is in no model,
/// so a backend may also read the decimal that the documentation prints. Only float64 shows that.
Forward with_float32_attributes(const Operator& op) {
  if (std::ranges::count(op.signature, Role::operand, &Parameter::role) ==
      std::ssize(op.signature)) {
    return op.meaning.forward;
  }
  return [forward = op.meaning.forward, signature = op.signature](const Arguments& arguments) {
    Arguments held = in_float32(arguments);
    Result result = forward(held);
    if (std::ranges::none_of(result.outputs, has_doubles)) return result;
    const std::map<Role, Value> defaults = decimal_defaults(signature, arguments);
    if (defaults.empty()) return result;
    for (const auto& [role, decimal] : defaults) held.settings.at(role) = decimal;
    const Outputs others = forward(held).outputs;
    for (std::size_t i = 0; i < others.size(); ++i) {
      Expected& y = result.outputs[i];
      if (has_doubles(y)) y.choices = kernels::either_reading(std::array{y, others[i]}).choices;
    }
    return result;
  };
}

}  // namespace

std::vector<Version> onnx::all_at(std::initializer_list<int> opsets) {
  std::vector<Version> versions;
  for (const int since : opsets) {
    versions.push_back({since, since < 13 ? dtypes::all - dtypes::bfloat16 : dtypes::all});
  }
  return versions;
}

std::vector<Version> onnx::floats_at(std::initializer_list<int> opsets, int bfloat16_since) {
  std::vector<Version> versions;
  for (const int since : opsets) {
    versions.push_back(
        {since, since < bfloat16_since ? dtypes::floats - bfloat16 : dtypes::floats});
  }
  return versions;
}

DTypes onnx::narrow_at(int opset) {
  const auto since = [opset](int first, DTypes added) { return opset >= first ? added : DTypes{}; };
  return since(19, dtypes::float8s) | since(21, {DType::int4, DType::uint4}) |
         since(23, {DType::float4_e2m1fn}) | since(24, {DType::float8_e8m0fnu}) |
         since(25, {DType::int2, DType::uint2}) | since(28, dtypes::float6s);
}

std::vector<Version> onnx::with_narrow(std::vector<Version> versions, int since) {
  for (Version& version : versions) {
    if (version.since >= since) version.dtypes = version.dtypes | narrow_at(version.since);
  }
  return versions;
}

Dialect onnx_dialect() {
  Tables tables;
  tables.add(first_operators());
  tables.add(onnx::unary());
  tables.add(onnx::movement());
  tables.add(onnx::casts());
  tables.add(onnx::attention());
  tables.add(onnx::normalisations());
  tables.add(onnx::windows());
  tables.add(onnx::binary());
  tables.add(onnx::creation());
  tables.add(onnx::resize());
  tables.add(onnx::sampling());
  tables.add(onnx::spectral());
  tables.add(onnx::deformed());
  tables.add(onnx::indexing());
  tables.add(onnx::packing());
  tables.add(onnx::products());
  tables.add(onnx::quantization());
  tables.add(onnx::reductions());
  tables.add(onnx::recurrent());
  tables.add(onnx::decoding());
  tables.add(onnx::losses());
  tables.add(onnx::algebra());
  std::vector<Operator> operators = tables.by_name();
  for (Operator& op : operators) op.meaning.forward = with_float32_attributes(op);
  return {.name = "onnx",
          .operators = operators,
          .dtypes = all,
          .dtype_rule = &type_constraint,
          .has_gradients = false,
          .specifies_zero_sign = false,
          .specification = [](std::string_view op) {
            return text("https://onnx.ai/onnx/operators/onnx__", op, ".html");
          }};
}

}  // namespace tensorproof
