#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "reference/kernels/narrow/quantize.hpp"

/// Matrix products and convolutions of quantized operands.
namespace tensorproof {

/// The sums of products of two operands less their zero points, as float64.
struct QuantizedSums {
  Tensor total;
  Tensor magnitude;  ///< of the products' sizes
  std::int64_t terms;
};

/// What takes sums to a quantized result. Each tensor broadcasts to the shape of the sums.
struct Rescaling {
  Tensor a_scale;
  Tensor b_scale;
  Tensor y_scale;
  Tensor y_zero_point;
  bool ties_to_even = true;  ///< else a tie may go either way
};

namespace kernels {

/// A product or a convolution of two float64 tensors.
using Bilinear = std::function<Tensor(const Tensor& a, const Tensor& b)>;

/// A parameter that is one for the whole tensor, at rank 0.
inline Tensor as_scalar(const Tensor& parameter) {
  require(is_single(parameter), rules::granularity_described);
  return reshape(parameter, {});
}

/// `x` less a zero point that broadcasts to it, as float64.
Tensor centred(const Tensor& x, const std::optional<Tensor>& zero_point);

QuantizedSums quantized_sums(const Bilinear& product, const Tensor& a, const Tensor& b,
                             std::int64_t terms);

/// `sums`, with one more term that broadcasts to them.
QuantizedSums with_bias(const QuantizedSums& sums, const Tensor& bias);

/// The sums as int32, in which they may wrap.
Result as_int32(const QuantizedSums& sums);

/// An element may be any that a sum in int32 or float32, and scaling in any order, can give.
Result requantize(const QuantizedSums& sums, const Rescaling& by);

}  // namespace kernels
}  // namespace tensorproof
