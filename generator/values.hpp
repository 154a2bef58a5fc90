#pragma once

#include <cstdint>
#include <vector>

#include "generator/rng.hpp"
#include "reference/core/value.hpp"

/// What goes into tensors.
namespace tensorproof::values {

using Pool = std::vector<Element>;

/// A tensor of each shape. No two elements among them are equal while the dtype has room, so a
/// misplaced one shows. They are short to read, and unless the dtype is narrow, the sum of
/// any two is exact.
List distinct(Rng& rng, DType dtype, const std::vector<Shape>& shapes);
Tensor distinct_tensor(Rng& rng, DType dtype, const Shape& shape);

/// Values that use every bit of the dtype, and of which two can be added without overflow.
Tensor dense(Rng& rng, DType dtype, const Shape& shape);

/// Floats from -4 to 4 in steps of 1/32, distinct while they last.
Tensor moderate(Rng& rng, DType floating, const Shape& shape);

/// Small integers, mostly positive, any number of which add up exactly if the dtype allows that.
Tensor summable(Rng& rng, DType floating, const Shape& shape);

/// The values at which kernels go wrong, in pools that each hold one kind: non-finite, zeros,
/// extremes and subnormals; or the limits and the integers past 2^24, 2^31 and 2^53.
std::vector<Pool> edges(DType dtype);

/// The value of each bit pattern of a dtype of 8 bits or fewer.
Pool every_value(DType narrow);

/// `base` with values of `pool` at its start, at its end and in its body.
Tensor planted(Rng& rng, const Tensor& base, const Pool& pool);

/// `pool`, repeated to fill the shape.
Tensor cycled(DType dtype, const Shape& shape, const Pool& pool);

}  // namespace tensorproof::values
