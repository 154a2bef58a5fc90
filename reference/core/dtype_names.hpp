#pragma once

#include <string_view>

#include "reference/core/dtype.hpp"

namespace tensorproof {

/// A dtype as a person names it, in any letter case or as a framework does: `FLOAT`, `f32`,
/// `torch.float32`.
DType typed_dtype(std::string_view word);

}  // namespace tensorproof
