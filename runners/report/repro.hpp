#pragma once

#include <string>

#include "runners/report/finding.hpp"

namespace tensorproof {

/// Refuses if a repro of that name would replace a file of the user's.
void require_own_repro(const Path& folder, const std::string& stem);

/// Writes a repro of the failing `row` under `folder`, with `stem` as its path there: a script for
/// a built-in backend, and for any other adapter a suite of the one case with `run.sh` in it.
Repro write_repro(const Path& folder, const std::string& stem, const ResultsHeader& header,
                  const ResultRow& row);

/// Removes what `write_repro` wrote at `path`, and nothing else.
void remove_repro(const Path& path);

}  // namespace tensorproof
