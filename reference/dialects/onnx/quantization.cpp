#include "reference/dialects/meanings/quantization.hpp"

#include <algorithm>

#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/onnx/quantized_convolution.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/axis.hpp"
#include "reference/kernels/contraction.hpp"
#include "reference/kernels/narrow/integer_products.hpp"

namespace tensorproof::onnx {
namespace {

using parameters::keyword, parameters::operand, parameters::output_count;

const Rule names_zero_point_dtype{"onnx.output-dtype-is-zero-points", Force::must_reject,
                                  "If both are given, output_dtype is the zero point's dtype.",
                                  "an output_dtype that is not the zero point's"};
const Rule dequantizes_to_float{"onnx.scale-needs-output-dtype", Force::should_reject,
                                "A scale of float8_e8m0fnu comes with an output_dtype.",
                                "an output of a dtype outside its type constraint"};
const Rule int32_has_no_zero_point{"onnx.int32-has-no-zero-point", Force::unspecified,
                                   "The zero point of an int32 tensor is 0."};
const Rule vector_in_parts{
    "onnx.vector-quantized-in-parts", Force::may_refuse,
    "Though an input of rank 1 is said to be quantized per tensor, several scales apply along it "
    "if they are taken."};

constexpr DTypes quantized_bytes{DType::int8, DType::uint8};
constexpr DTypes scale_floats = dtypes::half_floats | DTypes{DType::float32};
constexpr DTypes power_scales{DType::float8_e8m0fnu};

/// What a tensor can be quantized to in each of `opsets`.
std::vector<Version> quantized_at(std::initializer_list<int> opsets, DTypes also = {}) {
  std::vector<Version> versions;
  for (const int since : opsets) {
    const DTypes shorts = since >= 21 ? DTypes{DType::int16, DType::uint16} : DTypes{};
    versions.push_back(
        {since, quantized_bytes | shorts | also | (narrow_at(since) - power_scales)});
  }
  return versions;
}

/// Requires one dtype of the operands at `first` and `second`, if both are given.
void operands_alike(const Arguments& given, std::size_t first, std::size_t second) {
  if (given.operand(second)) same_dtype({given.operands[first], given.operands[second]});
}

Quantization quantization_of(const Arguments& given) {
  Quantization by{given.operands[1].as<Tensor>(), given.operand(2)};
  if (given.has(Role::axis)) {
    by.granularity = {given.integer(Role::axis), given.integer_or(roles::block_size, 0)};
  }
  return by;
}

/// For the versions that say that an input of rank 1 is quantized per tensor.
Meaning with_whole_vectors(const Meaning& meaning) {
  const auto in_parts = [](const Arguments& given) {
    return rank(given.tensor().shape()) == 1 &&
           (given.integer_or(roles::block_size, 0) != 0 ||
            !kernels::is_single(given.operands[1].as<Tensor>()));
  };
  Meaning lenient = meanings::with_caveat(vector_in_parts, in_parts, meaning);
  lenient.forward = [in_parts, forward = lenient.forward](const Arguments& given) {
    if (in_parts(given)) resolve_axis(given.integer(Role::axis), 1, rules::granularity_described);
    return forward(given);
  };
  return lenient;
}

/// No division is done in a scale's dtype if that is int32 or float8_e8m0fnu.
Division division_of(const Arguments& given) {
  if (given.has(roles::division_precision)) {
    const DType named = given[roles::division_precision].as<DType>();
    require(dtypes::floats.contains(named), rules::call_described);
    return {named, true};
  }
  for (const std::size_t operand_index : {1, 0}) {
    const DType dtype = given.operands[operand_index].as<Tensor>().dtype();
    if (scale_floats.contains(dtype)) return {dtype};
  }
  return {};
}

Result quantize_linear(const Arguments& given) {
  const Quantization by = quantization_of(given);
  const DType dtype = by.zero_point ? by.zero_point->dtype() : given.dtype_or(DType::uint8);
  require(given.dtype_or(dtype) == dtype, names_zero_point_dtype);
  return kernels::quantize(given.tensor(), by, dtype, division_of(given),
                           given.value_or(roles::saturate, true));
}

Result dequantize_linear(const Arguments& given) {
  operands_alike(given, 0, 2);
  const Quantization by = quantization_of(given);
  const DType dtype = given.dtype_or(by.scale.dtype());
  require(scale_floats.contains(dtype), dequantizes_to_float);
  Result result = kernels::dequantize(given.tensor(), by, dtype);
  if (by.zero_point && by.zero_point->dtype() == DType::int32) {
    require(std::ranges::all_of(by.zero_point->integers(), [](Int zero) { return zero == 0; }),
            int32_has_no_zero_point);
  }
  return result;
}

Result dynamic_quantize_linear(const Arguments& given) {
  require(given.integer(Role::outputs) == 3, rules::layer_outputs);
  return kernels::dynamic_quantize(given.tensor());
}

/// Reads scales and zero points of a matrix product in shapes that broadcast to their operand.
class MatrixParameters {
 public:
  MatrixParameters(const Tensor& a, const Tensor& b) : shapes_{a.shape(), b.shape()} {}

