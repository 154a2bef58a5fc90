#pragma once

#include <string_view>

#include "reference/dialects/signature.hpp"

/// Which values each form of parameter takes, and how it holds them.
namespace tensorproof::forms {

struct FormCheck {
  bool fits;
  std::string_view wanted;
};

FormCheck check(const Parameter& parameter, const Value& value);

/// Recipes give integers as a list; each form has its own way to hold them.
Value in_form(Form form, const Value& value);

/// The inverse of `in_form`, for the codes.
Value decoded(Form form, const Value& value);

/// One value's share of `tidy`.
void tidy_value(Form form, Mode mode, Value& value);

}  // namespace tensorproof::forms
