#include "reference/kernels/arithmetic.hpp"

#include <algorithm>
#include <cmath>

namespace tensorproof::kernels {
namespace {

const Rule complex_finite{
    "complex.finite-operands", Force::unspecified,
    "Complex products, quotients and powers are defined where every part is finite."};

template <typename Operation>
BinaryKernel in_every_kind(std::string_view name, const BinaryGradient& gradient) {
  const auto exact = [](auto a, auto b, DType /*dtype*/) { return Admitted{Operation()(a, b)}; };
  return {name, exact, exact, exact, gradient};
}

/// The textbook formula, fused or not. Its bound is on the modulus of the error.
Admitted complex_product(Complex z, Complex w, DType dtype) {
  if (all_parts_nan(z, w)) return {z};
  require_finite(z, w);
  const auto product = [part = part_dtype(dtype)](double x, double y) {
    return Bounded{part, x} * Bounded{part, y};
  };
  const Admitted real = admitted(product(z.real(), w.real()) - product(z.imag(), w.imag()));
  const Admitted imaginary = admitted(product(z.real(), w.imag()) + product(z.imag(), w.real()));
  return {.value = Complex(std::get<double>(real.value), std::get<double>(imaginary.value)),
          .abs = real.abs.value_or(0) + imaginary.abs.value_or(0)};
}

std::vector<Bounded> bounded(std::span<const Element> terms, DType dtype) {
  std::vector<Bounded> all;
  all.reserve(terms.size());
  for (const Element& term : terms) all.push_back({dtype, std::get<double>(term)});
  return all;
}

}  // namespace

BinaryKernel add() {
  return in_every_kind<std::plus<>>("add", [](const Bounded& /*a*/, const Bounded& /*b*/,
                                              const Bounded& g) { return std::array{g, g}; });
}

BinaryKernel subtract() {
  return in_every_kind<std::minus<>>(
      "subtract", [](const Bounded& /*a*/, const Bounded& /*b*/, const Bounded& g) {
        return std::array{g, -g};
      });
}

BinaryKernel multiply() {
  return {.name = "multiply",
          .on_integers = [](Int a, Int b, DType /*dtype*/) { return Admitted{wide_product(a, b)}; },
          .on_reals = [](double a, double b, DType dtype) { return scaled_value(a * b, dtype); },
          .on_complex = complex_product,
          .gradient = [](const Bounded& a, const Bounded& b,
                         const Bounded& g) { return std::array{g * b, g * a}; }};
}

Result add_scaled(const Tensor& a, const Tensor& b, const Element& scale, DType dtype) {
  const auto scaled = [&](std::span<const Element> pair, DType /*working*/) -> Admitted {
    if (is_floating(dtype)) {
      return admitted(operand_in(pair[0], dtype) +
                      (operand_in(scale, dtype) * operand_in(pair[1], dtype)));
    }
    const auto integer = [&](const Element& x) { return std::get<Int>(convert(x, dtype)); };
    return {integer(pair[0]) + wide_product(std::get<Int>(scale), integer(pair[1]))};
  };
  return elementwise(scaled, std::array{Converted{{a, b}, dtype}}, dtype);
}

BinaryGradient add_scaled_gradient(const Element& scale) {
  return [scale](const Bounded& /*a*/, const Bounded& /*b*/, const Bounded& g) {
    return std::array{g, g * operand_in(scale, g.dtype)};
  };
}

BinaryKernel prelu() {
  const auto integer = [](Int x, Int slope, DType /*dtype*/) {
    return Admitted{x < 0 ? slope * x : x};
  };
  const auto real = [](double x, double slope, DType dtype) {
    const double result = x < 0 ? slope * x : x;
    return result == 0 ? Admitted{0.0, {-0.0}} : scaled_value(result, dtype);
  };
  return {"prelu", integer, real};
}

Admitted sum_of(std::span<const Element> terms, DType dtype) {
  return admitted(sum(bounded(terms, dtype), dtype));
}

Admitted mean_of(std::span<const Element> terms, DType dtype) {
  std::vector<Bounded> shares = bounded(terms, dtype);
  const Bounded count = operand_in(Int{terms.size()}, dtype);
  Bounded mean = sum(shares, dtype) / count;
  for (Bounded& share : shares) share = share / count;
  mean.error = max(mean.error, sum(shares, dtype).error);
  return admitted(mean);
}

Int wide_product(Int a, Int b) {
  constexpr Int modulus = Int{1} << 64;
  Int product = 0;
  const bool past =
      __builtin_mul_overflow(a, b, &product) || product >= 4 * modulus || product <= -4 * modulus;
  return past ? (product & (modulus - 1)) + (4 * modulus) : product;
}

Admitted scaled_value(double value, DType dtype) {
  const bool at_edge = std::abs(round_to(dtype, value)) == format(dtype).smallest_normal();
  return {.value = value, .caveat = at_edge ? &rules::gradual_underflow : nullptr};
}

Bounded in_any_order(const Bounded& x, int roundings) {
  if (!x.value.is_finite() || !x.error.is_finite()) return no_derivative(x.dtype);
  const Real growth = pow(Real(1) + format(x.dtype).unit_roundoff(), roundings) - 1;
  return {x.dtype, x.value, x.error + ((abs(x.value) + x.error) * growth)};
}

void require_finite(Complex a, Complex b) {
  for (const double part : {a.real(), a.imag(), b.real(), b.imag()}) {
    require(std::isfinite(part), complex_finite);
  }
}

bool all_parts_nan(Complex a, Complex b) {
  return std::ranges::all_of(std::array{a.real(), a.imag(), b.real(), b.imag()},
                             [](double part) { return std::isnan(part); });
}

}  // namespace tensorproof::kernels
