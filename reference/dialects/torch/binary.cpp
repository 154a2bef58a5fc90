#include "reference/dialects/meanings/binary.hpp"

#include <algorithm>
#include <cmath>

#include "reference/dialects/parameters.hpp"
#include "reference/dialects/torch/torch.hpp"
#include "reference/kernels/arithmetic.hpp"
#include "reference/kernels/bitwise.hpp"
#include "reference/kernels/bivariate.hpp"
#include "reference/kernels/comparison.hpp"
#include "reference/kernels/division.hpp"

namespace tensorproof::torch {
namespace {

using dtypes::bools, dtypes::floats;
using kernels::Amounts, kernels::either_zero, kernels::listed, kernels::or_by_quotient;
using parameters::input, parameters::keyword;

/// The wider unsigned dtypes have only "limited support".
constexpr DTypes integral = dtypes::signed_integers | DTypes{DType::uint8};
constexpr DTypes numeric = integral | floats;
constexpr DTypes any = bools | numeric;

constexpr Form tensor = Form::tensor;
constexpr Form number = Form::tensor_or_scalar;

const Rule usual_promotion{"torch.usual-promotion", Force::should_hold,
                           "An operator whose documentation does not speak of type promotion "
                           "promotes as arithmetic does."};
const Rule no_bool_scalar{"torch.no-bool-scalar", Force::unspecified,
                          "An operator that takes no bool tensor takes no Python bool."};
const Rule number_in_range{
    "torch.number-in-range", Force::unspecified,
    "A finite Python number is within the range of the floating dtype that it joins."};
const Rule some_tensor{"torch.some-tensor", Force::unspecified, "An operand is a tensor."};
const Rule clamp_bounds{"torch.clamp-bounds", Force::unspecified,
                        "clamp has a bound, and two bounds are both numbers or both tensors."};

DType in_range(const List& operands) {
  const DType dtype = result_type(operands);
  for (const Value& operand : operands) {
    if (!is_scalar(operand) || !is_floating(dtype)) continue;
    const double size = std::abs(convert(as_tensor(operand), DType::float64).reals()[0]);
    require(!std::isfinite(size) || size <= format(dtype).largest(), number_in_range);
  }
  return dtype;
}

DType of_numbers(const List& operands) {
  require(std::ranges::none_of(operands, &Value::is<bool>), no_bool_scalar);
  require(!std::ranges::all_of(operands, is_scalar), some_tensor);
  return in_range(operands);
}

/// Integers and bools become the default floating dtype.
DType to_floating(const List& operands) {
  const DType dtype = promote(operands);
  return is_floating(dtype) ? dtype : DType::float32;
}

DType with_bounds(const List& operands) {
  require(operands.size() > 1 && is_scalar(operands[1]) == is_scalar(operands.back()),
          clamp_bounds);
  return of_numbers(operands);
}

bool mixes_dtypes(const Arguments& arguments) {
  std::optional<DType> first;
  const bool has_condition =
      arguments.operands.size() == 3 && tensor_dtype(arguments.operands.front()) == DType::boolean;
  for (const Value& operand : std::span(arguments.operands).subspan(has_condition ? 1 : 0)) {
    const auto dtype = tensor_dtype(operand);
    if (!first) first = dtype;
    if (dtype && dtype != first) return true;
  }
  return false;
}

/// For an operator whose documentation says nothing of type promotion.
Operator as_usual(Operator op) {
  op.meaning = meanings::with_caveat(usual_promotion, mixes_dtypes, op.meaning);
  return op;
}

Operator pairwise(std::string_view name, DTypes taken, Form first, Form second,
                  const BinaryKernel& kernel, const Promotion& promotion = promote) {
  return {name,
          always(taken),
          {input("input", first), input("other", second)},
          meanings::binary(kernel, promotion)};
}

Operator of_tensors(std::string_view name, DTypes taken, const BinaryKernel& kernel) {
  return as_usual(pairwise(name, taken, tensor, tensor, kernel));
}

Operator with_number(std::string_view name, DTypes taken, const BinaryKernel& kernel) {
  return as_usual(pairwise(name, taken, tensor, number, kernel));
}

Meaning division() {
  return meanings::by_operation(
      {{Value(), meanings::binary(kernels::divide_or_scale(), to_floating)},
       {std::string("trunc"), meanings::binary(either_zero(kernels::trunc_divide()), of_numbers)},
       {std::string("floor"), meanings::binary(kernels::floor_divide(), of_numbers)}});
}

}  // namespace

std::vector<Operator> binary() {
  const Parameter alpha = keyword("alpha", Role::alpha, Form::scalar, Int{1});
  return {
      {"add",
       always(dtypes::all),
       {input("input", number), input("other", number), alpha},
       meanings::add_with_alpha(promote)},
      {"sub",
       always(numeric),
       {input("input"), input("other", number), alpha},
       meanings::subtract_with_alpha(of_numbers)},
      pairwise("mul", any, tensor, number, kernels::multiply()),
      {"div",
       always(numeric),
       {input("input"), input("other", number),
        keyword("rounding_mode", roles::operation, Form::word, Value())},
       division()},
      pairwise("floor_divide", numeric, number, number, kernels::floor_divide(), of_numbers),
      pairwise("remainder", numeric, number, number,
               listed(or_by_quotient(kernels::remainder(), kernels::floor_divide())), of_numbers),
      pairwise("fmod", numeric, tensor, number,
               listed(or_by_quotient(kernels::fmod(), kernels::trunc_divide())), of_numbers),
      as_usual({"pow",
                always(numeric),
                {input("input", number), input("exponent", number)},
                meanings::binary(kernels::power(), of_numbers)}),
      of_tensors("atan2", floats, kernels::atan2()),
      of_tensors("hypot", floats, kernels::hypot()),
      of_tensors("logaddexp", floats, kernels::logaddexp()),
      pairwise("copysign", numeric, tensor, number, listed(kernels::copysign()), to_floating),
      of_tensors("nextafter", floats, kernels::nextafter()),
      of_tensors("maximum", any, listed(kernels::maximum())),
      of_tensors("minimum", any, listed(kernels::minimum())),
      pairwise("fmax", numeric, tensor, tensor, listed(kernels::fmax())),
      pairwise("fmin", numeric, tensor, tensor, listed(kernels::fmin())),

      with_number("eq", any, kernels::equal()),
      with_number("ne", any, kernels::not_equal()),
      with_number("lt", any, kernels::less()),
      with_number("le", any, kernels::less_equal()),
      with_number("gt", any, kernels::greater()),
      with_number("ge", any, kernels::greater_equal()),

      of_tensors("logical_and", any, kernels::logical_and()),
      of_tensors("logical_or", any, kernels::logical_or()),
      of_tensors("logical_xor", any, kernels::logical_xor()),
      of_tensors("bitwise_and", bools | integral, kernels::bitwise_and()),
      of_tensors("bitwise_or", bools | integral, kernels::bitwise_or()),
      of_tensors("bitwise_xor", bools | integral, kernels::bitwise_xor()),
      pairwise("bitwise_left_shift", integral, number, number,
               kernels::shift_left(Amounts::below_width), of_numbers),
      pairwise("bitwise_right_shift", integral, number, number,
               kernels::shift_right(Amounts::below_width), of_numbers),

      as_usual({"clamp",
                always(numeric),
                {input("input"), input("min", number).optional(), input("max", number).optional()},
                meanings::clip(with_bounds, {})}),
      as_usual({"where",
                always(any),
                {input("condition").of(bools), input("input", number), input("other", number)},
                meanings::where(in_range)}),
  };
}

}  // namespace tensorproof::torch
