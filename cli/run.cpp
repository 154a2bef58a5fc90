#include "cli/run.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <ctime>
#include <iomanip>
#include <iostream>

#include "cli/adapter_flags.hpp"
#include "cli/catalog.hpp"
#include "cli/progress.hpp"
#include "cli/run_baseline.hpp"
#include "cli/selection_flags.hpp"
#include "cli/work.hpp"
#include "reference/dialects/registry.hpp"
#include "runners/harness/interrupt.hpp"
#include "runners/harness/run_cases.hpp"
#include "runners/report/reports.hpp"
#include "runners/report/summary.hpp"
#include "schemas/out_folder.hpp"

namespace tensorproof {
namespace {

constexpr std::size_t log_limit = std::size_t{1} << 20U;

/// Keeps the first MiB that adapters print. A log is known for ours only by the results beside it.
Log log_in(const Path& out) {
  using enum OutputFile::Earlier;
  return [file = std::make_shared<OutputFile>(out / "adapter.log",
                                              exists(out / results_name) ? dropped : kept),
          size = std::make_shared<std::atomic<std::size_t>>(0)](std::string_view bytes) {
    const std::size_t before = size->fetch_add(bytes.size());
    if (before < log_limit) file->append(bytes.substr(0, log_limit - before));
  };
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  return text(std::put_time(gmtime_r(&now, &parts), "%FT%TZ"));
}

/// Runs the work and writes results.jsonl. What stops it midway is returned, not thrown, so that
/// the results so far can make a report.
std::exception_ptr record_results(const CommandLine& line, const Selection& selection,
                                  const AdapterChoice& adapter, std::optional<Work> work,
                                  RunBaseline& baseline) {
  const auto start = std::chrono::steady_clock::now();
  const std::size_t jobs = read_jobs(line, 1);
  Examiner first = adapter.start();
  const Hello& hello = first.hello();
  if (line.one("dialect").value_or(hello.dialect) != hello.dialect) {
    refuse("--dialect: ", hello.name, " speaks ", hello.dialect);
  }
  const std::vector<std::string> variants = read_variants(line, hello);
  if (!work) work = work_for_adapter(hello, selection);
  baseline.require_operators(hello.dialect, work->ops);

  const Path path = Path(line.required("out")) / results_name;
  write_file(
      path, results_line(ResultsHeader{
                hello, adapter.launch, utc_now(), selection_text(selection, !line.has("suite")),
                line.has("shard") ? text(selection.shard.index, "/", selection.shard.count)
                                  : work->origin.shard,
                line.has("strict"), catalog_of(hello.dialect),
                line.has("suite") ? std::nullopt : std::optional(selection.seed), work->origin.name,
                variants == hello.variants ? std::vector<std::string>() : variants}));
  const OutputFile results(path, OutputFile::Earlier::kept);
  try {
    Progress progress(work->cases, work->count);
    run_cases(
        work->cases, variants, first, adapter.settings, jobs, [&](std::vector<ResultRow>& rows) {
          std::string lines;
          for (ResultRow& row : rows) {
            row.known = baseline.excuses(row);
            lines += results_line(row);
          }
          results.append(lines);
          progress.advance(
              std::ranges::any_of(rows, [](const ResultRow& row) { return row.fails_run(false); })
                  ? 1
                  : 0);
        });
  } catch (const Untestable& cause) {
    return std::make_exception_ptr(
        Untestable(text("the adapter did not start again: ", cause.what())));
  } catch (...) {
    return std::current_exception();
  }
  const Seconds elapsed = std::chrono::steady_clock::now() - start;
  results.append(results_line(ResultsEnd{elapsed.count(), baseline.changes()}));
  return nullptr;
}

}  // namespace

Exit run_backend(const CommandLine& line, std::ostream& summary) {
  const Path out = line.required("out");
  const Selection selection = read_selection(line);
  AdapterChoice adapter = read_adapter(line);
  RunBaseline baseline(line, selection);
  std::optional<Work> work;
  if (const auto suite = line.one("suite")) {
    work = work_of_suite(*suite, selection);
  } else if (adapter.backend != nullptr) {
    selected_operators(find_dialect(adapter.backend->dialect), selection);
  }

  const Descriptor claim = claim_for_reports(out);
  require_own(out, std::array{MarkedFile{results_name, R"({"format":1,"backend":)"}});
  adapter.settings.log = log_in(out);
  watch_for_interrupts();
  const std::exception_ptr stopped_by = [&] {
    const StrayKiller killer;
    return record_results(line, selection, adapter, std::move(work), baseline);
  }();

  std::vector<Analysis> runs;
  runs.push_back(analyse_alone(out));
  write_reports(runs, out);
  summary << terminal_summary(runs) << "Report: " << (out / "report.html").string() << '\n';
  if (stopped_by) std::rethrow_exception(stopped_by);
  const Analysis& done = runs.front();
  done.require_support();
  baseline.update_if_asked(out, done);
  return done.fails() ? Exit::failures : Exit::fine;
}

Command run_command() {
  return {"run",
          "(--backend NAME | --adapter 'COMMAND') [--suite DIR] [SELECTION] --out DIR",
          "Put vectors to a backend, judge its answers and write reports.",
          0,
          0,
          adapter_flags() +
              Flags{variant_flag(),
                    {"suite", "DIR", "a suite or a vector file (default: generate as it goes)"},
                    {"out", "DIR", "the folder for results and reports"},
                    {"jobs", "N", "adapter processes (default 1)"},
                    {"baseline", "FILE", "known failures; only a change from them fails the run"},
                    {"update-baseline", "", "write this run's failures to the baseline"},
                    {"strict", "", "let warnings fail the run"},
                    {"dialect", "D", "check that the adapter speaks this dialect"}} +
              selection_flags(),
          [](const CommandLine& line) { return run_backend(line, std::cout); }};
}

}  // namespace tensorproof
