#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "reference/kernels/result.hpp"

/// GGUF's block formats: a few scales, and a small code for each element.
namespace tensorproof {

namespace rules {
inline const Rule whole_blocks{
    "packed.whole-blocks", Force::must_reject,
    "The shape has a last dim of whole blocks, and the input is a vector of just their bytes.",
    "a shape that does not fit the bytes"};
}  // namespace rules

/// Scales of one dtype that lie side by side in a block.
struct BlockScales {
  std::size_t offset;
  DType dtype = DType::float16;
  std::size_t count = 1;
};

struct BlockFormat {
  std::string_view name;
  std::int64_t elements;
  std::size_t bytes;
  BlockScales scales{};
  /// Element `i` of a block before its one rounding; nothing, if its scale is a NaN of 8 bits,
  /// which decoders read differently. Null for a format that needs a codebook.
  std::optional<double> (*element)(std::span<const Int> block, std::size_t i) = nullptr;
};

namespace kernels {

const std::vector<BlockFormat>& block_formats();

/// Decodes in float32, and converts to `dtype`. Refuses to decode a format that needs a codebook.
Result dequantize_blocks(const Tensor& bytes, const BlockFormat& layout, const Shape& shape,
                         DType dtype);

}  // namespace kernels
}  // namespace tensorproof
