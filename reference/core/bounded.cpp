#include "reference/core/bounded.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "reference/core/rounding.hpp"

namespace tensorproof {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

Real reach(const Bounded& x) { return abs(x.value) + x.error; }

bool overflows(const Real& size, DType dtype) {
  const bool plainly_fits = size > 0 && size <= format(dtype).largest();
  return !plainly_fits && !std::isfinite(size.to(dtype));
}

/// float16 is computed in float32, where its subnormals are normal.
bool flushes(DType dtype) { return dtype != DType::float16 && !is_narrow(dtype); }

Bounded arithmetic(DType dtype, const Real& value, const Real& brought) {
  return finish(dtype, value, brought, format(dtype).unit_roundoff());
}

/// (1 + u)^n: the most that n roundings can grow a value by.
Real growth(std::size_t roundings, DType dtype) {
  return pow(Real(1) + format(dtype).unit_roundoff(), static_cast<double>(roundings));
}

/// Terms up to this size add up, with every rounding against them, to less than u times the
/// largest term.
Real negligible_size(std::span<const Bounded> terms, DType dtype) {
  Real largest;
  for (const Bounded& term : terms) largest = max(largest, reach(term));
  return largest * format(dtype).unit_roundoff() /
         (growth(terms.size(), dtype) * static_cast<double>(terms.size()));
}

/// Every partial sum is a multiple of the terms' last bit, and short enough for `dtype`.
bool exactly_summable(std::span<const Bounded> terms, const Real& magnitude, DType dtype) {
  return std::ranges::all_of(terms, [&](const Bounded& term) {
    if (term.error != 0) return false;
    if (term.value == 0) return true;
    const long last_bit = term.value.last_bit();
    return last_bit >= format(dtype).min_exponent() &&
           magnitude <= pow(Real(2), static_cast<double>(last_bit + format(dtype).precision));
  });
}

/// A bound of two digits that is no less than `error`, to keep vectors short.
double short_bound(const Real& error) {
  std::array<char, 32> digits{};
  double bound = (error * 1.0625).ceiling();
  const char* end =
      std::to_chars(digits.begin(), digits.end(), bound, std::chars_format::scientific, 1).ptr;
  std::from_chars(digits.data(), end, bound);
  return bound;
}

}  // namespace

Real carried(const Bounded& x) {
  return x.value.is_finite() && overflows(reach(x), x.dtype) ? Real(unbounded) : x.error;
}

Bounded finish(DType dtype, const Real& value, const Real& brought, double relative) {
  if (!value.is_finite()) return {dtype, value, brought == unbounded ? unbounded : 0};
  const double nearest = value.to(dtype);
  const bool kept = !flushes(dtype) || !is_subnormal(dtype, nearest);
  if (brought == 0 && Real(nearest) == value && kept) return {dtype, value};
  const Real size = abs(value) + brought;
  const double normal = format(dtype).smallest_normal();
  const Real flushed = abs(value) - brought < normal ? std::min(size, Real(normal)) : Real(0);
  const Real underflow = flushed > 0 ? format(dtype).smallest_subnormal() : 0;
  return {dtype, value, brought + (size * relative) + flushed + underflow};
}

Bounded operator+(const Bounded& a, const Bounded& b) {
  return arithmetic(a.dtype, a.value + b.value, carried(a) + carried(b));
}

Bounded operator-(const Bounded& a, const Bounded& b) {
  return arithmetic(a.dtype, a.value - b.value, carried(a) + carried(b));
}

Bounded operator*(const Bounded& a, const Bounded& b) {
  const Real from_a = carried(a);
  const Real from_b = carried(b);
  if (from_a == unbounded || from_b == unbounded) return {a.dtype, a.value * b.value, unbounded};
  return arithmetic(a.dtype, a.value * b.value, (from_a * reach(b)) + (from_b * abs(a.value)));
}

Bounded operator/(const Bounded& a, const Bounded& b) {
  const Real value = a.value / b.value;
  const Real from_b = carried(b);
  if (carried(a) == unbounded || (from_b > 0 && from_b >= abs(b.value)))
    return {a.dtype, value, unbounded};
  if (!value.is_finite() || !b.value.is_finite()) return {a.dtype, value};
  const Bounded reciprocal =
      arithmetic(a.dtype, Real(1) / b.value, from_b / (abs(b.value) * (abs(b.value) - from_b)));
  return {a.dtype, value, (a * reciprocal).error};
}

