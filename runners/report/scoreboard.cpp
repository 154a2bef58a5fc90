#include "runners/report/scoreboard.hpp"

#include <algorithm>
#include <set>

#include "runners/report/summary.hpp"
#include "schemas/json_writer.hpp"

namespace tensorproof {
namespace {

using BoardRow = std::array<std::string, 9>;

BoardRow board_heads() {
  return {"Backend",  "Version",  "Dialect",  "Variants", "Score",
          "Coverage", "Verdicts", "Failures", "Findings"};
}

std::set<std::string> variants_run(const Analysis& run) {
  std::set<std::string> variants;
  for (const auto& [key, cell] : run.cells) variants.insert(key.variant);
  return variants;
}

BoardRow board_row(const Analysis& run) {
  return {run.header.launch.backend,
          run.header.backend.version,
          run.header.backend.dialect,
          join(variants_run(run), ","),
          run.totals.score() + (run.incomplete.empty() ? "" : " (partial)"),
          run.totals.coverage(),
          with_commas(run.totals.total()),
          with_commas(run.totals.failed),
          with_commas(run.findings.size())};
}

std::string board_for_terminal(const Scoreboard& board) {
  std::vector rows{board_heads()};
  for (const Analysis& run : board.runs) rows.push_back(board_row(run));
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < board_heads().size(); ++column) {
    const std::size_t start = std::ranges::max(lines, {}, &std::string::size).size();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      lines[i].resize(column == 0 ? 0 : start + 2, ' ');
      lines[i] += one_line(rows[i][column]);
    }
  }
  for (const Absentee& one : board.absent) {
    lines.push_back(text("Not run: ", one.name, ": ", one_line(one.reason)));
  }
  return join(lines, "\n") + "\n";
}

std::string board_in_markdown(const Scoreboard& board) {
  std::string out = text("## tensorproof scoreboard\n\nCases: ", markdown(board.selection),
                         ". The score is the share of verdicts that pass, and coverage the share "
                         "that was judged. Compare scores only within a dialect.\n\n| ",
                         join(board_heads(), " | "), " |\n|---|---|---|---|--:|--:|--:|--:|--:|\n");
  for (const Analysis& run : board.runs) {
    BoardRow row = board_row(run);
    for (std::string& cell : row) cell = markdown(cell);
    row.front() = text("[", row.front(), "](", run.header.launch.backend, "/report.html)");
    out += text("| ", join(row, " | "), " |\n");
  }
  if (!board.absent.empty()) out += "\n**Not run**\n\n";
  for (const Absentee& one : board.absent) {
    out += text("- ", one.name, ": ", markdown(one.reason), " (`", one.install, "`)\n");
  }
  return out;
}

std::string board_in_json(const Scoreboard& board) {
  const auto fields = [&](JsonWriter& json) {
    json.field("format", file_format).field("selection", board.selection);
    json.key("backends").list(board.runs, [&](const Analysis& run) {
      json.object([&] {
        json.field("name", run.header.launch.backend).field("version", run.header.backend.version);
        json.field("dialect", run.header.backend.dialect).field("variants", variants_run(run));
        json.field("passed", run.totals.passed).field("failed", run.totals.failed);
        json.field("warned", run.totals.warned).field("unsupported", run.totals.unsupported);
        json.field("findings", run.findings.size()).field("partial", !run.incomplete.empty());
      });
    });
    json.key("not_run").list(board.absent, [&](const Absentee& one) {
      json.object([&] {
        json.field("name", one.name).field("reason", one.reason).field("install", one.install);
      });
    });
  };
  return json_object(fields, true) + "\n";
}

}  // namespace

void rank_runs(std::vector<Analysis>& runs) {
  std::ranges::stable_sort(runs, {}, [](const Analysis& run) {
    const auto all = static_cast<double>(std::max<std::size_t>(run.totals.total(), 1));
    return std::pair(run.header.backend.dialect, -static_cast<double>(run.totals.passed) / all);
  });
}

std::string write_scoreboard(const Scoreboard& board, const Path& folder) {
  write_file(folder / scoreboard_files[0].name, board_in_markdown(board));
  write_file(folder / scoreboard_files[1].name, board_in_json(board));
  return board_for_terminal(board);
}

}  // namespace tensorproof
