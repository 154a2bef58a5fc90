#include "runners/report/script/arrays.hpp"
#include "runners/report/script/onnx_model.hpp"
#include "runners/report/script/onnx_session.hpp"
#include "runners/report/script/operands.hpp"

namespace tensorproof::script {
namespace {

constexpr std::string_view bfloat16_exchange = R"py(
# `session.run` cannot exchange bfloat16 with NumPy.
def to_ort(array):
    if array.dtype != ml_dtypes.bfloat16:
        return ort.OrtValue.ortvalue_from_numpy(array)
    return ort.OrtValue.ortvalue_from_numpy_with_onnx_type(array, 16)

def to_numpy(value):
    if value.data_type() != "tensor(bfloat16)":
        return value.numpy()
    data = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
    return np.frombuffer(data, ml_dtypes.bfloat16).reshape(value.shape())

)py";

constexpr std::string_view narrow_exchange = R"py(
def to_ort(array):
    if array.dtype not in types:
        return ort.OrtValue.ortvalue_from_numpy(array)
    code, width = types[array.dtype]
    if width < 8:
        bits = np.unpackbits(array.reshape(-1, 1).view(np.uint8), 1, width, "little")
        array = np.resize(np.packbits(bits, bitorder="little"), array.shape)
    return ort.OrtValue.ortvalue_from_numpy_with_onnx_type(array, code)

def to_numpy(value):
    for dtype, (code, width) in types.items():
        if value.element_type() == code:
            data = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
            count = math.prod(value.shape()) * width
            bits = np.unpackbits(np.frombuffer(data, np.uint8), None, count, "little")
            elements = np.packbits(bits.reshape(-1, width), 1, "little")
            return elements.view(dtype).reshape(value.shape())
    return value.numpy()

)py";

/// Defines `to_ort` and `to_numpy`, if the row has dtypes that need them.
std::string exchange_for(const ResultRow& row) {
  if (dtypes_in(row, dtypes::narrow).empty()) {
    return std::string(has_bfloat16(row) ? bfloat16_exchange : "");
  }
  const auto entry = [](DType dtype) {
    return text("np.dtype(", numpy_dtype(dtype), "): (", element_type(dtype).number, ", ",
                bits(dtype), ")");
  };
  return text("\n# The element type and bits of what `session.run` cannot exchange with NumPy.\n",
              "types = {", join(dtypes_in(row, dtypes::narrow | dtypes::bfloat16), ", ", entry),
              "}\n", narrow_exchange);
}

constexpr std::string_view read_inferred_types = R"(outputs = []
for output in result:
    tensor = output.type.tensor_type
    if not tensor.elem_type or not tensor.HasField("shape"):
        print("actual:   no rank is inferred, which says nothing false")
        sys.exit()
    dims = [dim.dim_value if dim.HasField("dim_value") else dim.dim_param for dim in tensor.shape.dim]
    outputs.append((helper.tensor_dtype_to_np_dtype(tensor.elem_type).name, dims))
)";

/// Makes the arrays, and `feeds` of those that are inputs of the graph.
Program with_arrays(const OnnxModel& model) {
  Program program;
  Words feeds;
  for (std::size_t i = 0; i < model.call.inputs.size(); ++i) {
    const auto* tensor = model.call.inputs[i].find<Tensor>();
    if (tensor == nullptr) continue;
    const std::string name = model.input_name(i);
    program.setup += text(name, " = ", array_literal(*tensor), "\n");
    if (model.is_initializer(i)) continue;
    feeds.push_back(text("\"", name, "\": ", name));
    program.watched.push_back(name);
  }
  if (model.feeding != Feeding::constant) {
    program.setup += text("feeds = {", join(feeds, ", "), "}\n");
  }
  program.setup += '\n';
  return program;
}

}  // namespace

void add_onnx_session(const ResultRow& row, std::string_view choose_feeds, Program& program) {
  const std::string exchange = exchange_for(row);
  const bool by_hand = !exchange.empty();
  program.setup +=
      text(exchange, "options = ort.SessionOptions()\n", "options.intra_op_num_threads = 1\n");
  program.call += text(
      "session = ort.InferenceSession(model, options, [\"CPUExecutionProvider\"])\n", choose_feeds,
      by_hand ? "values = session.run_with_ort_values(None, {name: to_ort(feeds[name]) for name "
                "in feeds})\n"
              : "outputs = session.run(None, feeds)\n");
  program.read = by_hand ? "outputs = [to_numpy(value) for value in values]\n" : "";
  program.sets_result = false;
}

Program onnxruntime_program(const ResultRow& row) {
  const OnnxModel model{row.vector->call,
                        row.variant == "static" ? Feeding::shaped_or_constant : Feeding::shapeless};
  Program program = with_arrays(model);
  const std::string source = model_source(model) + "model = model.SerializeToString()\n";
  const auto uses = [&](std::string_view name) { return source.find(name) != std::string::npos; };
  program.setup +=
      text("try:\n    from onnx import ", uses("TensorProto.") ? "TensorProto, " : "", "helper",
           uses("numpy_helper.") ? ", numpy_helper" : "", "\n", indented(source),
           "except ImportError:  # the same model, for want of the onnx package\n",
           "    model = ", bytes_literal(model_bytes(model)), "\n\n");
  add_onnx_session(row, "", program);
  if (row.variant != "static") {
    program.setup +=
        "options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL\n";
  }
  return program;
}

Program onnx_reference_program(const ResultRow& row) {
  const OnnxModel model{row.vector->call, Feeding::shaped};
  Program program = with_arrays(model);
  program.setup += model_source(model);
  program.call = "outputs = ReferenceEvaluator(model).run(None, feeds)\n";
  program.sets_result = false;
  return program;
}

Program onnx_shape_inference_program(const ResultRow& row) {
  const OnnxModel model{row.vector->call, Feeding::constant};
  Program program = with_arrays(model);
  program.setup += model_source(model);
  program.call =
      "inferred = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True, "
      "data_prop=True)\nresult = inferred.graph.output\n";
  program.read = read_inferred_types;
  program.size_of_dim = "dim if isinstance(dim, int) else sizes.get(dim)";
  return program;
}

}  // namespace tensorproof::script
