#include "reference/kernels/spectral/tapers.hpp"

#include <algorithm>

#include "reference/kernels/cast.hpp"
#include "reference/kernels/sampling/answers.hpp"
#include "reference/kernels/sampling/filter.hpp"

namespace tensorproof::kernels {
namespace {

Bounded float32_of(double x) { return in_dtype(DType::float32, x); }

/// cos(2 pi turns), with pi, its product and its quotient rounded on the way to the angle.
Bounded cosine_of_turns(const Real& turns) {
  const Real angle = Real::apply(mpfr_const_pi) * 2 * turns;
  // Dropping the last of a `Real`'s bits makes the cosine of a quarter turn 0.
  const Real value = (Real::apply(mpfr_cos, angle) + 0x1p64) - 0x1p64;
  return {DType::float32, value,
          (angle * 5 * format(DType::float32).unit_roundoff()) +
              relative_budget(Elementary::cos, DType::float32)};
}

/// The bin of each corner of the triangles; none where rounding can tip it.
std::vector<std::optional<std::int64_t>> corner_bins(const MelScale& scale, double lower,
                                                     double upper, DType dtype) {
  const auto number = [dtype](double x) { return in_dtype(dtype, x); };
  const auto whole = [&](std::int64_t x) { return number(static_cast<double>(x)); };
  // The mel scale is a multiple of this logarithm, and the factor costs two roundings each way.
  const Bounded factor = number(2595) / log(number(10));
  const auto mel = [&](double hertz) {
    return factor * log(number(1) + (number(hertz) / number(700)));
  };
  const Bounded low = mel(lower);
  const Bounded step = (mel(upper) - low) / whole(scale.bands + 2);
  std::vector<std::optional<std::int64_t>> bins;
  for (std::int64_t i = 0; i < scale.bands + 2; ++i) {
    const Bounded hertz = number(700) * (exp((low + (whole(i) * step)) / factor) - number(1));
    const Shape all =
        roundings_of((whole(scale.dft_length) + whole(1)) * hertz / whole(scale.sample_rate),
                     PixelRounding::down);
    bins.push_back(all.size() == 1 ? std::optional(all.front()) : std::nullopt);
  }
  return bins;
}

Bounded triangle_at(std::int64_t bin, std::span<const std::optional<std::int64_t>> corners) {
  const auto& left = corners[0];
  const auto& peak = corners[1];
  const auto& right = corners[2];
  if (!left || !peak || !right) return {DType::float32, 0, HUGE_VAL};
  if (bin == *peak) return float32_of(1);
  if (bin <= *left || bin >= *right) return float32_of(0);
  const std::int64_t foot = bin < *peak ? *left : *right;
  return float32_of(static_cast<double>(bin - foot)) /
         float32_of(static_cast<double>(*peak - foot));
}

}  // namespace

Result cosine_window(const CosineSum& terms, std::int64_t size, bool periodic, DType dtype) {
  require(size >= 0, rules::option_in_range);
  require(size > 0, rules::layer_not_empty);
  require(periodic || size > 1, rules::taper_has_period);
  const auto period = static_cast<double>(periodic ? size : size - 1);
  const std::size_t count = element_count({size});
  std::vector<Bounded> elements;
  for (std::size_t n = 0; n < count; ++n) {
    std::vector<Bounded> parts;
    for (const double weight : terms.weights) {
      const Bounded cosine = cosine_of_turns(Real(static_cast<double>(parts.size() * n)) / period);
      const Real doubt = (abs(Real(weight)) * format(DType::float32).unit_roundoff()) +
                         (terms.doubt * terms.divisor);
      parts.push_back(Bounded{DType::float32, weight, doubt} * cosine);
    }
    // The divisor stands for weights that no binary float holds; a backend has no such step.
    const Bounded total = sum(parts, DType::float32);
    elements.push_back(
        {DType::float32, total.value / terms.divisor, carried(total) / terms.divisor});
  }
  Result result{{settle_cast(dtype, {size}, elements)}};
  if (is_integer(dtype)) result.caveats.push_back(&rules::cast_truncates);
  return result;
}

Result mel_weights(const MelScale& scale, const Tensor& lower, const Tensor& upper, DType dtype) {
  require(std::min({scale.bands, scale.dft_length, scale.sample_rate}) >= 0,
          rules::option_in_range);
  require(std::min({scale.bands, scale.dft_length, scale.sample_rate}) > 0, rules::layer_not_empty);
  const Shape shape{(scale.dft_length / 2) + 1, scale.bands};
  const std::size_t count = element_count(shape);
  if (!lower.has_data() || !upper.has_data()) return exactly(Tensor(dtype, shape));
  const double low = lower.reals().front();
  const double high = upper.reals().front();
  require(low >= 0 && low < high && 2 * high <= static_cast<double>(scale.sample_rate),
          rules::mel_band);
  const auto corners = corner_bins(scale, low, high, position_dtype(lower.dtype()));
  std::vector<Bounded> elements;
  for (std::size_t i = 0; i < count; ++i) {
    const Shape at = unravel(i, shape);
    elements.push_back(triangle_at(at[0], std::span(corners).subspan(at[1])));
  }
  return {{settle_cast(dtype, shape, elements)}, {&rules::mel_whole_bins}};
}

}  // namespace tensorproof::kernels
