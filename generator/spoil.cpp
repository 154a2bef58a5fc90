#include "generator/spoil.hpp"

#include <set>
#include <string>

namespace tensorproof {
namespace {

/// Past every dim of a plain call, and small enough to be a size.
constexpr Int too_large = 23;

/// The elements of `x`, repeated to fill `shape`.
Tensor refilled(const Tensor& x, const Shape& shape) {
  return {x.dtype(), shape, [&](std::size_t i) {
            return x.size() == 0 ? convert(Int{1}, x.dtype()) : x[i % x.size()];
          }};
}

DType neighbour_of(DType dtype) {
  if (is_floating(dtype)) return dtype == DType::float32 ? DType::float64 : DType::float32;
  if (dtype == DType::uint8) return DType::int8;
  if (dtype == DType::int8) return DType::uint8;
  return dtype == DType::int64 ? DType::int32 : DType::int64;
}

/// `steers`: its values are sizes, indices or scales, and not data.
List spoilt_tensors(const Tensor& x, bool steers) {
  List all{convert(x, neighbour_of(x.dtype()))};
  const Shape& shape = x.shape();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    for (const std::int64_t dim : std::set<std::int64_t>{0, 1, shape[axis] + 1}) {
      Shape other = shape;
      other[axis] = dim;
      if (other != shape) all.emplace_back(refilled(x, other));
    }
  }
  Shape longer = shape;
  longer.push_back(2);
  all.emplace_back(refilled(x, longer));
  for (const std::int64_t kept : std::set<std::int64_t>{0, 1, rank(shape) - 1}) {
    if (kept < 0 || kept >= rank(shape)) continue;
    all.emplace_back(refilled(x, Shape(shape.begin(), shape.begin() + kept)));
  }
  for (const Int odd : {Int{0}, Int{-1}, too_large}) {
    if (!steers || x.size() == 0) break;
    all.emplace_back(Tensor(x.dtype(), shape, [&](std::size_t i) {
      return i + 1 == x.size() ? convert(odd, x.dtype()) : x[i];
    }));
  }
  return all;
}

List spoilt_settings(const Value& value) {
  if (const auto* tensor = value.find<Tensor>()) return spoilt_tensors(*tensor, true);
  if (const Int* count = value.find<Int>()) return {Int{0}, Int{-1}, *count + 1, too_large};
  if (value.is<double>()) return {0.0, -1.0};
  if (value.is<std::string>()) return {std::string("unknown")};
  const auto* list = value.find<List>();
  if (list == nullptr || list->empty()) return {};
  List all;
  List longer = *list;
  longer.push_back(list->back());
  all.emplace_back(longer);
  if (list->size() > 1) all.emplace_back(List(list->begin() + 1, list->end()));
  for (const Value& last : spoilt_settings(list->back())) {
    List edited = *list;
    edited.back() = last;
    all.emplace_back(edited);
  }
  return all;
}

}  // namespace

std::vector<Arguments> spoilt_calls(const Signature& signature,
                                    const std::vector<Arguments>& valid) {
  std::vector<Arguments> all;
  std::set<std::size_t> seen_operands;
  std::set<Role> seen_roles{Role::outputs};
  for (const Arguments& call : valid) {
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      const auto* tensor = call.operands[i].find<Tensor>();
      if (tensor == nullptr || !seen_operands.insert(i).second) continue;
      const bool steers = is_integer(tensor->dtype()) && bits(tensor->dtype()) >= 32;
      for (const Value& other : spoilt_tensors(*tensor, steers)) {
        all.emplace_back(call).operands[i] = other;
      }
    }
    for (const auto& [role, value] : call.settings) {
      if (!seen_roles.insert(role).second) continue;
      for (const Value& other : spoilt_settings(value)) {
        all.emplace_back(call).settings[role] = other;
      }
    }
  }
  if (find_parameter(signature, Role::outputs) != nullptr) {
    all.emplace_back(valid.front()).settings[Role::outputs] = Int{6};
  }
  return all;
}

}  // namespace tensorproof
