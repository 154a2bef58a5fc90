#pragma once

#include <vector>

#include "reference/dialects/signature.hpp"

namespace tensorproof {

/// Calls that each differ from a valid one in one place: a dim, a rank, a dtype, an index, a list's
/// length, a number or a word. The reference says which rule each breaks, if any.
///
/// The first of `valid` is spoilt in every argument, and each later one in those that it brings.
std::vector<Arguments> spoilt_calls(const Signature& signature,
                                    const std::vector<Arguments>& valid);

}  // namespace tensorproof
