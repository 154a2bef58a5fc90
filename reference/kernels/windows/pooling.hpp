#pragma once

#include <optional>

#include "reference/kernels/windows/window.hpp"

namespace tensorproof {

namespace rules {
inline const Rule cell_has_pixel{"pool.window-has-pixel", Force::unspecified,
                                 "Each position of a pool's window holds a pixel of the image."};
inline const Rule unpool_in_range{"pool.index-in-range", Force::should_reject,
                                  "Each index names an element of the output.",
                                  "an index out of range"};
}  // namespace rules

/// The pixels that one output element is pooled from.
struct Cell {
  std::vector<std::size_t> pixels;
  std::int64_t padded;  ///< their number, with the taps on the padding
};

/// `x` is (batch, channels, image...), and each of its planes has the same cells.
struct Pooling {
  Tensor x;
  Shape counts;
  std::vector<Cell> cells;
  std::int64_t taps = 0;  ///< of a whole window, if there is one
};

/// What an average divides by: this number, or else that of the cell's pixels, with pads or not.
struct Divisor {
  bool counts_pads = false;
  std::optional<double> fixed{};
};

/// How the place of a maximum is counted.
enum class PoolIndex : std::uint8_t { in_plane, in_tensor, in_tensor_by_columns };

namespace kernels {

Pooling pooled_by(const Tensor& x, const Window& window);

/// Cell `i` of `n` along an axis of `size` runs from floor(i size / n) to ceil((i + 1) size / n).
Pooling pooled_into(const Tensor& x, const Shape& counts);

/// Where a window reaches past the padding, that part may count as padding or not: PyTorch and one
/// of ONNX's node tests differ, and no text says.
Result average_pool(const Pooling& pooling, const Divisor& divisor);
Expected average_pool_gradient(const Pooling& pooling, const Divisor& divisor,
                               const Tensor& cotangent);

/// The maxima, and their places. Of equal maxima, any may be named.
Result max_pool(const Pooling& pooling, PoolIndex index);
Expected max_pool_gradient(const Pooling& pooling, const Tensor& cotangent);

Result norm_pool(const Pooling& pooling, std::int64_t power);

/// Zeros of `shape`, with each element of `x` at its index. Where indices meet, any of them stays.
Result unpool(const Tensor& x, const Tensor& indices, const Shape& shape);

}  // namespace kernels
}  // namespace tensorproof
