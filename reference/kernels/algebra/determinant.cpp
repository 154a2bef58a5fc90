#include "reference/kernels/algebra/determinant.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "reference/kernels/error_growth.hpp"
#include "reference/kernels/layer_checks.hpp"

namespace tensorproof::kernels {
namespace {

using SquareMatrix = std::vector<std::vector<Real>>;

/// Past this order nobody expands by cofactors, which takes n! products.
constexpr std::size_t largest_expanded = 8;

SquareMatrix square_matrix(std::span<const double> elements, std::size_t n, bool transposed) {
  SquareMatrix a(n, std::vector<Real>(n));
  for (std::size_t i = 0; i < elements.size(); ++i) {
    (transposed ? a[i % n][i / n] : a[i / n][i % n]) = elements[i];
  }
  return a;
}

struct Elimination {
  Real determinant = 1;
  Real logarithms;            ///< the sum of their sizes, over the pivots
  std::vector<Real> columns;  ///< a bound on the sum of the sizes in each column of U
};

/// From step `k` on the pivots may be others than ours, so only this is known: a step at most
/// doubles the largest element of a column.
void assume_worst_growth(const SquareMatrix& a, std::size_t k, std::vector<Real>& columns) {
  for (std::size_t j = k; j < a.size(); ++j) {
    Real largest;
    for (std::size_t i = k; i < a.size(); ++i) largest = max(largest, abs(a[i][j]));
    columns[j] += largest * (pow(Real(2), static_cast<double>(j - k + 1)) - 1);
  }
}

/// Brings the pivot of column `k` to row `k`. Gives its lead over the next largest element.
Real pivoted(SquareMatrix& a, std::size_t k, Real& determinant) {
  std::size_t best = k;
  for (std::size_t i = k; i < a.size(); ++i) {
    if (abs(a[i][k]) > abs(a[best][k])) best = i;
  }
  if (best != k) {
    std::swap(a[k], a[best]);
    determinant = -determinant;
  }
  Real rival;
  for (std::size_t i = k + 1; i < a.size(); ++i) rival = max(rival, abs(a[i][k]));
  return abs(a[k][k]) - rival;
}

Elimination eliminated(SquareMatrix a, const Real& growth) {
  const std::size_t n = a.size();
  Elimination done{.columns = std::vector<Real>(n)};
  bool certain = true;
  for (std::size_t k = 0; k < n; ++k) {
    const Real lead = pivoted(a, k, done.determinant);
    const Real pivot = a[k][k];
    if (certain && lead <= (done.columns[k] + abs(pivot)) * growth * 4) {
      assume_worst_growth(a, k, done.columns);
      certain = false;
    }
    for (std::size_t j = k; certain && j < n; ++j) done.columns[j] += abs(a[k][j]);
    done.determinant = done.determinant * pivot;
    if (pivot == 0) break;
    done.logarithms += abs(log(abs(pivot)));
    for (std::size_t i = k + 1; i < n; ++i) {
      const Real factor = -a[i][k] / pivot;
      for (std::size_t j = k + 1; factor != 0 && j < n; ++j) a[i][j] += factor * a[k][j];
    }
  }
  return done;
}

/// Elimination factors A + D exactly, where |D| <= growth |L| |U| and |L| <= 1 (Higham, theorem
/// 9.3). The determinant is linear in each column, so Hadamard's inequality bounds what D adds.
Bounded by_elimination(const SquareMatrix& a, DType dtype) {
  const auto n = static_cast<double>(a.size());
  const Real growth = error_growth(a.size() + 1, dtype);
  const Elimination done = eliminated(a, growth);
  Real hadamard = 1;
  Real perturbed = 1;
  Real minors = 1;  // no minor is larger, even term by term
  Real peak;
  for (std::size_t j = 0; j < a.size(); ++j) {
    Real squares;
    Real sizes;
    for (const auto& row : a) {
      squares += row[j] * row[j];
      sizes += abs(row[j]);
    }
    hadamard = hadamard * sqrt(squares);
    perturbed = perturbed * (sqrt(squares) + (sqrt(Real(n)) * growth * done.columns[j]));
    minors = minors * max(sizes, 1);
    peak = max(peak, done.columns[j]);
  }
  // What is this small is the rounding of our own elimination of a singular matrix.
  const Real value = abs(done.determinant) < hadamard * 0x1p-160 ? Real(0) : done.determinant;
  if (max(minors, peak) * (growth + 1) > format(dtype).largest()) return {dtype, value, HUGE_VAL};
  const DType wide = dtype == DType::float64 ? dtype : DType::float32;
  const Real logarithms =
      (done.logarithms * (error_growth(a.size(), wide) + relative_budget(Elementary::log, wide))) +
      relative_budget(Elementary::exp, wide);
  const Real moved = perturbed - hadamard;
  const Real flushed = minors * (n * format(dtype).smallest_normal());
  return {dtype, value, moved + ((abs(value) + moved) * (growth + logarithms)) + flushed};
}

/// The terms of an expansion add up, in size, to the permanent of |A|.
Real expansion_error(const SquareMatrix& a, DType dtype) {
  const std::size_t n = a.size();
  std::vector<Real> permanents(std::size_t{1} << n);  // of the first rows, by set of columns
  permanents[0] = 1;
  for (std::size_t set = 1; set < permanents.size(); ++set) {
    for (std::size_t j = 0; j < n; ++j) {
      const std::size_t without = set & ~(std::size_t{1} << j);
      if (without != set)
        permanents[set] += abs(a[std::popcount(without)][j]) * permanents[without];
    }
  }
  // Up to order 4, all n! terms may be written out and added in turn.
  std::size_t additions = 1;
  for (std::size_t k = 2; k <= n; ++k) additions *= k;
  if (n > 4) additions = n * (n - 1) / 2;
  return error_growth(additions + n - 1, dtype) * permanents.back();
}

Bounded matrix_determinant(std::span<const double> elements, std::size_t n, DType dtype) {
  if (n == 0) return {dtype, 1};
  if (std::ranges::any_of(elements, [](double x) { return std::isnan(x); })) return {dtype, NAN};
  // Whether an infinity meets a zero or another infinity hangs on the algorithm.
  if (std::ranges::any_of(elements, [](double x) { return std::isinf(x); })) {
    return {dtype, 0, HUGE_VAL};
  }
  const SquareMatrix a = square_matrix(elements, n, false);
  Bounded result = by_elimination(a, dtype);
  result.error = max(result.error, by_elimination(square_matrix(elements, n, true), dtype).error);
  if (n <= largest_expanded) result.error = max(result.error, expansion_error(a, dtype));
  return result;
}

}  // namespace

Result determinant(const Tensor& x) {
  const Shape& shape = x.shape();
  require(rank(shape) >= 2 && shape.back() == shape[shape.size() - 2], rules::determinant_square);
  const auto n = static_cast<std::size_t>(shape.back());
  if (x.has_data()) checks::few_terms({static_cast<std::int64_t>(x.size()), shape.back()});
  Result result{
      {tabulated(x.dtype(), {shape.begin(), shape.end() - 2}, x.has_data(), [&](std::size_t i) {
        const auto matrix = x.reals().subspan(i * n * n, n * n);
        return matrix_determinant(matrix, n, x.dtype());
      })}};
  if (n == 0 && x.has_data()) result.caveats.push_back(&rules::determinant_of_nothing);
  return result;
}

}  // namespace tensorproof::kernels
