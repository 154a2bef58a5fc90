#include "reference/kernels/algebraic_functions.hpp"

#include <cmath>

#include "reference/kernels/complex_functions.hpp"

namespace tensorproof::functions {
namespace {

/// The sign of a NaN that an operation makes differs between processors.
double tidy(double x) { return std::isnan(x) ? NAN : x; }

Image unchanged(const Element& x, DType /*dtype*/) { return {x}; }

/// The result of one IEEE 754 operation on `x`.
Image operation(double x, double result, DType dtype) {
  const double value = tidy(round_to(dtype, result));
  const bool ordinary = std::isfinite(x) && std::isfinite(value);
  return {.value = value, .caveat = ordinary ? nullptr : &rules::ieee_special_value};
}

Image operation(double x, double result, DType dtype, Nearest nearest) {
  Image image = operation(x, result, dtype);
  if (nearest == Nearest::expected && image.caveat == nullptr && x != 0) {
    image.loose = Leeway{loose_budget(dtype)};
  }
  return image;
}

Image with_zero_sign(const Element& value, bool signs_a_zero) {
  return {.value = value, .exact_by = signs_a_zero ? &rules::ieee_signed_zero : nullptr};
}

bool is_tie(double x) { return std::abs(x - std::trunc(x)) == 0.5; }
bool is_whole(double x) { return x == std::trunc(x); }

UnaryKernel rounding(std::string_view name, double (*round)(double), bool (*jumps)(double)) {
  const auto to_minus_zero = [round](double x) { return x < 0 && round(x) == 0; };
  return {.name = name,
          .on_integers = unchanged,
          .on_reals =
              [=](double x, DType dtype) {
                if (to_minus_zero(x)) return with_zero_sign(-0.0, true);
                Image image = operation(x, round(x), dtype);
                // The specifications give a zero's sign only where the operand is one.
                if (x > 0 && round(x) == 0) image.choices = {0.0, -0.0};
                return image;
              },
          .on_complexes =
              [=](Complex z, DType /*dtype*/) {
                return with_zero_sign(Complex(tidy(round(z.real())), tidy(round(z.imag()))),
                                      to_minus_zero(z.real()) || to_minus_zero(z.imag()));
              },
          .slope =
              [jumps](const Bounded& x) {
                return jumps(x.value.to(x.dtype)) ? kink(x) : Bounded{x.dtype, 0};
              }};
}

/// A test that holds for a complex number if it holds for either part.
UnaryKernel test(std::string_view name, const std::function<bool(double)>& holds) {
  const auto truth = [](bool value) { return Image{Int{value ? 1 : 0}}; };
  return {
      .name = name,
      .on_integers = [=](Int x, DType /*dtype*/) { return truth(holds(static_cast<double>(x))); },
      .on_reals = [=](double x, DType /*dtype*/) { return truth(holds(x)); },
      .on_complexes = [=](Complex z,
                          DType /*dtype*/) { return truth(holds(z.real()) || holds(z.imag())); },
      .result_dtype = [](DType /*operand*/) { return DType::boolean; }};
}

}  // namespace

UnaryKernel absolute() {
  return {.name = "abs",
          .on_integers = [](Int x, DType /*dtype*/) { return Image{x < 0 ? -x : x}; },
          .on_reals = [](double x, DType dtype) { return operation(x, std::abs(x), dtype); },
          .on_complexes = complex_abs,
          .slope =
              [](const Bounded& x) {
                return x.value == 0 ? kink(x) : Bounded{x.dtype, x.value < 0 ? -1.0 : 1.0};
              },
          .result_dtype = part_dtype};
}

UnaryKernel negative() {
  return {.name = "negative",
          .on_integers = [](Int x, DType /*dtype*/) { return Image{-x}; },
          .on_reals =
              [](double x, DType dtype) {
                return x == 0 ? with_zero_sign(-x, true) : operation(x, -x, dtype);
              },
          .on_complexes =
              [](Complex z, DType /*dtype*/) {
                return with_zero_sign(-z, z.real() == 0 || z.imag() == 0);
              },
          .slope = [](const Bounded& x) { return -one(x); }};
}

UnaryKernel positive() { return {"positive", unchanged, unchanged, unchanged, one}; }

UnaryKernel sign() {
  return {
      .name = "sign",
      .on_integers = [](Int x, DType /*dtype*/) { return Image{x < 0 ? -1 : std::min<Int>(x, 1)}; },
      .on_reals = [](double x, DType dtype) -> Image {
        if (x == 0) return {0.0, std::vector<Element>{0.0, -0.0}};
        return std::isnan(x) ? operation(x, x, dtype) : Image{std::copysign(1.0, x)};
      },
      .on_complexes = complex_sign,
      .slope = [](const Bounded& x) { return x.value == 0 ? kink(x) : Bounded{x.dtype, 0}; }};
}

UnaryKernel square() {
  return {.name = "square",
          // Past 2^63 the square would overflow an Int, and only its low 64 bits matter.
          .on_integers =
              [](Int x, DType /*dtype*/) {
                const Int root = x > INT64_MAX ? x - (Int{1} << 64) : x;
                return Image{(root * root) + (root == x ? 0 : Int{1} << 64)};
              },
          .on_reals = [](double x, DType dtype) { return operation(x, x * x, dtype); },
          .on_complexes = complex_square,
          .slope = [](const Bounded& x) { return x + x; }};
}

UnaryKernel square_root(Nearest nearest) {
  return {
      .name = "sqrt",
      .on_reals = [=](double x, DType dtype) { return operation(x, std::sqrt(x), dtype, nearest); },
      .on_complexes = complex_sqrt,
      .slope = [](const Bounded& x) { return regrouped(constant(x, 0.5) / sqrt(x), 2); }};
}

UnaryKernel reciprocal(Nearest nearest) {
  return {.name = "reciprocal",
          .on_reals = [=](double x, DType dtype) { return operation(x, 1 / x, dtype, nearest); },
          .on_complexes = complex_reciprocal,
          .slope = [](const Bounded& x) { return -(one(x) / x) * (one(x) / x); }};
}

UnaryKernel ceil() {
  return rounding("ceil", [](double x) { return std::ceil(x); }, is_whole);
}

UnaryKernel floor() {
  return rounding("floor", [](double x) { return std::floor(x); }, is_whole);
}

UnaryKernel trunc() {
  return rounding("trunc", [](double x) { return std::trunc(x); }, is_whole);
}

UnaryKernel round_half_even() {
  return rounding("round", [](double x) { return std::nearbyint(x); }, is_tie);
}

UnaryKernel round_half_either() {
  UnaryKernel kernel = round_half_even();
  kernel.on_reals = [to_even = kernel.on_reals](double x, DType dtype) {
    Image image = to_even(x, dtype);
    if (is_tie(x)) image.choices = {std::floor(x), std::ceil(x)};
    return image;
  };
  return kernel;
}

UnaryKernel conjugate() {
  const auto mirrored = [](Complex z, DType /*dtype*/) {
    return with_zero_sign(std::conj(z), z.imag() == 0);
  };
  return {"conj", unchanged, unchanged, mirrored, one};
}

UnaryKernel real_part() {
  return {.name = "real",
          .on_reals = unchanged,
          .on_complexes = [](Complex z, DType /*dtype*/) { return Image{z.real()}; },
          .slope = one,
          .result_dtype = part_dtype};
}

UnaryKernel imaginary_part() {
  return {.name = "imag",
          .on_complexes = [](Complex z, DType /*dtype*/) { return Image{z.imag()}; },
          .result_dtype = part_dtype};
}

UnaryKernel is_nan() {
  return test("isnan", [](double x) { return std::isnan(x); });
}

UnaryKernel is_finite() {
  UnaryKernel kernel = test("isfinite", [](double x) { return std::isfinite(x); });
  kernel.on_complexes = [](Complex z, DType /*dtype*/) {
    return Image{Int{std::isfinite(z.real()) && std::isfinite(z.imag()) ? 1 : 0}};
  };
  return kernel;
}

UnaryKernel is_infinite(bool detect_positive, bool detect_negative) {
  const std::string_view one_sided = detect_positive ? "isposinf" : "isneginf";
  return test(detect_positive == detect_negative ? "isinf" : one_sided, [=](double x) {
    return std::isinf(x) && (x > 0 ? detect_positive : detect_negative);
  });
}

UnaryKernel sign_bit() {
  return test("signbit", [](double x) { return std::signbit(x); });
}

UnaryKernel logical_not() {
  UnaryKernel kernel = test("logical_not", [](double x) { return x == 0; });
  kernel.on_complexes = nullptr;
  return kernel;
}

UnaryKernel bitwise_not() {
  return {.name = "bitwise_not", .on_integers = [](Int x, DType dtype) {
            return Image{lowest(dtype) + highest(dtype) - x};
          }};
}

}  // namespace tensorproof::functions
