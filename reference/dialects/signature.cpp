#include "reference/dialects/signature.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <utility>

#include "reference/core/dtype_names.hpp"

namespace tensorproof {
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

struct FormCheck {
  bool fits;
  std::string_view wanted;
};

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

FormCheck check(const Parameter& parameter, const Value& value) {
  const bool undefined =  // 0 is ONNX's code for no dtype
      parameter.form == Form::dtype_code && value.is<Int>() && value.as<Int>() == 0;
  const bool omitted =
      (value.is<Null>() || undefined) && parameter.fallback && parameter.fallback->is<Null>();
  return omitted ? FormCheck{true} : check(parameter.form, value);
}

/// Hands `take` each parameter that `call` gives, with the values given for it.
template <typename SomeCall, typename Take>
void match(const Signature& signature, SomeCall& call, const Take& take) {
  std::span rest(call.inputs);
  std::vector<std::string> keywords;
  for (const Parameter& parameter : signature) {
    if (parameter.passing == Passing::output_count) continue;
    const bool by_keyword = parameter.passing != Passing::position;
    if (by_keyword) keywords.emplace_back(parameter.name);
    const auto attr = by_keyword ? call.attrs.find(keywords.back()) : call.attrs.end();
    const bool by_position = parameter.passing != Passing::keyword && !rest.empty();
    const bool spread =
        parameter.form == Form::spread_integers && by_position && !rest[0].template is<List>();
    if (by_position && attr != call.attrs.end()) {
      refuse(in_quotes(parameter.name), " is given both in inputs and in attrs");
    }
    if (parameter.count == Count::variadic || spread) {
      take(parameter, std::exchange(rest, {}), true);
    } else if (by_position) {
      take(parameter, std::exchange(rest, rest.subspan(1)).first(1), false);
    } else if (attr != call.attrs.end()) {
      take(parameter, std::span(&attr->second, 1), false);
    } else {
      take(parameter, rest.first(0), false);
    }
  }
  for (const auto& [key, value] : call.attrs) {
    if (std::ranges::find(keywords, key) == keywords.end()) {
      refuse("attrs: ", call.op, " takes no ", in_quotes(key), suggestion(key, keywords));
    }
  }
  if (!rest.empty()) {
    refuse("inputs: ", call.op, " takes at most ", call.inputs.size() - rest.size(), ", found ",
           call.inputs.size());
  }
}

/// Recipes give integers as a list; each form has its own way to hold them.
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

/// The inverse of `in_form`, for the codes.
Value decoded(Form form, const Value& value) {
  const Int* code = value.find<Int>();
  if (code != nullptr && form == Form::flag_code) return *code != 0;
  if (code != nullptr && form == Form::dtype_code && *code == 0) return {};
  const auto dtype =
      code != nullptr && form == Form::dtype_code ? dtype_of_code(*code) : std::nullopt;
  return dtype ? Value(*dtype) : value;
}

void drop_trailing_nulls(List& values) {
  while (!values.empty() && values.back().is<Null>()) values.pop_back();
}

void bind_parameter(const Parameter& parameter, const Value& value, const std::string& op,
                    Arguments& arguments) {
  if (parameter.count != Count::one && !value.is<List>()) {
    refuse(in_quotes(parameter.name), " of ", op, " must be one list that holds them all");
  }
  for (const Value& item : parameter.count == Count::one ? List(1, value) : value.as<List>()) {
    const auto [fits, wanted] = check(parameter, item);
    if (!fits) refuse(in_quotes(parameter.name), " of ", op, " must be ", wanted);
    if (parameter.role == Role::operand) {
      arguments.operands.push_back(item);
    } else {
      arguments.settings.emplace(parameter.role, decoded(parameter.form, item));
    }
  }
}

/// What `arguments` give for `parameter`, taking from the front of `operands`.
List values_for(const Parameter& parameter, const Arguments& arguments,
                std::span<const Value>& operands) {
  if (parameter.role != Role::operand) {
    const auto found = arguments.settings.find(parameter.role);
    return found == arguments.settings.end() ? List()
                                             : List(1, in_form(parameter.form, found->second));
  }
  const std::size_t count =
      parameter.count == Count::one ? std::min<std::size_t>(1, operands.size()) : operands.size();
  const auto taken = std::exchange(operands, operands.subspan(count)).first(count);
  return count == 1 && taken[0].is<Null>() ? List() : List(taken.begin(), taken.end());
}

bool takes_dtype_alone(Form form) {
  return form == Form::dtype || form == Form::dtype_or_null || form == Form::dtype_code ||
         form == Form::typed || form == Form::typed_or_scalar;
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

}  // namespace

const Parameter* find_parameter(const Signature& signature, Role role) {
  const auto found = std::ranges::find(signature, role, &Parameter::role);
  return found == signature.end() ? nullptr : &*found;
}

const Parameter* operand_parameter(const Signature& signature, std::size_t index) {
  for (const Parameter& parameter : signature) {
    if (parameter.role != Role::operand) continue;
    if (parameter.count != Count::one || index-- == 0) return &parameter;
  }
  return nullptr;
}

bool Arguments::has(Role role) const {
  return settings.contains(role) && !settings.at(role).is<Null>();
}

std::vector<Tensor> Arguments::tensors() const {
  std::vector<Tensor> all;
  all.reserve(operands.size());
  for (const Value& operand : operands) {
    if (!operand.is<Null>()) all.push_back(as_tensor(operand));
  }
  return all;
}

std::optional<Tensor> Arguments::operand(std::size_t index) const {
  if (index >= operands.size() || operands[index].is<Null>()) return std::nullopt;
  return as_tensor(operands[index]);
}

bool Arguments::has_data() const { return std::ranges::all_of(tensors(), &Tensor::has_data); }

std::int64_t Arguments::integer(Role role) const { return integers(role).front(); }

std::vector<std::int64_t> Arguments::integers(Role role) const {
  return integers_of(settings.at(role));
}

DType Arguments::dtype_or(DType fallback) const {
  return has(Role::dtype) ? settings.at(Role::dtype).as<DType>() : fallback;
}

std::vector<std::int64_t> integers_of(const Value& value) {
  if (const auto* tensor = value.find<Tensor>()) {
    require(tensor->dtype() == DType::int64 && rank(tensor->shape()) == 1,
            rules::index_tensor_form);
    return {tensor->integers().begin(), tensor->integers().end()};
  }
  std::vector<std::int64_t> integers;
  const std::span whole(&value, 1);
  for_each_leaf(whole, [&](const Value& item) {
    integers.push_back(static_cast<std::int64_t>(item.as<Int>()));
  });
  return integers;
}

Arguments bind_arguments(const Signature& signature, const Call& call) {
  Arguments arguments;
  std::optional<std::string_view> missing;
  match(signature, call, [&](const Parameter& parameter, std::span<const Value> given, bool many) {
    if (!given.empty() || many) {
      bind_parameter(parameter, many ? Value(List(given.begin(), given.end())) : given.front(),
                     call.op, arguments);
    } else if (!parameter.fallback) {
      missing = missing.value_or(parameter.name);
    } else if (parameter.role == Role::operand) {
      arguments.operands.emplace_back();
    }
  });
  if (missing) refuse(call.op, " needs the argument ", in_quotes(*missing));
  drop_trailing_nulls(arguments.operands);
  if (std::ranges::count(signature, Passing::output_count, &Parameter::passing) > 0) {
    arguments.settings[Role::outputs] = Int{call.n_outputs};
  } else if (call.n_outputs != 1) {
    refuse("n_outputs: ", call.op, " takes no count of outputs");
  }
  return arguments;
}

Arguments with_fallbacks(const Signature& signature, Arguments arguments) {
  std::size_t operands = 0;
  for (const Parameter& parameter : signature) {
    operands += parameter.role == Role::operand ? 1 : 0;
    if (!parameter.fallback) continue;
    if (parameter.role != Role::operand) {
      arguments.settings.try_emplace(parameter.role, *parameter.fallback);
    } else if (arguments.operands.size() < operands) {
      arguments.operands.resize(operands);
    }
  }
  return arguments;
}

std::optional<Call> spell(const Signature& signature, const Arguments& arguments, Call call) {
  call.inputs.clear();
  call.attrs.clear();
  for (const auto& [role, value] : arguments.settings) {
    if (find_parameter(signature, role) == nullptr) return std::nullopt;
  }
  std::span<const Value> operands(arguments.operands);
  List skipped;  // the fallbacks of omitted positions, which a later one needs before it
  for (const Parameter& parameter : signature) {
    List values = values_for(parameter, arguments, operands);
    const auto fits = [&](const Value& value) { return check(parameter, value).fits; };
    const bool omitted = values.empty() && parameter.count == Count::one;
    if ((omitted && !parameter.fallback) || !std::ranges::all_of(values, fits)) return std::nullopt;
    if (parameter.count == Count::list) values = List(1, Value(values));
    const Value first = values.empty() ? parameter.fallback.value_or(Value()) : values.front();
    if (parameter.passing == Passing::output_count) {
      call.n_outputs = static_cast<int>(first.as<Int>());
    } else if (parameter.passing == Passing::keyword ||
               parameter.passing == Passing::keyword_or_position) {
      if (!omitted) call.attrs[std::string(parameter.name)] = first;
    } else if (omitted) {
      skipped.push_back(first);
    } else {
      values.insert(values.begin(), skipped.begin(), skipped.end());
      skipped.clear();
      call.inputs.insert(call.inputs.end(), values.begin(), values.end());
    }
  }
  return operands.empty() ? std::optional(std::move(call)) : std::nullopt;
}

Call tidy(const Signature& signature, Call call) {
  match(signature, call, [&](const Parameter& parameter, std::span<Value> given, bool /*many*/) {
    for_each_leaf(given, [&](Value& value) { tidy_value(parameter.form, call.mode, value); });
  });
  return call;
}

}  // namespace tensorproof
