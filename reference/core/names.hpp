#pragma once

#include <algorithm>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "reference/core/text.hpp"

namespace tensorproof {

/// An enum is named by an overload `names(Enum)` that lists its values' names in order.
template <typename Enum>
concept Named = requires(Enum value) { names(value); };

template <Named Enum>
inline constexpr auto names_of = names(Enum{});

template <Named Enum>
constexpr std::string_view name(Enum value) {
  return names_of<Enum>.at(static_cast<std::size_t>(value));
}

template <Named Enum>
std::ostream& operator<<(std::ostream& out, Enum value) {
  return out << name(value);
}

template <Named Enum>
std::vector<Enum> every() {
  std::vector<Enum> values(names_of<Enum>.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
  return values;
}

/// The value called `word`, or a refusal that says there is no such `noun`.
template <Named Enum>
Enum named(std::string_view word, std::string_view noun) {
  const auto& known = names_of<Enum>;
  const auto found = std::ranges::find(known, word);
  if (found == known.end()) {
    refuse("no ", noun, " ", in_quotes(word), suggestion(word, {known.begin(), known.end()}));
  }
  return static_cast<Enum>(found - known.begin());
}

}  // namespace tensorproof
