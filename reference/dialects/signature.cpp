#include "reference/dialects/signature.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "reference/dialects/forms.hpp"

namespace tensorproof {
namespace {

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

void drop_trailing_nulls(List& values) {
  while (!values.empty() && values.back().is<Null>()) values.pop_back();
}

void bind_parameter(const Parameter& parameter, const Value& value, const std::string& op,
                    Arguments& arguments) {
  if (parameter.count != Count::one && !value.is<List>()) {
    refuse(in_quotes(parameter.name), " of ", op, " must be one list that holds them all");
  }
  const auto items = parameter.count == Count::one ? std::span(&value, 1) : value.as<List>();
  for (const Value& item : items) {
    const auto [fits, wanted] = forms::check(parameter, item);
    if (!fits) refuse(in_quotes(parameter.name), " of ", op, " must be ", wanted);
    if (parameter.role == Role::operand) {
      arguments.operands.push_back(item);
    } else {
      arguments.settings.emplace(parameter.role, forms::decoded(parameter.form, item));
    }
  }
}

/// What `arguments` give for `parameter`, taking from the front of `operands`.
List values_for(const Parameter& parameter, const Arguments& arguments,
                std::span<const Value>& operands) {
  if (parameter.role != Role::operand) {
    const auto found = arguments.settings.find(parameter.role);
    return found == arguments.settings.end()
               ? List()
               : List(1, forms::in_form(parameter.form, found->second));
  }
  const std::size_t count =
      parameter.count == Count::one ? std::min<std::size_t>(1, operands.size()) : operands.size();
  const auto taken = std::exchange(operands, operands.subspan(count)).first(count);
  return count == 1 && taken[0].is<Null>() ? List() : List(taken.begin(), taken.end());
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
  arguments.operands.reserve(call.inputs.size());
  std::optional<std::string_view> missing;
  match(signature, call, [&](const Parameter& parameter, std::span<const Value> given, bool many) {
    if (!given.empty() || many) {
      const Value all = many ? Value(List(given.begin(), given.end())) : Value();
      bind_parameter(parameter, many ? all : given.front(), call.op, arguments);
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
    const auto fits = [&](const Value& value) { return forms::check(parameter, value).fits; };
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
    for_each_leaf(given,
                  [&](Value& value) { forms::tidy_value(parameter.form, call.mode, value); });
  });
  return call;
}

}  // namespace tensorproof
