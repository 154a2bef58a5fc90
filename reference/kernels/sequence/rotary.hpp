#pragma once

#include <cstdint>
#include <optional>

#include "reference/kernels/result.hpp"

namespace tensorproof {

namespace rules {
inline const Rule rotary_heads{"rotary.heads-even", Force::must_reject,
                               "The input is a known number of heads, each of an even size.",
                               "heads of an odd or unknown size"};
inline const Rule rotary_position{"rotary.position-in-cache", Force::should_reject,
                                  "Each position names a row of the caches.",
                                  "a position past the caches"};
inline const Rule rotary_described{
    "rotary.described", Force::unspecified,
    "No position is negative, no dim is broadcast, and a count of heads is the input's own. The "
    "sample code takes such calls, and the text does not."};
}  // namespace rules

namespace kernels {

/// `x` is (batch, heads, tokens, size) or (batch, tokens, heads x size). The caches have a row for
/// each token, or one for each position if `positions` are given.
struct Rotation {
  Tensor x;
  Tensor cosines;
  Tensor sines;
  std::optional<Tensor> positions{};
  std::optional<std::int64_t> heads{};
  std::int64_t rotated = 0;  ///< how many elements of each head; 0 for all
  bool interleaved = false;  ///< pairs are neighbours, and not half of `rotated` apart
};

Result rotate_pairs(const Rotation& call);

}  // namespace kernels
}  // namespace tensorproof
