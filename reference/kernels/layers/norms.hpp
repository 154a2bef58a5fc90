#pragma once

#include "reference/kernels/layer.hpp"

/// Normalisations that divide by a norm of some neighbours.
namespace tensorproof::kernels {

/// x / norm along an axis, for a `power` of 1 or 2. Where the norm is 0, so is the result.
Result unit_vectors(const Tensor& x, std::size_t axis, std::int64_t power);

/// x / (bias + alpha / size * the sum of squares over `size` channels)^beta
struct LocalResponse {
  std::int64_t size;
  double alpha;
  double beta;
  double bias;
};

Result local_response(const Tensor& x, const LocalResponse& response);

}  // namespace tensorproof::kernels
