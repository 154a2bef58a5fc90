#include "cli/run_baseline.hpp"

#include <algorithm>
#include <iostream>

#include "reference/dialects/registry.hpp"

namespace tensorproof {
namespace {

RunScope scope_of(const CommandLine& line, const Selection& selection) {
  RunScope scope{.filters = {.op = selection.ops,
                             .dtype = selection.dtypes,
                             .tag = selection.tags,
                             .variant = line.listed("variant")},
                 .sampled = selection.shard.count > 1 || selection.max_cases || selection.opset ||
                            !selection.ids.empty(),
                 .tier = line.has("suite") ? std::nullopt : std::optional(selection.tier),
                 .strict = line.has("strict")};
  for (const Mode mode : selection.modes) scope.filters.mode.emplace(name(mode));
  return scope;
}

}  // namespace

RunBaseline::RunBaseline(const CommandLine& line, const Selection& selection)
    : path_(line.one("baseline").value_or("")),
      updating_(line.has("update-baseline")),
      scope_(scope_of(line, selection)) {
  if (updating_ && path_.empty()) refuse("--update-baseline needs --baseline FILE");
  if (!path_.empty()) ledger_.emplace(read(), scope_);
}

Baseline RunBaseline::read() const {
  if (exists(path_)) return read_baseline(path_);
  if (!updating_) refuse(path_.string(), ": no such baseline; add --update-baseline to write one");
  return {};
}

void RunBaseline::require_operators(std::string_view dialect,
                                    const std::set<std::string>& of_suite) const {
  const auto spoken = std::ranges::find(dialects(), dialect, &Dialect::name);
  if (!ledger_ || spoken == dialects().end()) return;
  const std::vector<KnownEntry>& known = ledger_->baseline().known;
  for (std::size_t i = 0; i < known.size(); ++i) {
    for (const std::string& op : known[i].matcher.op) {
      if (known[i].cases || of_suite.contains(op)) continue;
      within([&] { find_entries(*spoken, op); }, path_.string(), ": known[", i, "].op");
    }
  }
}

bool RunBaseline::excuses(const ResultRow& row) {
  return updating_ ? row.fails_run(scope_.strict) : ledger_ && ledger_->observe(row);
}

std::optional<BaselineChanges> RunBaseline::changes() const {
  return ledger_ && !updating_ ? std::optional(ledger_->changes()) : std::nullopt;
}

void RunBaseline::update_if_asked(const Path& results, const Analysis& run) const {
  if (!updating_) return;
  // Read anew, to keep what a person or another shard has written while this run went on.
  const Descriptor turn = await_turn(path_, "{}\n");
  Ledger ledger(read(), scope_);
  read_results(results, [&](const ResultRow& row) { ledger.observe(row); });
  const auto copy = write_baseline(path_, ledger.updated(run.findings, run.header.backend));
  std::cout << "Updated " << path_.string() << '\n';
  if (copy) {
    std::cout << "Its comments are not carried over; move them from " << copy->string()
              << " into \"reason\".\n";
  }
}

}  // namespace tensorproof
