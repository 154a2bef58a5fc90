#include "reference/kernels/division.hpp"

#include <algorithm>
#include <cmath>

#include "reference/kernels/arithmetic.hpp"

namespace tensorproof::kernels {
namespace {

const Rule integer_divisor{"divide.integer-by-zero", Force::unspecified,
                           "An integer is not divided by zero."};
const Rule quotient_fits{"divide.quotient-fits", Force::unspecified,
                         "The lowest value of a signed dtype is not divided by -1."};
const Rule complex_divisor{"divide.complex-by-zero", Force::unspecified,
                           "A complex number is not divided by zero."};

Admitted truncated_integer(Int a, Int b, DType dtype) {
  require(b != 0, integer_divisor);
  require(a / b <= highest(dtype), quotient_fits);
  return {a / b};
}

Admitted floored_integer(Int a, Int b, DType dtype) {
  const Int quotient = std::get<Int>(truncated_integer(a, b, dtype).value);
  return {a % b != 0 && (a < 0) != (b < 0) ? quotient - 1 : quotient};
}

/// Smith's method is within sqrt(2) * 7u of the modulus, and the textbook formula nearer (Higham,
/// "Accuracy and Stability of Numerical Algorithms", section 3.6). A reciprocal adds one rounding.
constexpr double complex_quotient_ulp = 12;

/// The textbook formula squares the parts, and neither overflows nor underflows in this range.
bool squares_safely(Complex z, DType dtype) {
  const double size = std::max(std::abs(z.real()), std::abs(z.imag()));
  return size == 0 || std::abs(std::ilogb(size)) < format(dtype).max_exponent / 4;
}

Admitted complex_quotient(Complex z, Complex w, DType dtype) {
  if (all_parts_nan(z, w)) return {z};
  require_finite(z, w);
  require(w != 0.0, complex_divisor);
  const Real c = w.real();
  const Real d = w.imag();
  const auto part = [&](const Real& numerator) {
    return (numerator / ((c * c) + (d * d))).to(part_dtype(dtype));
  };
  return {.value =
              Complex(part((c * z.real()) + (d * z.imag())), part((c * z.imag()) - (d * z.real()))),
          .ulp = complex_quotient_ulp,
          .abs = squares_safely(z, dtype) && squares_safely(w, dtype) ? 0 : HUGE_VAL};
}

bool is_ordinary(double a, double b) { return std::isfinite(a) && std::isfinite(b) && b != 0; }

Real floor_of(const Real& x) { return Real::apply(mpfr_rint_floor, x); }
Real trunc_of(const Real& x) { return Real::apply(mpfr_rint_trunc, x); }
using Rounding = Real (*)(const Real&);

Admitted whole_quotient(Rounding whole, double a, double b, DType dtype) {
  const double rounded = round_to(dtype, a / b);
  if (!is_ordinary(a, b)) return {rounded};
  // Python's (a - a % b) / b rounds twice, which can move a quotient that has no fraction bits.
  if (std::abs(rounded) >= 0.5 / format(dtype).epsilon()) {
    if (std::isinf(rounded)) return {rounded, {std::copysign(format(dtype).largest(), rounded)}};
    return {.value = whole(rounded).to(dtype), .ulp = 3, .abs = 1};
  }
  const double flushed = is_subnormal(dtype, rounded) ? std::copysign(0.0, rounded) : rounded;
  return {whole(Real(a) / b).to(dtype), {whole(flushed).to(dtype)}};
}

Admitted floored_real(double a, double b, DType dtype) {
  Admitted result = whole_quotient(floor_of, a, b, dtype);
  // Python's answers, where they differ from floor(a / b).
  if (std::isinf(a) && std::isfinite(b) && b != 0) result.others.emplace_back(double{NAN});
  if (std::isinf(b) && a != 0 && is_negative_zero(a / b)) result.others.emplace_back(-1.0);
  return result;
}

Admitted truncated_real(double a, double b, DType dtype) {
  return whole_quotient(trunc_of, a, b, dtype);
}

Admitted leftover(double value, double a, double b) {
  return {.value = value, .caveat = is_ordinary(a, b) ? nullptr : &rules::unlisted_operands};
}

Admitted real_fmod(double a, double b, DType /*dtype*/) {
  Admitted result = leftover(std::fmod(a, b), a, b);
  if (is_negative_zero(a) && b > 0) result.others.emplace_back(0.0);  // ONNX allows either
  return result;
}

Admitted real_remainder(double a, double b, DType /*dtype*/) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return leftover(std::copysign(0.0, b), a, b);
  return leftover((rest < 0) != (b < 0) ? rest + b : rest, a, b);
}

Admitted integer_fmod(Int a, Int b, DType /*dtype*/) {
  require(b != 0, integer_divisor);
  return {a % b};
}

Admitted integer_remainder(Int a, Int b, DType /*dtype*/) {
  require(b != 0, integer_divisor);
  return {((a % b) + b) % b};
}

/// a - whole(a / b) * b jumps where the quotient is whole, or may be computed so.
BinaryGradient leftover_gradient(Rounding whole) {
  return [whole](const Bounded& a, const Bounded& b, const Bounded& g) {
    const Bounded quotient = in_any_order(a / b, 1);
    const Real below = floor_of(quotient.value + quotient.error);
    if (quotient.value - quotient.error <= below) {
      return std::array{no_derivative(g.dtype), no_derivative(g.dtype)};
    }
    return std::array{g, -(g * Bounded{g.dtype, whole(quotient.value)})};
  };
}

std::array<Bounded, 2> quotient_gradient(const Bounded& a, const Bounded& b, const Bounded& g) {
  return {in_any_order(g / b, 1), in_any_order(-((g / b) * (a / b)), 4)};
}

}  // namespace

