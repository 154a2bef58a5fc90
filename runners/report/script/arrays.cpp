#include "runners/report/script/arrays.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <boost/beast/core/detail/base64.hpp>
#include <boost/beast/zlib/deflate_stream.hpp>

#include "runners/report/script/python.hpp"

namespace tensorproof::script {
namespace {

namespace base64 = boost::beast::detail::base64;
namespace zlib = boost::beast::zlib;

constexpr std::size_t most_literal_elements = 160;
constexpr std::size_t most_nested_rank = 4;
constexpr std::size_t short_number = 8;

/// The fewest digits that NumPy reads back as `value`. ml_dtypes rounds by way of float32.
std::string float_element(DType dtype, double value) {
  std::string exact = float_literal(value);
  if (dtype == DType::float64 || is_narrow(dtype) || exact.size() <= short_number) return exact;
  for (int decimals = 0; decimals < format(dtype).precision; ++decimals) {
    std::array<char, 40> digits{};
    const char* end =
        std::to_chars(digits.begin(), digits.end(), value, std::chars_format::scientific, decimals)
            .ptr;
    double near = 0;
    std::from_chars(digits.data(), end, near);
    if (round_to(dtype, near) == value &&
        round_to(dtype, round_to(DType::float32, near)) == value) {
      return shortest(near);
    }
  }
  return exact;
}

std::string element_literal(const Tensor& tensor, std::size_t index) {
  if (is_floating(tensor.dtype())) return float_element(tensor.dtype(), tensor.reals()[index]);
  if (is_complex(tensor.dtype())) {
    const Complex z = tensor.complexes()[index];
    const DType part = part_dtype(tensor.dtype());
    return text("complex(", float_element(part, z.real()), ", ", float_element(part, z.imag()),
                ")");
  }
  const Int value = tensor.integers()[index];
  if (tensor.dtype() != DType::boolean) return decimal(value);
  return value == 0 ? "False" : "True";
}

/// Nested lists of the elements from `next` on.
std::string nested(const Tensor& tensor, std::span<const std::int64_t> dims, std::size_t& next) {
  if (dims.empty()) return element_literal(tensor, next++);
  Words items(static_cast<std::size_t>(dims.front()));
  for (std::string& item : items) item = nested(tensor, dims.subspan(1), next);
  return list_literal(items);
}

bool is_uniform(const Tensor& tensor) {
  // Bytes that equal themselves one element further on repeat that element.
  const std::string bytes = bytes_of(tensor);
  return bytes.starts_with(std::string_view(bytes).substr(bytes.size() / tensor.size()));
}

std::string deflated(const std::string& bytes) {
  zlib::deflate_stream stream;
  std::string out(stream.upper_bound(bytes.size()), '\0');
  zlib::z_params buffers{.next_in = bytes.data(),
                         .avail_in = bytes.size(),
                         .next_out = out.data(),
                         .avail_out = out.size()};
  boost::beast::error_code outcome;
  stream.write(buffers, zlib::Flush::finish, outcome);
  if (outcome != zlib::error::end_of_stream) refuse("cannot deflate: ", outcome.message());
  out.resize(buffers.total_out);
  return out;
}

}  // namespace

std::string numpy_dtype(DType dtype) {
  if (dtype == DType::boolean) return "np.bool_";
  return text(dtype == DType::bfloat16 || is_narrow(dtype) ? "ml_dtypes." : "np.", dtype);
}

std::string array_literal(const Tensor& tensor) {
  const std::string dtype = numpy_dtype(tensor.dtype());
  const std::string shape = tuple_of(tensor.shape());
  if (tensor.size() == 0 || !tensor.has_data()) return text("np.zeros(", shape, ", ", dtype, ")");
  if (tensor.size() > 4 && is_uniform(tensor)) {
    return text("np.full(", shape, ", ", element_literal(tensor, 0), ", ", dtype, ")");
  }
  if (tensor.size() > most_literal_elements) {
    return text("np.frombuffer(zlib.decompress(", bytes_literal(deflated(bytes_of(tensor))),
                ", -15), ", dtype, ").reshape(", shape, ").copy()");
  }
  const bool flat = tensor.shape().size() > most_nested_rank;
  std::size_t next = 0;
  const Shape dims = flat ? Shape{static_cast<std::int64_t>(tensor.size())} : tensor.shape();
  return text("np.array(", nested(tensor, dims, next), ", ", dtype, ")",
              flat ? ".reshape" + shape : "");
}

std::string bytes_of(const Tensor& tensor) {
  if (is_complex(tensor.dtype())) return bytes_of(parts_of(tensor));
  std::string bytes;
  for (std::size_t i = 0; i < tensor.size(); ++i) {
    const std::uint64_t pattern = to_bits(tensor.dtype(), tensor[i]);
    for (int shift = 0; shift < bits(tensor.dtype()); shift += 8) {
      bytes += static_cast<char>(pattern >> static_cast<unsigned>(shift));
    }
  }
  return bytes;
}

std::string bytes_literal(std::string_view bytes) {
  std::string encoded(base64::encoded_size(bytes.size()), '\0');
  base64::encode(encoded.data(), bytes.data(), bytes.size());
  return text("base64.b64decode(\"", encoded, "\")");
}

}  // namespace tensorproof::script
