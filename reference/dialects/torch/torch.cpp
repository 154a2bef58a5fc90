#include "reference/dialects/torch/torch.hpp"

#include <algorithm>
#include <iterator>

#include "reference/dialects/meanings.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/axis.hpp"
#include "reference/kernels/movement.hpp"
#include "reference/kernels/softmax.hpp"

namespace tensorproof {
namespace {

using dtypes::all, dtypes::floats;
using parameters::argument, parameters::dtype_keyword, parameters::input, parameters::operand,
    parameters::operand_list, parameters::operands, parameters::option;

const Rule dtype_taken{"torch.dtype", Force::unspecified,
                       "A tensor has a dtype for which the operator is meant."};
const Rule one_type{"torch.tensors-of-one-type", Force::unspecified,
                    "broadcast_tensors takes tensors of the same type."};
const Rule cat_skipped_axis{
    "torch.cat-axis-when-all-skipped", Force::should_reject,
    "When every tensor has shape (0,), the axis is one of the result's: 0 or -1.",
    "an axis out of range for empty vectors"};

Parameter sizes() { return argument("size", Role::shape, Form::spread_integers); }

void all_of_one_type(const Arguments& arguments) {
  for (const Value& tensor : arguments.operands) {
    require(tensor_dtype(tensor) == arguments.tensor().dtype(), one_type);
  }
}

/// A tensor of shape (0,) is skipped, whatever the others' shapes, but still counts for the dtype.
Result cat(const Arguments& arguments) {
  require(!arguments.operands.empty(), rules::concat_has_operand);
  const DType dtype = torch::promote(arguments.operands);
  Arguments kept{{}, arguments.settings};
  std::ranges::copy_if(arguments.operands, std::back_inserter(kept.operands),
                       [](const Value& part) { return part.as<Tensor>().shape() != Shape{0}; });
  if (kept.operands.empty()) {
    resolve_axis(arguments.integer(Role::axis), 1, cat_skipped_axis);
    kept.operands = arguments.operands;
  }
  return meanings::concat([dtype](const List& /*operands*/) { return dtype; }).forward(kept);
}

std::vector<Operator> first_operators() {
  Parameter tensors = operand_list("tensors");
  tensors.passing = Passing::position_or_keyword;
  return {
      {"Tensor.expand",
       always(all),
       {operand("self"), sizes()},
       meanings::broadcast_to(minus_one_keeps)},
      {"broadcast_shapes",
       always({}),
       {operands("shapes", Form::integers)},
       meanings::broadcast_shapes()},
      {"broadcast_tensors",
       always(all),
       {operands("tensors")},
       meanings::checked(all_of_one_type, meanings::broadcast_tensors())},
      {"broadcast_to",
       always(all),
       {input("input"), argument("size", Role::shape, Form::integers)},
       meanings::broadcast_to(minus_one_keeps)},
      {"cat",
       always(all),
       {tensors, option("dim", Role::axis, Form::integer, Int{0})},
       meanings::movement(families::concat, "concat", cat)},
      {"empty", always(all), {sizes(), dtype_keyword()}, meanings::empty(DType::float32)},
      {"empty_like", always(all), {input("input"), dtype_keyword()}, meanings::empty_like()},
      {"log_softmax",
       always(floats),
       {input("input"), argument("dim", Role::axis, Form::integer),
        option("dtype", Role::dtype, Form::dtype_or_null, Value())},
       meanings::rowwise(kernels::log_softmax(), along_axis_or_scalar)},
      {"unsqueeze",
       always(all),
       {input("input"), argument("dim", Role::axes, Form::integer)},
       meanings::unsqueeze()},
  };
}

}  // namespace

Dialect torch_dialect() {
  Tables tables;
  tables.add(first_operators());
  tables.add(torch::unary());
  tables.add(torch::movement());
  tables.add(torch::layers());
  tables.add(torch::binary());
  tables.add(torch::creation());
  tables.add(torch::sampling());
  tables.add(torch::indexing());
  tables.add(torch::products());
  tables.add(torch::reductions());
  return {.name = "torch",
          .operators = tables.by_name(),
          .dtypes = all,
          .dtype_rule = &dtype_taken,
          .has_gradients = true,
          .specifies_zero_sign = false,
          .specification = [](std::string_view op) {
            // torch.log_softmax is documented under its other name.
            return text("https://docs.pytorch.org/docs/stable/generated/torch.",
                        op == "log_softmax" ? "nn.functional." : "", op, ".html");
          }};
}

}  // namespace tensorproof
