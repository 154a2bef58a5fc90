#include "reference/core/rounding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace tensorproof {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The exponent of the last significant bit of a finite `value`.
int quantum_exponent(const FloatFormat& format, double value) {
  const int exponent = value == 0 ? format.min_exponent() : std::ilogb(value);
  return std::max(exponent, format.min_exponent()) - format.precision + 1;
}

std::uint64_t infinity_bits(const FloatFormat& format) {
  return static_cast<std::uint64_t>((2 * format.max_exponent) + 1) << (format.precision - 1);
}

std::uint64_t finite_bits(const FloatFormat& format, double size) {
  // The significand's hidden bit carries into the exponent field.
  const int quantum = quantum_exponent(format, size);
  const auto binade = static_cast<std::uint64_t>(quantum - quantum_exponent(format, 0));
  return (binade << (format.precision - 1)) +
         static_cast<std::uint64_t>(times_two_to(size, -quantum));
}

std::uint64_t magnitude_bits(const FloatFormat& format, double size) {
  if (std::isfinite(size)) return finite_bits(format, size);
  if (format.specials != Specials::ieee) return finite_bits(format, format.largest()) + 1;
  return infinity_bits(format) | (std::isnan(size) ? 1ULL << (format.precision - 2) : 0);
}

double finite_from(const FloatFormat& format, std::uint64_t pattern) {
  const std::uint64_t binade = std::max<std::uint64_t>(pattern >> (format.precision - 1), 1) - 1;
  return times_two_to(static_cast<double>(pattern - (binade << (format.precision - 1))),
                      quantum_exponent(format, 0) + static_cast<int>(binade));
}

double magnitude_from(const FloatFormat& format, std::uint64_t pattern) {
  if (format.specials == Specials::ieee && pattern >= infinity_bits(format)) {
    return pattern == infinity_bits(format) ? infinity : not_a_number;
  }
  const double size = finite_from(format, pattern);
  return size > format.largest() ? not_a_number : size;
}

/// The pattern of NaN where the patterns are exponents.
constexpr std::uint64_t no_exponent = 0xff;

}  // namespace

double round_significand(DType floating, double value) {
  if (!std::isfinite(value)) return value;
  const int quantum = quantum_exponent(format(floating), value);
  return times_two_to(std::nearbyint(times_two_to(value, -quantum)), quantum);
}

double round_to(DType floating, double value) {
  if (floating == DType::float64) return value;
  if (floating == DType::float32 && std::abs(value) <= std::numeric_limits<float>::max()) {
    return static_cast<float>(value);
  }
  const FloatFormat target = format(floating);
  const double rounded = round_significand(floating, value);
  const bool fits = std::abs(rounded) <= target.largest();
  switch (target.specials) {
    case Specials::ieee:
      return fits || std::isnan(value) ? rounded : std::copysign(infinity, value);
    case Specials::nan_at_top:
      return fits ? rounded : std::copysign(not_a_number, value);
    case Specials::nan_for_negative_zero:
      return fits ? rounded + 0.0 : not_a_number;
    case Specials::none:
      return fits ? rounded : std::copysign(target.largest(), value);
    case Specials::powers_of_two:
      return fits && value > 0 ? std::max(rounded, target.smallest_normal()) : not_a_number;
  }
  return rounded;
}

double round_to(DType floating, Int value) {
  if (floating == DType::float64) return static_cast<double>(value);
  // Cut to 53 bits, keeping a sticky last bit, so that only the second step rounds.
  Int size = value < 0 ? -value : value;
  int shift = 0;
  for (; size >= Int{1} << 53; ++shift) size = (size >> 1) | (size & 1);
  return round_to(floating, times_two_to(static_cast<double>(value < 0 ? -size : size), shift));
}

Int wrap_to(DType dtype, Int value) {
  if (dtype == DType::boolean) return value != 0 ? 1 : 0;
  return ((value - lowest(dtype)) & ((Int{1} << bits(dtype)) - 1)) + lowest(dtype);
}

