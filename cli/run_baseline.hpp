#pragma once

#include <optional>

#include "cli/command.hpp"
#include "generator/selection.hpp"
#include "runners/report/analysis.hpp"
#include "runners/report/ledger.hpp"

namespace tensorproof {

/// What --baseline and --update-baseline do in a run. Without them, nothing.
class RunBaseline {
 public:
  RunBaseline(const CommandLine& line, const Selection& selection);

  /// Refuses an entry by hand that names an operator which neither the dialect nor the suite has.
  void require_operators(std::string_view dialect, const std::set<std::string>& of_suite) const;

  /// Whether the row is a known failure; in an update, whether it is about to be one.
  bool excuses(const ResultRow& row);

  [[nodiscard]] std::optional<BaselineChanges> changes() const;

  void update_if_asked(const Path& results, const Analysis& run) const;

 private:
  [[nodiscard]] Baseline read() const;

  Path path_;
  bool updating_;
  RunScope scope_;
  std::optional<Ledger> ledger_;
};

}  // namespace tensorproof
