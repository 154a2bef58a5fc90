#include <atomic>
#include <future>
#include <iostream>
#include <thread>

#include "cli/selection_flags.hpp"
#include "generator/complete.hpp"
#include "reference/dialects/registry.hpp"
#include "schemas/suite.hpp"

namespace tensorproof {
namespace {

Manifest generate_dialect(const CommandLine& line, const Selection& selection, const Path& out) {
  const Dialect& dialect = find_dialect(line.required("dialect"));
  const std::vector<std::string> ops = selected_operators(dialect, selection);
  const std::size_t jobs = read_jobs(line, std::max(1U, std::thread::hardware_concurrency()));

  // Each operator has files of its own, so the bytes do not depend on which thread writes them.
  const SuiteWriter suite(out);
  std::vector<Manifest> parts(ops.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    try {
      for (std::size_t i = next++; i < ops.size(); i = next++) {
        parts[i] = suite.write(text(dialect.name, "/", ops[i]),
                               generated_cases(dialect, {ops[i]}, selection));
      }
    } catch (...) {
      next = ops.size();  // so that a full disk stops the others too
      throw;
    }
  };
  // This thread is one of the jobs: memory is quicker to get in a process that has no other.
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(jobs, ops.size())) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& other : others) other.get();
  Manifest files;
  for (const Manifest& part : parts) files.insert(files.end(), part.begin(), part.end());
  if (files.empty()) require_cases(dialect, selection);
  suite.finish(files, [&](JsonWriter& json) {
    json.field("dialect", dialect.name).field("selection", selection_text(selection, true));
    json.field_if("shard", line.one("shard"));
  });
  return files;
}

Manifest generate_from(const CommandLine& line, const Selection& selection, const Path& out) {
  if (line.has("tier") || line.has("seed")) refuse("--tier and --seed do not go with --from");
  read_jobs(line, 1);
  const Path from = line.required("from");
  const std::string content = read_file(from);
  Selector selector(selection);
  const auto cases = [&](const CaseSink& sink) {
    read_typed_calls(from, content, [&](const Case& written) {
      if (Case vector = complete(written); selector.admits(vector)) sink(std::move(vector));
    });
  };
  const SuiteWriter suite(out);
  Manifest files = suite.write("cases", cases, true);
  if (!selector.has_any()) within([&] { refuse_empty(selection, false); }, from.string());
  suite.finish(files);
  return files;
}

Exit generate_main(const CommandLine& line) {
  const auto generate = line.either("dialect", "from") == "from" ? generate_from : generate_dialect;
  const Path out = line.required("out");
  const Manifest files = generate(line, read_selection(line), out);
  std::cout << "Wrote " << counted(count_cases(files), "case") << " in "
            << counted(files.size(), "file") << " to " << out.string() << '\n';
  return Exit::fine;
}

}  // namespace

Command generate_command() {
  return {"generate",
          "(--dialect D | --from FILE) [SELECTION] --out DIR",
          "Write a suite of test vectors.",
          0,
          0,
          Flags{{"dialect", "D", "onnx, array-api, torch or paddle"},
                {"from", "FILE", "your own calls; the reference fills in the rest"},
                {"out", "DIR", "the suite's folder"},
                {"jobs", "N", "threads (default: one for each core)"}} +
              selection_flags(),
          generate_main};
}

}  // namespace tensorproof