Element convert(const Element& element, DType dtype) {
  const auto* number = std::get_if<Complex>(&element);
  if (is_complex(dtype)) {
    const DType part = part_dtype(dtype);
    return Complex(std::get<double>(convert(element, part)),
                   number != nullptr ? round_to(part, number->imag()) : 0.0);
  }
  if (const Int* integer = std::get_if<Int>(&element)) {
    return is_floating(dtype) ? Element(round_to(dtype, *integer)) : wrap_to(dtype, *integer);
  }
  const Complex value = number != nullptr ? *number : std::get<double>(element);
  if (is_floating(dtype)) return round_to(dtype, value.real());
  if (dtype == DType::boolean) return Int{value != 0.0 ? 1 : 0};
  return wrap_to(dtype, std::abs(value.real()) <= 0x1p64 ? static_cast<Int>(value.real()) : 0);
}

double ulp(DType floating, double value) {
  return times_two_to(1.0, quantum_exponent(format(floating), value));
}

bool is_subnormal(DType floating, double value) {
  return value != 0 && std::abs(value) < format(floating).smallest_normal();
}

bool is_negative_zero(double value) { return value == 0 && std::signbit(value); }

bool identical(const Element& a, const Element& b) {
  const auto* z = std::get_if<Complex>(&a);
  const auto* w = std::get_if<Complex>(&b);
  if (z != nullptr && w != nullptr)
    return identical(z->real(), w->real()) && identical(z->imag(), w->imag());
  const double* x = std::get_if<double>(&a);
  const double* y = std::get_if<double>(&b);
  if (x == nullptr || y == nullptr) return a == b;
  return (std::isnan(*x) && std::isnan(*y)) ||
         std::bit_cast<std::uint64_t>(*x) == std::bit_cast<std::uint64_t>(*y);
}

std::uint64_t to_bits(DType dtype, const Element& element) {
  if (!is_floating(dtype)) {
    const auto pattern = static_cast<std::uint64_t>(std::get<Int>(element));
    return is_narrow(dtype) ? pattern & ((1ULL << bits(dtype)) - 1) : pattern;
  }
  const double value = std::get<double>(element);
  if (dtype == DType::float32 && !std::isnan(value)) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  }
  const FloatFormat layout = format(dtype);
  if (layout.specials == Specials::powers_of_two) {
    if (std::isnan(value)) return no_exponent;
    return static_cast<std::uint64_t>(std::ilogb(value) - layout.min_exponent());
  }
  const std::uint64_t sign = std::signbit(value) ? 1ULL << (bits(dtype) - 1) : 0;
  return sign | magnitude_bits(layout, std::abs(value));
}

Element from_bits(DType dtype, std::uint64_t pattern) {
  if (!is_floating(dtype)) return wrap_to(dtype, pattern);
  const auto single = std::bit_cast<float>(static_cast<std::uint32_t>(pattern));
  if (dtype == DType::float32 && !std::isnan(single)) return double{single};
  const FloatFormat layout = format(dtype);
  if (layout.specials == Specials::powers_of_two) {
    const std::uint64_t exponent = pattern & no_exponent;
    if (exponent == no_exponent) return not_a_number;
    return times_two_to(layout.smallest_normal(), static_cast<int>(exponent));
  }
  const std::uint64_t sign = 1ULL << (bits(dtype) - 1);
  const double value = std::copysign(magnitude_from(layout, pattern & (sign - 1)),
                                     (pattern & sign) != 0 ? -1.0 : 1.0);
  const bool is_nan = layout.specials == Specials::nan_for_negative_zero && is_negative_zero(value);
  return is_nan ? not_a_number : value;
}

std::string describe(const Element& element) {
  if (const Int* integer = std::get_if<Int>(&element)) return decimal(*integer);
  if (const auto* z = std::get_if<Complex>(&element))
    return text("(", describe(Element(z->real())), ", ", describe(Element(z->imag())), ")");
  const double value = std::get<double>(element);
  if (std::isfinite(value)) return shortest(value);
  return std::string(std::signbit(value) ? "-" : "") + (std::isnan(value) ? "NaN" : "Infinity");
}

}  // namespace tensorproof
