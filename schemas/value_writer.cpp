#include "schemas/value_writer.hpp"

#include <cmath>

#include <boost/beast/core/detail/base64.hpp>
#include <boost/range/irange.hpp>

namespace tensorproof {
namespace {

namespace base64 = boost::beast::detail::base64;

bool fits_double(Int integer) { return integer >= -(Int{1} << 53) && integer <= Int{1} << 53; }

void write_real(JsonWriter& json, double real) {
  if (std::isfinite(real) && !is_negative_zero(real)) {
    json.put(real);
  } else {
    json.put(describe(Element(real)));
  }
}

void write_element(JsonWriter& json, DType dtype, const Element& element) {
  if (const auto* real = std::get_if<double>(&element)) {
    write_real(json, *real);
  } else if (const auto* z = std::get_if<Complex>(&element)) {
    json.list(std::array{z->real(), z->imag()}, [&](double part) { write_real(json, part); });
  } else if (const Int integer = std::get<Int>(element); dtype == DType::boolean) {
    json.put(integer != 0);
  } else if (fits_double(integer)) {
    json.raw(decimal(integer));
  } else {
    json.put(decimal(integer));
  }
}

std::string quoted_base64(const Tensor& tensor) {
  const std::size_t width = wire_bytes(tensor.dtype());
  std::string bytes(tensor.size() * width, '\0');
  for (std::size_t i = 0; i < tensor.size(); ++i) {
    const std::uint64_t pattern = to_bits(tensor.dtype(), tensor[i]);
    for (std::size_t byte = 0; byte < width; ++byte) {
      bytes[(i * width) + byte] = static_cast<char>(pattern >> (8 * byte));
    }
  }
  std::string encoded(base64::encoded_size(bytes.size()) + 2, '"');
  base64::encode(&encoded[1], bytes.data(), bytes.size());
  return encoded;
}

void write_data(JsonWriter& json, const Tensor& tensor,
                const decltype(Expected::choices)& choices) {
  if (choices.empty() && is_floating(tensor.dtype())) {
    json.key("data").list(tensor.reals(), [&](double real) { write_real(json, real); });
    return;
  }
  const auto element = [&](const Element& value) { write_element(json, tensor.dtype(), value); };
  json.key("data").list(boost::irange(tensor.size()), [&](std::size_t i) {
    const auto found = choices.find(i);
    if (found == choices.end()) {
      element(tensor[i]);
    } else if (found->second.empty()) {
      json.raw("null");
    } else {
      json.object([&] { json.key("any").list(found->second, element); });
    }
  });
}

void write_tolerance(JsonWriter& json, std::string_view key,
                     const std::optional<Tolerance>& bound) {
  if (!bound) return;
  json.key(key).object([&] {
    if (bound->ulp != 0) json.field("ulp", bound->ulp);
    if (bound->abs.size() == 1) json.field("abs", bound->abs.front());
    if (bound->abs.size() > 1) json.field("abs", bound->abs);
  });
}

struct ValueWriter {
  JsonWriter* json;
  Spelling spelling;

  void operator()(Null /*null*/) const { json->raw("null"); }
  void operator()(bool flag) const { json->put(flag); }
  void operator()(const std::string& words) const { json->put(words); }
  void operator()(const List& list) const { write_values(*json, list, spelling); }
  void operator()(DType dtype) const {
    json->object([&] { json->field("dtype", dtype); });
  }
  void operator()(Int integer) const {
    if (fits_double(integer)) {
      json->raw(decimal(integer));
    } else {
      json->object([&] { json->field("int", decimal(integer)); });
    }
  }
  void operator()(double real) const {
    json->object([&] { write_real(json->key("float"), real); });
  }
  void operator()(Complex number) const {
    json->object([&] { write_element(json->key("complex"), DType::complex128, number); });
  }
  void operator()(const Fields& fields) const {
    json->object([&] {
      json->key("fields").object([&] {
        for (std::size_t i = 0; i < fields.names.size(); ++i) {
          write_value(json->key(fields.names[i]), fields.values[i], spelling);
        }
      });
    });
  }
  void operator()(const SymbolicTensor& tensor) const {
    json->object([&] {
      json->field("dtype", tensor.dtype).key("shape");
      if (!tensor.shape) json->raw("null");
      if (tensor.shape) json->list(*tensor.shape, [&](const Dim& dim) { write_dim(*json, dim); });
    });
  }
  void operator()(const Tensor& tensor) const {
    const auto head = [&] { json->field("dtype", tensor.dtype()).field("shape", tensor.shape()); };
    json->object([&] {
      if (spelling != Spelling::sorted) head();
      json->field_if("const", tensor.is_const());
      if (tensor.has_data() && spelling == Spelling::wire) {
        json->key("base64").raw(quoted_base64(parts_of(tensor)));
      } else if (tensor.has_data()) {
        write_data(*json, tensor, {});
      }
      if (spelling == Spelling::sorted) head();
    });
  }
};

}  // namespace

void write_value(JsonWriter& json, const Value& value, Spelling spelling) {
  std::visit(ValueWriter{&json, spelling}, static_cast<const Value::variant&>(value));
}

void write_values(JsonWriter& json, const List& values, Spelling spelling) {
  json.list(values, [&](const Value& value) { write_value(json, value, spelling); });
}

void write_expected(JsonWriter& json, const Expected& expected) {
  const auto* tensor = expected.value.find<Tensor>();
  if (tensor == nullptr) {
    write_value(json, expected.value);
    return;
  }
  json.object([&] {
    json.field("dtype", tensor->dtype()).field("shape", tensor->shape());
    if (tensor->has_data()) write_data(json, *tensor, expected.choices);
    write_tolerance(json, "tolerance", expected.tolerance);
    write_tolerance(json, "loose", expected.loose);
  });
}

void write_dim(JsonWriter& json, const Dim& dim) {
  if (const auto* number = std::get_if<std::int64_t>(&dim.head)) {
    json.put(*number);
  } else if (const auto* symbol = std::get_if<std::string>(&dim.head)) {
    json.put(*symbol);
  } else if (const auto* op = std::get_if<DimOp>(&dim.head)) {
    json.object([&] {
      json.key(name(*op)).list(dim.operands, [&](const Dim& operand) { write_dim(json, operand); });
    });
  } else {
    json.raw("null");
  }
}

}  // namespace tensorproof
