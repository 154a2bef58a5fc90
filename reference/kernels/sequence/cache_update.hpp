#pragma once

#include <cstdint>
#include <optional>

#include "reference/core/rule.hpp"
#include "reference/core/tensor.hpp"

namespace tensorproof {

namespace rules {
inline const Rule cache_axis{"cache.axis-not-batch", Force::must_reject,
                             "The sequence axis is not the first, which is the batch.",
                             "the batch as the sequence axis"};
inline const Rule cache_fits{
    "cache.update-fits", Force::must_reject,
    "An update is no longer than the cache, and ends inside it unless it wraps around.",
    "an update past the end of the cache"};
inline const Rule cache_start{"cache.start-not-negative", Force::unspecified,
                              "Nothing is said of a negative write index."};
}  // namespace rules

namespace kernels {

/// `cache`, with each sample's `update` written along `axis` from its start, or from 0.
Tensor update_cache(const Tensor& cache, const Tensor& update, const std::optional<Tensor>& starts,
                    std::int64_t axis, bool circular);

}  // namespace kernels
}  // namespace tensorproof
