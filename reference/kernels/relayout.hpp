#pragma once

#include "reference/core/value.hpp"

/// For a kernel that works in one layout, and operators that take others.
namespace tensorproof::kernels {

/// The dim at `from` moves to position `to`.
Tensor with_dim_moved(const Tensor& x, std::size_t from, std::size_t to);

/// The same for an output, whose bounds and choices move with its elements.
Expected with_dim_moved(const Expected& output, std::size_t from, std::size_t to);

/// The same elements in C order, under a shape of the same size.
Expected reshaped(Expected output, const Shape& shape);

}  // namespace tensorproof::kernels
