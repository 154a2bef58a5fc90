#pragma once

#include <concepts>
#include <cstddef>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tensorproof {

/// Appends `part` as a stream would print it. A stream is slow to make, so few parts get one.
template <typename Part>
void append_text(std::string& out, const Part& part) {
  if constexpr (std::convertible_to<const Part&, std::string_view> || std::same_as<Part, char>) {
    out += part;
  } else if constexpr (std::integral<Part>) {
    out += std::to_string(part);
  } else if constexpr (requires { names(part); }) {
    out += name(part);
  } else {
    std::ostringstream stream;
    stream << part;
    out += std::move(stream).str();
  }
}

/// The parts, written one after another.
template <typename... Parts>
std::string text(const Parts&... parts) {
  std::string out;
  (append_text(out, parts), ...);
  return out;
}

template <typename Range, typename Spell>
std::string join(const Range& items, std::string_view separator, Spell spell) {
  std::string out;
  std::string_view gap;
  for (const auto& item : items) {
    out.append(gap).append(spell(item));
    gap = separator;
  }
  return out;
}

template <typename Range>
std::string join(const Range& items, std::string_view separator) {
  return join(items, separator, [](const auto& item) { return text(item); });
}

/// "1 case", "7,225 cases".
std::string counted(std::size_t count, std::string_view noun);
std::string with_commas(std::size_t count);

/// The shortest text that reads back as `value`, laid out as Python's `repr` does.
std::string shortest(double value);
void append_shortest(std::string& out, double value);

std::string lowercase(std::string_view word);

/// `word` in quotes, cut short if it is too long for a message.
std::string in_quotes(std::string_view word);

/// `words`, with its middle left out if it is longer than `most` bytes.
std::string clipped(std::string_view words, std::size_t most);

/// `words` as valid UTF-8 without control characters, but for tab and newline: safe for a terminal
/// and for XML. Each byte that is neither is written as `\xNN`.
std::string printable(std::string_view words);

/// `; did you mean "x"?` if one of `known` is close to `word`, else a list of a few, else nothing.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

/// Bad usage or a bad input file. The message names the place, the cause and the cure.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw Refusal(text(parts...));
}

/// Runs `work`, and puts `place` before the message of a refusal that comes out of it.
template <typename Work, typename... Place>
decltype(auto) within(const Work& work, const Place&... place) {
  try {
    return work();
  } catch (const Refusal& refusal) {
    refuse(place..., ": ", refusal.what());
  }
}

}  // namespace tensorproof
