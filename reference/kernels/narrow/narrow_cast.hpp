#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "reference/kernels/result.hpp"

/// Conversions to the dtypes of 8 bits and fewer, as ONNX's tables have them.
namespace tensorproof {

namespace rules {
inline const Rule narrow_saturates{
    "cast.narrow-float-saturates", Force::should_hold,
    "A float that has no infinity or NaN takes its largest value for one out of range, as in "
    "ONNX's note on float4. NaN becomes that or, as in ONNX's node tests, a zero."};
inline const Rule scale_out_of_range{
    "cast.scale-out-of-range", Force::should_hold,
    "Out of the range of float8_e8m0fnu, saturate acts under each round_mode as under the one that "
    "ONNX tabulates it for."};
}  // namespace rules

enum class PowerRounding : std::uint8_t { up, down, nearest };

struct Narrowing {
  bool saturate = true;
  bool infinity_saturates = true;  ///< in the 8-bit floats that have one zero; else it is NaN
  PowerRounding rounding = PowerRounding::up;  ///< to float8_e8m0fnu
};

/// The right values of one element, the likeliest first. If there are none, any value is right.
using Candidates = std::vector<Element>;

namespace kernels {

/// An output whose element `i` is one of `candidates(i)`. Without data, only its dtype and shape.
Expected one_of(DType dtype, const Shape& shape, bool has_data,
                const std::function<Candidates(std::size_t)>& candidates);

/// The nearest value of a narrow float that has a sign, with the largest for one out of range.
double round_saturating(DType floating, double value);

Result narrow_cast(const Tensor& x, DType narrow, const Narrowing& how);

}  // namespace kernels
}  // namespace tensorproof
