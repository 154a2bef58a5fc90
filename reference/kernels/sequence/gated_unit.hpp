#pragma once

#include "reference/kernels/unary.hpp"

namespace tensorproof::kernels {

/// activation(gate) * linear, of one shape. If `in_float32`, an activation that is computed in a
/// narrower dtype is imprecise.
Result gated_unit(const UnaryKernel& activation, const Tensor& gate, const Tensor& linear,
                  bool in_float32);

}  // namespace tensorproof::kernels
