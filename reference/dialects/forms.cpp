#include "reference/dialects/forms.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/core/dtype_names.hpp"

namespace tensorproof::forms {
namespace {

bool is_index(const Value& value) {
  return value.is<Int>() && value.as<Int>() >= INT64_MIN && value.as<Int>() <= INT64_MAX;
}

bool is_index_list(const Value& value) {
  return value.is<List>() && std::ranges::all_of(value.as<List>(), is_index);
}

template <typename Item>
bool is_list_of(const Value& value) {
  return value.is<List>() && std::ranges::all_of(value.as<List>(), &Value::is<Item>);
}

bool is_kind(const Value& value) { return value.is<DType>() || value.is<std::string>(); }
bool holds_scalars(const Value& value) {
  return value.is<List>() ? std::ranges::all_of(value.as<List>(), holds_scalars) : is_scalar(value);
}

/// onnx.proto's `TensorProto.DataType`.
constexpr auto dtype_codes = std::to_array<std::pair<int, DType>>({{1, DType::float32},
                                                                   {2, DType::uint8},
                                                                   {3, DType::int8},
                                                                   {4, DType::uint16},
                                                                   {5, DType::int16},
                                                                   {6, DType::int32},
                                                                   {7, DType::int64},
                                                                   {9, DType::boolean},
                                                                   {10, DType::float16},
                                                                   {11, DType::float64},
                                                                   {12, DType::uint32},
                                                                   {13, DType::uint64},
                                                                   {16, DType::bfloat16},
                                                                   {17, DType::float8_e4m3fn},
                                                                   {18, DType::float8_e4m3fnuz},
                                                                   {19, DType::float8_e5m2},
                                                                   {20, DType::float8_e5m2fnuz},
                                                                   {21, DType::uint4},
                                                                   {22, DType::int4},
                                                                   {23, DType::float4_e2m1fn},
                                                                   {24, DType::float8_e8m0fnu},
                                                                   {25, DType::uint2},
                                                                   {26, DType::int2},
                                                                   {27, DType::float6_e2m3fn},
                                                                   {28, DType::float6_e3m2fn}});

std::optional<DType> dtype_of_code(Int code) {
  const auto* found = std::ranges::find(dtype_codes, code, &std::pair<int, DType>::first);
  return found == dtype_codes.end() ? std::nullopt : std::optional(found->second);
}

FormCheck check(Form form, const Value& value) {
  switch (form) {
    case Form::tensor:
      return {tensor_dtype(value).has_value(), "a tensor"};
    case Form::tensor_or_scalar:
      return {tensor_dtype(value) || is_scalar(value), "a tensor or a scalar"};
    case Form::scalar:
      return {is_scalar(value), "a scalar"};
    case Form::integer:
      return {is_index(value), "a 64-bit integer"};
    case Form::integer_or_null:
      return {is_index(value) || value.is<Null>(), "a 64-bit integer or null"};
    case Form::integers:
    case Form::spread_integers:
      return {is_index_list(value), "a list of 64-bit integers"};
    case Form::integer_or_integers:
      return {is_index(value) || is_index_list(value), "a 64-bit integer or a list of them"};
    case Form::index_tensor:
      return {value.is<Tensor>() && value.as<Tensor>().has_data(),
              R"(a tensor with data, such as {"dtype": "int64", "shape": [1], "data": [0]})"};
    case Form::constant_tensor:
      return {value.is<Tensor>() && value.as<Tensor>().has_data(), "a tensor with data"};
    case Form::nested:
      return {holds_scalars(value) || (value.is<Tensor>() && value.as<Tensor>().has_data()),
              "a tensor with data, a scalar, or lists of scalars"};
    case Form::flag:
      return {value.is<bool>(), "true or false"};
    case Form::flag_code:
      return {value.is<Int>() && (value.as<Int>() == 0 || value.as<Int>() == 1), "0 or 1"};
    case Form::real:
      return {value.is<double>(), "a float"};
    case Form::reals:
      return {is_list_of<double>(value), "a list of floats"};
    case Form::real_or_reals:
      return {value.is<double>() || is_list_of<double>(value), "a float or a list of them"};
    case Form::word:
      return {value.is<std::string>(), "a string"};
    case Form::words:
      return {is_list_of<std::string>(value), "a list of strings"};
    case Form::integers_or_word:
      return {is_index(value) || is_index_list(value) || value.is<std::string>(),
              "a 64-bit integer, a list of them, or a string"};
    case Form::dtype_code:
      return {value.is<Int>() && dtype_of_code(value.as<Int>()),
              "the TensorProto.DataType of a bool, integer or float, such as 1 for float32"};
    case Form::dtype:
      return {value.is<DType>(), R"(a dtype, such as {"dtype": "float32"})"};
    case Form::typed:
      return {value.is<DType>() || value.is<Tensor>(), "a dtype or a tensor"};
    case Form::typed_or_scalar:
      return {value.is<DType>() || value.is<Tensor>() || is_scalar(value),
              "a dtype, a tensor or a scalar"};
    case Form::dtype_kinds:
      return {value.is<List>() ? std::ranges::all_of(value.as<List>(), is_kind) : is_kind(value),
              "a dtype, a string or a list of those"};
    case Form::dtype_or_null:
      return {value.is<DType>() || value.is<Null>(), R"(a dtype, such as {"dtype": "float32"})"};
  }
  return {};
}

bool takes_dtype_alone(Form form) {
  return form == Form::dtype || form == Form::dtype_or_null || form == Form::dtype_code ||
         form == Form::typed || form == Form::typed_or_scalar;
}

}  // namespace

FormCheck check(const Parameter& parameter, const Value& value) {
  const bool undefined =  // 0 is ONNX's code for no dtype
      parameter.form == Form::dtype_code && value.is<Int>() && value.as<Int>() == 0;
  const bool omitted =
      (value.is<Null>() || undefined) && parameter.fallback && parameter.fallback->is<Null>();
  return omitted ? FormCheck{true} : check(parameter.form, value);
}

Value in_form(Form form, const Value& value) {
  const auto* list = value.find<List>();
  if (form == Form::flag_code && value.is<bool>()) return Int{value.as<bool>() ? 1 : 0};
  if (form == Form::dtype_code && value.is<DType>()) {
    for (const auto& [code, dtype] : dtype_codes) {
      if (dtype == value.as<DType>()) return Int{code};
    }
  }
  if (form == Form::constant_tensor && value.is<Tensor>()) return value.as<Tensor>().as_const();
  if ((form == Form::index_tensor || form == Form::constant_tensor) && is_index_list(value)) {
    return Tensor(DType::int64, {std::ssize(*list)},
                  [&](std::size_t i) { return (*list)[i].as<Int>(); })
        .as_const();
  }
  return form == Form::integer && list != nullptr && list->size() == 1 ? list->front() : value;
}

Value decoded(Form form, const Value& value) {
  const Int* code = value.find<Int>();
  if (code != nullptr && form == Form::flag_code) return *code != 0;
  if (code != nullptr && form == Form::dtype_code && *code == 0) return {};
  const auto dtype =
      code != nullptr && form == Form::dtype_code ? dtype_of_code(*code) : std::nullopt;
  return dtype ? Value(*dtype) : value;
}

void tidy_value(Form form, Mode mode, Value& value) {
  if (form == Form::nested) return;
  if (takes_dtype_alone(form) && value.is<std::string>()) {
    value = typed_dtype(value.as<std::string>());
  }
  const bool floats = form == Form::real || form == Form::reals || form == Form::real_or_reals;
  if (floats && value.is<Int>()) value = static_cast<double>(value.as<Int>());
  if (form == Form::flag_code || form == Form::dtype_code) value = in_form(form, value);
  const bool data = form == Form::tensor || form == Form::tensor_or_scalar;
  const auto* real = value.find<double>();
  if (real != nullptr && !data && form != Form::scalar && form != Form::typed_or_scalar &&
      !floats && std::abs(*real) <= 0x1p53 && *real == std::trunc(*real)) {
    value = static_cast<Int>(*real);
  }
  const auto* tensor = value.find<Tensor>();
  if (tensor == nullptr || mode != Mode::shape || tensor->is_const()) return;
  value = data ? Value(SymbolicTensor{tensor->dtype(), symbolic(tensor->shape())})
               : Value(tensor->as_const());
}

}  // namespace tensorproof::forms
