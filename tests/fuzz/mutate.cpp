#include "tests/fuzz/mutate.hpp"

#include <algorithm>
#include <iterator>

#include <nlohmann/json.hpp>

#include "reference/core/dtype.hpp"

namespace tensorproof::fuzz {
namespace {

using Json = nlohmann::json;

const Json& pick(const Json& list, Rng& rng) { return list[rng.below(list.size())]; }

const Json& odd_number(Rng& rng) {
  static const Json numbers = Json::parse(R"([0, 1, 2, 3, 4, 7, 64, 65, -1, -2, -3, -65, 16777217,
    2147483647, 2147483648, -2147483649, 1099511627776, 4611686018427387904, 9223372036854775807,
    -9223372036854775808, 18446744073709551615, 0.5, -0.0, 1e-40, 1e30, -1e30, 1.7e308])");
  return pick(numbers, rng);
}

const Json& odd_value(Rng& rng) {
  static const Json values = Json::parse(R"([null, true, false, "", "NaN", "Infinity", "-Infinity",
    "N", "value", "grad", "shape", "unordered", "unique", "crash", "pass", "unsupported", "imprecise",
    "wrong-shape", "rejected-valid", "accepted-invalid", "../x", "<b>\u0000\"'\n", [], [[]], [0], [1, -1],
    {}, {"any": [0, 1]}, {"float": "NaN"}, {"complex": [1, 2]}, {"dtype": "int8"}, {"sub": ["N", 1]},
    {"floordiv": [1, 0]}, {"mul": [9223372036854775807, "N"]}, {"fields": {"bits": 8}},
    {"error": "rule"}, {"outputs": []}, {"bindings": []}, {"dtype": "float32", "shape": null},
    {"dtype": "float32", "shape": ["N", 2]}, {"dtype": "int64", "shape": [1], "data": [0]},
    {"dtype": "float32", "shape": [], "data": [1]}, {"dtype": "bool", "shape": [0], "data": []}])");
  return pick(values, rng);
}

/// Leans towards lists and objects, which hold more to change than a name does.
Json& some_node(Json& root, Rng& rng) {
  Json* node = &root;
  while (node->is_structured() && !node->empty() && (node == &root || !rng.one_in(4))) {
    const auto child = [&] {
      return &*std::next(node->begin(), static_cast<std::ptrdiff_t>(rng.below(node->size())));
    };
    Json* first = child();
    node = first->is_structured() ? first : child();
  }
  return *node;
}

/// Another shape or dtype, with data that fills it. An empty tensor may get vast dims.
void change_tensor(Json& tensor, Rng& rng) {
  Json& shape = tensor["shape"];
  Json data = tensor.value("data", Json::array());
  if (rng.one_in(3)) {
    tensor["dtype"] = names_of<DType>.at(rng.below(names_of<DType>.size()));
    data = {1, 0, 1};
  } else if (shape.empty() || rng.one_in(4)) {
    shape.push_back(rng.below(4));
  } else {
    shape[rng.below(shape.size())] = rng.below(4);
  }
  std::size_t count = 1;
  for (const Json& dim : shape) {
    count =
        std::min<std::size_t>(count * (dim.is_number_unsigned() ? dim.get<std::size_t>() : 1), 256);
  }
  if (count == 0 && rng.one_in(2)) {
    Json& dim = shape[rng.below(shape.size())];
    if (dim != 0) dim = odd_number(rng);
  }
  if (!tensor.contains("data") || !data.is_array()) return;
  tensor["data"] = Json::array();
  for (std::size_t i = 0; i < count; ++i) {
    tensor["data"].push_back(data.empty() ? Json(1) : data[i % data.size()]);
  }
}

void change(Json& root, Rng& rng) {
  Json& node = some_node(root, rng);
  if (node.contains("shape") && node["shape"].is_array() && !rng.one_in(4)) {
    change_tensor(node, rng);
  } else if (node.is_number() && !rng.one_in(8)) {
    node = odd_number(rng);
  } else if (node.is_structured() && !node.empty() && rng.one_in(3)) {
    node.erase(std::next(node.begin(), static_cast<std::ptrdiff_t>(rng.below(node.size()))));
  } else if (node.is_array() && !node.empty() && rng.one_in(2)) {
    node.push_back(Json(pick(node, rng)));
  } else {
    node = rng.one_in(3) ? Json(some_node(root, rng)) : odd_value(rng);
  }
}

}  // namespace

std::optional<std::string> mutated(std::string_view lines, Rng& rng) {
  if (lines.empty()) return std::nullopt;
  const std::size_t start = lines.rfind('\n', rng.below(lines.size())) + 1;
  const std::size_t end = std::min(lines.find('\n', start), lines.size());
  Json root = Json::parse(lines.substr(start, end - start), nullptr, false);
  if (root.is_discarded()) return std::nullopt;
  change(root, rng);
  return text(lines.substr(0, start), root.dump(), lines.substr(end));
}

}  // namespace tensorproof::fuzz
