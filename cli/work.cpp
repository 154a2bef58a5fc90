#include "cli/work.hpp"

#include <algorithm>
#include <utility>

#include "cli/adapter_flags.hpp"
#include "cli/selection_flags.hpp"
#include "reference/dialects/registry.hpp"

namespace tensorproof {

Work work_of_suite(const Path& suite, const Selection& selection) {
  Selection unsharded = selection;
  unsharded.shard = {};
  const Selection only_shard{.shard = selection.shard};
  Selector filters(unsharded);
  Selector shard(only_shard);
  std::size_t selected = 0;
  std::string ids;
  std::set<std::string> ops;
  read_suite(suite, [&](const Case& vector) {
    ops.insert(vector.call.op);
    if (!filters.admits(vector)) return;
    ids = digest(ids + vector.id);
    selected += shard.admits(vector) ? 1 : 0;
  });
  SuiteOrigin origin = read_origin(suite);
  if (ids.empty() && origin.shard.empty())
    within([&] { refuse_empty(selection, false); }, suite.string());
  if (origin.name.empty()) origin.name = ids;
  return {suite_cases(suite, selection), selected, std::move(origin), std::move(ops)};
}

Work work_for_adapter(const Hello& hello, Selection selection) {
  if (std::ranges::count(dialects(), hello.dialect, &Dialect::name) == 0) {
    throw Untestable(text("the adapter speaks an unknown dialect, ", in_quotes(hello.dialect)));
  }
  const Dialect& dialect = find_dialect(hello.dialect);
  if (selection.modes.empty()) selection.modes = declared_modes(hello);
  require_cases(dialect, selection);
  return {generated_cases(dialect, selected_operators(dialect, selection), selection),
          std::nullopt};
}

}  // namespace tensorproof
