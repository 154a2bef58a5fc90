#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/dialects/operator.hpp"

namespace tensorproof {

const std::vector<Dialect>& dialects();

/// Each of these refuses a name that it does not know, and says what may have been meant.
const Dialect& find_dialect(std::string_view name);
const std::vector<const Operator*>& find_entries(const Dialect& dialect, std::string_view op);

std::vector<std::string> operator_names(const Dialect& dialect);

/// One version of one operator.
struct Definition {
  const Dialect* dialect;
  const Operator* op;
  const Version* version;

  /// A call of it, with no arguments yet.
  [[nodiscard]] Call call(Mode mode) const;
};

/// The version in force at the call's opset; without one, the newest.
Definition definition_of(const Call& call);

std::vector<Mode> modes_of(const Dialect& dialect, const Operator& op);

}  // namespace tensorproof
