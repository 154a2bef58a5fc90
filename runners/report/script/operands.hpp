#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runners/report/script/python.hpp"
#include "schemas/results.hpp"

/// A call of a Python library's function, with a variable for each tensor.
namespace tensorproof::script {

struct Operand {
  std::string name;
  Value value;         ///< a tensor, symbolic or not
  bool is_positional;  ///< only these are traced
  bool is_primal;      ///< its gradient is asked for

  [[nodiscard]] bool is_symbolic() const { return value.is<SymbolicTensor>(); }
  [[nodiscard]] DType dtype() const {
    return is_symbolic() ? value.as<SymbolicTensor>().dtype : value.as<Tensor>().dtype();
  }
};

using DTypeSpelling = std::function<std::string(DType)>;

struct Invocation {
  std::string expression;         ///< "torch.cat((x0, x1), dim=0)"
  std::vector<Operand> operands;  ///< x0, x1, ...
  std::vector<Operand> seeds;     ///< the cotangents that are not null: dy0, dy1, ...
  Words cotangents;               ///< for each output, its seed's name or "None"

  /// The names of the operands that `chosen` picks.
  [[nodiscard]] Words names(const std::function<bool(const Operand&)>& chosen) const;
  /// The operands, then the seeds.
  [[nodiscard]] std::vector<Operand> tensors() const;
};

/// The call of the operator's function in `library`.
Invocation invocation(const Call& call, std::string_view library, const DTypeSpelling& dtype);

/// None, a boolean, a number or a string.
std::string scalar_literal(const Value& value);

/// An expression for `result` as a sequence of outputs.
inline constexpr std::string_view each_output =
    "(result if isinstance(result, (tuple, list)) else [result])";

/// The dtypes among `wanted` of all that goes into the call or comes out of it.
std::vector<DType> dtypes_in(const ResultRow& row, DTypes wanted);

/// Few libraries exchange bfloat16 with NumPy.
inline bool has_bfloat16(const ResultRow& row) { return !dtypes_in(row, dtypes::bfloat16).empty(); }

/// Whether the call gives tensors, and not a shape, a dtype or the like.
bool gives_tensors(const ResultRow& row);

/// The symbols in the dims of the inputs, in order of appearance.
Words symbols_of(const Call& call);

/// The value of each of `symbols`.
Shape sizes_in(const Binding& binding, const Words& symbols);

/// The variable that holds a symbol. It hides no other name of a script.
std::string symbol_variable(const std::string& symbol);

/// The dims of a symbolic input. `functions` has the backend's names for `max` and `min`.
Words dim_expressions(const Value& input, const std::map<DimOp, std::string_view>& functions);

}  // namespace tensorproof::script
