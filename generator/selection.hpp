#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "reference/core/case.hpp"

namespace tensorproof {

struct Shard {
  std::uint64_t index = 1;  ///< from 1
  std::uint64_t count = 1;
};

/// Which cases are wanted. An empty set admits every value.
struct Selection {
  Tier tier = Tier::standard;
  std::uint64_t seed = 0;
  std::set<std::string> ops{};
  std::set<std::string> dtypes{};
  std::set<Mode> modes{};
  std::set<std::string> tags{};
  std::set<std::string> ids{};
  std::optional<int> opset{};
  std::optional<std::size_t> max_cases{};
  Shard shard{};

  /// Whether any case of this operator could be wanted.
  [[nodiscard]] bool may_want(std::string_view dialect, const std::string& op) const;

  /// Whether the case of a call could be wanted, as far as one can tell before it is evaluated.
  [[nodiscard]] bool may_want(const Call& call) const;
};

/// Applies a selection to a stream of cases: the filters, then `max_cases`, then the shard.
class Selector {
 public:
  explicit Selector(const Selection& selection) : selection_(&selection) {}

  [[nodiscard]] bool admits(const Case& vector);

  /// Whether any case has passed the filters, in this shard or another.
  [[nodiscard]] bool has_any() const { return !counts_.empty(); }

  /// Whether the operator of `call` has had its `max_cases`.
  [[nodiscard]] bool has_enough(const Call& call) const;

 private:
  const Selection* selection_;
  std::map<std::pair<std::string, std::string>, std::size_t> counts_;
};

}  // namespace tensorproof
