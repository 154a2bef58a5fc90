#pragma once

#include "reference/dialects/operator.hpp"

namespace tensorproof {

/// ONNX's default domain, in each version in force since opset 11.
Dialect onnx_dialect();

namespace onnx {

/// The numbers of most arithmetic operators before opset 14.
inline constexpr DTypes wide_numbers =
    dtypes::floats | DTypes{DType::int32, DType::int64, DType::uint32, DType::uint64};

/// Floats in each of `opsets`, with bfloat16 from `bfloat16_since` on.
std::vector<Version> floats_at(std::initializer_list<int> opsets, int bfloat16_since);

/// Every dtype but the narrow ones in each of `opsets`. bfloat16 came with opset 13.
std::vector<Version> all_at(std::initializer_list<int> opsets);

/// The narrow dtypes that ONNX has at `opset`.
DTypes narrow_at(int opset);

/// `versions`, where each from opset `since` on also takes the narrow dtypes of its own opset.
std::vector<Version> with_narrow(std::vector<Version> versions, int since);

std::vector<Operator> unary();
std::vector<Operator> movement();
std::vector<Operator> casts();
std::vector<Operator> attention();
std::vector<Operator> normalisations();
std::vector<Operator> windows();
std::vector<Operator> binary();
std::vector<Operator> creation();
std::vector<Operator> resize();
std::vector<Operator> sampling();
std::vector<Operator> spectral();
std::vector<Operator> deformed();
std::vector<Operator> indexing();
std::vector<Operator> packing();
std::vector<Operator> products();
std::vector<Operator> quantization();
std::vector<Operator> reductions();
std::vector<Operator> recurrent();
std::vector<Operator> decoding();
std::vector<Operator> losses();
std::vector<Operator> algebra();

}  // namespace onnx
}  // namespace tensorproof
