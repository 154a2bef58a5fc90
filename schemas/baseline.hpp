#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "schemas/results.hpp"

namespace tensorproof {

/// Matches a row if each set that is not empty has the row's value, or one of its tags.
struct Matcher {
  std::set<std::string> op{};
  std::set<std::string> dtype{};
  std::set<std::string> mode{};
  std::set<std::string> tag{};
  std::set<std::string> variant{};
  std::set<std::string> verdict{};

  auto operator<=>(const Matcher&) const = default;
};

/// Known failures: those of the listed cases that match, or without a list, all that match.
struct KnownEntry {
  std::string finding{};
  std::string reason{};
  std::set<std::string> link{};
  Matcher matcher{};
  std::optional<std::set<std::string>> cases{};
};

/// A case that ran, in a variant.
struct Witness {
  std::string id;
  std::string variant;

  auto operator<=>(const Witness&) const = default;
};

struct Baseline {
  std::string backend{};
  std::optional<Tier> tier{};  ///< the largest that it was updated from
  std::vector<KnownEntry> known{};
  std::map<std::string, Witness> ran{};  ///< by operator and dtype: "Add float32"
};

/// Reads a baseline as people write one.
Baseline read_baseline(const Path& path);

/// One case to a line.
std::string baseline_text(const Baseline& baseline);

/// If the file there has comments, which would be lost, it is first
/// copied, and the copy's path is returned.
std::optional<Path> write_baseline(const Path& path, const Baseline& baseline);

}  // namespace tensorproof
