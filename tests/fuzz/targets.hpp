#pragma once

#include <string_view>

namespace tensorproof::fuzz {

/// Reads an input, and does with it what the commands would. It may throw `Refusal` or
/// `Untestable`; anything else is a bug.
using Target = void (*)(std::string_view input);

Target find_target(std::string_view name);

}  // namespace tensorproof::fuzz
