#include "generator/shrink.hpp"

#include <algorithm>
#include <iostream>

#include "cli/adapter_flags.hpp"
#include "cli/catalog.hpp"
#include "generator/complete.hpp"
#include "runners/harness/interrupt.hpp"
#include "runners/report/case_text.hpp"
#include "runners/report/repro.hpp"
#include "schemas/suite.hpp"

namespace tensorproof {
namespace {

/// The case's most harmful row, among the variants asked for.
ResultRow find_fault(const Path& results, const std::string& id,
                     const std::set<std::string>& variants) {
  std::optional<ResultRow> worst;
  read_results(results, [&](ResultRow row) {
    if (row.id != id || (!variants.empty() && !variants.contains(row.variant))) return;
    if (!worst || row.verdict < worst->verdict) worst = std::move(row);
  });
  if (!worst) refuse(results.string(), ": has no case ", in_quotes(id));
  if (!worst->is_fault()) refuse(id, " did not fail in that run; its verdict is ", worst->verdict);
  return *worst;
}

Exit shrink_main(const CommandLine& line) {
  const Path out = line.required("out");
  const AdapterChoice adapter = read_adapter(line);
  const ResultRow original =
      find_fault(line.positional.front(), line.required("case"), line.listed("variant"));
  const Case start = complete(*original.vector);

  const StrayKiller killer;
  watch_for_interrupts();
  Examiner examiner = adapter.start();
  const auto examine = [&](const Case& vector) {
    return make_row(std::make_shared<const Case>(vector), original.variant,
                    examiner.examine(vector, original.variant));
  };
  ResultRow smallest = examine(start);
  if (smallest.verdict != original.verdict) {
    refuse(original.id, " was ", original.verdict, " in variant ", original.variant,
           ", but this backend gives ", smallest.verdict, "; there is nothing to shrink");
  }
  const SuiteWriter suite(out);
  require_own_repro(out, "repro");
  std::size_t calls = 0;
  try {
    shrink(start, [&](const Case& candidate) {
      ResultRow row = examine(candidate);
      ++calls;
      const bool same = row.verdict == original.verdict && row.stage == smallest.stage &&
                        row.severity() <= smallest.severity() && row.repeated.value_or(true);
      if (same) smallest = std::move(row);
      return same;
    });
  } catch (const Interrupted&) {
    std::cout << "Interrupted; this is the smallest case so far.\n";
  }

  suite.finish(suite.write("case", [&](const CaseSink& sink) { sink(*smallest.vector); }, true));
  const ResultsHeader header{.backend = examiner.hello(),
                             .launch = adapter.launch,
                             .catalog = catalog_of(start.call.dialect)};
  const Repro repro = write_repro(out, "repro", header, smallest);
  std::cout << printable(text("Shrank ", call_line(start.call), " in ", counted(calls, "call"),
                              " to\n\n", case_text(*smallest.vector, header.catalog, 256),
                              row_text(smallest, 256)))
            << "\nSuite: " << out.string() << "\nRepro: " << (out / repro.path).string() << '\n';
  stop_if_interrupted();
  return Exit::fine;
}

}  // namespace

Command shrink_command() {
  return {"shrink",
          "RESULTS_DIR --case ID (--backend NAME | --adapter 'COMMAND') --out DIR",
          "Make a failing case as small as the live backend allows.",
          1,
          1,
          Flags{{"case", "ID", "a case that failed in those results"},
                {"out", "DIR", "the folder for the one-case suite and its repro"}} +
              adapter_flags() + Flags{variant_flag()},
          shrink_main};
}

}  // namespace tensorproof
