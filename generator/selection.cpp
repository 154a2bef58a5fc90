#include "generator/selection.hpp"

#include <algorithm>

#include "generator/rng.hpp"
#include "schemas/vectors.hpp"

namespace tensorproof {
namespace {

template <typename T>
bool admitted(const std::set<T>& wanted, const T& value) {
  return wanted.empty() || wanted.contains(value);
}

bool admits_call(const Selection& wanted, const Call& call) {
  return admitted(wanted.ops, call.op) && admitted(wanted.modes, call.mode) &&
         admitted(wanted.dtypes, std::string(dtype_name(call))) &&
         (!wanted.opset || call.opset.value_or(0) <= *wanted.opset);
}

bool passes_filters(const Selection& wanted, const Case& vector) {
  const auto is_wanted = [&](const std::string& tag) { return wanted.tags.contains(tag); };
  return admits_call(wanted, vector.call) && admitted(wanted.ids, vector.id) &&
         (wanted.tags.empty() || std::ranges::any_of(vector.tags, is_wanted));
}

/// By id, so that a case stays in its shard when others come and go.
bool is_in(const Shard& shard, const std::string& id) {
  return shard.count == 1 || Rng().fork(id).next() % shard.count == shard.index - 1;
}

}  // namespace

bool Selection::may_want(const Call& call) const {
  if (!admits_call(*this, call)) return false;
  // Other shards' cases count towards `max_cases`, and a gradient's id waits for its cotangents.
  const bool by_shard = shard.count > 1 && !max_cases;
  if (call.mode == Mode::grad || (ids.empty() && !by_shard)) return true;
  const std::string id = case_id(call);
  return admitted(ids, id) && (!by_shard || is_in(shard, id));
}

bool Selection::may_want(std::string_view dialect, const std::string& op) const {
  const std::string prefix = text(dialect, "/", op, "/");
  const auto first = ids.lower_bound(prefix);
  return admitted(ops, op) && (ids.empty() || (first != ids.end() && first->starts_with(prefix)));
}

bool Selector::admits(const Case& vector) {
  const Selection& wanted = *selection_;
  if (!passes_filters(wanted, vector) || has_enough(vector.call)) return false;
  ++counts_[{vector.call.dialect, vector.call.op}];
  return is_in(wanted.shard, vector.id);
}

bool Selector::has_enough(const Call& call) const {
  if (!selection_->max_cases) return false;
  const auto found = counts_.find({call.dialect, call.op});
  return found != counts_.end() && found->second >= *selection_->max_cases;
}

}  // namespace tensorproof
