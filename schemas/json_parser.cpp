#include "schemas/json_parser.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include <nlohmann/json.hpp>

#include "reference/core/shape.hpp"

namespace tensorproof {
namespace {

using Json = nlohmann::json;

/// The library frees and prints a tree by recursion.
constexpr std::size_t max_depth = 100;

std::string line_and_column(std::string_view json, std::size_t offset) {
  const std::string_view before = json.substr(0, offset);
  return text("line ", std::ranges::count(before, '\n') + 1, ", column ",
              before.size() - before.rfind('\n'));
}

/// The letters around `offset`, in lower case.
std::string word_at(std::string_view json, std::size_t offset) {
  const auto is_letter = [&](std::size_t i) {
    return i < json.size() && std::isalpha(static_cast<unsigned char>(json[i])) != 0;
  };
  std::size_t first = offset;
  std::size_t last = offset;
  while (is_letter(first - 1)) --first;
  while (is_letter(last)) ++last;
  return lowercase(json.substr(first, last - first));
}

/// The cause and the cure of what Python and editors often write, if that is what stands there.
std::string_view usual_slip(std::string_view json, std::size_t offset) {
  if (offset >= json.size()) return "the text ends too soon; it was cut, or lacks a bracket";
  const std::string word = word_at(json, offset);
  if (word == "nan" || word == "inf" || word == "infinity") {
    return R"(JSON has no bare NaN or Infinity; write "NaN", "Infinity" or "-Infinity", in quotes)";
  }
  if (word == "true" || word == "false" || word == "none") {
    return "a constant is out of place or misspelt; JSON has true, false and null, after a comma";
  }
  if (json[offset] == '\'') return "JSON has no single quotes; write \"";
  if (json[offset] == '#') return "a comment begins with //, and only in calls and baselines";
  if (json[offset] == '/') return "only calls for generate --from and baselines may have comments";
  return "";
}

/// Builds the tree from the library's events.
class TreeBuilder final : public nlohmann::json_sax<Json> {
 public:
  TreeBuilder(std::string_view json, const ItemTaker& take, Json& root)
      : json_(json), take_(&take), root_(&root) {}

  bool null() override { return leaf(nullptr); }
  bool boolean(bool value) override { return leaf(value); }
  bool number_integer(number_integer_t value) override { return leaf(value); }
  bool number_unsigned(number_unsigned_t value) override { return leaf(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return leaf(value); }
  bool string(string_t& value) override { return leaf(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) override { return open(Json::value_t::array); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    Open& object = open_.back();
    const auto [member, is_new] = object.tree->get_ref<Json::object_t&>().try_emplace(name);
    object.key = &member->first;
    object.slot = &member->second;
    if (!is_new) refuse(place(open_.size()), "the key stands twice in one object");
    return true;
  }

  bool parse_error(std::size_t read, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::size_t offset = std::max<std::size_t>(read, 1) - 1;
    std::string_view cause = usual_slip(json_, offset);
    if (closes_innermost(offset)) cause = "a trailing comma comes before this bracket; remove it";
    if (cause.empty()) {
      // "[json.exception.parse_error.101] parse error at line 1, column 2: syntax error ..."
      cause = error.what();
      cause.remove_prefix(cause.find(cause.find(": ") == std::string_view::npos ? "] " : ": ") + 2);
    }
    const bool misencoded = cause.find("UTF-8") != std::string_view::npos;
    refuse(line_and_column(json_, offset), ": ", cause.substr(0, 300),
           misencoded ? "; save the file as UTF-8" : "");
  }

 private:
  /// A list or an object that has not ended yet.
  struct Open {
    Json* tree;
    bool holds_cases;
    std::size_t items = 0;
    const std::string* key = nullptr;
    Json* slot = nullptr;  ///< of a key that waits for its value
  };

  /// The path through the outer `depth` lists and objects, ready for a message.
  [[nodiscard]] std::string place(std::size_t depth) const {
    std::string path;
    for (std::size_t i = 0; i < depth; ++i) {
      const Open& outer = open_[i];
      path += outer.key != nullptr ? text(path.empty() ? "" : ".", *outer.key)
                                   : text("[", outer.items - 1, "]");
    }
    return path.empty() ? "" : clipped(path, 120) + ": ";
  }

  /// Only a comma before it can make that bracket wrong.
  [[nodiscard]] bool closes_innermost(std::size_t offset) const {
    return offset < json_.size() && !open_.empty() && open_.back().slot == nullptr &&
           json_[offset] == (open_.back().tree->is_array() ? ']' : '}');
  }

  Json& add(Json value) {
    if (open_.empty()) return *root_ = std::move(value);
    Open& outer = open_.back();
    if (outer.slot != nullptr) return *std::exchange(outer.slot, nullptr) = std::move(value);
    if (++outer.items > max_elements) {
      refuse(place(open_.size() - 1), "the list is past the limit of 2^24 elements");
    }
    return outer.tree->get_ref<Json::array_t&>().emplace_back(std::move(value));
  }

  bool leaf(Json value) {
    add(std::move(value));
    return hand_over();
  }

  bool open(Json::value_t type) {
    if (open_.size() == max_depth) {
      refuse(place(4), "JSON is nested past the limit of ", max_depth, " deep");
    }
    const bool under_cases =
        open_.size() == 1 && open_[0].key != nullptr && *open_[0].key == "cases";
    const bool holds_cases =
        *take_ && type == Json::value_t::array && (open_.empty() || under_cases);
    Json& tree = add(Json(type));
    open_.push_back({&tree, holds_cases});
    return true;
  }

  bool close() {
    open_.pop_back();
    return hand_over();
  }

  /// Called when a value has ended.
  bool hand_over() {
    if (!open_.empty() && open_.back().holds_cases) {
      (*take_)(open_.back().tree->back(), *root_);
      open_.back().tree->clear();
    }
    return true;
  }

  std::string_view json_;
  const ItemTaker* take_;
  Json* root_;
  std::vector<Open> open_;
};

}  // namespace

Json parse_json(std::string_view json, Syntax syntax, const ItemTaker& take) {
  // The library takes a zero byte for the end of the text, and would drop the rest.
  if (const std::size_t zero = json.find('\0'); zero != std::string_view::npos) {
    refuse(line_and_column(json, zero), ": a zero byte, as in UTF-16; save the file as UTF-8");
  }
  Json root;
  TreeBuilder builder(json, take, root);
  Json::sax_parse(json, &builder, Json::input_format_t::json, true, syntax == Syntax::typed);
  return root;
}

}  // namespace tensorproof
