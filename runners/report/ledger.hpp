#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "runners/report/finding.hpp"
#include "schemas/baseline.hpp"

namespace tensorproof {

/// What a run was asked for.
struct RunScope {
  Matcher filters{};
  /// A shard, or another choice of cases that filters cannot describe.
  bool sampled = false;
  std::optional<Tier> tier{};  ///< none for a given suite
  bool strict = false;
};

/// Holds the rows of a run against a baseline. It judges and changes only what the run has seen.
class Ledger {
 public:
  Ledger(Baseline baseline, RunScope scope);

  /// Returns whether the row is a fault that the baseline lists.
  bool observe(const ResultRow& row);

  [[nodiscard]] const Baseline& baseline() const { return baseline_; }
  [[nodiscard]] BaselineChanges changes() const;

  /// The baseline under which the observed run would have nothing unexpected.
  [[nodiscard]] Baseline updated(const std::vector<Finding>& findings, const Hello& backend) const;

 private:
  /// How the rows that an entry speaks of came out.
  struct Tally {
    std::size_t failing = 0;
    std::size_t passing = 0;
    std::set<Witness> mended;    ///< listed, and now passing
    std::set<Witness> outdated;  ///< listed, and no longer failing in that way
  };

  /// The rows of one operator and dtype.
  struct Support {
    std::optional<Witness> ran;
    bool witness_ran = false;
    bool witness_unsupported = false;
    Matcher rows{};
  };

  /// Whether the run held every case that `matcher` can match.
  [[nodiscard]] bool covers(const Matcher& matcher) const;
  [[nodiscard]] bool is_stale_pattern(std::size_t entry) const;
  [[nodiscard]] bool is_lost(const std::string& key, const Support& support) const;
  void observe_support(const ResultRow& row);
  void keep_entries(const Hello& backend, std::vector<KnownEntry>& entries) const;
  void add_entries(const Finding& finding, std::vector<KnownEntry>& entries) const;

  Baseline baseline_;
  RunScope scope_;
  std::vector<std::size_t> patterns_;
  std::unordered_map<std::string, std::vector<std::size_t>> entries_by_case_;
  std::vector<Tally> tallies_;
  std::set<Witness> unlisted_;
  std::map<std::string, Support> support_;
};

}  // namespace tensorproof
