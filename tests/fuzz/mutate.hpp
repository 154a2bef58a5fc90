#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "generator/rng.hpp"

namespace tensorproof::fuzz {

/// `lines` with one change to the JSON on one line, or nothing if that line is no JSON. Changes to
/// bytes alone seldom get past the parser.
std::optional<std::string> mutated(std::string_view lines, Rng& rng);

}  // namespace tensorproof::fuzz
