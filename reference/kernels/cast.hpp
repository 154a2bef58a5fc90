#pragma once

#include <cstdint>

#include "reference/kernels/result.hpp"

namespace tensorproof {

namespace rules {
inline const Rule cast_rounds{
    "cast.rounds-to-nearest", Force::should_hold,
    "A value that a floating dtype lacks is rounded once, to the nearest and on a tie to even."};
inline const Rule cast_truncates{"cast.truncates", Force::should_hold,
                                 "A float loses its fraction to become an integer, as in NumPy."};
inline const Rule cast_keeps_imaginary{"cast.complex-to-real", Force::should_reject,
                                       "A complex number is not cast to a real one.",
                                       "a cast that drops the imaginary part"};
inline const Rule bitcast_same_width{"bitcast.same-width", Force::must_reject,
                                     "Both dtypes have the same number of bits.",
                                     "dtypes of different widths"};
inline const Rule bitcast_bool{"bitcast.bool-is-a-byte", Force::should_hold,
                               "A bool is a byte that holds 0 or 1, as in NumPy."};
inline const Rule bitcast_bool_width{
    "bitcast.bool-to-a-byte", Force::unspecified,
    "A bool has no stated width, and is reinterpreted only as a byte."};
}  // namespace rules

namespace kernels {

/// Whether the specification says that a value out of range wraps around in an integer dtype and is
/// infinite in a floating one, or leaves that to NumPy.
enum class CastOverflow : std::uint8_t { specified, customary };

/// A float that is NaN or out of an integer dtype's range may become any value.
Result cast(const Tensor& x, DType dtype, CastOverflow overflow);

/// A NaN that has a payload may become any value, since a vector does not say which bits it has.
/// So may a byte that is no bool.
Result bitcast(const Tensor& x, DType dtype);

}  // namespace kernels
}  // namespace tensorproof
