#include "schemas/json_writer.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace tensorproof {

std::string json_string(std::string_view words) { return JsonWriter().put(words).take(); }

JsonWriter& JsonWriter::raw(std::string_view json) {
  separate();
  out_ += json;
  return *this;
}

JsonWriter& JsonWriter::quoted(std::string_view words) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (!std::ranges::all_of(words, plain)) {
    return raw(
        nlohmann::json(words).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
  separate();
  out_ += '"';
  out_ += words;
  out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  quoted(name).out_ += ':';
  if (spaced_) out_ += ' ';
  return *this;
}

}  // namespace tensorproof
