#include <algorithm>

#include "reference/dialects/meanings/quantization.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/narrow/gguf_blocks.hpp"
#include "reference/kernels/narrow/packed_codes.hpp"

namespace tensorproof::onnx {
namespace {

using parameters::keyword, parameters::operand;

const Rule bits_or_radix{"onnx.bits-or-radix", Force::should_reject,
                         "Either bits is given, or both radix and group_size.",
                         "both spellings of the width, or neither"};
const Rule count_is_int64{"onnx.count-is-int64", Force::should_reject,
                          "The count of codes is an int64.", "a count of another dtype"};

CodeGroups code_groups_of(const Arguments& given) {
  const bool by_bits = given.has(roles::code_bits);
  require(given.has(roles::code_radix) != by_bits && given.has(roles::codes_in_group) != by_bits,
          bits_or_radix);
  if (!by_bits) return {given.integer(roles::code_radix), given.integer(roles::codes_in_group)};
  const std::int64_t width = given.integer(roles::code_bits);
  require(width >= 1 && width <= 8, rules::packing_radix);
  return {std::int64_t{1} << width, 1};
}

Result packed_codes(const Arguments& given) {
  return exactly(kernels::pack_codes(given.tensor(), given.integer(Role::axis),
                                     code_groups_of(given), given.dtype_or(DType::uint8)));
}

Result unpacked_codes(const Arguments& given) {
  const auto& count = given[roles::code_count].as<Tensor>();
  require(count.dtype() == DType::int64, count_is_int64);
  require(count.shape().empty(), rules::packing_count);
  return exactly(kernels::unpack_codes(given.tensor(), given.integer(Role::axis),
                                       code_groups_of(given),
                                       static_cast<std::int64_t>(count.integers().front())));
}

Result dequantized_blocks(const Arguments& given) {
  const std::vector<BlockFormat>& formats = kernels::block_formats();
  const auto layout = std::ranges::find(formats, std::string_view(given.word(roles::block_format)),
                                        &BlockFormat::name);
  require(layout != formats.end(), rules::word_listed);
  return kernels::dequantize_blocks(given.tensor(), *layout, given.integers(Role::shape),
                                    given.dtype_or(DType::float32));
}

}  // namespace

std::vector<Operator> packing() {
  constexpr DTypes bytes{DType::uint8};
  constexpr DTypes words{DType::uint8, DType::uint32};
  const Parameter axis = keyword("axis", Role::axis, Form::integer, Int{-1});
  const Parameter width = keyword("bits", roles::code_bits, Form::integer, Value());
  const Parameter radix = keyword("radix", roles::code_radix, Form::integer, Value());
  const Parameter group = keyword("group_size", roles::codes_in_group, Form::integer, Value());
  // Empty tensors are specified, so these need none of a layer's caveats.
  return {
      {"DequantizePacked",
       {{29, dtypes::floats}},
       {operand("x").of(bytes), keyword("format", roles::block_format, Form::word),
        keyword("shape", Role::shape, Form::integers),
        keyword("output_dtype", Role::dtype, Form::dtype_code, DType::float32)},
       {layer_family("packed_blocks"), "dequantize_packed", dequantized_blocks}},
      {"Pack",
       {{29, words}},
       {operand("X").of(bytes), axis, width, radix, group,
        keyword("output_type", Role::dtype, Form::dtype_code, DType::uint8)},
       {layer_family("pack_codes"), "pack_codes", packed_codes}},
      {"Unpack",
       {{29, words}},
       {operand("X"), Parameter{"count", roles::code_count, Form::constant_tensor}, axis, width,
        radix, group},
       {layer_family("pack_codes"), "unpack_codes", unpacked_codes}},
  };
}

}  // namespace tensorproof::onnx
