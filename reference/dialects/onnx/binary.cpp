#include "reference/dialects/meanings/binary.hpp"

#include <algorithm>

#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/arithmetic.hpp"
#include "reference/kernels/bitwise.hpp"
#include "reference/kernels/broadcast.hpp"
#include "reference/kernels/comparison.hpp"
#include "reference/kernels/division.hpp"

namespace tensorproof::onnx {
namespace {

using dtypes::all, dtypes::bfloat16, dtypes::bools, dtypes::floats, dtypes::integers,
    dtypes::numbers;
using kernels::Amounts, kernels::either_zero, kernels::listed;
using parameters::keyword, parameters::operand, parameters::operands;
using Versions = std::vector<Version>;

const Rule float_mod{"onnx.mod-of-floats", Force::should_reject,
                     "Before opset 28, Mod of floats needs fmod = 1.", "floats with fmod = 0"};
const Rule integer_fmod{"onnx.fmod-of-integers", Force::should_hold,
                        "Mod with fmod = 1 takes integers, as in opsets 10 and 28, although the "
                        "text of opset 13 names only floats."};
const Rule zero_modulus{"onnx.fmod-by-zero", Force::should_hold,
                        "With fmod = 1, Mod of a float by 0 is NaN. Opset 10 leaves a zero to the "
                        "platform, and later ones say only that NaN should be returned."};
const Rule scalar_bounds{"onnx.clip-scalar-bounds", Force::should_reject,
                         "The bounds of Clip have rank 0.", "a bound that is no scalar"};
const Rule crossed_bounds{"onnx.clip-crossed-bounds", Force::should_hold,
                          "With min above max, Clip gives max, as it must from opset 13 on."};

Operator pairwise(std::string_view name, const Versions& versions, const BinaryKernel& kernel) {
  return {name, versions, {operand("A"), operand("B")}, meanings::binary(kernel, same_dtype)};
}

Operator arithmetic(std::string_view name, const BinaryKernel& kernel) {
  return pairwise(name, {{7, wide_numbers - bfloat16}, {13, wide_numbers}, {14, numbers}}, kernel);
}

Operator variadic(std::string_view name, const Versions& versions, const Meaning& meaning) {
  return {name, versions, {operands("data_0")}, meaning};
}

Meaning mod(const BinaryKernel& floored, const BinaryKernel& truncated) {
  const auto by_zero = [](const Arguments& arguments) {
    return std::ranges::count(arguments.operands[1].as<Tensor>().reals(), 0.0) > 0;
  };
  const Meaning as_in_c = meanings::binary(listed(truncated), same_dtype);
  return meanings::by_operation({{false, meanings::binary(listed(floored), same_dtype)},
                                 {true, meanings::with_caveat(zero_modulus, by_zero, as_in_c)}});
}

Meaning mod_by_kind() {
  const auto fmod_for_floats = [](const Arguments& arguments) {
    require(!is_floating(same_dtype(arguments.operands)) || arguments.flag(roles::operation),
            float_mod);
  };
  const auto of_integers = [](const Arguments& arguments) {
    return is_integer(arguments.tensor().dtype()) && arguments.flag(roles::operation);
  };
  const Meaning exact = mod(either_zero(kernels::remainder()), either_zero(kernels::fmod()));
  return meanings::checked(fmod_for_floats,
                           meanings::with_caveat(integer_fmod, of_integers, exact));
}

/// From opset 28 the text gives formulas, and no longer says that the result is exact.
Meaning mod_by_formula() {
  return mod(kernels::or_by_quotient(kernels::remainder(), kernels::floor_divide()),
             kernels::or_by_quotient(kernels::fmod(), kernels::trunc_divide()));
}

Meaning shift(const BinaryKernel& left, const BinaryKernel& right) {
  return meanings::by_operation({{std::string("LEFT"), meanings::binary(left, same_dtype)},
                                 {std::string("RIGHT"), meanings::binary(right, same_dtype)}});
}

void slope_fits(const Arguments& arguments) {
  const auto& slope = arguments.operands[1].as<Tensor>();
  kernels::broadcast_to(Tensor(slope.dtype(), slope.shape()), arguments.tensor().shape());
}

DType input_and_scalars(const List& given) {
  const DType dtype = same_dtype(given);
  for (const Value& bound : std::span(given).subspan(1)) {
    require(bound.as<Tensor>().shape().empty(), scalar_bounds);
  }
  return dtype;
}

/// The text has an omitted bound default to a finite value, and the function body leaves it out.
Operator clip(const Versions& versions, const Rule* crossed) {
  return {"Clip",
          versions,
          {operand("input"), operand("min").optional(), operand("max").optional()},
          meanings::clip(input_and_scalars, {.crossed = crossed, .may_default_to_finite = true})};
}

}  // namespace

std::vector<Operator> binary() {
  constexpr DTypes bases = floats | DTypes{DType::int32, DType::int64};
  const Versions strict{{9, numbers - bfloat16}, {13, numbers}};
  const Versions or_equal{{12, numbers - bfloat16}, {16, numbers}};
  const Versions extremes{{8, floats - bfloat16}, {12, numbers - bfloat16}, {13, numbers}};
  const Versions sums{{8, floats - bfloat16}, {13, floats}};
  const Signature mod_signature{operand("A"), operand("B"),
                                keyword("fmod", roles::operation, Form::flag_code, false)};
  const Signature shift_signature{operand("X"), operand("Y"),
                                  keyword("direction", roles::operation, Form::word)};
  return {
      arithmetic("Add", kernels::add()),
      arithmetic("Sub", kernels::subtract()),
      arithmetic("Mul", kernels::multiply()),
      arithmetic("Div", kernels::divide_or_scale()),
      {"Mod", {{10, numbers - bfloat16}, {13, numbers}}, mod_signature, mod_by_kind()},
      {"Mod", {{28, numbers}}, mod_signature, mod_by_formula()},
      {"Pow",
       {{7, floats - bfloat16}},
       {operand("X"), operand("Y")},
       meanings::checked([](const Arguments& arguments) { same_dtype(arguments.operands); },
                         meanings::power_in_base_dtype())},
      {"Pow",
       {{12, bases - bfloat16}, {13, bases}},
       {operand("X"), operand("Y").of(numbers - bfloat16)},
       meanings::power_in_base_dtype()},
      {"Pow",
       {{15, bases}},
       {operand("X"), operand("Y").of(numbers)},
       meanings::power_in_base_dtype()},
      {"PRelu",
       {{9, wide_numbers - bfloat16}, {16, wide_numbers}},
       {operand("X"), operand("slope")},
       meanings::checked(slope_fits, meanings::binary(kernels::prelu(), same_dtype))},

      pairwise("Equal", {{11, all - bfloat16}, {13, all}, {19, all}}, kernels::equal()),
      pairwise("Less", strict, kernels::less()),
      pairwise("LessOrEqual", or_equal, kernels::less_equal()),
      pairwise("Greater", strict, kernels::greater()),
      pairwise("GreaterOrEqual", or_equal, kernels::greater_equal()),

      pairwise("And", {{7, bools}}, kernels::logical_and()),
      pairwise("Or", {{7, bools}}, kernels::logical_or()),
      pairwise("Xor", {{7, bools}}, kernels::logical_xor()),
      pairwise("BitwiseAnd", {{18, integers}}, kernels::bitwise_and()),
      pairwise("BitwiseOr", {{18, integers}}, kernels::bitwise_or()),
      pairwise("BitwiseXor", {{18, integers}}, kernels::bitwise_xor()),
      {"BitShift",
       {{11, dtypes::unsigned_integers}},
       shift_signature,
       shift(kernels::shift_left(Amounts::not_negative),
             kernels::shift_right(Amounts::not_negative))},
      {"BitShift",
       {{28, integers}},
       shift_signature,
       shift(listed(kernels::shift_left(Amounts::all)),
             listed(kernels::shift_right(Amounts::all)))},

      variadic("Min", extremes, meanings::variadic(kernels::minimum())),
      variadic("Max", extremes, meanings::variadic(kernels::maximum())),
      variadic("Sum", sums, meanings::variadic("add_all", kernels::sum_of)),
      variadic("Mean", sums, meanings::variadic("average_all", kernels::mean_of)),
      {"Where",
       {{9, all - bfloat16}, {16, all}},
       {operand("condition").of(bools), operand("X"), operand("Y")},
       meanings::where(same_dtype)},
      clip({{11, floats - bfloat16}, {12, numbers - bfloat16}}, &crossed_bounds),
      clip({{13, numbers}}, nullptr),
  };
}

}  // namespace tensorproof::onnx
