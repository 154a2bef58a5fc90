#pragma once

#include "reference/dialects/operator.hpp"

namespace tensorproof::onnx {

std::vector<Operator> quantized_convolutions();

}  // namespace tensorproof::onnx
