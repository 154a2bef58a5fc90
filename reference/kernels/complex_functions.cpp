#include "reference/kernels/complex_functions.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <mpc.h>

#include "reference/kernels/complex_special_cases.hpp"

namespace tensorproof::functions {
namespace {

namespace listed = special_cases;
using listed::Part, listed::Row, listed::Sign;

const Rule c99_case{"complex-function.c99-special-case", Force::should_hold,
                    "A special case that the standard does not list is as in C99."};
const Rule branch_cut{"complex-function.branch-cut", Force::should_hold,
                      "On a branch cut, the sign of the zero part picks the side, as in C99."};
const Rule extreme_parts{"complex-function.range", Force::should_hold,
                         "A complex function does not overflow or underflow on the way to a "
                         "result, however large or small the parts."};
const Rule finite_parts{"complex-function.finite-parts", Force::unspecified,
                        "Complex square, reciprocal and sign are specified for finite parts, with "
                        "no division by zero, and for NaN + NaN j."};

/// A complex number before it is rounded.
struct Wide {
  Real real;
  Real imaginary;
};

using MpcFunction = int (*)(mpc_ptr, mpc_srcptr, mpc_rnd_t);

template <MpcFunction function>
Wide by_mpc(double a, double b) {
  __mpc_struct z;
  mpc_init2(&z, 72);
  __mpc_struct operand;
  mpc_init2(&operand, 192);
  mpc_set_d_d(&operand, a, b, MPC_RNDNN);
  // MPC 1.3's asin, and so its acos, asinh and acosh, take memory without end where z squared has a
  // real part of exactly 1 or -1, as at 1.25 + 0.75i. A step of 2^-191 does not show in 72 bits.
  if (a != 0 && b != 0 && abs((Real(a) * a) - (Real(b) * b)) == 1) {
    mpfr_nextabove(mpc_imagref(&operand));
  }
  function(&z, &operand, MPC_RNDNN);
  mpc_clear(&operand);
  const auto copy = [](mpfr_srcptr part) {
    return Real::apply([part](mpfr_ptr to, mpfr_rnd_t rounding) { mpfr_set(to, part, rounding); });
  };
  const Wide result{copy(mpc_realref(&z)), copy(mpc_imagref(&z))};
  mpc_clear(&z);
  return result;
}

Wide expm1_at(double a, double b) {
  const Real half_sine = Real::apply(mpfr_sin, Real(b) / 2);
  return {(Real::apply(mpfr_expm1, Real(a)) * Real::apply(mpfr_cos, Real(b))) -
              (half_sine * half_sine * 2),
          exp(Real(a)) * Real::apply(mpfr_sin, Real(b))};
}

Wide log1p_at(double a, double b) {
  const Real shifted = Real(a) + 1;
  const bool small = std::abs(a) < 0.5 && std::abs(b) < 0.5;
  return {small ? log1p((Real(a) * (shifted + 1)) + (Real(b) * b)) / 2
                : log(Real::apply(mpfr_hypot, shifted, Real(b))),
          Real::apply(mpfr_atan2, Real(b), shifted)};
}

bool has_finite_parts(Complex z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }

/// No textbook formula overflows or underflows while each part is 0 or of a size within these.
constexpr double least_ordinary = 0x1p-30, most_ordinary = 0x1p30, most_ordinary_exponent = 32;

const Rule* range_caveat(Complex z, double most = most_ordinary) {
  const auto ordinary = [most](double part) {
    return part == 0 || (std::abs(part) >= least_ordinary && std::abs(part) <= most);
  };
  return ordinary(z.real()) && ordinary(z.imag()) ? nullptr : &extreme_parts;
}

Image near(const Wide& exact, double ulps, DType dtype, const Rule* caveat) {
  return {.value = Complex(exact.real.to(part_dtype(dtype)), exact.imaginary.to(part_dtype(dtype))),
          .tolerance = Leeway{ulps},
          .loose = Leeway{loose_budget(dtype)},
          .caveat = caveat};
}

listed::Kinds kind_of(double x) {
  if (std::isnan(x)) return listed::is_nan;
  const bool minus = std::signbit(x);
  if (x == 0) return minus ? listed::minus_0 : listed::plus_0;
  if (std::isinf(x)) return minus ? listed::minus_inf : listed::plus_inf;
  if (std::abs(x) == 1) return minus ? listed::minus_1 : listed::plus_1;
  return minus ? listed::other_negative : listed::other_positive;
}

/// The right values of one part of a special case, the nearest first.
std::vector<double> options(const Part& part, double b, DType dtype) {
  double value = round_to(dtype, part.value);
  if (part.sign == Sign::of_cos_b || part.sign == Sign::of_sin_b) {
    const Real factor = Real::apply(part.sign == Sign::of_cos_b ? mpfr_cos : mpfr_sin, Real(b));
    value = factor < 0 ? -value : value;
  }
  std::vector<double> all{value};
  if (std::isfinite(value) && value != std::trunc(value)) {
    for (const int steps : {-2, -1, 1, 2}) all.push_back(value + (steps * ulp(dtype, value)));
  }
  if (part.sign == Sign::either) {
    for (const double option : std::vector(all)) all.push_back(-option);
  }
  if (part.or_nan) all.push_back(NAN);
  return all;
}

Image special(const Part& real, const Part& imaginary, double b, DType dtype) {
  std::vector<Element> all;
  for (const double x : options(real, b, part_dtype(dtype))) {
    for (const double y : options(imaginary, b, part_dtype(dtype))) all.emplace_back(Complex(x, y));
  }
  return {all.front(), all.size() > 1 ? std::optional(all) : std::nullopt};
}

Image transformed(Image image, const std::function<Complex(Complex)>& transform) {
  const auto tidy = [](double x) { return std::isnan(x) ? NAN : x; };
  const auto move = [&](Element& element) {
    const Complex z = transform(std::get<Complex>(element));
    element = Complex(tidy(z.real()), tidy(z.imag()));
  };
  move(image.value);
  if (image.choices) std::ranges::for_each(*image.choices, move);
  return image;
}

enum class Parity : std::uint8_t { none, odd, even };

/// A function for which f(conj(z)) = conj(f(z)).
struct Analytic {
  Wide (*at)(double a, double b);
  Elementary budget;
  std::span<const Row> rows;
  std::span<const Row> more_rows{};
  Parity parity = Parity::none;
  /// Told a point whose b is not negative, nor its a if the function has a parity.
  bool (*on_cut)(double a, double b) = nullptr;  ///< without a cut, it grows like exp
  Real divisor = 1;
};

Image unreflected(const Analytic& f, double a, double b, DType dtype) {
  const auto scaled = [&](Part part) {
    part.value = (Real(part.value) / f.divisor).to(DType::float64);
    return part;
  };
  for (const auto rows : {f.rows, f.more_rows}) {
    for (const Row& row : rows) {
      if ((row.a & kind_of(a)) == 0 || (row.b & kind_of(b)) == 0) continue;
      return special(scaled(row.real), scaled(row.imaginary), b, dtype);
    }
  }
  // Past this, e^a times any double is out of range, and MPC would take very long over it.
  const bool exponential = f.on_cut == nullptr;
  const Wide exact = f.at(exponential && std::isfinite(a) ? std::clamp(a, -1500.0, 1500.0) : a, b);
  if (!has_finite_parts({a, b})) {
    Image image = special(scaled({exact.real.to(DType::float64)}),
                          scaled({exact.imaginary.to(DType::float64)}), b, dtype);
    image.caveat = &c99_case;
    return image;
  }
  const Rule* caveat = range_caveat({a, b}, exponential ? most_ordinary_exponent : most_ordinary);
  Image image =
      near({exact.real / f.divisor, exact.imaginary / f.divisor}, ulp_budget(f.budget, dtype),
           dtype, !exponential && f.on_cut(a, b) ? &branch_cut : caveat);
  // The standard asks for no accuracy here, and the textbook formulas cancel near a zero.
  image.loose = Leeway{loose_budget(dtype), 4 * format(dtype).epsilon()};
  return image;
}

Image evaluate(const Analytic& f, Complex z, DType dtype) {
  const auto minus = [](double x) { return std::signbit(x) && !std::isnan(x); };
  const bool flip_a = f.parity != Parity::none && minus(z.real());
  const bool flip_b = minus(z.imag());
  const Image image =
      unreflected(f, flip_a ? -z.real() : z.real(), flip_b ? -z.imag() : z.imag(), dtype);
  return transformed(image, [&](Complex w) {
    if (flip_a) w = f.parity == Parity::odd ? -std::conj(w) : std::conj(w);
    return flip_b ? std::conj(w) : w;
  });
}

Complex times_j(Complex z) { return {-z.imag(), z.real()}; }

/// -j f(jz), as exact quarter turns.
Image turned(Image (*f)(Complex, DType), Complex z, DType dtype) {
  return transformed(f(times_j(z), dtype), [](Complex w) { return -times_j(w); });
}

bool on_negative_axis(double a, double b) { return b == 0 && a < 0; }

Image logarithm(Complex z, DType dtype, Elementary budget, const Real& divisor) {
  return evaluate({.at = by_mpc<mpc_log>,
                   .budget = budget,
                   .rows = listed::log_pole,
                   .more_rows = listed::logarithms,
                   .on_cut = on_negative_axis,
                   .divisor = divisor},
                  z, dtype);
}

bool is_all_nan(Complex z) { return std::isnan(z.real()) && std::isnan(z.imag()); }

/// The textbook product is within sqrt(5) roundings of the modulus, and the quotient within 6.
constexpr double product_ulps = 4, quotient_ulps = 8;

}  // namespace

Image complex_abs(Complex z, DType dtype) {
  const DType part = part_dtype(dtype);
  const double modulus = Real::apply(mpfr_hypot, Real(z.real()), Real(z.imag())).to(part);
  if (!has_finite_parts(z) || z.real() == 0 || z.imag() == 0) return {modulus};
  return {.value = modulus,
          .tolerance = Leeway{ulp_budget(Elementary::hypot, part)},
          .loose = Leeway{loose_budget(part)},
          .caveat = range_caveat(z)};
}

Image complex_sign(Complex z, DType dtype) {
  if (std::isnan(z.real()) || std::isnan(z.imag())) return {Complex(NAN, NAN)};
  if (z == 0.0) return special(listed::any_0, listed::any_0, 0, dtype);
  require(has_finite_parts(z), finite_parts);
  const Real modulus = Real::apply(mpfr_hypot, Real(z.real()), Real(z.imag()));
  return near({Real(z.real()) / modulus, Real(z.imag()) / modulus},
              ulp_budget(Elementary::hypot, dtype), dtype, range_caveat(z));
}

Image complex_square(Complex z, DType dtype) {
  if (is_all_nan(z)) return {Complex(NAN, NAN)};
  require(has_finite_parts(z), finite_parts);
  const Real a = z.real();
  const Real b = z.imag();
  Image image = near({(a * a) - (b * b), a * b * 2}, product_ulps, dtype, range_caveat(z));
  // The standard prescribes the textbook formula, which then takes infinity from infinity.
  if (std::isinf(((a * a) + (b * b)).to(part_dtype(dtype)))) image.choices.emplace();
  return image;
}

Image complex_reciprocal(Complex z, DType dtype) {
  if (is_all_nan(z)) return {Complex(NAN, NAN)};
  require(has_finite_parts(z) && z != 0.0, finite_parts);
  const Real a = z.real();
  const Real b = z.imag();
  const Real norm = (a * a) + (b * b);
  Image image = near({a / norm, -b / norm}, quotient_ulps, dtype, range_caveat(z));
  // The standard prescribes the textbook formula, which is lost once its divisor is out of range.
  const double divisor = norm.to(part_dtype(dtype));
  if (std::isinf(divisor) || divisor < format(dtype).smallest_normal()) image.choices.emplace();
  return image;
}

Image complex_sqrt(Complex z, DType dtype) {
  return evaluate({.at = by_mpc<mpc_sqrt>,
                   .budget = Elementary::hypot,
                   .rows = listed::sqrt,
                   .on_cut = on_negative_axis},
                  z, dtype);
}

Image complex_exp(Complex z, DType dtype) {
  return evaluate({by_mpc<mpc_exp>, Elementary::exp, listed::exp}, z, dtype);
}

Image complex_expm1(Complex z, DType dtype) {
  return evaluate({expm1_at, Elementary::expm1, listed::expm1}, z, dtype);
}

Image complex_log(Complex z, DType dtype) { return logarithm(z, dtype, Elementary::log, 1); }

Image complex_log2(Complex z, DType dtype) {
  return logarithm(z, dtype, Elementary::log2, log(Real(2)));
}

Image complex_log10(Complex z, DType dtype) {
  return logarithm(z, dtype, Elementary::log10, log(Real(10)));
}

Image complex_log1p(Complex z, DType dtype) {
  return evaluate({.at = log1p_at,
                   .budget = Elementary::log1p,
                   .rows = listed::log1p_pole,
                   .more_rows = listed::logarithms,
                   .on_cut = [](double a, double b) { return b == 0 && a < -1; }},
                  z, dtype);
}

Image complex_sinh(Complex z, DType dtype) {
  return evaluate({by_mpc<mpc_sinh>, Elementary::sinh, listed::sinh, {}, Parity::odd}, z, dtype);
}

Image complex_cosh(Complex z, DType dtype) {
  return evaluate({by_mpc<mpc_cosh>, Elementary::cosh, listed::cosh, {}, Parity::even}, z, dtype);
}

Image complex_tanh(Complex z, DType dtype) {
  return evaluate({by_mpc<mpc_tanh>, Elementary::tanh, listed::tanh, {}, Parity::odd}, z, dtype);
}

Image complex_asinh(Complex z, DType dtype) {
  return evaluate({.at = by_mpc<mpc_asinh>,
                   .budget = Elementary::asinh,
                   .rows = listed::asinh,
                   .parity = Parity::odd,
                   .on_cut = [](double a, double b) { return a == 0 && b > 1; }},
                  z, dtype);
}

Image complex_acosh(Complex z, DType dtype) {
  return evaluate({.at = by_mpc<mpc_acosh>,
                   .budget = Elementary::acosh,
                   .rows = listed::acosh,
                   .on_cut = [](double a, double b) { return b == 0 && a < 1; }},
                  z, dtype);
}

Image complex_atanh(Complex z, DType dtype) {
  return evaluate({.at = by_mpc<mpc_atanh>,
                   .budget = Elementary::atanh,
                   .rows = listed::atanh,
                   .parity = Parity::odd,
                   .on_cut = [](double a, double b) { return b == 0 && a > 1; }},
                  z, dtype);
}

Image complex_acos(Complex z, DType dtype) {
  return evaluate({.at = by_mpc<mpc_acos>,
                   .budget = Elementary::acos,
                   .rows = listed::acos,
                   .on_cut = [](double a, double b) { return b == 0 && std::abs(a) > 1; }},
                  z, dtype);
}

Image complex_sin(Complex z, DType dtype) { return turned(complex_sinh, z, dtype); }
Image complex_cos(Complex z, DType dtype) { return complex_cosh(times_j(z), dtype); }
Image complex_tan(Complex z, DType dtype) { return turned(complex_tanh, z, dtype); }
Image complex_asin(Complex z, DType dtype) { return turned(complex_asinh, z, dtype); }
Image complex_atan(Complex z, DType dtype) { return turned(complex_atanh, z, dtype); }

}  // namespace tensorproof::functions
