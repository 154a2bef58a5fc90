#include "reference/core/dtype.hpp"

#include <bit>
#include <cmath>

namespace tensorproof {
namespace {

struct Layout {
  Kind kind;
  int bits;
  FloatFormat format{};
};

constexpr std::array<Layout, names(DType{}).size()> layouts{{
    {Kind::boolean, 8},
    {Kind::signed_integer, 8},
    {Kind::signed_integer, 16},
    {Kind::signed_integer, 32},
    {Kind::signed_integer, 64},
    {Kind::unsigned_integer, 8},
    {Kind::unsigned_integer, 16},
    {Kind::unsigned_integer, 32},
    {Kind::unsigned_integer, 64},
    {Kind::floating, 16, {11, 15}},
    {Kind::floating, 16, {8, 127}},
    {Kind::floating, 32, {24, 127}},
    {Kind::floating, 64, {53, 1023}},
    {Kind::complex, 64, {24, 127}},
    {Kind::complex, 128, {53, 1023}},
    {Kind::floating, 8, {4, 8, Specials::nan_at_top, -6}},
    {Kind::floating, 8, {4, 7, Specials::nan_for_negative_zero, -7}},
    {Kind::floating, 8, {3, 15}},
    {Kind::floating, 8, {3, 15, Specials::nan_for_negative_zero, -15}},
    {Kind::floating, 8, {1, 127, Specials::powers_of_two, -127}},
    {Kind::floating, 6, {4, 2, Specials::none, 0}},
    {Kind::floating, 6, {3, 4, Specials::none, -2}},
    {Kind::floating, 4, {2, 2, Specials::none, 0}},
    {Kind::signed_integer, 4},
    {Kind::unsigned_integer, 4},
    {Kind::signed_integer, 2},
    {Kind::unsigned_integer, 2},
}};

const Layout& layout(DType dtype) { return layouts.at(static_cast<std::size_t>(dtype)); }

}  // namespace

std::string decimal(Int value) {
  if (value >= INT64_MIN && value <= INT64_MAX) {
    return std::to_string(static_cast<std::int64_t>(value));
  }
  return decimal(value / 10) + std::to_string(std::abs(static_cast<int>(value % 10)));
}

Kind kind(DType dtype) { return layout(dtype).kind; }
int bits(DType dtype) { return layout(dtype).bits; }
FloatFormat format(DType floating) { return layout(floating).format; }

DType part_dtype(DType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == DType::complex64 ? DType::float32 : DType::float64;
}

DType complex_dtype(DType floating) {
  return part_dtype(floating) == DType::float64 ? DType::complex128 : DType::complex64;
}

Int lowest(DType dtype) { return kind(dtype) == Kind::signed_integer ? -highest(dtype) - 1 : 0; }

Int highest(DType dtype) {
  if (dtype == DType::boolean) return 1;
  return (Int{1} << (bits(dtype) - (kind(dtype) == Kind::signed_integer ? 1 : 0))) - 1;
}

double times_two_to(double value, int exponent) {
  if (exponent < -1022 || exponent > 1023) return std::ldexp(value, exponent);
  return value * std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

double FloatFormat::epsilon() const { return times_two_to(1.0, 1 - precision); }
double FloatFormat::largest() const {
  return times_two_to(2 - (epsilon() * (specials == Specials::nan_at_top ? 2 : 1)), max_exponent);
}
double FloatFormat::smallest_normal() const { return times_two_to(1.0, min_exponent()); }

std::vector<DType> DTypes::list() const {
  std::vector<DType> members = every<DType>();
  std::erase_if(members, [&](DType dtype) { return !contains(dtype); });
  return members;
}

}  // namespace tensorproof
