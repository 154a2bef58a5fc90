#include "schemas/element_reader.hpp"

#include <charconv>
#include <cmath>
#include <string>

#include "reference/core/dtype_names.hpp"

namespace tensorproof {
namespace {

std::optional<double> named_real(const std::string& word, Origin origin) {
  for (const double value : {double{NAN}, -double{NAN}, HUGE_VAL, -HUGE_VAL, -0.0}) {
    if (word == describe(value)) return value;
  }
  if (origin != Origin::typed) return std::nullopt;
  double value = 0;
  const char* last = word.data() + word.size();
  const auto [end, error] =
      std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), last, value);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

/// Rounding does not bring a value into a narrow dtype that lacks its kind.
void check_narrow(const Node& node, DType dtype, double value) {
  const FloatFormat layout = format(dtype);
  if (std::isnan(value) && layout.specials == Specials::none) node.fail(dtype, " has no NaN");
  if (std::isinf(value) && layout.specials != Specials::ieee) node.fail(dtype, " has no infinity");
  if (value <= 0 && layout.specials == Specials::powers_of_two) {
    node.fail(node.dump(), " is out of the range of ", dtype, ", which holds powers of two");
  }
  if (layout.specials != Specials::ieee &&
      std::abs(round_significand(dtype, value)) > layout.largest()) {
    node.fail(node.dump(), " is out of the range of ", dtype, ", which ends at ",
              shortest(layout.largest()));
  }
}

double read_real(const Node& node, DType dtype, Origin origin) {
  const auto named = node.is_string() ? named_real(node.string(), origin) : std::nullopt;
  if (!named && !node.is_number()) {
    node.fail(R"(must be a number, "NaN", "Infinity", "-Infinity" or "-0.0")");
  }
  const Element written = named ? Element(*named) : node.number();
  const double wide = std::get<double>(convert(written, DType::float64));
  const double value = std::get<double>(convert(written, dtype));
  if (is_narrow(dtype)) check_narrow(node, dtype, wide);
  if (std::isfinite(wide) && !std::isfinite(value)) {
    node.fail(node.dump(), " is out of the range of ", dtype, ", which ends at ",
              shortest(format(dtype).largest()), R"(; write "Infinity" if that is meant)");
  }
  if (origin != Origin::typed && !identical(value, wide)) {
    node.fail(node.dump(), " is not a value of ", dtype, "; the nearest is ", shortest(value));
  }
  return value;
}

}  // namespace

DType read_dtype(const Node& node, Origin origin) {
  if (origin != Origin::typed) return node.as<DType>("dtype");
  const std::string& word = node.string();
  return node.checked([&] { return typed_dtype(word); });
}

Int read_integer(const Node& node) {
  if (!node.is_string()) {
    const Element written = node.number();
    return std::holds_alternative<Int>(written) ? std::get<Int>(written) : node.integer();
  }
  const std::string& word = node.string();
  const bool negative = word.starts_with('-');
  const char* last = word.data() + word.size();
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(word.data() + (negative ? 1 : 0), last, size);
  if (error != std::errc() || end != last || (negative && size > 1ULL << 63U)) {
    node.fail(in_quotes(word), " is not a 64-bit integer");
  }
  return negative ? -Int{size} : Int{size};
}

Element read_element(const Node& node, DType dtype, Origin origin) {
  if (is_floating(dtype)) return read_real(node, dtype, origin);
  if (is_complex(dtype)) {
    if (!node.is_list() || node.size() != 2) node.fail("must be [re, im]");
    const double real = read_real(node.item(0), part_dtype(dtype), origin);
    return Complex(real, read_real(node.item(1), part_dtype(dtype), origin));
  }
  if (dtype == DType::boolean && node.is_boolean()) return Int{node.boolean() ? 1 : 0};
  const Int value = read_integer(node);
  if (wrap_to(dtype, value) != value) {
    node.fail(decimal(value), " is out of the range of ", dtype, ", ", decimal(lowest(dtype)),
              " to ", decimal(highest(dtype)));
  }
  return value;
}

}  // namespace tensorproof
