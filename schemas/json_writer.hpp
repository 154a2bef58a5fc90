#pragma once

#include <concepts>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "reference/core/names.hpp"

namespace tensorproof {

/// `words` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view words);

/// Appends JSON to a string, on one line. It spells floats as vectors need them, and builds no
/// tree.
class JsonWriter {
 public:
  explicit JsonWriter(bool spaced = false) : spaced_(spaced) {}

  /// Appends text that is already JSON.
  JsonWriter& raw(std::string_view json);
  JsonWriter& key(std::string_view name);

  template <typename Body>
  JsonWriter& object(const Body& body) {
    raw("{");
    body();
    out_ += '}';
    return *this;
  }

  template <typename Range, typename Each>
  JsonWriter& list(const Range& items, const Each& each) {
    raw("[");
    for (const auto& item : items) each(item);
    out_ += ']';
    return *this;
  }

  /// A string, an enum, a boolean, a finite number, or a range or a map of those.
  template <typename T>
  JsonWriter& put(const T& value) {
    if constexpr (std::convertible_to<T, std::string_view>) {
      return quoted(value);
    } else if constexpr (Named<T>) {
      return put(name(value));
    } else if constexpr (std::same_as<T, bool>) {
      return raw(value ? "true" : "false");
    } else if constexpr (std::integral<T>) {
      return raw(std::to_string(value));
    } else if constexpr (std::floating_point<T>) {
      separate();
      append_shortest(out_, value);
      return *this;
    } else if constexpr (requires { typename T::mapped_type; }) {
      return object([&] {
        for (const auto& [name, item] : value) field(name, item);
      });
    } else {
      return list(value, [&](const auto& item) { put(item); });
    }
  }

  template <typename T>
  JsonWriter& field(std::string_view name, const T& value) {
    return key(name).put(value);
  }

  /// A field that is left out when it is empty, absent or false.
  template <typename T>
  JsonWriter& field_if(std::string_view name, const T& value) {
    if constexpr (std::ranges::range<T>) {
      return value.empty() ? *this : field(name, value);
    } else if constexpr (std::same_as<T, bool>) {
      return value ? field(name, value) : *this;
    } else {
      return value ? field(name, *value) : *this;
    }
  }

  [[nodiscard]] const std::string& str() const { return out_; }
  [[nodiscard]] std::string take() { return std::move(out_); }

 private:
  /// Writes the comma that the next value needs.
  void separate() {
    const char last = out_.empty() ? '[' : out_.back();
    if (last == '[' || last == '{' || last == ':' || last == ' ') return;
    out_ += ',';
    if (spaced_) out_ += ' ';
  }
  JsonWriter& quoted(std::string_view words);

  std::string out_;
  bool spaced_;
};

/// One JSON object, whose fields `body` writes.
template <typename Body>
std::string json_object(const Body& body, bool spaced = false) {
  JsonWriter json(spaced);
  return json.object([&] { body(json); }).take();
}

}  // namespace tensorproof
