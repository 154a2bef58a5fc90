#include "tests/fuzz/targets.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <tuple>

#include <sys/mman.h>

#include "generator/complete.hpp"
#include "runners/harness/examiner.hpp"
#include "runners/report/case_text.hpp"
#include "runners/report/html.hpp"
#include "runners/report/ledger.hpp"
#include "runners/report/repro_script.hpp"
#include "runners/report/summary.hpp"
#include "runners/report/xml.hpp"
#include "schemas/vectors.hpp"

namespace tensorproof::fuzz {
namespace {

Path as_file(std::string_view content) {
  static const Path path = text("/proc/self/fd/", ::memfd_create("input", 0));
  OutputFile(path).append(content);
  return path;
}

/// What tensorproof writes, it must read.
template <typename Read>
void must_read_back(const Read& read) {
  try {
    read();
  } catch (const Refusal& refusal) {
    throw std::logic_error(text("what was written does not read back: ", refusal.what()));
  }
}

void use_case(const Case& vector) {
  const std::string json = case_json(vector);
  must_read_back([&] {
    read_json(json, Syntax::strict, [&](const Node& root) {
      if (case_json(read_case(root)) != json) refuse("it has changed: ", json);
    });
  });
  call_request(1, "default", vector.call);
  case_text(vector, {}, 64);
  size_of(vector.call);
}

void fuzz_vectors(std::string_view input) { read_vectors("input", input, use_case); }

/// A count or a dim in this range may be within the limits, and yet take minutes under ASan.
bool has_slow_number(const Call& call) {
  const auto slow = [](const Element& element) {
    const double size = std::abs(std::get<double>(convert(element, DType::float64)));
    return size > 300 && size <= static_cast<double>(max_elements);
  };
  List arguments = call.inputs;
  for (const auto& [key, value] : call.attrs) arguments.push_back(value);
  bool found = false;
  for_each_leaf(arguments, [&](const Value& value) {
    if (!value.is<Tensor>() && !is_scalar(value)) return;
    const Tensor tensor = as_tensor(value);
    for (const std::int64_t dim : tensor.shape()) found = found || slow(Int{dim});
    for (std::size_t i = 0; tensor.size() <= 8 && i < tensor.size(); ++i) {
      found = found || slow(tensor[i]);
    }
  });
  return found;
}

void fuzz_calls(std::string_view input) {
  read_typed_calls("input", input, [](const Case& written) {
    if (!has_slow_number(written.call)) use_case(complete(written));
  });
}

/// Three lines: an adapter's first reply, a case, and the reply to it.
void fuzz_replies(std::string_view input) {
  std::istringstream lines{std::string(input)};
  const auto next_line = [&] {
    std::string line;
    std::getline(lines, line);
    return line;
  };
  const Hello hello = read_first_reply(next_line());
  const auto vector = std::make_shared<Case>();
  read_json(next_line(), Syntax::strict, [&](const Node& root) { *vector = read_case(root); });
  exclusion(hello, vector->call);
  const Reply reply = read_reply(next_line(), 1, vector->call.mode);
  const ResultRow row = make_row(vector, "default", judge_as_promised(hello, *vector, reply));
  const Path results = as_file(results_line(ResultsHeader{hello}) + results_line(row));
  must_read_back([&] { read_results(results, [](const ResultRow& read) { row_text(read, 64); }); });
}

void fuzz_results(std::string_view input) {
  std::vector<Analysis> runs = analyse({as_file(input)});
  for (const Finding& finding : runs.front().findings) {
    repro_script(runs.front().header, finding.example());
    row_text(finding.example(), 64);
  }
  html_report(runs);
  junit_xml(runs);
  badge_svg(runs.front());
  markdown_summary(runs);
  terminal_summary(runs);
}

/// Holds a failure and a pass of each listed case against the baseline, and updates it.
void fuzz_baselines(std::string_view input) {
  const Baseline baseline = read_baseline(as_file(input));
  Ledger ledger(baseline, {.tier = Tier::standard});
  ResultRow row;
  row.op = "add";
  row.dtype = "float32";
  for (const KnownEntry& entry : baseline.known) {
    for (const std::string& id : entry.cases.value_or(std::set<std::string>{"none"})) {
      row.id = id;
      row.verdict = row.verdict == Verdict::pass ? Verdict::wrong_value : Verdict::pass;
      row.variant = entry.matcher.variant.empty() ? "default" : *entry.matcher.variant.begin();
      ledger.observe(row);
    }
  }
  std::ignore = ledger.changes();
  const Path updated = as_file(baseline_text(ledger.updated({}, {})));
  must_read_back([&] { read_baseline(updated); });
}

}  // namespace

Target find_target(std::string_view name) {
  static const std::map<std::string_view, Target> targets{{"vectors", fuzz_vectors},
                                                          {"calls", fuzz_calls},
                                                          {"replies", fuzz_replies},
                                                          {"results", fuzz_results},
                                                          {"baselines", fuzz_baselines}};
  return targets.at(name);
}

}  // namespace tensorproof::fuzz
