#include "generator/control.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "generator/complete.hpp"
#include "generator/plan.hpp"
#include "generator/values.hpp"
#include "reference/evaluate.hpp"
#include "reference/kernels/broadcast.hpp"

namespace tensorproof {
namespace {

/// A call being repaired. Its tensors have no data until it is tried.
struct Sketch {
  const Definition* definition;
  Arguments arguments;

  [[nodiscard]] Shape shape(std::size_t i) const {
    const Value& operand = arguments.operands[i];
    if (operand.is<List>()) return integers_of(operand);
    return operand.is<Tensor>() ? operand.as<Tensor>().shape() : Shape{};
  }
  void set_shape(std::size_t i, const Shape& shape) {
    Value& operand = arguments.operands[i];
    if (operand.is<List>()) operand = list_of(shape);
    if (const auto dtype = tensor_dtype(operand)) operand = Tensor(*dtype, shape);
  }
  void set_dtype(DType dtype) {
    for (std::size_t i = 0; i < count(); ++i) {
      const Value& operand = arguments.operands[i];
      if (!steers(i) && (operand.is<Tensor>() || is_scalar(operand)))
        arguments.operands[i] = Tensor(dtype, shape(i));
    }
  }
  /// An operand with dtypes of its own, such as indices or a mask.
  [[nodiscard]] bool steers(std::size_t i) const {
    const Parameter* parameter = operand_parameter(definition->op->signature, i);
    return parameter != nullptr && parameter->dtypes;
  }
  [[nodiscard]] std::size_t count() const { return arguments.operands.size(); }
};

/// Dims that clash take the smaller size, so that an empty case keeps an empty control.
void make_broadcastable(Sketch& sketch) {
  if (!sketch.definition->op->meaning.family.broadcasts) return;
  std::array<std::int64_t, max_rank> smallest{};
  smallest.fill(INT64_MAX);
  for (const bool settle : {false, true}) {
    for (std::size_t i = 0; i < sketch.count(); ++i) {
      Shape shape = sketch.shape(i);
      for (std::size_t back = 0; back < std::min(shape.size(), max_rank); ++back) {
        std::int64_t& dim = shape[shape.size() - 1 - back];
        if (dim < 0) dim = 1;
        if (dim != 1) dim = smallest.at(back) = std::min(smallest.at(back), dim);
      }
      if (settle) sketch.set_shape(i, shape);
    }
  }
}

void plain_index_lists(Sketch& sketch) {
  for (auto& [role, value] : sketch.arguments.settings) {
    const auto* tensor = value.find<Tensor>();
    if (tensor != nullptr &&
        find_parameter(sketch.definition->op->signature, role)->form == Form::index_tensor) {
      value = list_of(Shape(tensor->integers().begin(), tensor->integers().end()));
    }
  }
}

void fit_target(Sketch& sketch) {
  if (!sketch.arguments.has(Role::shape) || sketch.arguments[Role::shape].is<Tensor>()) return;
  Shape target = sketch.arguments.integers(Role::shape);
  const Shape from = sketch.count() > 0 ? sketch.shape(0) : Shape{};
  if (from.size() > target.size()) target.insert(target.begin(), from.size() - target.size(), 1);
  for (std::int64_t& dim : target) dim = dim < 0 ? 1 : dim;
  std::ranges::transform(
      from.rbegin(), from.rend(), target.rbegin(), target.rend(), target.rbegin(),
      [](std::int64_t own, std::int64_t asked) { return own == 1 ? asked : own; });
  sketch.arguments.settings[Role::shape] = list_of(target);
}

/// An axis keeps its sign, since a backend may reject every negative one.
void axes_in_range(Sketch& sketch) {
  auto& settings = sketch.arguments.settings;
  if (sketch.arguments.has(Role::axis) && settings[Role::axis].is<Int>()) {
    settings[Role::axis] = Int{sketch.arguments.integer(Role::axis) < 0 ? -1 : 0};
  }
  if (sketch.arguments.has(Role::axes) && !settings[Role::axes].is<Tensor>()) {
    Shape axes = sketch.arguments.integers(Role::axes);
    const bool negative = std::ranges::any_of(axes, [](std::int64_t axis) { return axis < 0; });
    std::iota(axes.begin(), axes.end(), negative ? -rank(axes) : 0);
    const bool bare = settings[Role::axes].is<Int>();
    settings[Role::axes] = bare ? Value(Int{axes.front()}) : Value(list_of(axes));
  }
}

/// Every operand takes the first one's shape, but for its own length along the axis.
void shaped_like_first(Sketch& sketch) {
  const bool has_axis = sketch.arguments.has(Role::axis) && sketch.arguments[Role::axis].is<Int>();
  const std::int64_t axis = has_axis ? sketch.arguments.integer(Role::axis) : 0;
  for (std::size_t i = 1; i < sketch.count(); ++i) {
    Shape shape = sketch.shape(0);
    const Shape own = sketch.shape(i);
    if (rank(own) == rank(shape) && axis >= -rank(own) && axis < rank(own)) {
      const std::int64_t along = (axis + rank(own)) % rank(own);
      shape[along] = own[along];
    }
    sketch.set_shape(i, shape);
  }
}

void raise_rank(Sketch& sketch) {
  for (std::size_t i = 0; i < sketch.count(); ++i) {
    if (sketch.shape(i).empty()) sketch.set_shape(i, {1});
  }
}

/// The first tensor's dtype, if the operator takes it.
DType fit_dtype(const Sketch& sketch) {
  const DTypes taken = sketch.definition->version->dtypes;
  for (std::size_t i = 0; i < sketch.count(); ++i) {
    const auto dtype = tensor_dtype(sketch.arguments.operands[i]);
    if (dtype && !sketch.steers(i) && taken.contains(*dtype)) return *dtype;
  }
  for (const DType usual : {DType::float32, DType::int32, DType::uint32}) {
    if (taken.contains(usual)) return usual;
  }
  return taken.list().empty() ? DType::float32 : taken.list().front();
}

void one_dtype(Sketch& sketch) { sketch.set_dtype(fit_dtype(sketch)); }

void plain_options(Sketch& sketch) {
  sketch.arguments.settings.erase(Role::alpha);
  if (find_parameter(sketch.definition->op->signature, Role::dtype) != nullptr) {
    sketch.arguments.settings[Role::dtype] = fit_dtype(sketch);
  }
}

Arguments plain_arguments(const Sketch& sketch) {
  Rng rng;
  const Operator& op = *sketch.definition->op;
  return recipe_for(op.meaning.family).plain(op, rng, fit_dtype(sketch));
}

void plain_settings(Sketch& sketch) {
  sketch.arguments.settings = plain_arguments(sketch).settings;
}

/// `sketch` with data: distinct values, and zeros where they steer.
Arguments filled(const Sketch& sketch) {
  Arguments arguments = sketch.arguments;
  Rng rng;
  for (std::size_t i = 0; i < sketch.count(); ++i) {
    const auto* tensor = arguments.operands[i].find<Tensor>();
    if (tensor == nullptr) continue;
    const DType dtype = tensor->dtype();
    arguments.operands[i] = sketch.steers(i)
                                ? values::cycled(dtype, tensor->shape(), {convert(Int{0}, dtype)})
                                : values::distinct_tensor(rng, dtype, tensor->shape());
  }
  return arguments;
}

std::optional<Call> if_valid(const Definition& definition, const Arguments& arguments, Mode mode) {
  auto call = spell(definition.op->signature, arguments, definition.call(mode));
  if (!call) return std::nullopt;
  Case vector = evaluate_with_cotangents(tidy(definition.op->signature, std::move(*call)));
  return broken_rule(vector).empty() ? std::optional(std::move(vector.call)) : std::nullopt;
}

enum class Odds : bool { poor, good };

std::optional<Call> if_valid(const Sketch& sketch, Mode mode, Odds odds = Odds::poor) {
  const Definition& definition = *sketch.definition;
  try {
    // Without data this is quick, and most sketches stop here.
    if (odds == Odds::poor && definition.op->meaning.infers_shapes &&
        !if_valid(definition, sketch.arguments, Mode::value))
      return std::nullopt;
    return if_valid(definition, filled(sketch), mode);
  } catch (const Refusal&) {
    return std::nullopt;  // the repair went past a limit
  }
}

}  // namespace

Call control_for(const Definition& definition, const Arguments& arguments, const Case& vector) {
  static constexpr std::array repairs{plain_index_lists, make_broadcastable, fit_target,
                                      axes_in_range,     shaped_like_first,  one_dtype,
                                      plain_options,     raise_rank,         plain_settings};
  Sketch broken{&definition, {}};
  broken.arguments = bind_symbols(arguments, symbol_values(arguments).back()).value_or(Arguments{});
  for (std::size_t i = 0; i < broken.count(); ++i) broken.set_shape(i, broken.shape(i));

  // Most of a sweep is shapes that clash. That needs no search, whose failures cost exceptions.
  if (broken_rule(vector) == rules::broadcast_compatible.label &&
      definition.op->meaning.family == families::binary) {
    Sketch sketch = broken;
    make_broadcastable(sketch);
    if (auto control = if_valid(sketch, vector.call.mode, Odds::good)) return *control;
  }

  // One repair alone if that will do; else more and more of them.
  for (const bool cumulative : {false, true}) {
    Sketch sketch = broken;
    for (const auto repair : repairs) {
      if (!cumulative) sketch = broken;
      repair(sketch);
      if (auto control = if_valid(sketch, vector.call.mode)) return *control;
    }
  }
  if (auto control = if_valid(definition, plain_arguments(broken), vector.call.mode))
    return *control;
  throw std::logic_error(text("the plain call of ", vector.call.op, " is not valid"));
}

}  // namespace tensorproof
