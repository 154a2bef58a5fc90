#include "reference/dialects/paddle/paddle.hpp"

#include <algorithm>

#include "reference/dialects/meanings.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/softmax.hpp"

namespace tensorproof {
namespace {

using dtypes::bfloat16, dtypes::full_floats;
using paddle::all, paddle::usual;
using parameters::argument, parameters::input, parameters::operand_list, parameters::option;

const Rule dtype_documented{"paddle.dtype", Force::unspecified,
                            "A tensor has a dtype that the operator's documentation lists."};
const Rule has_tensor{"paddle.has-tensor", Force::should_reject,
                      "There is at least one tensor to broadcast.", "an empty list of tensors"};
const Rule known_dims{
    "paddle.known-dims", Force::unspecified,
    "broadcast_shape reads a negative dim as unknown, which it does not document."};
const Rule axes_ascend{
    "paddle.axes-ascend", Force::unspecified,
    "The documentation counts a list of axes in the output, and the source inserts "
    "them one by one. They agree if the list ascends from 0 or more."};

void tensors_of_one_dtype(const Arguments& arguments) {
  require(!arguments.operands.empty(), has_tensor);
  same_dtype(arguments.operands);
}

void no_unknown_dims(const Arguments& arguments) {
  for (const std::int64_t dim : integers_of(arguments.operands)) require(dim >= 0, known_dims);
}

void axes_are_unambiguous(const Arguments& arguments) {
  const Shape axes = arguments.integers(Role::axes);
  const bool ascending = std::ranges::adjacent_find(axes, std::greater_equal()) == axes.end();
  require(axes.size() == 1 || (!axes.empty() && axes.front() >= 0 && ascending), axes_ascend);
}

Shape expand_target(const Shape& from, const Shape& given) {
  for (const std::int64_t dim : given) require(dim <= INT32_MAX, paddle::within_int32);
  return minus_one_keeps(from, given);
}

Parameter dtype_option() { return option("dtype", Role::dtype, Form::dtype_or_null, Value()); }

Operator expand(std::string_view name) {
  return {.name = name,
          .versions = always(usual | bfloat16 | DTypes{DType::uint8}),
          .signature = {input("x"), argument("shape", Role::shape, Form::integers)},
          .meaning = meanings::broadcast_to(expand_target),
          .max_rank = 6};
}

std::vector<Operator> first_operators() {
  return {
      {"broadcast_shape",
       always({}),
       {input("x_shape", Form::integers), input("y_shape", Form::integers)},
       meanings::checked(no_unknown_dims, meanings::broadcast_shapes())},
      {.name = "broadcast_tensors",
       .versions = always(usual),
       .signature = {operand_list("input")},
       .meaning = meanings::checked(tensors_of_one_dtype, meanings::broadcast_tensors()),
       .max_rank = 5},
      expand("broadcast_to"),
      {"concat",
       always(all),
       {operand_list("x"), option("axis", Role::axis, Form::integer, Int{0})},
       meanings::concat(same_dtype)},
      {"empty",
       always(usual),
       {argument("shape", Role::shape, Form::integers), dtype_option()},
       meanings::empty(DType::float32)},
      {"empty_like", always(usual), {input("x"), dtype_option()}, meanings::empty_like()},
      expand("expand"),
      {"nn.functional.log_softmax",
       always(full_floats),
       {input("x"), option("axis", Role::axis, Form::integer, Int{-1}), dtype_option()},
       meanings::rowwise(kernels::log_softmax(), along_axis_or_scalar)},
      {.name = "unsqueeze",
       .versions = always(usual | bfloat16 | DTypes{DType::int8}),
       .signature = {input("x"), argument("axis", Role::axes, Form::integer_or_integers)},
       .meaning = meanings::checked(axes_are_unambiguous, meanings::unsqueeze()),
       .max_rank = 8},
  };
}

}  // namespace

Dialect paddle_dialect() {
  Tables tables;
  tables.add(first_operators());
  tables.add(paddle::unary());
  tables.add(paddle::movement());
  tables.add(paddle::layers());
  tables.add(paddle::binary());
  tables.add(paddle::creation());
  tables.add(paddle::sampling());
  tables.add(paddle::indexing());
  tables.add(paddle::products());
  tables.add(paddle::reductions());
  return {.name = "paddle",
          .operators = tables.by_name(),
          .dtypes = all,
          .dtype_rule = &dtype_documented,
          .has_gradients = true,
          .specifies_zero_sign = false,
          .specification = [](std::string_view op) {
            std::string page(op);
            std::ranges::replace(page, '.', '/');
            return text("https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/", page,
                        "_en.html");
          }};
}

}  // namespace tensorproof
