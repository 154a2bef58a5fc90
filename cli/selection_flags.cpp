#include "cli/selection_flags.hpp"

#include <climits>
#include <utility>

#include "generator/generate.hpp"
#include "reference/core/dtype_names.hpp"
#include "reference/dialects/registry.hpp"
#include "schemas/suite.hpp"

namespace tensorproof {
namespace {

Shard parse_shard(const std::string& word) {
  const std::size_t slash = word.find('/');
  if (slash == std::string::npos) refuse(in_quotes(word), " is not I/N, such as 1/4");
  const std::uint64_t count = parse_whole(word.substr(slash + 1), 1, INT_MAX);
  return {parse_whole(word.substr(0, slash), 1, count), count};
}

/// Ends the reading of a suite whose sink has had enough.
struct Enough : std::exception {};

}  // namespace

Flags selection_flags() {
  return {{"tier", "TIER", "smoke, standard (default) or exhaustive; each holds the one before"},
          {"seed", "N", "draws other values for the same shapes (default 0)"},
          {"op", "NAME,...", "only these operators"},
          {"dtype", "NAME,...", "only cases whose id has one of these dtypes"},
          {"mode", "MODE,...", "only these of value, grad and shape"},
          {"tag", "TAG,...", "only cases with one of these tags"},
          {"case", "ID,...", "only these cases"},
          {"opset", "N", "only ONNX cases of opset N or lower"},
          {"max-cases", "N", "then, only the first N of each operator"},
          {"shard", "I/N", "then, only part I of N, counted from 1"}};
}

Selection read_selection(const CommandLine& line) {
  Selection selection{.tier = named<Tier>(line.one("tier").value_or("standard"), "tier"),
                      .seed = line.whole("seed", 0, UINT64_MAX).value_or(0),
                      .ops = line.listed("op"),
                      .tags = line.listed("tag"),
                      .ids = line.listed("case"),
                      .opset = line.whole("opset", 1, INT_MAX),
                      .max_cases = line.whole("max-cases", 1, INT64_MAX)};
  for (const std::string& dtype : line.listed("dtype")) {
    selection.dtypes.insert(dtype == "none" ? dtype : text(typed_dtype(dtype)));
  }
  for (const std::string& mode : line.listed("mode"))
    selection.modes.insert(named<Mode>(mode, "mode"));
  if (const auto shard = line.one("shard")) {
    selection.shard = within([&] { return parse_shard(*shard); }, "--shard");
  }
  return selection;
}

std::size_t read_jobs(const CommandLine& line, std::size_t fallback) {
  return line.whole("jobs", 1, 256).value_or(fallback);
}

std::string selection_text(const Selection& selection, bool generated) {
  std::vector<std::string> flags;
  const auto add = [&](std::string_view flag, const auto& values) {
    if (!values.empty()) flags.push_back(text("--", flag, " ", join(values, ",")));
  };
  if (generated) flags.push_back(text("--tier ", selection.tier, " --seed ", selection.seed));
  add("op", selection.ops);
  add("dtype", selection.dtypes);
  add("mode", selection.modes);
  add("tag", selection.tags);
  add("case", selection.ids);
  if (selection.opset) flags.push_back(text("--opset ", *selection.opset));
  if (selection.max_cases) flags.push_back(text("--max-cases ", *selection.max_cases));
  return join(flags, " ");
}

std::vector<std::string> selected_operators(const Dialect& dialect, const Selection& selection) {
  for (const std::string& op : selection.ops) find_entries(dialect, op);
  std::vector<std::string> ops = operator_names(dialect);
  std::erase_if(ops, [&](const std::string& op) { return !selection.may_want(dialect.name, op); });
  return ops;
}

CaseSource generated_cases(const Dialect& dialect, std::vector<std::string> ops,
                           Selection selection) {
  return [&dialect, ops = std::move(ops), selection = std::move(selection)](const CaseSink& sink) {
    Selector selector(selection);
    bool wanted = true;
    for (auto op = ops.begin(); wanted && op != ops.end(); ++op) {
      generate(dialect, *op, selection, [&](Case vector) {
        const bool admitted = selector.admits(vector);
        const bool enough = selector.has_enough(vector.call);
        if (admitted) wanted = sink(std::move(vector));
        return wanted && !enough;
      });
    }
  };
}

CaseSource suite_cases(Path suite, Selection selection) {
  return [suite = std::move(suite), selection = std::move(selection)](const CaseSink& sink) {
    Selector selector(selection);
    try {
      read_suite(suite, [&](Case vector) {
        if (selector.admits(vector) && !sink(std::move(vector))) throw Enough();
      });
    } catch (const Enough&) {
      return;
    }
  };
}

void require_cases(const Dialect& dialect, Selection selection) {
  selection.shard = {};
  bool any = false;
  generated_cases(dialect, selected_operators(dialect, selection),
                  selection)([&](const Case& /*first*/) {
    any = true;
    return false;
  });
  if (!any) refuse_empty(selection, true);
}

void refuse_empty(const Selection& selection, bool generated) {
  const std::string flags = selection_text(selection, generated);
  refuse(flags.empty() ? "there is no case" : "no case is selected by " + flags);
}

}  // namespace tensorproof
