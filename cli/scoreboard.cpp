#include "runners/report/scoreboard.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "cli/adapter_flags.hpp"
#include "cli/run.hpp"
#include "cli/selection_flags.hpp"
#include "cli/survey.hpp"
#include "reference/dialects/registry.hpp"
#include "runners/report/reports.hpp"
#include "runners/report/summary.hpp"

namespace tensorproof {
namespace {

/// Some backend always hangs on something.
constexpr Patience scoreboards_patience{.call = 20};

void require_known_operators(const Selection& selection) {
  std::vector<std::string> known;
  for (const Dialect& dialect : dialects()) {
    std::ranges::copy(operator_names(dialect), std::back_inserter(known));
  }
  for (const std::string& op : selection.ops) {
    if (std::ranges::count(known, op) == 0)
      refuse("no operator ", in_quotes(op), " in any dialect", suggestion(op, known));
  }
}

/// The flags of one backend's run. It is `Untestable` if they select nothing in its dialect.
CommandLine flags_of_run(const CommandLine& board, const Backend& backend, const Hello& hello) {
  CommandLine line = for_backend(board, backend);
  line.given["out"] = {Path(board.required("out")) / backend.name};
  if (!board.has("all-variants")) line.given["variant"] = {hello.variants.front()};

  const Dialect& dialect = find_dialect(backend.dialect);
  Selection selection = read_selection(board);
  if (board.has("op")) {
    const std::vector<std::string> own = operator_names(dialect);
    std::erase_if(selection.ops, [&](const auto& op) { return std::ranges::count(own, op) == 0; });
    if (selection.ops.empty()) throw Untestable(text("--op names nothing in ", dialect.name));
    line.given["op"] = {selection.ops.begin(), selection.ops.end()};
  }
  if (selection.modes.empty()) selection.modes = declared_modes(hello);
  try {
    require_cases(dialect, selection);
  } catch (const Refusal& empty) {
    throw Untestable(empty.what());
  }
  return line;
}

Exit scoreboard_main(const CommandLine& typed) {
  CommandLine line = typed;
  line.given.try_emplace("tier", 1, "smoke");
  line.given.try_emplace("timeout", 1, text(scoreboards_patience.call));
  const Path out = line.required("out");
  const Selection selection = read_selection(line);
  require_known_operators(selection);
  const std::vector<Presence> present = survey(line);
  const Descriptor claim = claim_for_reports(out);
  require_own(out, scoreboard_files);

  Scoreboard board{selection_text(selection, true)};
  std::vector<Path> results;
  for (const auto& [backend, hello, why_not] : present) {
    try {
      if (!hello) throw Untestable(why_not);
      const CommandLine flags = flags_of_run(line, *backend, *hello);
      std::cerr << "Running " << backend->name << " " << one_line(hello->version) << '\n';
      std::ostringstream in_its_report;
      run_backend(flags, in_its_report);
      results.emplace_back(flags.required("out"));
    } catch (const Untestable& cause) {
      board.absent.push_back({text(backend->name), cause.what(), install_command(*backend)});
    }
  }
  const std::string reasons = join(board.absent, "", [](const Absentee& one) {
    return text("\n  ", one.name, ": ", one_line(one.reason));
  });
  if (results.empty()) throw Untestable("no backend could be tested:" + reasons);

  board.runs = analyse(results);
  rank_runs(board.runs);
  write_reports(board.runs, out);
  std::cout << write_scoreboard(board, out) << "Report: " << (out / "report.html").string() << '\n';
  if (line.has("backend") && !board.absent.empty()) throw Untestable("not tested:" + reasons);
  return Exit::fine;
}

}  // namespace

Command scoreboard_command() {
  Flags selection = selection_flags();
  std::erase_if(selection,
                [](const Flag& one) { return one.name == "tier" || one.name == "shard"; });
  return {"scoreboard",
          "[--backend NAME,...] [SELECTION] --out DIR",
          "Run every built-in backend that is usable here, and set their scores side by side.",
          0,
          0,
          Flags{{"out", "DIR", "the folder for the scoreboard, and one in it for each backend"},
                {"backend", "NAME,...", "only these backends, each of which must be usable"},
                {"all-variants", "", "run every variant of a backend, and not only its first"},
                {"jobs", "N", "adapter processes (default 1)"},
                python_flag(),
                {"tier", "TIER", "smoke (default), standard or exhaustive"}} +
              selection + limit_flags(scoreboards_patience),
          scoreboard_main};
}

}  // namespace tensorproof
