#pragma once

#include <functional>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "schemas/json_reader.hpp"

namespace tensorproof {

/// Takes an item of a list of cases, and the root as far as it has been read.
using ItemTaker = std::function<void(const nlohmann::json& item, const nlohmann::json& root)>;

/// Parses within the limits, and refuses a repeated key. With `take`, the items of the root's list
/// "cases", or of a root that is a list, are handed over one by one and not kept.
nlohmann::json parse_json(std::string_view json, Syntax syntax, const ItemTaker& take = {});

}  // namespace tensorproof
