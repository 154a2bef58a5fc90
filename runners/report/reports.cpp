#include "runners/report/reports.hpp"

#include <array>
#include <set>

#include "runners/report/html.hpp"
#include "runners/report/repro.hpp"
#include "runners/report/summary.hpp"
#include "runners/report/xml.hpp"
#include "schemas/json_writer.hpp"
#include "schemas/out_folder.hpp"

namespace tensorproof {
namespace {

constexpr MarkedFile page_file{"report.html", "<title>tensorproof report</title>"};
constexpr MarkedFile junit_file{"junit.xml", R"(<testsuites name="tensorproof">)"};
constexpr MarkedFile summary_file{"summary.md", "## tensorproof: "};
constexpr MarkedFile badge_file{"badge.svg", R"(aria-label="tensorproof: )"};
constexpr MarkedFile findings_file{"findings.json", "[\n{\"title\": "};
constexpr std::string_view no_findings = "[\n]\n";
constexpr std::string_view repro_folder = "repro";

std::string finding_json(const Analysis& run, const Finding& finding) {
  const auto fields = [&](JsonWriter& json) {
    json.field("title", finding.sentence()).field("backend", run.name());
    json.field("op", finding.op).field("mode", finding.mode).field("verdict", finding.verdict);
    json.field("severity", finding.severity).field("known", finding.known);
    json.field_if("rule", finding.rule).field_if("stage", finding.stage);
    json.field("variants", finding.variants).field("dtypes", finding.dtypes);
    json.field("cases", finding.cases).field("example", finding.example().id);
    json.field("repro", finding.repro.path);
    if (!finding.repro.is_script) json.field("command", finding.repro.content);
  };
  return json_object(fields, true);
}

std::set<std::string> earlier_repros(const Path& folder) {
  std::set<std::string> paths;
  try {
    read_json(read_file(folder / findings_file.name), Syntax::strict, [&](const Node& root) {
      for (const std::string& path :
           root.list([](const Node& one) { return one["repro"].string(); })) {
        if (Path(path).parent_path() == repro_folder && Path(path).filename() != "..")
          paths.insert(path);
      }
    });
  } catch (const Refusal&) {
    return {};  // with no earlier report, nothing here is known to be ours
  }
  return paths;
}

}  // namespace

Descriptor claim_for_reports(const Path& folder) {
  Descriptor claim = claim_folder(folder);
  require_own(folder, std::array{page_file, junit_file, summary_file, badge_file});
  const Path findings = folder / findings_file.name;
  if (!is_regular_file(findings) || read_file(findings) != no_findings) {
    require_own(folder, std::array{findings_file});
  }
  return claim;
}

void write_reports(std::vector<Analysis>& runs, const Path& folder) {
  std::set<std::string> stale = earlier_repros(folder);
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (Finding& finding : runs[i].findings) {
      const std::string stem =
          text(repro_folder, "/", runs.size() > 1 ? text(i + 1, "-") : "", finding.key);
      finding.repro = write_repro(folder, stem, runs[i].header, finding.example());
      stale.erase(finding.repro.path);
      lines.push_back("\n" + finding_json(runs[i], finding));
    }
  }
  write_file(folder / findings_file.name, text("[", join(lines, ","), "\n]\n"));
  write_file(folder / page_file.name, html_report(runs));
  write_file(folder / junit_file.name, junit_xml(runs));
  write_file(folder / summary_file.name, markdown_summary(runs));
  write_file(folder / badge_file.name, badge_svg(runs.back()));
  for (const std::string& path : stale) remove_repro(folder / path);
}

}  // namespace tensorproof
