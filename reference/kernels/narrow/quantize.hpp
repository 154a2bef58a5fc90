#pragma once

#include <cstdint>
#include <optional>

#include "reference/kernels/narrow/narrow_cast.hpp"

/// Linear quantization: real = (quantized - zero point) * scale.
namespace tensorproof {

namespace rules {
inline const Rule scale_divides{"quantize.scale-divides", Force::unspecified,
                                "A scale that is divided by is finite and not zero."};
inline const Rule scale_finite{"quantize.scale-finite", Force::unspecified,
                               "The scales of a quantized product are finite."};
inline const Rule granularity_described{
    "quantize.granularity-described", Force::unspecified,
    "Scales and zero points come in one of the arrangements that the operator describes."};
inline const Rule scale_of_one_element{
    "quantize.vector-for-a-scalar", Force::may_refuse,
    "A vector of one scale or zero point stands for a scalar, as in ONNX's node tests, if taken."};
inline const Rule scale_rank{"quantize.scale-rank", Force::should_reject,
                             "Without blocks, a scale is a scalar or, along an axis, a vector.",
                             "a scale of too high a rank"};
inline const Rule division_precision{
    "quantize.precision-attribute", Force::should_hold,
    "A division whose precision is named is done in that dtype, and not in a wider one."};
inline const Rule offset_first{
    "dequantize.offset-first", Force::should_hold,
    "The zero point is taken off before an infinite scale is applied, so the result is no NaN."};
inline const Rule dynamic_range{
    "quantize.range-has-a-scale", Force::unspecified,
    "The range of the values is finite, and its scale is no subnormal number."};
}  // namespace rules

/// Which elements share a scale and a zero point.
struct Granularity {
  std::optional<std::int64_t> axis{};  ///< none if there is only one for the whole tensor
  std::int64_t block_size = 0;
};

struct Quantization {
  Tensor scale;
  std::optional<Tensor> zero_point;
  Granularity granularity{};
};

struct Division {
  DType precision = DType::float32;
  bool is_named = false;  ///< so that no wider dtype will do
};

namespace kernels {

/// Whether `x` is a scalar, or a vector of one element.
inline bool is_single(const Tensor& x) { return rank(x.shape()) <= 1 && x.size() == 1; }

/// Element `i` of a real tensor. Every integer that is quantized is a double.
inline double real_at(const Tensor& x, std::size_t i) {
  return is_floating(x.dtype()) ? x.reals()[i] : static_cast<double>(x.integers()[i]);
}

/// `steps` rounded, on a tie to even, then moved by the zero point and saturated.
Int quantized_integer(double steps, double zero_point, DType dtype);

/// An element may come of a division or a product with the reciprocal, in the precision of the
/// division or a wider one.
Result quantize(const Tensor& x, const Quantization& by, DType dtype, const Division& division,
                bool saturate);

Result dequantize(const Tensor& x, const Quantization& by, DType dtype);

/// To uint8, over the range of `x` and 0. The outputs are the result, its scale and its zero point.
Result dynamic_quantize(const Tensor& x);

}  // namespace kernels
}  // namespace tensorproof
