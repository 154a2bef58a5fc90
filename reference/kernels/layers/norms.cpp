#include "reference/kernels/layers/norms.hpp"

#include <algorithm>
#include <cmath>

#include "reference/kernels/error_growth.hpp"
#include "reference/kernels/gradient.hpp"
#include "reference/kernels/layers/standardise.hpp"
#include "reference/kernels/terms.hpp"
#include "reference/kernels/unary.hpp"

namespace tensorproof::kernels {

Result unit_vectors(const Tensor& x, std::size_t axis, std::int64_t power) {
  const DType dtype = x.dtype();
  const auto length = static_cast<std::size_t>(x.shape()[axis]);
  const std::size_t stride = extent(x.shape(), axis + 1, x.shape().size());
  std::map<std::size_t, Bounded> norms;
  const auto norm_from = [&](std::size_t first) {
    Terms terms;
    for (std::size_t k = 0; k < length; ++k) {
      const double size = std::abs(x.reals()[first + (k * stride)]);
      terms.add(size, power == 1 ? 1 : size);
    }
    const Bounded total = terms.total(dtype, 1);
    return power == 1 ? total : sqrt(total);
  };
  return {{tabulated(dtype, x.shape(), x.has_data(), [&](std::size_t i) -> Bounded {
    const std::size_t first = i - (i / stride % length * stride);
    if (!norms.contains(first)) norms.emplace(first, norm_from(first));
    const Bounded& norm = norms.at(first);
    if (norm.value == 0) return {dtype, 0};
    return functions::regrouped(bounded_at(x, i) / norm, 2);
  })}};
}

Result local_response(const Tensor& x, const LocalResponse& response) {
  require(rank(x.shape()) >= 2, rules::layer_ranks);
  require(response.size >= 1, rules::option_in_range);
  const std::int64_t channels = x.shape()[1];
  const bool widens = squares_overflow(x, std::min(response.size, channels), x.dtype());
  const DType dtype = widens ? DType::float32 : x.dtype();
  const std::size_t stride = extent(x.shape(), 2, x.shape().size());
  const Bounded unit{dtype, 1};
  // The factor is made from float attributes, and may be so in float32.
  Bounded factor =
      functions::constant(unit, Real(response.alpha) / static_cast<double>(response.size));
  factor.error += abs(factor.value) * format(DType::float32).epsilon();
  Result result{{tabulated(x.dtype(), x.shape(), x.has_data(), [&](std::size_t i) {
    const auto channel = static_cast<std::int64_t>(i / stride) % channels;
    const std::int64_t last = channel + std::min(response.size / 2, channels - 1 - channel);
    Terms squares;
    for (std::int64_t c = channel - std::min((response.size - 1) / 2, channel); c <= last; ++c) {
      const double neighbour = x.reals()[i + ((c - channel) * stride)];
      squares.add(neighbour, neighbour);
    }
    const Bounded bias = functions::constant(unit, response.bias);
    Bounded base = bias + (factor * squares.total(dtype, 1));
    // A sum that slides rounds twice for each channel, and keeps the errors of those it has passed.
    // Past a huge element, it is no sound algorithm.
    Terms passed;
    for (std::int64_t c = 0; c <= last; ++c) {
      const double neighbour = x.reals()[i + ((c - channel) * stride)];
      if (std::abs(neighbour) < 0x1p12) passed.add(neighbour, neighbour);
    }
    const DType running = dtype == DType::float64 ? dtype : DType::float32;
    const Real slid = passed.total(running, 2 * static_cast<std::size_t>(last + 1)).error;
    base.error +=
        (abs(bias.value) * error_growth(2 * (last + 1), running)) + (abs(factor.value) * slid);
    Bounded divisor = exp(functions::constant(unit, response.beta) * log(base));
    if (!divisor.value.is_finite() || base.value <= 0) divisor.error = HUGE_VAL;
    return rounded(Bounded{dtype, x.reals()[i]} / divisor, x.dtype());
  })}};
  if (widens) result.caveats.push_back(&rules::wide_squares);
  return result;
}

}  // namespace tensorproof::kernels
