#pragma once

#include <cstdint>
#include <optional>

#include "reference/kernels/layer.hpp"

/// Fourier transforms of signals whose last dim holds a real part, or a real and an imaginary one.
namespace tensorproof {

namespace rules {
inline const Rule signal_axis{"fourier.axis-in-range", Force::must_reject,
                              "The axis lies in [-r, -2] or [0, r - 2]: the last dim is no signal.",
                              "an axis out of range"};
inline const Rule onesided_signal{
    "fourier.onesided-signal", Force::should_reject,
    "A one-sided transform takes a real signal, and its inverse a complex spectrum.",
    "a one-sided transform of the wrong kind of input"};
inline const Rule spectrum_symmetric{
    "fourier.real-ends", Force::should_hold,
    "The inverse of a one-sided spectrum ignores the imaginary parts at frequency 0 and at "
    "Nyquist's, as in SciPy."};
inline const Rule frame_fits{"fourier.frame-fits", Force::unspecified,
                             "Nothing is said of a frame that is longer than the signal."};
}  // namespace rules

namespace kernels {

struct FourierTransform {
  std::optional<std::int64_t> length;  ///< to which the signal is cut, or padded with zeros
  bool onesided = false;
  bool inverse = false;
};

Result dft(const Tensor& x, std::int64_t axis, const FourierTransform& how);

/// `signal` is (N, L, parts). A frame is as long as `how` says, else as `window`, else as `signal`.
Result stft(const Tensor& signal, const std::optional<Tensor>& window, std::int64_t step,
            const FourierTransform& how);

}  // namespace kernels
}  // namespace tensorproof
