#include <algorithm>
#include <iostream>

#include "cli/command.hpp"
#include "runners/report/reports.hpp"
#include "runners/report/summary.hpp"

namespace tensorproof {
namespace {

Exit report_main(const CommandLine& line) {
  const Path out = line.required("out");
  std::vector<Analysis> runs = analyse({line.positional.begin(), line.positional.end()});
  const Descriptor claim = claim_for_reports(out);
  write_reports(runs, out);
  std::cout << terminal_summary(runs) << "Report: " << (out / "report.html").string() << '\n';
  for (const Analysis& run : runs) {
    if (!run.repeated.empty()) refuse(run.repeated.front(), "; give each shard once");
  }
  if (!line.has("check")) return Exit::fine;
  for (const Analysis& run : runs) {
    if (run.incomplete.empty()) run.require_support();
  }
  return std::ranges::any_of(runs, &Analysis::fails) ? Exit::failures : Exit::fine;
}

}  // namespace

Command report_command() {
  return {"report",
          "RESULTS_DIR... [--check] --out DIR",
          "Write reports from results: runs side by side, shards merged.",
          1,
          SIZE_MAX,
          {{"out", "DIR", "the folder for the reports"},
           {"check", "", "exit as `run` would, and with 1 if a shard is missing or interrupted"}},
          report_main};
}

}  // namespace tensorproof