Bounded sqrt(const Bounded& x) {
  const Real value = sqrt(x.value);
  const Real spread = carried(x);
  if (spread == unbounded) return {x.dtype, value, unbounded};
  // The root is concave, so the far side is the lower one, unless 0 cuts that short.
  const Real brought =
      spread == 0 ? Real(0)
                  : max(value - sqrt(max(x.value - spread, 0)), sqrt(x.value + spread) - value);
  return arithmetic(x.dtype, value, brought);
}

Bounded exp(const Bounded& x) {
  const Real value = exp(x.value);
  // exp is convex, so the far side is the upper one; overflow towards -inf only brings it to 0.
  const Real brought = x.error == 0 ? Real(0) : exp(x.value + x.error) - value;
  return finish(x.dtype, value, brought, relative_budget(Elementary::exp, x.dtype));
}

Bounded log(const Bounded& x) {
  const Real value = log(x.value);
  const Real spread = carried(x);
  if (spread > 0 && spread >= x.value) return {x.dtype, value, unbounded};
  const Real brought = spread == 0 ? Real(0) : value - log(x.value - spread);
  return finish(x.dtype, value, brought, relative_budget(Elementary::log, x.dtype));
}

Bounded rounded(const Bounded& x, DType dtype) { return arithmetic(dtype, x.value, carried(x)); }

std::size_t significant_terms(std::span<const Bounded> terms, DType dtype) {
  const Real negligible = negligible_size(terms, dtype);
  return std::ranges::count_if(terms, [&](const Bounded& x) { return reach(x) > negligible; });
}

double flush_loss(const Real& term, DType dtype) {
  const double normal = format(dtype).smallest_normal();
  const bool faint = flushes(dtype) && term.is_finite() && abs(term) >= normal &&
                     term.last_bit() < format(dtype).min_exponent();
  return faint ? normal : 0;
}

Bounded sum(std::span<const Bounded> terms, DType dtype) {
  if (terms.size() == 1) return terms.front();
  Real total;
  Real brought;
  Real magnitude;
  for (const Bounded& term : terms) {
    total += term.value;
    brought += carried(term);
    if (term.value.is_finite()) magnitude += reach(term);
  }
  if (overflows(magnitude, dtype)) return {dtype, total, unbounded};
  if (!total.is_finite() || exactly_summable(terms, magnitude, dtype)) return {dtype, total};
  // Of the additions, k - 1 join significant terms and lose up to u of the whole each. The others
  // lose no more than their negligible operand, and so at most 2u of the whole between them.
  const std::size_t significant = significant_terms(terms, dtype);
  const std::size_t roundings = std::min(terms.size() - 1, significant + 1);
  double flushed = 0;
  for (const Bounded& term : terms) flushed += flush_loss(term.value, dtype);
  const Real error = brought + ((growth(roundings, dtype) - 1) * magnitude) + flushed;
  return {dtype, total, overflows(magnitude + error, dtype) ? Real(unbounded) : error};
}

Expected settle(DType dtype, const Shape& shape, std::span<const Bounded> elements) {
  const Tensor tensor(dtype, shape, [&](std::size_t i) { return elements[i].value.to(dtype); });
  Expected expected{tensor};
  std::vector<double> bounds(elements.size());
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const Bounded& exact = elements[i];
    const double want = tensor.reals()[i];
    const bool may_be_finite = !overflows(abs(exact.value) - exact.error, dtype);
    if (overflows(exact.error * 2, DType::float64) || (std::isinf(want) && may_be_finite)) {
      expected.choices[i] = {};
    } else if (std::isfinite(want) && exact.error != 0) {
      bounds[i] = short_bound(exact.error + abs(exact.value - want));
    }
  }
  if (std::ranges::adjacent_find(bounds, std::not_equal_to()) == bounds.end()) bounds.resize(1);
  expected.tolerance = Tolerance{.abs = std::move(bounds)};
  return expected;
}

}  // namespace tensorproof
