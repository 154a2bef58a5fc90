#include "schemas/json_reader.hpp"

#include <algorithm>
#include <cmath>
#include <exception>

#include <nlohmann/json.hpp>

#include "schemas/json_parser.hpp"

namespace tensorproof {
namespace {

bool find_path(const nlohmann::json& from, const nlohmann::json* target, std::string& path) {
  if (&from == target) return true;
  if (!from.is_structured()) return false;
  for (const auto& [key, child] : from.items()) {
    if (!find_path(child, target, path)) continue;
    path.insert(0, from.is_array() ? "[" + key + "]" : "." + key);
    return true;
  }
  return false;
}

/// Returns whether the root names a format.
bool check_any_format(const nlohmann::json& root) {
  const auto format = root.is_object() ? Node(root).find("format") : std::nullopt;
  if (format) check_format(*format);
  return format.has_value();
}

}  // namespace

bool Node::is_null() const { return here_->is_null(); }
bool Node::is_boolean() const { return here_->is_boolean(); }
bool Node::is_number() const { return here_->is_number(); }
bool Node::is_string() const { return here_->is_string(); }
bool Node::is_list() const { return here_->is_array(); }
bool Node::is_object() const { return here_->is_object(); }

bool Node::boolean() const {
  if (!is_boolean()) fail("must be true or false");
  return here_->get<bool>();
}

const std::string& Node::string() const {
  if (!is_string()) fail("must be a string");
  return here_->get_ref<const std::string&>();
}

Element Node::number() const {
  if (!is_number()) fail("must be a number");
  if (here_->is_number_unsigned()) return Int{here_->get<std::uint64_t>()};
  if (here_->is_number_float()) return here_->get<double>();
  const auto negative = here_->get<std::int64_t>();
  return negative == 0 ? Element(-0.0) : Element(Int{negative});
}

double Node::real() const { return std::get<double>(convert(number(), DType::float64)); }

std::int64_t Node::integer(std::int64_t least, std::int64_t most) const {
  if (!is_number() || real() != std::trunc(real())) fail("must be an integer");
  const Element written = number();
  const Int* exact = std::get_if<Int>(&written);
  if (exact == nullptr && std::abs(real()) > 0x1p53) fail("is too large to be exact as written");
  const Int value = exact != nullptr ? *exact : static_cast<Int>(real());
  if (value < least) fail("must be at least ", least);
  if (value > most) fail("must be at most ", most);
  return static_cast<std::int64_t>(value);
}

std::size_t Node::size() const {
  if (!is_list()) fail("must be a list");
  return here_->size();
}

Node Node::item(std::size_t index) const { return at(here_->at(index)); }

std::vector<std::string> Node::keys() const {
  if (!is_object()) fail("must be an object");
  std::vector<std::string> all;
  for (const auto& item : here_->items()) all.push_back(item.key());
  return all;
}

std::optional<Node> Node::find(std::string_view key) const {
  if (!is_object()) fail("must be an object");
  const auto& members = here_->get_ref<const nlohmann::json::object_t&>();
  const auto found = members.find(key);
  return found == members.end() ? std::nullopt : std::optional(at(found->second));
}

Node Node::operator[](std::string_view key) const {
  const auto found = find(key);
  if (!found) fail(in_quotes(key), " is missing");
  return *found;
}

std::string Node::string_at(std::string_view key) const {
  const auto found = find(key);
  return found ? found->string() : "";
}

std::vector<std::string> Node::strings_at(std::string_view key) const {
  const auto found = find(key);
  return found ? found->strings() : std::vector<std::string>();
}

bool Node::flag_at(std::string_view key) const {
  const auto found = find(key);
  return found && found->boolean();
}

void Node::only(std::initializer_list<std::string_view> known) const {
  if (!is_object()) fail("must be an object");
  for (const auto& [key, value] : here_->get_ref<const nlohmann::json::object_t&>()) {
    if (std::ranges::find(known, key) != known.end()) continue;
    const std::string cure = suggestion(key, {known.begin(), known.end()});
    fail("unknown key ", in_quotes(key),
         cure.empty() ? "; choose from " + join(known, ", ") : cure);
  }
}

std::string Node::dump() const { return here_->dump(); }

Node Node::at(const nlohmann::json& child) const {
  Node node = *this;
  node.here_ = &child;
  return node;
}

std::string Node::place() const {
  std::string path;
  find_path(*root_, here_, path);
  return path.empty() ? "" : path.substr(path.starts_with('.') ? 1 : 0) + ": ";
}

void read_json(std::string_view json, Syntax syntax, const NodeReader& read) {
  const nlohmann::json root = parse_json(json, syntax);
  read(Node(root));
}

void read_json_cases(std::string_view json, Syntax syntax, const NodeReader& read_case,
                     const NodeReader& read_root) {
  // Where "format" follows the cases, a fault in one may only mean that the format is a later one.
  std::exception_ptr fault;
  const auto take = [&](const nlohmann::json& item, const nlohmann::json& so_far) {
    const bool settled = check_any_format(so_far) || so_far.is_array();
    try {
      if (!fault) read_case(Node(item));
    } catch (const Refusal&) {
      if (settled) throw;
      fault = std::current_exception();
    }
  };
  const nlohmann::json root = parse_json(json, syntax, take);
  check_any_format(root);
  if (fault) std::rethrow_exception(fault);
  read_root(Node(root));
}

void check_format(const Node& format) {
  if (!format.is_number()) refuse("format: must be a number, such as ", file_format);
  if (format.real() == file_format) return;
  refuse("format ", format.dump().substr(0, 40), " is unknown to this release, which reads format ",
         file_format, "; a later format needs a later tensorproof");
}

}  // namespace tensorproof
