#pragma once

#include "reference/dialects/meanings/layer.hpp"

/// The settings of Einstein summations and grouped products.
namespace tensorproof::roles::algebra {
inline constexpr Role equation{"equation"}, transposed_groups{"transposed_groups"};
}
