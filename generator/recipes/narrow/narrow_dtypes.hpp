#pragma once

#include "generator/plan.hpp"

/// The dtypes of 8 bits and fewer. `Plan::dtypes` leaves them out unless it is asked for them, so
/// they have groups of their own.
namespace tensorproof::recipes {

/// The groups for those that the operator takes. One with many options crosses them itself.
void narrow_dtypes(Plan& plan);

/// From each narrow dtype, every bit pattern; to each, every point at which the result changes.
void narrow_casts(Plan& plan);

}  // namespace tensorproof::recipes
