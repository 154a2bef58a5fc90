#pragma once

#include <vector>

#include "runners/report/analysis.hpp"

namespace tensorproof {

/// Claims a folder for `write_reports`. Refuses one where that would replace a file of the user's.
[[nodiscard]] Descriptor claim_for_reports(const Path& folder);

/// Writes each finding's repro, and then report.html, junit.xml, summary.md, findings.json and
/// badge.svg (of the last run). The repros of an earlier report in `folder` are removed.
void write_reports(std::vector<Analysis>& runs, const Path& folder);

}  // namespace tensorproof
