#pragma once

#include <cstdint>

#include "reference/kernels/result.hpp"

/// Small codes, packed along an axis without a gap, from the lowest bit of the first word on.
namespace tensorproof {

namespace rules {
inline const Rule packing_radix{
    "pack.radix-in-range", Force::should_reject,
    "bits is from 1 to 8, a radix from 2 to 256, and a group has from 1 code to as many as fit in "
    "63 bits.",
    "a width out of range"};
inline const Rule packing_codes{
    "pack.codes-in-range", Force::unspecified,
    "Each code is below the radix, and each packed group below the radix to the group's size."};
inline const Rule packing_count{
    "pack.count-matches-words", Force::unspecified,
    "The count is a scalar that is not negative, and the axis has just the words that it needs."};
}  // namespace rules

/// Each `group_size` codes are the digits of one number in base `radix`, the lowest first.
struct CodeGroups {
  std::int64_t radix;
  std::int64_t group_size;
};

namespace kernels {

std::int64_t bits_of_group(const CodeGroups& groups);

Tensor pack_codes(const Tensor& codes, std::int64_t axis, const CodeGroups& groups, DType word);

/// The first `count` codes of each row.
Tensor unpack_codes(const Tensor& words, std::int64_t axis, const CodeGroups& groups,
                    std::int64_t count);

}  // namespace kernels
}  // namespace tensorproof
