#pragma once

#include "reference/dialects/meanings/layer.hpp"
#include "reference/dialects/meanings/movement.hpp"

/// The roles of quantization and of packed storage.
namespace tensorproof::roles {

inline constexpr Role division_precision{"division_precision"}, code_bits{"code_bits"},
    code_radix{"code_radix"}, codes_in_group{"codes_in_group"}, code_count{"code_count"},
    block_format{"block_format"};

}  // namespace tensorproof::roles
