#pragma once

#include <array>
#include <string>
#include <vector>

#include "runners/report/analysis.hpp"
#include "schemas/out_folder.hpp"

namespace tensorproof {

/// A backend that has no score.
struct Absentee {
  std::string name;
  std::string reason;
  std::string install;
};

struct Scoreboard {
  std::string selection;
  std::vector<Analysis> runs{};
  std::vector<Absentee> absent{};
};

inline constexpr std::array scoreboard_files{
    MarkedFile{"scoreboard.md", "## tensorproof scoreboard"},
    MarkedFile{"scoreboard.json", R"(, "selection": "--tier )"}};

/// Writes scoreboard.md and scoreboard.json, with a line for each run, and returns the table for a
/// terminal. The report of each run is in the folder of its backend's name.
std::string write_scoreboard(const Scoreboard& board, const Path& folder);

/// By dialect, since only those had the same cases, and then from the highest score down.
void rank_runs(std::vector<Analysis>& runs);

}  // namespace tensorproof