  /// Of operand 0, one for each row; of operand 1, one for each column.
  Tensor of(std::size_t which, const Tensor& parameter) {
    if (kernels::is_single(parameter)) return single(parameter);
    require(rank(shapes_[0]) >= 2 && rank(shapes_[1]) >= 2, rules::granularity_described);
    Shape wanted = shapes_.at(which);
    wanted[wanted.size() - 1 - which] = 1;
    if (rank(wanted) == 2 && rank(parameter.shape()) == 1) {
      require(parameter.shape().front() == wanted[which], rules::layer_shapes);
      return reshape(parameter, wanted);
    }
    require(parameter.shape() == wanted, rules::granularity_described);
    return parameter;
  }

  Tensor single(const Tensor& parameter) {
    if (!parameter.shape().empty()) caveats_.push_back(&rules::scale_of_one_element);
    return kernels::as_scalar(parameter);
  }

  [[nodiscard]] Result with_caveats(Result result) const {
    result.caveats.insert(result.caveats.end(), caveats_.begin(), caveats_.end());
    return result;
  }

 private:
  std::array<Shape, 2> shapes_;
  std::vector<const Rule*> caveats_;
};

/// The operands at `at` are a, its zero point, b and its zero point.
QuantizedSums matrix_sums(const Arguments& given, const std::array<std::size_t, 4>& at,
                          MatrixParameters& parameters) {
  operands_alike(given, at[0], at[1]);
  operands_alike(given, at[2], at[3]);
  const Shape& a_shape = operand_shape(given, at[0]);
  const Contraction pairs = kernels::matmul_of(a_shape, operand_shape(given, at[2]), false, false);
  const auto centred = [&](std::size_t which) {
    const std::optional<Tensor> zero = given.operand(at.at((2 * which) + 1));
    return kernels::centred(given.operands[at.at(2 * which)].as<Tensor>(),
                            zero ? std::optional(parameters.of(which, *zero)) : std::nullopt);
  };
  const auto product = [&](const Tensor& a, const Tensor& b) {
    return kernels::contract({pairs, a, b}, DType::float64).outputs.front().value.as<Tensor>();
  };
  const Tensor a = centred(0);
  return kernels::quantized_sums(product, a, centred(1), a_shape.back());
}

Result matmul_integer(const Arguments& given) {
  MatrixParameters parameters(given.tensor(), given.operands[1].as<Tensor>());
  return parameters.with_caveats(kernels::as_int32(matrix_sums(given, {0, 2, 1, 3}, parameters)));
}

Result qlinear_matmul(const Arguments& given) {
  const std::vector<Tensor> all = given.tensors();
  same_dtype({all[1], all[4], all[6]});
  for (const std::size_t scale : {1, 4, 6}) {
    require(all[scale].shape() == all[scale + 1].shape() ||
                (kernels::is_single(all[scale]) && kernels::is_single(all[scale + 1])),
            rules::layer_shapes);
  }
  MatrixParameters parameters(all[0], all[3]);
  const QuantizedSums sums = matrix_sums(given, {0, 2, 3, 5}, parameters);
  const Rescaling by{parameters.of(0, all[1]), parameters.of(1, all[4]), parameters.single(all[6]),
                     parameters.single(all[7])};
  return parameters.with_caveats(kernels::requantize(sums, by));
}

std::vector<Operator> quantize_entries() {
  const auto inputs = [](DTypes of_x, DTypes of_scale, const Signature& attributes) {
    Signature all{operand("x").of(of_x), operand("y_scale").of(of_scale),
                  operand("y_zero_point").optional()};
    all.insert(all.end(), attributes.begin(), attributes.end());
    return all;
  };
  const Parameter axis = keyword("axis", Role::axis, Form::integer, Int{1});
  const Parameter saturate = keyword("saturate", roles::saturate, Form::flag_code, true);
  const Parameter block_size = keyword("block_size", roles::block_size, Form::integer, Int{0});
  const Parameter to = keyword("output_dtype", Role::dtype, Form::dtype_code, Value());
  const Signature newest{
      axis, saturate, block_size, to,
      keyword("precision", roles::division_precision, Form::dtype_code, Value())};
  constexpr DTypes first{DType::float32, DType::int32};
  constexpr DTypes later = scale_floats | first;
  const Meaning any = meanings::layer(layer_family("quantize"), "quantize", quantize_linear);
  const Meaning alike =
      meanings::checked([](const Arguments& given) { operands_alike(given, 0, 1); }, any);
  return {
      {"QuantizeLinear", quantized_at({10}), inputs(first, {DType::float32}, {}), any},
      {"QuantizeLinear", quantized_at({13}), inputs(first, {DType::float32}, {axis}), any},
      {"QuantizeLinear", quantized_at({19}), inputs(later, later, {axis, saturate}), alike},
      {"QuantizeLinear", quantized_at({21}), inputs(later, later, {axis, saturate, block_size, to}),
       with_whole_vectors(alike)},
      {"QuantizeLinear", quantized_at({23}), inputs(later, later, newest), with_whole_vectors(any)},
      {"QuantizeLinear", quantized_at({24, 25, 28}), inputs(later, later | power_scales, newest),
       with_whole_vectors(any)},
  };
}

std::vector<Operator> dequantize_entries() {
  const auto inputs = [](DTypes of_scale, const Signature& attributes) {
    Signature all{operand("x"), operand("x_scale").of(of_scale),
                  operand("x_zero_point").optional()};
    all.insert(all.end(), attributes.begin(), attributes.end());
    return all;
  };
  const Parameter axis = keyword("axis", Role::axis, Form::integer, Int{1});
  const Parameter block_size = keyword("block_size", roles::block_size, Form::integer, Int{0});
  const Signature newest{
      axis, block_size,
      keyword("output_dtype", Role::dtype, Form::dtype_code, Value()).of(scale_floats)};
  constexpr DTypes sums{DType::int32};
  const Meaning any = meanings::layer(layer_family("dequantize"), "dequantize", dequantize_linear);
  return {
      {"DequantizeLinear", quantized_at({10}, sums), inputs({DType::float32}, {}), any},
      {"DequantizeLinear", quantized_at({13}, sums), inputs({DType::float32}, {axis}), any},
      {"DequantizeLinear", quantized_at({19}, sums), inputs(scale_floats, {axis}),
       with_whole_vectors(any)},
      {"DequantizeLinear", quantized_at({21}, sums), inputs(scale_floats, {axis, block_size}), any},
      {"DequantizeLinear", quantized_at({23}, sums), inputs(scale_floats, newest), any},
      {"DequantizeLinear", quantized_at({24, 25, 28}, sums),
       inputs(scale_floats | power_scales, newest), any},
  };
}

Signature qlinear_matmul_signature(DTypes scales) {
  return {operand("a"),
          operand("a_scale").of(scales),
          operand("a_zero_point"),
          operand("b"),
          operand("b_scale").of(scales),
          operand("b_zero_point"),
          operand("y_scale").of(scales),
          operand("y_zero_point")};
}

}  // namespace

std::vector<Operator> quantization() {
  constexpr Family products = layer_family("quantized_product");
  const Meaning qlinear = meanings::layer(products, "qlinear_matmul", qlinear_matmul);
  Tables tables;
  tables.add(quantize_entries());
  tables.add(dequantize_entries());
  tables.add(quantized_convolutions());
  tables.add({
      {"DynamicQuantizeLinear",
       {{11, {DType::float32}}},
       {operand("x"), output_count(3)},
       meanings::layer(layer_family("dynamic_quantize"), "dynamic_quantize",
                       dynamic_quantize_linear)},
      {"MatMulInteger",
       {{10, quantized_bytes}},
       {operand("A"), operand("B"), operand("a_zero_point").optional(),
        operand("b_zero_point").optional()},
       meanings::layer(products, "matmul_integer", matmul_integer)},
      {"QLinearMatMul",
       {{10, quantized_bytes}},
       qlinear_matmul_signature({DType::float32}),
       qlinear},
      {"QLinearMatMul",
       {{21, quantized_bytes | dtypes::float8s}},
       qlinear_matmul_signature(scale_floats),
       qlinear},
  });
  return tables.by_name();
}

}  // namespace tensorproof::onnx
