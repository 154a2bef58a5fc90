#include "reference/dialects/onnx/quantized_convolution.hpp"

#include <algorithm>
#include <set>

#include "reference/dialects/meanings/windows.hpp"
#include "reference/dialects/onnx/convolution.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/narrow/integer_products.hpp"

namespace tensorproof::onnx {
namespace {

using parameters::operand;

/// One for each of `maps`, followed by `trailing` dims of 1; or one for all.
Tensor for_each_map(const Tensor& parameter, std::int64_t maps, std::int64_t trailing) {
  if (kernels::is_single(parameter)) return reshape(parameter, {});
  require(rank(parameter.shape()) == 1, rules::scale_rank);
  require(parameter.shape().front() == maps, rules::layer_shapes);
  Shape shape(trailing + 1, 1);
  shape.front() = maps;
  return reshape(parameter, shape);
}

/// `meaning`, which may be refused if a vector of one element is at one of `scalars`, or at one of
/// `per_map` though the weights at `weights` have several maps.
Meaning with_vectors_for_scalars(const std::set<std::size_t>& scalars, std::size_t weights,
                                 const std::set<std::size_t>& per_map, const Meaning& meaning) {
  const auto applies = [=](const Arguments& given) {
    const auto is_vector = [&](std::size_t i) {
      const std::optional<Tensor> parameter = given.operand(i);
      return parameter && parameter->shape() == Shape{1};
    };
    const Shape& filters = given.operands[weights].as<Tensor>().shape();
    return std::ranges::any_of(scalars, is_vector) ||
           (!filters.empty() && filters.front() != 1 && std::ranges::any_of(per_map, is_vector));
  };
  return meanings::with_caveat(rules::scale_of_one_element, applies, meaning);
}

/// The padding stands for a real 0, and so adds nothing once the zero point is taken off.
QuantizedSums convolved_sums(const Arguments& given, const Convolution& convolution,
                             const std::optional<Tensor>& x_zero,
                             const std::optional<Tensor>& w_zero) {
  const Shape shape = kernels::convolved_shape(convolution);
  const Tensor& weights = convolution.weights;
  if (x_zero) same_dtype({given.tensor(), *x_zero});
  if (w_zero) same_dtype({weights, *w_zero});
  const Tensor x = kernels::centred(
      given.tensor(), x_zero ? std::optional(kernels::as_scalar(*x_zero)) : std::nullopt);
  const Tensor w = kernels::centred(
      weights,
      w_zero ? std::optional(for_each_map(*w_zero, shape[1], rank(shape) - 1)) : std::nullopt);
  const auto product = [&](const Tensor& a, const Tensor& b) {
    if (!a.has_data() || !b.has_data()) return Tensor(DType::float64, shape);
    std::vector<double> sums(element_count(shape));
    const auto pixels = a.reals();
    const auto factors = b.reals();
    kernels::for_each_product(convolution, [&](std::size_t y, std::size_t from, std::size_t by) {
      sums[y] += pixels[from] * factors[by];
    });
    return Tensor(DType::float64, shape, [&](std::size_t i) { return sums[i]; });
  };
  return kernels::quantized_sums(product, x, w, static_cast<std::int64_t>(w.size()) / shape[1]);
}

Result conv_integer(const Arguments& given) {
  const Convolution convolution = convolution_of(given, given.tensor(), given.tensors()[1], {});
  return kernels::as_int32(convolved_sums(given, convolution, given.operand(2), given.operand(3)));
}

Result qlinear_conv(const Arguments& given) {
  const std::vector<Tensor> all = given.tensors();
  const std::optional<Tensor> bias = given.operand(8);
  QuantizedSums sums =
      convolved_sums(given, convolution_of(given, all[0], all[3], bias), all[2], all[5]);
  // The text asks for pairs of one shape, but lets the weights' scale and zero point choose alone.
  require(all[4].size() == all[5].size(), rules::granularity_described);
  const Shape shape = sums.total.shape();
  const auto per_map = [&](const Tensor& parameter) {
    return for_each_map(parameter, shape[1], rank(shape) - 2);
  };
  if (bias) sums = kernels::with_bias(sums, per_map(*bias));
  // Unlike QLinearMatMul, this operator does not say how a tie is rounded.
  const Rescaling by{kernels::as_scalar(all[1]), per_map(all[4]), kernels::as_scalar(all[6]),
                     kernels::as_scalar(all[7]), false};
  return kernels::requantize(sums, by);
}

}  // namespace

std::vector<Operator> quantized_convolutions() {
  constexpr Family family = layer_family("quantized_convolution");
  const std::vector<Version> versions{{10, {DType::int8, DType::uint8}}};
  const auto scale = [](std::string_view name) { return operand(name).of({DType::float32}); };
  return {
      {"ConvInteger", versions,
       with_convolution_attributes({operand("x"), operand("w"), operand("x_zero_point").optional(),
                                    operand("w_zero_point").optional()}),
       with_vectors_for_scalars({2}, 1, {3},
                                meanings::layer(family, "conv_integer", conv_integer))},
      {"QLinearConv", versions,
       with_convolution_attributes({operand("x"), scale("x_scale"), operand("x_zero_point"),
                                    operand("w"), scale("w_scale"), operand("w_zero_point"),
                                    scale("y_scale"), operand("y_zero_point"),
                                    operand("B").of({DType::int32}).optional()}),
       with_vectors_for_scalars({1, 2, 6, 7}, 3, {4, 5},
                                meanings::layer(family, "qlinear_conv", qlinear_conv))},
  };
}

}  // namespace tensorproof::onnx
