#include "reference/core/real.hpp"

#include <bit>
#include <cmath>
#include <cstdint>

#include "reference/core/rounding.hpp"

namespace tensorproof {

Real::Real(double value) {
  // MPFR's own conversion takes as long as a multiplication. A normal double is one limb.
  static_assert(GMP_NUMB_BITS == 64);
  const auto pattern = std::bit_cast<std::uint64_t>(value);
  if (std::isnormal(value)) {
    limbs_.back() = (pattern << 11U) | (1ULL << 63U);
    mpfr_custom_init_set(&number_, value < 0 ? -MPFR_REGULAR_KIND : MPFR_REGULAR_KIND,
                         static_cast<mpfr_exp_t>((pattern >> 52U) & 0x7ffU) - 1022, precision,
                         limbs_.data());
    return;
  }
  mpfr_custom_init_set(&number_, MPFR_ZERO_KIND, 0, precision, limbs_.data());
  if (pattern != 0) mpfr_set_d(&number_, value, MPFR_RNDN);
}

Real::Real(const Real& other) : limbs_(other.limbs_), number_(other.number_) {
  mpfr_custom_move(&number_, limbs_.data());
}

Real& Real::operator=(const Real& other) {
  if (this == &other) return *this;
  limbs_ = other.limbs_;
  number_ = other.number_;
  mpfr_custom_move(&number_, limbs_.data());
  return *this;
}

long Real::last_bit() const { return mpfr_get_exp(&number_) - mpfr_min_prec(&number_); }

double Real::to(DType floating) const {
  // The sign of a NaN that an operation makes differs between processors.
  if (mpfr_nan_p(&number_) != 0) return NAN;
  if (floating == DType::float64) return mpfr_get_d(&number_, MPFR_RNDN);
  // Rounding to odd keeps all that the narrower rounding needs to know.
  const double cut = mpfr_get_d(&number_, MPFR_RNDZ);
  const std::uint64_t sticky = mpfr_cmp_d(&number_, cut) != 0 ? 1 : 0;
  return round_to(floating, std::bit_cast<double>(std::bit_cast<std::uint64_t>(cut) | sticky));
}

std::partial_ordering operator<=>(const Real& a, const Real& b) {
  if (mpfr_unordered_p(&a.number_, &b.number_) != 0) return std::partial_ordering::unordered;
  return mpfr_cmp(&a.number_, &b.number_) <=> 0;
}

}  // namespace tensorproof
