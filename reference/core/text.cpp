#include "reference/core/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include <boost/nowide/utf/utf.hpp>

namespace tensorproof {
namespace {

constexpr std::size_t longest_word = 80;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replace = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

/// Most elements are small multiples of 1/1024. Such a number has at most 15 digits, and no two
/// numbers of 15 digits are one double, so its exact digits are also its shortest.
bool append_if_coarse(std::string& out, double value) {
  const double units = std::abs(value) * 1024;
  if (!(units < 0x1p26) || units != static_cast<std::uint32_t>(units)) return false;
  auto rest = static_cast<std::uint32_t>(units);
  std::array<char, 24> buffer{'-'};
  char* whole = &buffer.at(std::signbit(value) ? 1 : 0);
  auto size =
      static_cast<std::size_t>(std::to_chars(whole, buffer.end(), rest / 1024).ptr - buffer.data());
  buffer.at(size++) = '.';
  do {
    rest = rest % 1024 * 10;
    buffer.at(size++) = static_cast<char>('0' + (rest / 1024));
  } while (rest % 1024 != 0);
  out.append(buffer.data(), size);
  return true;
}

}  // namespace

std::string with_commas(std::size_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string counted(std::size_t count, std::string_view noun) {
  return text(with_commas(count), " ", noun, count == 1 ? "" : "s");
}

void append_shortest(std::string& out, double value) {
  if (append_if_coarse(out, value)) return;
  const double size = std::abs(value);
  const bool fixed = size == 0 || (size >= 1e-4 && size < 1e16);
  std::array<char, 32> buffer{};
  const char* end = std::to_chars(buffer.begin(), buffer.end(), value,
                                  fixed ? std::chars_format::fixed : std::chars_format::scientific)
                        .ptr;
  const std::string_view digits(buffer.data(), end);
  out += digits;
  if (fixed && digits.find('.') == std::string_view::npos) out += ".0";
}

std::string shortest(double value) {
  std::string out;
  append_shortest(out, value);
  return out;
}

std::string lowercase(std::string_view word) {
  std::string out(word);
  for (char& letter : out) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return out;
}

std::string in_quotes(std::string_view word) {
  return text('"', word.substr(0, longest_word), word.size() > longest_word ? "...\"" : "\"");
}

std::string clipped(std::string_view words, std::size_t most) {
  if (words.size() <= most) return std::string(words);
  return text(words.substr(0, most / 2), " [", counted(words.size() - most, "byte"), " left out] ",
              words.substr(words.size() - (most / 2)));
}

std::string printable(std::string_view words) {
  using Utf8 = boost::nowide::utf::utf_traits<char>;
  constexpr std::string_view hex = "0123456789abcdef";
  std::string out;
  for (const auto* next = words.begin(); next != words.end();) {
    const auto* start = next;
    const auto code = Utf8::decode(next, words.end());
    const bool control =
        (code < 0x20 && code != '\t' && code != '\n') || (code >= 0x7f && code < 0xa0);
    if (!control && code != 0xfffe && code != 0xffff && code <= 0x10ffff) {
      out.append(start, next);
      continue;
    }
    const auto byte = static_cast<unsigned char>(*start);
    out += {'\\', 'x', hex[byte / 16], hex[byte % 16]};
    next = start + 1;
  }
  return out;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  const std::string typed = lowercase(word.substr(0, longest_word));
  const auto distance = [&](const std::string& name) {
    return edit_distance(typed, lowercase(name));
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end()) return "";
  if (distance(*nearest) <= std::min<std::size_t>(2, typed.size() / 2)) {
    return text("; did you mean ", in_quotes(*nearest), "?");
  }
  return known.size() <= 16 ? text("; choose from ", join(known, ", ")) : "";
}

}  // namespace tensorproof