BinaryKernel divide() {
  return {.name = "divide",
          .on_integers = truncated_integer,
          .on_reals = [](double a, double b, DType dtype) { return scaled_value(a / b, dtype); },
          .on_complex = complex_quotient,
          .gradient = quotient_gradient};
}

BinaryKernel divide_or_scale() {
  BinaryKernel kernel = divide();
  kernel.on_reals = [](double a, double b, DType dtype) {
    const bool normal = std::abs(a / b) >= format(dtype).smallest_normal();
    Admitted result = scaled_value(a / b, dtype);
    if (is_ordinary(a, b) && normal) result.loose_ulp = 2;
    return result;
  };
  return kernel;
}

BinaryKernel floor_divide() { return {"floor_divide", floored_integer, floored_real}; }
BinaryKernel trunc_divide() { return {"trunc_divide", truncated_integer, truncated_real}; }

BinaryKernel remainder() {
  return {"remainder", integer_remainder, real_remainder, {}, leftover_gradient(floor_of)};
}

BinaryKernel fmod() { return {"fmod", integer_fmod, real_fmod, {}, leftover_gradient(trunc_of)}; }

BinaryKernel or_by_quotient(BinaryKernel leftover, const BinaryKernel& quotient) {
  leftover.on_reals = [exact = leftover.on_reals, quotient](double a, double b, DType dtype) {
    Admitted result = exact(a, b, dtype);
    Admitted whole = quotient.on_reals(a, b, dtype);
    if (!std::isfinite(a) || !std::isfinite(b) || b == 0) return result;
    const double value = std::get<double>(result.value);
    whole.others.push_back(whole.value);
    for (const Element& times : whole.others) {
      const double rest = round_to(dtype, a - round_to(dtype, std::get<double>(times) * b));
      const bool has_sign = rest == 0 || std::signbit(rest) == std::signbit(value);
      if (rest != value && has_sign && std::abs(rest) <= std::abs(b)) {
        result.others.emplace_back(rest);
      }
    }
    return result;
  };
  return either_zero(leftover);
}

}  // namespace tensorproof::kernels
