#include "runners/export/export.hpp"

#include <iomanip>
#include <iostream>

#include "cli/selection_flags.hpp"
#include "runners/harness/interrupt.hpp"

namespace tensorproof {
namespace {

std::string omission_table(const Export& job) {
  std::ostringstream table;
  for (const auto& [omission, count] : job.left_out()) {
    table << '\n'
          << std::right << std::setw(9) << with_commas(count) << "  " << std::left << std::setw(15)
          << omission << explanation(omission);
  }
  return table.str();
}

/// A shard may come out empty, as long as another does not.
void require_exportable(const Export& job, const Path& suite, Selection selection,
                        ExportOptions options) {
  if (job.exported() > 0) return;
  bool selected = !job.left_out().empty();
  bool exportable = false;
  if (std::exchange(selection.shard, {}).count > 1) {
    suite_cases(suite, selection)([&](const Case& vector) {
      stop_if_interrupted();
      selected = true;
      exportable = can_export(vector, options);
      return !exportable;
    });
  }
  if (exportable) return;
  if (!selected) within([&] { refuse_empty(selection, false); }, suite.string());
  refuse(suite.string(), ": --format ", options.format, " can express none of the selected cases",
         omission_table(job));
}

Exit export_main(const CommandLine& line) {
  const ExportOptions options{named<ExportFormat>(line.required("format"), "format"),
                              line.has("strict")};
  if (options.strict && options.format != ExportFormat::onnx) {
    refuse("--strict goes with --format onnx; an npz file holds its level and both its bounds");
  }
  const Path suite = line.required("suite");
  const Path out = line.required("out");
  const Selection selection = read_selection(line);

  watch_for_interrupts();
  Export job(out, options);
  suite_cases(suite, selection)([&](const Case& vector) {
    stop_if_interrupted();
    job.add(vector);
    return true;
  });
  require_exportable(job, suite, selection, options);
  stop_if_interrupted();
  const std::optional<Path> edited = job.finish();

  std::size_t left_out = 0;
  for (const auto& [omission, count] : job.left_out()) left_out += count;
  std::cout << "Exported " << counted(job.exported(), "case") << " to " << out.string() << '\n';
  if (left_out > 0) {
    std::cout << "Left out " << counted(left_out, "case") << ", listed in "
              << (out / left_out_name).string() << ':' << omission_table(job) << '\n';
  }
  if (edited) {
    std::cout << "Kept what was edited since the earlier export, such as "
              << printable(edited->string()) << '\n';
  }
  return Exit::fine;
}

}  // namespace

Command export_command() {
  Flags filters = selection_flags();
  std::erase_if(filters,
                [](const Flag& flag) { return flag.name == "tier" || flag.name == "seed"; });
  return {"export",
          "--format onnx|npz --suite DIR [SELECTION] --out DIR",
          "Write a suite as golden data for ONNX's test runner or for NumPy.",
          0,
          0,
          Flags{{"format", "FORMAT", "onnx or npz"},
                {"suite", "DIR", "a suite or a vector file"},
                {"out", "DIR", "the folder for the data; an earlier export there is replaced"},
                {"strict", "", "with onnx, let the runner fail what `run` only warns of"}} +
              filters,
          export_main};
}

}  // namespace tensorproof
