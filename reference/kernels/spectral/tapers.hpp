#pragma once

#include <cstdint>
#include <vector>

#include "reference/kernels/layer.hpp"

/// Weights for a signal, and for its spectrum. Backends compute both in float32, as ONNX's function
/// bodies do, and then cast them.
namespace tensorproof {

namespace rules {
inline const Rule taper_has_period{
    "taper.has-period", Force::unspecified,
    "A symmetric window has two or more points: with one, its formula divides 0 by 0."};
inline const Rule mel_band{"mel.band-in-spectrum", Force::unspecified,
                           "The edges ascend, from 0 or more to half the sample rate or less."};
inline const Rule mel_whole_bins{
    "mel.as-in-node-test", Force::should_hold,
    "The text does not place the triangles. ONNX's node test divides the band into bins + 2 steps "
    "of the mel scale, and moves each corner down to a whole bin of a DFT that is one longer."};
}  // namespace rules

namespace kernels {

/// The sum of weights[k] cos(2 pi k n / period) / divisor.
struct CosineSum {
  std::vector<double> weights;
  double divisor = 1;
  double doubt = 0;  ///< how far each quotient may be off, where a definition spells it in decimals
};

Result cosine_window(const CosineSum& terms, std::int64_t size, bool periodic, DType dtype);

struct MelScale {
  std::int64_t bands;
  std::int64_t dft_length;
  std::int64_t sample_rate;
};

/// `lower` and `upper` are scalars, in hertz.
Result mel_weights(const MelScale& scale, const Tensor& lower, const Tensor& upper, DType dtype);

}  // namespace kernels
}  // namespace tensorproof
