#include "reference/core/dtype_names.hpp"

#include <map>
#include <string>

namespace tensorproof {
namespace {

/// ONNX leaves out the underscore, and the suffix where only one dtype has those widths.
bool is_onnx_name(const std::string& word, DType narrow) {
  std::string joined(name(narrow));
  std::erase(joined, '_');
  return word == joined ||
         (!dtypes::float8s.contains(narrow) && word == joined.substr(0, joined.rfind("fn")));
}

}  // namespace

DType typed_dtype(std::string_view word) {
  static const std::map<std::string, std::string, std::less<>> aliases{
      {"float", "float32"},   {"single", "float32"},   {"double", "float64"},
      {"half", "float16"},    {"f16", "float16"},      {"f32", "float32"},
      {"f64", "float64"},     {"bf16", "bfloat16"},    {"fp16", "float16"},
      {"fp32", "float32"},    {"fp64", "float64"},     {"i8", "int8"},
      {"i16", "int16"},       {"i32", "int32"},        {"i64", "int64"},
      {"u8", "uint8"},        {"u16", "uint16"},       {"u32", "uint32"},
      {"u64", "uint64"},      {"long", "int64"},       {"short", "int16"},
      {"boolean", "bool"},    {"bool_", "bool"},       {"c64", "complex64"},
      {"c128", "complex128"}, {"cfloat", "complex64"}, {"cdouble", "complex128"},
      {"s8", "int8"},         {"s16", "int16"},        {"s32", "int32"},
      {"s64", "int64"},       {"ui8", "uint8"},        {"ui16", "uint16"},
      {"ui32", "uint32"},     {"ui64", "uint64"},      {"pred", "bool"},
      {"i1", "bool"}};
  // Alone, "int" has 32 bits in torch and 64 in NumPy.
  if (lowercase(word) == "torch.int") return DType::int32;
  std::string plain = lowercase(word.substr(word.rfind('.') + 1));
  if (plain.starts_with("tensor(") && plain.ends_with(')')) {
    plain = plain.substr(7, plain.size() - 8);
  }
  for (const DType dtype : dtypes::narrow_floats.list()) {
    if (is_onnx_name(plain, dtype)) return dtype;
  }
  const auto alias = aliases.find(plain);
  return named<DType>(alias == aliases.end() ? plain : alias->second, "dtype");
}

}  // namespace tensorproof
