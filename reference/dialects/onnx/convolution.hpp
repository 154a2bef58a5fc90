#pragma once

#include "reference/dialects/signature.hpp"

namespace tensorproof::onnx {

/// `inputs`, and then the attributes that every convolution has.
Signature with_convolution_attributes(Signature inputs);

}  // namespace tensorproof::onnx
