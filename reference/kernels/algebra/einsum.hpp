#pragma once

#include <span>
#include <string_view>

#include "reference/kernels/result.hpp"

namespace tensorproof::kernels {

/// The Einstein summation of operands of one dtype, with a bound that every order of contracting
/// them meets.
Result einsum(std::string_view equation, std::span<const Tensor> operands);

}  // namespace tensorproof::kernels
