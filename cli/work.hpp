#pragma once

#include <optional>
#include <set>
#include <string>

#include "generator/selection.hpp"
#include "schemas/protocol.hpp"
#include "schemas/suite.hpp"

namespace tensorproof {

/// What is to be run.
struct Work {
  CaseSource cases;
  std::optional<std::size_t> count;
  SuiteOrigin origin{};
  std::set<std::string> ops{};  ///< all that a given suite has, selected or not
};

/// Reads the whole suite first, so that a fault in it is found before the backend starts.
Work work_of_suite(const Path& suite, const Selection& selection);

/// Cases that are generated as they are needed, in the adapter's dialect and modes.
Work work_for_adapter(const Hello& hello, Selection selection);

}  // namespace tensorproof
