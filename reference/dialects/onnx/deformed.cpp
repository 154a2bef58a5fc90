#include "reference/kernels/sampling/deformed.hpp"

#include "reference/dialects/meanings/sampling.hpp"
#include "reference/dialects/meanings/windows.hpp"
#include "reference/dialects/onnx/convolution.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"

namespace tensorproof::onnx {
namespace {

Result deformed_convolution(const Arguments& given) {
  one_layer_dtype(given);
  return kernels::convolve_deformed(
      convolution_of(given, given.tensor(), given.operands[1].as<Tensor>(), given.operand(3)),
      {given.operands[2].as<Tensor>(), given.operand(4), given.integer(roles::offset_groups)});
}

}  // namespace

std::vector<Operator> deformed() {
  using parameters::operand;
  Signature signature = with_convolution_attributes(
      {operand("X"), operand("W"), operand("offset"), operand("B").optional(),
       operand("mask").optional(),
       parameters::keyword("offset_group", roles::offset_groups, Form::integer, Int{1})});
  std::erase_if(signature, [](const Parameter& one) { return one.role == roles::auto_pad; });
  return {{"DeformConv", floats_at({19, 22}, 22), signature,
           meanings::layer(layer_family("deformed_convolution"), "deformed_convolution",
                           deformed_convolution)}};
}

}  // namespace tensorproof::onnx
