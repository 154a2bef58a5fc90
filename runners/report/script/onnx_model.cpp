#include "runners/report/script/onnx_model.hpp"

#include <set>

#include "runners/report/script/arrays.hpp"
#include "runners/report/script/operands.hpp"

namespace tensorproof::script {
namespace {

constexpr int most_outputs = 1024;

std::string attribute_literal(const Value& value) {
  if (const auto* tensor = value.find<Tensor>()) {
    return text("numpy_helper.from_array(", array_literal(*tensor), ")");
  }
  const auto* list = value.find<List>();
  return list != nullptr ? text("[", join(*list, ", ", attribute_literal), "]")
                         : scalar_literal(value);
}

/// ONNX has no expressions of symbols, so such a dim is unknown.
std::string dim_literal(const Dim& dim) {
  if (const auto* size = std::get_if<std::int64_t>(&dim.head)) return std::to_string(*size);
  const auto* symbol = std::get_if<std::string>(&dim.head);
  return symbol != nullptr ? string_literal(identifier(*symbol)) : "None";
}

std::string node_source(const OnnxModel& model, const Words& outputs) {
  static const std::set<std::string> own_parameters{"op_type", "inputs",   "outputs",   "name",
                                                    "domain",  "overload", "doc_string"};
  Words inputs;
  for (std::size_t i = 0; i < model.call.inputs.size(); ++i) {
    inputs.push_back(string_literal(model.input_name(i)));
  }
  std::string keywords;
  std::string appended;
  for (const auto& [key, value] : model.call.attrs) {
    // `make_node` cannot tell the type of an empty list.
    const bool empty = value.is<List>() && value.as<List>().empty();
    if (empty || own_parameters.contains(key)) {
      appended += text("node.attribute.append(helper.make_attribute(\"", identifier(key), "\", ",
                       attribute_literal(value),
                       empty ? ", attr_type=helper.AttributeProto.INTS" : "", "))\n");
    } else {
      keywords += text(", ", identifier(key), "=", attribute_literal(value));
    }
  }
  return text("node = helper.make_node(\"", identifier(model.call.op), "\", ", list_literal(inputs),
              ", ", list_literal(outputs), keywords, ")\n", appended);
}

}  // namespace

std::string OnnxModel::input_name(std::size_t position) const {
  const Value& input = call.inputs[position];
  if (input.is<Null>()) return "";
  if (!tensor_dtype(input)) refuse("an input of an ONNX node is a tensor");
  return text("x", position);
}

bool OnnxModel::is_initializer(std::size_t position) const {
  const auto* tensor = call.inputs[position].find<Tensor>();
  return tensor != nullptr && (feeding == Feeding::constant ||
                               (feeding == Feeding::shaped_or_constant && tensor->is_const()));
}

SymbolicTensor OnnxModel::declared(std::size_t position) const {
  const auto* tensor = call.inputs[position].find<Tensor>();
  if (tensor == nullptr) return call.inputs[position].as<SymbolicTensor>();
  if (feeding == Feeding::shapeless) return {tensor->dtype(), std::nullopt};
  return {tensor->dtype(), symbolic(tensor->shape())};
}

int OnnxModel::opset() const { return std::max(call.opset.value_or(0), 7); }

int OnnxModel::ir_version() const {
  static const std::map<int, int> by_first_opset{{1, 4},   {10, 5},  {11, 6},  {12, 7},
                                                 {15, 8},  {19, 9},  {21, 10}, {23, 11},
                                                 {24, 12}, {25, 13}, {28, 14}};
  if (!call.opset) refuse("an ONNX call needs an opset");
  return std::prev(by_first_opset.upper_bound(*call.opset))->second;
}

ElementType element_type(DType dtype) {
  static const std::map<DType, ElementType> types{{DType::float32, {"FLOAT", 1}},
                                                  {DType::uint8, {"UINT8", 2}},
                                                  {DType::int8, {"INT8", 3}},
                                                  {DType::uint16, {"UINT16", 4}},
                                                  {DType::int16, {"INT16", 5}},
                                                  {DType::int32, {"INT32", 6}},
                                                  {DType::int64, {"INT64", 7}},
                                                  {DType::boolean, {"BOOL", 9}},
                                                  {DType::float16, {"FLOAT16", 10}},
                                                  {DType::float64, {"DOUBLE", 11}},
                                                  {DType::uint32, {"UINT32", 12}},
                                                  {DType::uint64, {"UINT64", 13}},
                                                  {DType::bfloat16, {"BFLOAT16", 16}},
                                                  {DType::float8_e4m3fn, {"FLOAT8E4M3FN", 17}},
                                                  {DType::float8_e4m3fnuz, {"FLOAT8E4M3FNUZ", 18}},
                                                  {DType::float8_e5m2, {"FLOAT8E5M2", 19}},
                                                  {DType::float8_e5m2fnuz, {"FLOAT8E5M2FNUZ", 20}},
                                                  {DType::uint4, {"UINT4", 21}},
                                                  {DType::int4, {"INT4", 22}},
                                                  {DType::float4_e2m1fn, {"FLOAT4E2M1", 23}},
                                                  {DType::float8_e8m0fnu, {"FLOAT8E8M0", 24}},
                                                  {DType::uint2, {"UINT2", 25}},
                                                  {DType::int2, {"INT2", 26}},
                                                  {DType::float6_e2m3fn, {"FLOAT6E2M3", 27}},
                                                  {DType::float6_e3m2fn, {"FLOAT6E3M2", 28}}};
  if (!types.contains(dtype)) refuse("no ONNX element type for ", dtype);
  return types.at(dtype);
}

std::string model_source(const OnnxModel& model) {
  const Call& call = model.call;
  const int ir_version = model.ir_version();
  if (call.n_outputs > most_outputs) refuse("too many outputs to spell");
  Words inputs;
  Words initializers;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    const std::string name = model.input_name(i);
    if (model.is_initializer(i)) {
      initializers.push_back(text("numpy_helper.from_array(", name, ", \"", name, "\")"));
    } else if (!name.empty()) {
      const auto [dtype, shape] = model.declared(i);
      inputs.push_back(text("helper.make_tensor_value_info(\"", name, "\", TensorProto.",
                            element_type(dtype).name, ", ",
                            shape ? text("[", join(*shape, ", ", dim_literal), "]") : "None", ")"));
    }
  }
  Words outputs;
  for (int i = 0; i < call.n_outputs; ++i) outputs.push_back(text("\"y", i, "\""));
  return text(node_source(model, outputs), "inputs = ", list_literal(inputs), "\n",
              "untyped = [helper.make_empty_tensor_value_info(name) for name in node.output]\n",
              "graph = helper.make_graph([node], node.op_type, inputs, untyped",
              initializers.empty() ? "" : ", " + list_literal(initializers), ")\n",
              "model = helper.make_model(graph, ir_version=", ir_version,
              ", opset_imports=[helper.make_opsetid(\"\", ", model.opset(), ")])\n");
}

}  // namespace tensorproof::script
