#include "generator/tags.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "reference/dialects/meanings/binary.hpp"

namespace tensorproof {
namespace {

/// What tags are read from.
struct Facts {
  Family family;
  const Operator* op;
  const Arguments* arguments;
  const Case* vector;
  std::vector<Shape> shapes{};  ///< of the operands and the target; a symbolic dim counts as 2
  std::vector<Tensor> tensors{};
  std::vector<Dim> dims{};  ///< of symbolic operands
  Shape axes{};
};

Shape integers_in(const Value& value) {
  const auto* tensor = value.find<Tensor>();
  return tensor != nullptr ? Shape(tensor->integers().begin(), tensor->integers().end())
                           : integers_of(value);
}

Facts facts_of(const Operator& op, const Arguments& arguments, const Case& vector) {
  Facts facts{op.meaning.family, &op, &arguments, &vector};
  facts.shapes.reserve(arguments.operands.size() + 1);
  facts.tensors.reserve(arguments.operands.size());
  for (const Value& operand : arguments.operands) {
    if (const auto* symbolic = operand.find<SymbolicTensor>()) {
      Shape& shape = facts.shapes.emplace_back();
      for (const Dim& dim : symbolic->shape.value_or(SymbolicShape())) {
        facts.dims.push_back(dim);
        shape.push_back(value_of(dim, {}).value_or(2));
      }
    } else if (operand.is<List>()) {
      facts.shapes.push_back(integers_of(operand));
    } else if (operand.is<Tensor>() || is_scalar(operand)) {
      Tensor tensor = as_tensor(operand);
      facts.shapes.push_back(tensor.shape());
      facts.tensors.push_back(is_complex(tensor.dtype()) ? parts_of(tensor) : std::move(tensor));
    }
  }
  if (arguments.has(Role::shape)) facts.shapes.push_back(integers_in(arguments[Role::shape]));
  for (const Role role : {Role::axis, Role::axes}) {
    if (arguments.has(role)) facts.axes = integers_in(arguments[role]);
  }
  return facts;
}

using Test = std::function<bool(const Facts&)>;

Test any_shape(bool (*test)(const Shape&)) {
  return [test](const Facts& facts) { return std::ranges::any_of(facts.shapes, test); };
}

Test any_dim(bool (*test)(std::int64_t)) {
  return [test](const Facts& facts) {
    return std::ranges::any_of(
        facts.shapes, [&](const Shape& shape) { return std::ranges::any_of(shape, test); });
  };
}

Test any_real(bool (*test)(DType, double)) {
  return [test](const Facts& facts) {
    return std::ranges::any_of(facts.tensors, [&](const Tensor& tensor) {
      return std::ranges::any_of(tensor.reals(), [&](double x) { return test(tensor.dtype(), x); });
    });
  };
}

Test any_axis(bool (*test)(std::int64_t)) {
  return [test](const Facts& facts) { return std::ranges::any_of(facts.axes, test); };
}

template <typename Projection>
bool differ(const std::vector<Shape>& shapes, const Projection& project) {
  return std::ranges::adjacent_find(shapes, std::not_equal_to(), project) != shapes.end();
}

bool is_broadcast(const Facts& facts) {
  return facts.family.broadcasts && differ(facts.shapes, std::identity());
}

bool has_zero_against_one(const Facts& facts) {
  const auto meets = [](const Shape& a, const Shape& b) {
    const auto apart = [](std::int64_t x, std::int64_t y) { return x != 0 || y != 1; };
    return !std::equal(a.rbegin(), a.rbegin() + std::min(rank(a), rank(b)), b.rbegin(), apart);
  };
  return facts.family.broadcasts && std::ranges::any_of(facts.shapes, [&](const Shape& a) {
           return std::ranges::any_of(facts.shapes, [&](const Shape& b) { return meets(a, b); });
         });
}

bool has_inner_axis(const Facts& facts) {
  return facts.arguments->has(Role::axis) && !facts.axes.empty() && !facts.shapes.empty() &&
         facts.axes.front() != -1 && facts.axes.front() != rank(facts.shapes.front()) - 1;
}

bool has_unsorted_axes(const Facts& facts) {
  const std::int64_t output_rank =
      rank(facts.axes) * (facts.family == families::unsqueeze ? 1 : 0) +
      (facts.shapes.empty() ? 0 : rank(facts.shapes[0]));
  return !std::ranges::is_sorted(
      facts.axes, {}, [&](std::int64_t axis) { return axis < 0 ? axis + output_rank : axis; });
}

bool has_mixed_dtypes(const Facts& facts) {
  std::set<DType> dtypes;
  for (std::size_t i = 0; i < facts.arguments->operands.size(); ++i) {
    const auto dtype = tensor_dtype(facts.arguments->operands[i]);
    if (dtype && !operand_parameter(facts.op->signature, i)->dtypes) dtypes.insert(*dtype);
  }
  return dtypes.size() > 1;
}

bool has_wide_integer(const Facts& facts) {
  return std::ranges::any_of(facts.tensors, [](const Tensor& tensor) {
    return std::ranges::any_of(tensor.integers(),
                               [](Int x) { return x > 1 << 24 || x < -(1 << 24); });
  });
}

bool has_wide_range(const Facts& facts) {
  if (facts.family != families::rowwise || facts.tensors.empty()) return false;
  return std::ranges::any_of(facts.tensors.front().reals(),
                             [](double x) { return std::isfinite(x) && std::abs(x) >= 8; });
}

bool is_variadic(const Facts& facts) {
  return facts.family == families::concat || facts.family == families::broadcast_tensors ||
         facts.family == families::broadcast_shapes || facts.family == families::variadic;
}

struct Tag {
  std::string name;
  std::string meaning;
  Test applies;
};

std::vector<Tag> shape_tags() {
  return {
      {"broadcast", "shapes differ", is_broadcast},
      {"unequal-ranks", "ranks differ", [](const Facts& f) { return differ(f.shapes, rank); }},
      {"zero-size", "an operand is empty", any_dim([](std::int64_t dim) { return dim == 0; })},
      {"zero-vs-one", "a dim of 0 meets a dim of 1", has_zero_against_one},
      {"negative-dim", "a dim is negative", any_dim([](std::int64_t dim) { return dim < 0; })},
      {"long", "a dim is 7 or longer", any_dim([](std::int64_t dim) { return dim >= 7; })},
      {"very-long", "a dim is 255 or longer", any_dim([](std::int64_t dim) { return dim >= 255; })},
      {"rank-0", "a shape has rank 0", any_shape([](const Shape& s) { return s.empty(); })},
      {"rank-above-3", "the rank is above 3",
       any_shape([](const Shape& s) { return rank(s) > 3; })},
      {"rank-above-5", "the rank is above 5",
       any_shape([](const Shape& s) { return rank(s) > 5; })},
      {"rank-above-8", "the rank is above 8",
       any_shape([](const Shape& s) { return rank(s) > 8; })},
      {"one-operand", "there is one operand",
       [](const Facts& f) { return is_variadic(f) && f.shapes.size() == 1; }},
      {"many-operands", "there are three operands or more",
       [](const Facts& f) { return is_variadic(f) && f.shapes.size() >= 3; }},
      {"symbolic", "a dim is symbolic",
       [](const Facts& f) {
         return std::ranges::any_of(f.dims, [](const Dim& dim) { return !value_of(dim, {}); });
       }},
      {"expression", "a dim is an expression of a symbol",
       [](const Facts& f) {
         return std::ranges::any_of(f.dims, [](const Dim& dim) { return !dim.operands.empty(); });
       }},
  };
}

std::vector<Tag> argument_tags() {
  return {
      {"negative-axis", "an axis is negative", any_axis([](std::int64_t a) { return a < 0; })},
      {"wild-axis", "an axis is beyond 32 bits",
       any_axis([](std::int64_t a) { return a < INT32_MIN || a > INT32_MAX; })},
      {"inner-axis", "the axis is not the last", has_inner_axis},
      {"several-axes", "there are several axes", [](const Facts& f) { return f.axes.size() > 1; }},
      {"unsorted-axes", "the axes are out of order", has_unsorted_axes},
      {"no-axis", "the axis is omitted, null or an empty list",
       [](const Facts& f) {
         const auto takes = [&](Role role) {
           return find_parameter(f.op->signature, role) != nullptr;
         };
         return f.axes.empty() && (takes(Role::axis) || takes(Role::axes));
       }},
      {"alpha", "alpha is given", [](const Facts& f) { return f.arguments->has(Role::alpha); }},
      {"dtype-argument", "a dtype is given",
       [](const Facts& f) { return f.arguments->has(Role::dtype); }},
      {"mixed-dtypes", "dtypes differ", has_mixed_dtypes},
      {"scalar-operand", "an operand is a Python scalar",
       [](const Facts& f) { return std::ranges::any_of(f.arguments->operands, is_scalar); }},
      {"invalid", "the call is invalid",
       [](const Facts& f) { return std::holds_alternative<Error>(f.vector->expect); }},
  };
}

std::vector<Tag> value_tags() {
  return {
      {"nan", "an input is NaN", any_real([](DType /*dtype*/, double x) { return std::isnan(x); })},
      {"infinity", "an input is infinite",
       any_real([](DType /*dtype*/, double x) { return std::isinf(x); })},
      {"signed-zero", "an input is -0",
       any_real([](DType /*dtype*/, double x) { return is_negative_zero(x); })},
      {"subnormal", "an input is subnormal", any_real(is_subnormal)},
      {"extreme", "an input is near the largest finite value", any_real([](DType dtype, double x) {
         return std::isfinite(x) && std::abs(x) >= format(dtype).largest() / 2;
       })},
      {"magnitude", "a row has a large offset or gap", has_wide_range},
      {"wide-int", "an integer is beyond 2^24", has_wide_integer},
  };
}

const std::vector<Tag>& all_tags() {
  static const std::vector<Tag> tags = [] {
    std::vector<Tag> all;
    for (const auto& part : {shape_tags(), argument_tags(), value_tags()}) {
      all.insert(all.end(), part.begin(), part.end());
    }
    std::ranges::sort(all, {}, &Tag::name);
    return all;
  }();
  return tags;
}

bool has_own_tags(Role role) {
  return std::set{Role::alpha, Role::axis, Role::axes, Role::shape}.contains(role);
}

/// A flag, a word, or the sign of a number. Empty for any other setting.
std::string word_for(const Value& value) {
  if (value.is<bool>()) return value.as<bool>() ? "true" : "false";
  if (value.is<std::string>()) return clipped(value.as<std::string>(), 40);
  if (!value.is<Int>() && !value.is<double>()) return "";
  const double number = value.is<Int>() ? static_cast<double>(value.as<Int>()) : value.as<double>();
  if (std::isnan(number)) return "NaN";
  if (number == 0) return "0";
  return number < 0 ? "negative" : "positive";
}

/// `word_for`, but finer: an option's first values each choose a path in a kernel.
std::string option_word(const Value& value) {
  if (const auto* dtype = value.find<DType>()) return text(*dtype);
  if (value.is<Tensor>()) return "given";
  if (const auto* list = value.find<List>()) {
    std::set<std::string> items;
    for (const Value& item : *list) {
      items.insert(is_scalar(item) ? describe(as_tensor(item)[0]) : word_for(item));
    }
    if (items.size() == 1) return option_word(list->front());
    return items.empty() ? "empty" : "mixed";
  }
  return value.is<Int>() && value.as<Int>() == 1 ? "1" : word_for(value);
}

void add_option_tags(const Operator& op, const Arguments& arguments, const Facts& facts,
                     std::vector<std::string>& names) {
  if (!facts.shapes.empty()) names.push_back(text("rank=", rank(facts.shapes.front())));
  for (std::size_t i = 0; i < arguments.operands.size(); ++i) {
    const Parameter* parameter = operand_parameter(op.signature, i);
    if (parameter->fallback && !arguments.operands[i].is<Null>()) {
      names.push_back(text(parameter->name, "=given"));
    }
  }
}

/// A case is filed under its first operand's dtype, which does not tell what it is narrowed to.
void add_narrowing_tag(const Facts& facts, std::vector<std::string>& names) {
  const auto* outputs = std::get_if<Outputs>(&facts.vector->expect);
  if (outputs == nullptr || outputs->empty() || facts.tensors.empty()) return;
  const auto dtype = tensor_dtype(outputs->front().value);
  if (dtype && is_narrow(*dtype) && *dtype != facts.tensors.front().dtype()) {
    names.push_back(text("result=", *dtype));
  }
}

}  // namespace

std::vector<std::string> tags_of(const Operator& op, const Arguments& arguments,
                                 const Case& vector) {
  const Facts facts = facts_of(op, arguments, vector);
  std::vector<std::string> names;
  names.reserve(8);
  for (const Tag& tag : all_tags()) {
    if (tag.applies(facts)) names.push_back(tag.name);
  }
  for (const auto& [role, value] : arguments.settings) {
    if (has_own_tags(role)) continue;
    const std::string word = facts.family.has_options ? option_word(value) : word_for(value);
    if (!word.empty()) names.push_back(text(find_parameter(op.signature, role)->name, "=", word));
  }
  if (facts.family.has_options) add_option_tags(op, arguments, facts, names);
  add_narrowing_tag(facts, names);
  std::ranges::sort(names);
  return names;
}

const std::map<std::string, std::string>& tag_meanings() {
  static const auto meanings = [] {
    std::map<std::string, std::string> all;
    for (const Tag& tag : all_tags()) all[tag.name] = tag.meaning;
    return all;
  }();
  return meanings;
}

}  // namespace tensorproof
