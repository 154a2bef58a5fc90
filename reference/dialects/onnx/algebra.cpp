#include "reference/dialects/meanings/algebra.hpp"

#include "reference/dialects/meanings/unary.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/algebra/determinant.hpp"
#include "reference/kernels/algebra/einsum.hpp"
#include "reference/kernels/algebra/grouped_matmul.hpp"

namespace tensorproof::onnx {
namespace {

using parameters::keyword, parameters::operand, parameters::operands;

Result run_determinant(const Arguments& given) { return kernels::determinant(given.tensor()); }

Result run_einsum(const Arguments& given) {
  if (!given.operands.empty()) one_layer_dtype(given);
  return kernels::einsum(given.word(roles::algebra::equation), given.tensors());
}

Result run_grouped_matmul(const Arguments& given) {
  one_layer_dtype(given, {2});
  const std::vector<Tensor> all = given.tensors();
  return kernels::grouped_matmul(all[0], all[1], all[2], given.operand(3),
                                 given.integer(roles::algebra::transposed_groups) != 0);
}

/// `meaning`, whose formula says what an empty operand gives.
Meaning defined_when_empty(const Meaning& meaning) {
  return meanings::promising(rules::layer_empty_batch, meaning);
}

}  // namespace

std::vector<Operator> algebra() {
  return {
      {"Det",
       floats_at({11, 22}, 22),
       {operand("X")},
       meanings::layer(layer_family("determinant"), "det", run_determinant)},
      {"Einsum",
       {{12, dtypes::numbers - dtypes::bfloat16}, {28, dtypes::numbers}},
       {operands("Inputs"), keyword("equation", roles::algebra::equation, Form::word)},
       defined_when_empty(meanings::layer(layer_family("einsum"), "einsum", run_einsum))},
      {"GroupedMatMul",
       {{29, dtypes::floats}},
       {operand("input"), operand("weights"),
        operand("group_indices").of({DType::int32, DType::int64}), operand("bias").optional(),
        keyword("transB", roles::algebra::transposed_groups, Form::integer, Int{0})},
       defined_when_empty(
           meanings::layer(layer_family("grouped_matmul"), "grouped_matmul", run_grouped_matmul))},
  };
}

}  // namespace tensorproof::onnx
