#include "reference/kernels/algebra/einsum.hpp"

#include <algorithm>
#include <cmath>

#include "reference/kernels/algebra/equation.hpp"
#include "reference/kernels/elementwise.hpp"
#include "reference/kernels/error_growth.hpp"
#include "reference/kernels/layer_checks.hpp"

namespace tensorproof::kernels {
namespace {

/// Where each operand's factor lies, for each term of each sum.
class FactorPlaces {
 public:
  FactorPlaces(const Summation& summation, std::span<const Tensor> operands) {
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const Shape& shape = operands[k].shape();
      std::vector<std::size_t> strides(summation.kept.size() + summation.summed.size());
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == 1) continue;
        strides[summation.operands[k][axis]] += extent(shape, axis + 1, shape.size());
      }
      starts_.push_back(offsets(summation.kept, strides));
      along_.push_back(
          offsets(summation.summed, std::span(strides).subspan(summation.kept.size())));
    }
  }

  [[nodiscard]] std::size_t terms() const { return along_.front().size(); }
  [[nodiscard]] std::size_t at(std::size_t operand, std::size_t sum, std::size_t term) const {
    return starts_[operand][sum] + along_[operand][term];
  }

 private:
  static std::vector<std::size_t> offsets(const Shape& sizes,
                                          std::span<const std::size_t> strides) {
    std::vector<std::size_t> all(element_count(sizes));
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Shape position = unravel(i, sizes);
      for (std::size_t d = 0; d < sizes.size(); ++d) all[i] += position[d] * strides[d];
    }
    return all;
  }

  std::vector<std::vector<std::size_t>> starts_;
  std::vector<std::vector<std::size_t>> along_;
};

Result integer_einsum(const FactorPlaces& places, std::span<const Tensor> operands,
                      const Shape& shape) {
  const DType dtype = operands.front().dtype();
  bool may_wrap = false;
  Result result = exactly(Tensor(dtype, shape, [&](std::size_t i) {
    std::uint64_t total = 0;
    double magnitude = 0;
    for (std::size_t term = 0; term < places.terms(); ++term) {
      std::uint64_t product = 1;
      double size = 1;
      for (std::size_t k = 0; k < operands.size(); ++k) {
        const Int factor = operands[k].integers()[places.at(k, i, term)];
        product *= static_cast<std::uint64_t>(factor);
        size *= std::abs(static_cast<double>(factor));
      }
      total += product;
      magnitude += size;
    }
    const bool computes = places.terms() > 1 || operands.size() > 1;
    may_wrap = may_wrap || (computes && magnitude >= static_cast<double>(highest(dtype) + 1));
    return wrap_to(dtype, total);
  }));
  if (may_wrap) result.caveats.push_back(&rules::integer_wraps);
  return result;
}

/// A product, and how large and how small a product of some of its finite factors can be.
struct Monomial {
  Real value = 1;
  double large = 1;
  double small = 1;
  bool whole = true;
  bool has_nan = false;

  void take(double factor) {
    value = value * factor;
    whole = whole && factor == std::trunc(factor);
    has_nan = has_nan || std::isnan(factor);
    if (!std::isfinite(factor) || factor == 0) return;
    (std::abs(factor) > 1 ? large : small) *= std::abs(factor);
  }
};

/// However sums are drawn out of products, a term meets one rounding for each further factor, and
/// at most one for each other term that is not zero.
Bounded real_einsum(const FactorPlaces& places, std::span<const Tensor> operands, std::size_t i) {
  const DType dtype = operands.front().dtype();
  const FloatFormat numbers = format(dtype);
  const std::size_t products = operands.size() - 1;
  Real total;
  Real magnitude;
  double peak = 0;
  double flushed = 0;
  std::size_t nonzero = 0;
  bool whole = true;
  for (std::size_t term = 0; term < places.terms(); ++term) {
    Monomial product;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      product.take(operands[k].reals()[places.at(k, i, term)]);
    }
    if (product.has_nan) return {dtype, NAN};
    total += product.value;
    peak += product.large;
    if (product.value == 0) continue;
    ++nonzero;
    magnitude += abs(product.value);
    whole = whole && product.whole;
    if (product.small < 2 * numbers.smallest_normal()) {
      flushed += product.large * (2 * numbers.smallest_normal() * static_cast<double>(products));
    }
  }
  const Real growth = error_growth(products + std::max<std::size_t>(nonzero, 1) - 1, dtype);
  // Infinity times a sum is no NaN where the sum of the products is.
  const bool clashes = products > 0 && places.terms() > 1 && std::isnan(total.ceiling());
  if (clashes || (growth + 1) * peak > numbers.largest()) return {dtype, total, HUGE_VAL};
  const bool exact = whole && magnitude <= std::ldexp(1.0, numbers.precision);
  if (exact || !total.is_finite()) return {dtype, total};
  return {dtype, total, (growth * magnitude) + flushed};
}

}  // namespace

Result einsum(std::string_view equation, std::span<const Tensor> operands) {
  std::vector<Shape> shapes;
  for (const Tensor& operand : operands) shapes.push_back(operand.shape());
  const Summation summation = read_equation(equation, shapes);
  const DType dtype = operands.front().dtype();
  if (!std::ranges::all_of(operands, &Tensor::has_data)) {
    return exactly(Tensor(dtype, summation.kept));
  }
  const auto sums = static_cast<std::int64_t>(element_count(summation.kept));
  if (sums == 0) return exactly(Tensor::of(dtype, summation.kept, {}));
  Shape work = summation.summed;
  std::ranges::replace(work, 0, 1);
  work.insert(work.end(), {sums, std::max<std::int64_t>(std::ssize(operands) - 1, 1)});
  checks::few_terms(work);
  const FactorPlaces places(summation, operands);
  if (!is_floating(dtype)) return integer_einsum(places, operands, summation.kept);
  Result result{{tabulated(dtype, summation.kept, true,
                           [&](std::size_t i) { return real_einsum(places, operands, i); })}};
  for (const Tensor& operand : operands) {
    if (result.caveats.empty()) result.caveats = checks::finite({operand});
  }
  return result;
}

}  // namespace tensorproof::kernels
