#pragma once

#include "generator/plan.hpp"

namespace tensorproof::recipes {

/// A cast of `x`, whether `op` takes the dtype or a tensor of it.
Arguments cast_to(const Operator& op, const Value& x, DType dtype);

}  // namespace tensorproof::recipes
