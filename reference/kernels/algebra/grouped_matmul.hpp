#pragma once

#include <optional>

#include "reference/kernels/result.hpp"

namespace tensorproof {

namespace rules {
inline const Rule grouped_matmul_group{"grouped-matmul.group-in-range", Force::unspecified,
                                       "An index that names no group leaves the result undefined."};
}

namespace kernels {

/// Each row of `x` times each matrix of `weights` that its row of `groups` selects, plus that
/// group's bias.
Result grouped_matmul(const Tensor& x, const Tensor& weights, const Tensor& groups,
                      const std::optional<Tensor>& bias, bool transposed);

}  // namespace kernels
}  // namespace tensorproof
