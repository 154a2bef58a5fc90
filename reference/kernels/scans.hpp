#pragma once

#include "reference/kernels/lanes.hpp"

namespace tensorproof::kernels {

/// The n + 1 sums or products of a lane's first 0 to n elements, each in any order and grouping.
LaneKernel partial_sums();
LaneKernel partial_products();

/// log(sum(exp(x))) of the same parts of a floating lane, accumulated in float32 or wider.
LaneKernel partial_log_sum_exps();

/// Which partial results a scan gives.
struct Scan {
  bool initial = false;  ///< the one of no elements
  bool total = true;     ///< the one of all elements
  bool reverse = false;  ///< they are taken from the lane's end
};

LaneKernel scan(const LaneKernel& partials, Scan which);

/// Only the last of `partials`.
LaneKernel total_of(std::string_view name, const LaneKernel& partials);

/// The forward difference, taken `order` times, which is at most the lane's length. The gradient
/// is of the part of the lane that follows the first `skipped` elements.
LaneKernel differences(std::size_t order, std::size_t skipped);

}  // namespace tensorproof::kernels
