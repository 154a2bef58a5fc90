#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "reference/core/names.hpp"

namespace tensorproof {

/// Holds every value of every integer dtype, and the sum of any two.
__extension__ using Int = __int128;

std::string decimal(Int value);

enum class DType : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  float8_e4m3fn,
  float8_e4m3fnuz,
  float8_e5m2,
  float8_e5m2fnuz,
  float8_e8m0fnu,
  float6_e2m3fn,
  float6_e3m2fn,
  float4_e2m1fn,
  int4,
  uint4,
  int2,
  uint2,
};

constexpr auto names(DType /*tag*/) {
  return std::to_array<std::string_view>({"bool",
                                          "int8",
                                          "int16",
                                          "int32",
                                          "int64",
                                          "uint8",
                                          "uint16",
                                          "uint32",
                                          "uint64",
                                          "float16",
                                          "bfloat16",
                                          "float32",
                                          "float64",
                                          "complex64",
                                          "complex128",
                                          "float8_e4m3fn",
                                          "float8_e4m3fnuz",
                                          "float8_e5m2",
                                          "float8_e5m2fnuz",
                                          "float8_e8m0fnu",
                                          "float6_e2m3fn",
                                          "float6_e3m2fn",
                                          "float4_e2m1fn",
                                          "int4",
                                          "uint4",
                                          "int2",
                                          "uint2"});
}

enum class Kind : std::uint8_t { boolean, signed_integer, unsigned_integer, floating, complex };

Kind kind(DType dtype);
int bits(DType dtype);
/// The size of an element on the wire, where one of fewer than 8 bits has a byte to itself.
inline std::size_t wire_bytes(DType dtype) { return static_cast<std::size_t>(bits(dtype) + 7) / 8; }
/// A real floating dtype.
inline bool is_floating(DType dtype) { return kind(dtype) == Kind::floating; }
inline bool is_complex(DType dtype) { return kind(dtype) == Kind::complex; }
inline bool is_inexact(DType dtype) { return is_floating(dtype) || is_complex(dtype); }
inline bool is_integer(DType dtype) { return !is_inexact(dtype) && dtype != DType::boolean; }

/// The dtype of each part of a complex number. Any other dtype is its own.
DType part_dtype(DType dtype);

/// The narrowest complex dtype whose parts hold a floating dtype.
DType complex_dtype(DType floating);

/// The range of bool or of an integer dtype.
Int lowest(DType dtype);
Int highest(DType dtype);

/// Which bit patterns of a floating format are no finite numbers.
enum class Specials : std::uint8_t {
  ieee,                   ///< the top exponent holds the infinities and NaN
  nan_at_top,             ///< all ones, of either sign, is NaN
  nan_for_negative_zero,  ///< the sign bit alone is NaN, so there is one zero
  none,
  powers_of_two,  ///< all ones is NaN; there is no sign, no zero and no subnormal
};

/// `std::ldexp`, but quick for the exponents of normal doubles.
double times_two_to(double value, int exponent);

/// A binary floating-point format.
struct FloatFormat {
  int precision;     ///< significant bits, the hidden one included
  int max_exponent;  ///< of the largest finite value
  Specials specials = Specials::ieee;
  int least_exponent = 1 - max_exponent;

  /// Of the smallest normal value.
  [[nodiscard]] int min_exponent() const { return least_exponent; }
  [[nodiscard]] double epsilon() const;
  [[nodiscard]] double unit_roundoff() const { return epsilon() / 2; }
  [[nodiscard]] double largest() const;
  [[nodiscard]] double smallest_normal() const;
  [[nodiscard]] double smallest_subnormal() const { return smallest_normal() * epsilon(); }
};

/// For a complex dtype, that of its parts.
FloatFormat format(DType floating);

class DTypes {
 public:
  constexpr DTypes(std::initializer_list<DType> members) {
    for (const DType member : members) mask_ |= bit(member);
  }
  [[nodiscard]] constexpr bool contains(DType dtype) const { return (mask_ & bit(dtype)) != 0; }
  [[nodiscard]] std::vector<DType> list() const;

  friend constexpr DTypes operator|(DTypes a, DTypes b) { return of(a.mask_ | b.mask_); }
  friend constexpr DTypes operator&(DTypes a, DTypes b) { return of(a.mask_ & b.mask_); }
  friend constexpr DTypes operator-(DTypes a, DTypes b) { return of(a.mask_ & ~b.mask_); }

 private:
  static constexpr std::uint64_t bit(DType dtype) { return 1ULL << static_cast<unsigned>(dtype); }
  static constexpr DTypes of(std::uint64_t mask) {
    DTypes set{};
    set.mask_ = mask;
    return set;
  }
  std::uint64_t mask_ = 0;
};

namespace dtypes {
inline constexpr DTypes bools{DType::boolean};
inline constexpr DTypes signed_integers{DType::int8, DType::int16, DType::int32, DType::int64};
inline constexpr DTypes unsigned_integers{DType::uint8, DType::uint16, DType::uint32,
                                          DType::uint64};
inline constexpr DTypes integers = signed_integers | unsigned_integers;
inline constexpr DTypes bfloat16{DType::bfloat16};
inline constexpr DTypes half_floats{DType::float16, DType::bfloat16};
inline constexpr DTypes full_floats{DType::float32, DType::float64};
inline constexpr DTypes floats = half_floats | full_floats;
inline constexpr DTypes numbers = integers | floats;
inline constexpr DTypes all = bools | numbers;  ///< all that are real
inline constexpr DTypes complexes{DType::complex64, DType::complex128};
inline constexpr DTypes all_and_complex = all | complexes;

/// The 8-bit floats that hold data. float8_e8m0fnu holds scales.
inline constexpr DTypes float8s{DType::float8_e4m3fn, DType::float8_e4m3fnuz, DType::float8_e5m2,
                                DType::float8_e5m2fnuz};
inline constexpr DTypes float6s{DType::float6_e2m3fn, DType::float6_e3m2fn};
inline constexpr DTypes narrow_floats =
    float8s | float6s | DTypes{DType::float8_e8m0fnu, DType::float4_e2m1fn};
inline constexpr DTypes narrow_integers{DType::int4, DType::uint4, DType::int2, DType::uint2};
/// Few operators take these, so they are in none of the sets that are named without them.
inline constexpr DTypes narrow = narrow_floats | narrow_integers;
}  // namespace dtypes

inline bool is_narrow(DType dtype) { return dtypes::narrow.contains(dtype); }

}  // namespace tensorproof
