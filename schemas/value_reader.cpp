#include "schemas/value_reader.hpp"

#include <boost/beast/core/detail/base64.hpp>

namespace tensorproof {
namespace {

namespace base64 = boost::beast::detail::base64;

std::size_t count_of(const Node& tensor, const Shape& shape) {
  return tensor.checked([&] { return element_count(shape); });
}

void check_count(const Node& tensor, const Shape& shape, std::size_t found) {
  const std::size_t needed = count_of(tensor, shape);
  if (found != needed) {
    tensor.fail("shape ", describe(shape), " needs ", counted(needed, "value"), ", found ", found);
  }
}

Tensor read_base64(const Node& node, DType dtype) {
  const Shape shape = read_shape(node["shape"]);
  const std::string& encoded = node["base64"].string();
  const std::size_t needed = count_of(node, shape) * wire_bytes(dtype);
  std::vector<unsigned char> bytes(encoded.size() + 3);
  const auto [written, used] = base64::decode(bytes.data(), encoded.data(), encoded.size());
  if (encoded.find_first_not_of('=', used) != std::string::npos)
    node["base64"].fail("is not base64");
  if (written != needed) {
    node.fail(dtype, " of shape ", describe(shape), " needs ", counted(needed, "byte"), ", found ",
              written);
  }
  const auto part = [&, width = wire_bytes(part_dtype(dtype))](std::size_t i) {
    std::uint64_t pattern = 0;
    for (std::size_t byte = width; byte-- > 0;)
      pattern = (pattern << 8U) | bytes[(i * width) + byte];
    return from_bits(part_dtype(dtype), pattern);
  };
  if (!is_complex(dtype)) return {dtype, shape, part};
  return {dtype, shape, [&](std::size_t i) {
            return Complex(std::get<double>(part(2 * i)), std::get<double>(part((2 * i) + 1)));
          }};
}

/// The shape of nested lists, going by the first item of each.
Shape nesting(Node node) {
  Shape shape;
  while (node.is_list()) {
    shape.push_back(static_cast<std::int64_t>(node.size()));
    if (node.size() == 0) break;
    node = node.item(0);
  }
  return shape;
}

void flatten(const Node& node, std::span<const std::int64_t> dims, std::vector<Node>& leaves) {
  if (dims.empty()) {
    leaves.push_back(node);
    return;
  }
  if (!node.is_list() || node.size() != static_cast<std::size_t>(dims.front())) {
    node.fail("must be a list of ", dims.front(), " like its neighbours");
  }
  for (std::size_t i = 0; i < node.size(); ++i) flatten(node.item(i), dims.subspan(1), leaves);
}

Tensor read_data(const Node& node, DType dtype, Origin origin) {
  const Node data = node["data"];
  const bool typed = origin == Origin::typed;
  Shape nested = typed ? nesting(data) : Shape{static_cast<std::int64_t>(data.size())};
  // The innermost list of complex data is one element.
  if (typed && is_complex(dtype) && !nested.empty() && nested.back() != 0) nested.pop_back();
  const Shape shape = typed && !node.find("shape") ? nested : read_shape(node["shape"]);
  count_of(node, shape);
  std::vector<Node> leaves;
  flatten(data, nested, leaves);
  check_count(node, shape, leaves.size());
  if (nested.size() > 1 && !leaves.empty() && nested != shape) {
    data.fail("is nested as ", describe(nested), ", but the shape is ", describe(shape));
  }
  return {dtype, shape, [&](std::size_t i) { return read_element(leaves[i], dtype, origin); }};
}

Value read_tensor(const Node& node, Origin origin, Mode mode) {
  const std::string_view payload = origin == Origin::wire ? "base64" : "data";
  node.only({"dtype", "shape", payload, "const"});
  const DType dtype = read_dtype(node["dtype"], origin);
  if (node.find(payload)) {
    const Tensor tensor =
        origin == Origin::wire ? read_base64(node, dtype) : read_data(node, dtype, origin);
    return node.flag_at("const") ? tensor.as_const() : tensor;
  }
  const auto shape = node.find("shape");
  if (!shape) return dtype;
  if (mode != Mode::shape) {
    count_of(node, read_shape(*shape));
    node.fail(in_quotes(payload), " is missing");
  }
  if (shape->is_null()) return SymbolicTensor{dtype, std::nullopt};
  return SymbolicTensor{dtype, shape->list(read_dim)};
}

Value read_wrapped(const Node& node, Origin origin, Mode mode) {
  const auto real = [&](const Node& part) {
    return std::get<double>(read_element(part, DType::float64, origin));
  };
  node.only({"float", "int", "complex", "fields", "dtype"});
  if (node.keys().size() != 1) node.fail("must have one of float, int, complex, fields, dtype");
  if (const auto inner = node.find("float")) return real(*inner);
  if (const auto inner = node.find("int")) return read_integer(*inner);
  if (const auto inner = node.find("complex")) {
    if (inner->size() != 2) inner->fail("must be [re, im]");
    return std::complex(real(inner->item(0)), real(inner->item(1)));
  }
  Fields fields{node["fields"].keys(), {}};
  for (const std::string& name : fields.names) {
    fields.values.push_back(read_value(node["fields"][name], origin, mode));
  }
  return fields;
}

double read_bound(const Node& node) {
  if (node.real() < 0) node.fail("must not be negative");
  return node.real();
}

std::optional<Tolerance> read_tolerance(const std::optional<Node>& node, const Tensor& tensor) {
  if (!node) return std::nullopt;
  node->only({"ulp", "abs"});
  Tolerance tolerance;
  if (const auto ulp = node->find("ulp")) tolerance.ulp = read_bound(*ulp);
  if (const auto abs = node->find("abs")) {
    if (abs->is_list()) check_count(*abs, tensor.shape(), abs->size());
    tolerance.abs = abs->is_list() ? abs->list(read_bound) : std::vector{read_bound(*abs)};
  }
  return tolerance;
}

}  // namespace

Value read_value(const Node& node, Origin origin, Mode mode) {
  if (node.is_null()) return {};
  if (node.is_boolean()) return node.boolean();
  if (node.is_string()) return node.string();
  if (node.is_list()) return read_values(node, origin, mode);
  if (node.is_number()) {
    const Element number = node.number();
    if (const Int* integer = std::get_if<Int>(&number)) return *integer;
    if (origin != Origin::typed) node.fail(R"(a float is written {"float": )", node.dump(), "}");
    return std::get<double>(number);
  }
  const bool tensor = node.find("dtype") || node.find("shape") || node.find("data");
  return tensor ? read_tensor(node, origin, mode) : read_wrapped(node, origin, mode);
}

List read_values(const Node& node, Origin origin, Mode mode) {
  return node.list([&](const Node& item) { return read_value(item, origin, mode); });
}

Expected read_expected(const Node& node) {
  if (!node.is_object() || !node.find("shape")) {
    return {read_value(node, Origin::vector, Mode::value)};
  }
  node.only({"dtype", "shape", "data", "tolerance", "loose"});
  const DType dtype = read_dtype(node["dtype"], Origin::vector);
  const Shape shape = read_shape(node["shape"]);
  const auto data = node.find("data");
  check_count(node, shape, data ? data->size() : count_of(node, shape));
  const auto element = [&](const Node& item) { return read_element(item, dtype, Origin::vector); };
  decltype(Expected::choices) choices;
  const auto expected_element = [&](std::size_t i) {
    const Node item = data->item(i);
    if (!item.is_null() && !item.is_object()) return element(item);
    std::vector<Element>& admitted = choices[i];
    if (item.is_null()) return convert(Int{0}, dtype);
    item.only({"any"});
    admitted = item["any"].list(element);
    if (admitted.empty()) item["any"].fail("must not be empty");
    return admitted.front();
  };
  const Tensor tensor = data ? Tensor(dtype, shape, expected_element) : Tensor(dtype, shape);
  return {tensor, read_tolerance(node.find("tolerance"), tensor),
          read_tolerance(node.find("loose"), tensor), std::move(choices)};
}

Shape read_shape(const Node& node) {
  return node.list([](const Node& dim) { return dim.integer(0); });
}

Dim read_dim(const Node& node) {
  if (node.is_null()) return {};
  if (node.is_string()) return {node.string()};
  if (node.is_number()) return {node.integer()};
  const std::vector<std::string> keys = node.keys();
  if (keys.size() != 1) node.fail(R"(must be one operation, such as {"sub": ["N", 1]})");
  const DimOp op = node.checked([&] { return named<DimOp>(keys.front(), "operation on dims"); });
  std::vector<Dim> operands = node[keys.front()].list(read_dim);
  if (operands.empty()) node.fail("an operation needs operands");
  return {op, std::move(operands)};
}

}  // namespace tensorproof
