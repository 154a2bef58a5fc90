#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "reference/core/case.hpp"
#include "reference/core/rule.hpp"

namespace tensorproof {

namespace rules {
inline const Rule index_tensor_form{"index-tensor.1d-int64", Force::should_reject,
                                    "A shape or a list of axes is a 1-D tensor of int64.",
                                    "indices of the wrong rank or dtype"};
}

/// What a parameter means, whatever a dialect calls it. A family may name roles of its own.
struct Role {
  std::string_view name;

  auto operator<=>(const Role&) const = default;

  static const Role operand, shape, axis, axes, dtype, alpha, outputs;
};

inline constexpr Role Role::operand{"operand"}, Role::shape{"shape"}, Role::axis{"axis"},
    Role::axes{"axes"}, Role::dtype{"dtype"}, Role::alpha{"alpha"}, Role::outputs{"outputs"};

/// The values that a parameter takes. One whose fallback is null takes null as well.
enum class Form : std::uint8_t {
  tensor,
  tensor_or_scalar,
  scalar,
  integer,
  integer_or_null,
  integers,
  integer_or_integers,
  spread_integers,  ///< a list, or its items as the remaining arguments: `x.expand(2, 3)`
  index_tensor,     ///< integers in a tensor, as ONNX passes them
  constant_tensor,  ///< any tensor whose values are needed to know the output's shape
  nested,           ///< a tensor, a scalar, or lists of scalars to any depth
  dtype,
  dtype_or_null,
  typed,  ///< a dtype, or a tensor that stands for its dtype
  typed_or_scalar,
  dtype_kinds,  ///< a dtype, the name of a kind of dtypes, or a list of those
  dtype_code,   ///< a dtype, which ONNX spells as its enum's integer
  flag,
  flag_code,  ///< a bool, which ONNX spells as 0 or 1
  real,
  reals,
  real_or_reals,
  word,
  words,
  integers_or_word,  ///< a padding: an integer, a list of them, or the name of a way to pad
};

/// How many operands a parameter holds: one, a list of them, or all remaining arguments.
enum class Count : std::uint8_t { one, list, variadic };

/// A parameter that can be passed both ways is generated the first way.
enum class Passing : std::uint8_t {
  position,
  keyword,
  position_or_keyword,
  keyword_or_position,
  output_count,  ///< as the call's `n_outputs`
};

struct Parameter {
  std::string_view name;
  Role role;
  Form form;
  Passing passing = Passing::position;
  std::optional<Value> fallback{};  ///< none if the argument is required
  Count count = Count::one;
  /// For an operand or a dtype, what it takes in place of the operator's dtypes.
  std::optional<DTypes> dtypes{};

  [[nodiscard]] Parameter of(DTypes own) const {
    return {name, role, form, passing, fallback, count, own};
  }
  [[nodiscard]] Parameter optional() const {
    return {name, role, form, passing, Value(), count, dtypes};
  }
};

using Signature = std::vector<Parameter>;

const Parameter* find_parameter(const Signature& signature, Role role);

/// The parameter that holds operand `index`, if any does.
const Parameter* operand_parameter(const Signature& signature, std::size_t index);

/// A call's arguments by role. Kernels read them, recipes write them, and the shrinker edits them,
/// all without knowing the dialect.
struct Arguments {
  List operands;  ///< an omitted one is null
  std::map<Role, Value> settings{};

  [[nodiscard]] const Value& operator[](Role role) const { return settings.at(role); }
  [[nodiscard]] bool has(Role role) const;  ///< given, and not null
  [[nodiscard]] const Tensor& tensor() const { return operands.front().as<Tensor>(); }
  [[nodiscard]] std::vector<Tensor> tensors() const;  ///< the operands that are given
  /// Operand `index`, unless it is omitted.
  [[nodiscard]] std::optional<Tensor> operand(std::size_t index) const;
  /// False when only the shapes of the outputs are asked for.
  [[nodiscard]] bool has_data() const;
  /// A setting that may be omitted, or that only some entries of an operator have.
  template <typename T>
  [[nodiscard]] T value_or(Role role, const T& fallback) const {
    return has(role) ? settings.at(role).as<T>() : fallback;
  }
  [[nodiscard]] std::int64_t integer_or(Role role, std::int64_t fallback) const {
    return has(role) ? integer(role) : fallback;
  }
  [[nodiscard]] bool flag(Role role) const { return settings.at(role).as<bool>(); }
  [[nodiscard]] double real(Role role) const { return settings.at(role).as<double>(); }
  [[nodiscard]] const std::string& word(Role role) const {
    return settings.at(role).as<std::string>();
  }
  [[nodiscard]] std::int64_t integer(Role role) const;
  [[nodiscard]] std::vector<std::int64_t> integers(Role role) const;
  [[nodiscard]] DType dtype_or(DType fallback) const;
};

/// The integers of a list, of a tensor, or the one that `value` is.
std::vector<std::int64_t> integers_of(const Value& value);

/// Reads a call's arguments. Refuses one that is missing, unknown, or of the wrong form.
Arguments bind_arguments(const Signature& signature, const Call& call);

Arguments with_fallbacks(const Signature& signature, Arguments arguments);

/// `call` with these arguments in its signature's spelling, if the signature can say them.
std::optional<Call> spell(const Signature& signature, const Arguments& arguments, Call call);

/// `call` with each argument as a vector holds it: 1 for a typed 1.0, and in shape mode, data
/// only where the operator needs it.
Call tidy(const Signature& signature, Call call);

}  // namespace tensorproof
