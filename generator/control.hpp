#pragma once

#include "reference/dialects/registry.hpp"

namespace tensorproof {

/// A valid call as like the invalid `call` as a few repairs can leave it. Its values depend only on
/// its dtypes and shapes, so that many cases share one control, and a backend runs it once.
Call control_for(const Definition& definition, const Arguments& arguments, const Case& vector);

}  // namespace tensorproof
