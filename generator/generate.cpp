#include "generator/generate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "generator/complete.hpp"
#include "generator/plan.hpp"
#include "generator/smoke_picks.hpp"
#include "reference/core/real.hpp"
#include "reference/evaluate.hpp"

namespace tensorproof {

const std::map<std::string_view, std::string_view>& curated_files();

namespace {

/// How many drafts of each group another version of an operator gets.
constexpr std::size_t sample_size = 16;

/// An operator that has no picks yet gets this many cases in the smoke tier.
std::size_t least_smoke(Mode mode) { return mode == Mode::value ? 20 : 3; }

/// The version in force at the main opset, or the first after it that takes the call's dtypes.
const Version& main_version(const Operator& op, const Arguments& arguments) {
  const auto in_force = std::ranges::upper_bound(op.versions, main_opset, {}, &Version::since);
  const auto first = in_force == op.versions.begin() ? in_force : in_force - 1;
  const auto taking = std::find_if(first, op.versions.end(), [&](const Version& version) {
    return takes_dtypes(op, version, arguments);
  });
  return taking != op.versions.end() ? *taking : op.versions.back();
}

/// Whether some expected float is not 0, and yet each one's bound reaches to 0.
bool admits_zeros(const Case& vector) {
  const auto* outputs = std::get_if<Outputs>(&vector.expect);
  if (outputs == nullptr) return false;
  bool sizeable = false;
  for (const Expected& output : *outputs) {
    const auto* tensor = output.value.find<Tensor>();
    const Tolerance tolerance = output.tolerance.value_or(Tolerance{});
    for (std::size_t i = 0; tensor != nullptr && i < tensor->reals().size(); ++i) {
      const double size = std::abs(tensor->reals()[i]);
      const bool judged = !output.choices.contains(i) || !output.choices.at(i).empty();
      const double bound = tolerance.abs_at(i);
      if (judged && (size > bound || std::isnan(size))) return false;
      sizeable = sizeable || size > 0;
    }
  }
  return sizeable;
}

/// A step near the golden ratio of the count reaches every draft, and keeps a prefix spread out.
std::size_t golden_step(std::size_t count) {
  std::size_t step = std::max<std::size_t>(count * 618 / 1000, 1);
  while (std::gcd(step, count) != 1) ++step;
  return step;
}

/// A group as it is walked: in a scattered order, in one version or each draft's main one.
struct Walk {
  const Operator* op;
  std::shared_ptr<const Group> group;
  const Version* version;
  std::size_t length;
  std::string name{};  ///< no other walk of the operator has it
  std::size_t position = 0;
  std::size_t index = Rng().fork(group->name).below(std::max<std::size_t>(group->count, 1));
  std::size_t step = golden_step(group->count);

  [[nodiscard]] std::size_t next_index() {
    ++position;
    return std::exchange(index, (index + step) % group->count);
  }
};

/// No one answer can be right for every binding then.
bool output_count_varies(const Case& vector) {
  const auto* bindings = std::get_if<Bindings>(&vector.expect);
  return bindings != nullptr && std::ranges::any_of(*bindings, [&](const auto& binding) {
           return binding.shapes.size() != bindings->front().shapes.size();
         });
}

/// The case that a walk makes of a draft, unless the draft is of no use or `wanted` rules it out.
std::optional<Case> case_at(const Dialect& dialect, const Selection& wanted, const Walk& walk,
                            std::size_t index) {
  const Group& group = *walk.group;
  Rng rng = Rng(wanted.seed).fork(group.name).fork(index);
  const Draft arguments = group.draft(index, rng);
  if (!arguments) return std::nullopt;
  const Version& version =
      walk.version != nullptr ? *walk.version : main_version(*walk.op, *arguments);
  auto call = spell(walk.op->signature, *arguments,
                    Definition{&dialect, walk.op, &version}.call(group.mode));
  if (!call || (group.mode == Mode::grad && !has_floating_operand(*arguments))) return std::nullopt;
  if (!wanted.may_want(*call)) return std::nullopt;
  Case vector;
  try {
    vector = evaluate_with_cotangents(std::move(*call), rng);
  } catch (const Refusal&) {
    if (group.is_mirror) return std::nullopt;
    throw;
  }
  const std::string_view broken = broken_rule(vector);
  const bool unfit = walk.version != nullptr && broken == dialect.dtype_rule->label;
  if (unfit || (!group.keeps_invalid && !broken.empty())) return std::nullopt;
  if ((!group.keeps_blunt && admits_zeros(vector)) || output_count_varies(vector)) {
    return std::nullopt;
  }
  return labelled(std::move(vector));
}

class Generation {
 public:
  Generation(const Dialect& dialect, const Selection& selection, const CaseSink& sink)
      : dialect_(&dialect),
        selection_(&selection),
        unfiltered_{.seed = selection.seed},
        sink_(&sink) {}

  void curated(const std::string& op) {
    const std::string path = text(dialect_->name, "/", op, ".json");
    const auto file = curated_files().find(path);
    if (file == curated_files().end()) return;
    read_typed_calls("cases/" + path, file->second, [&](const Case& written) {
      if (!stopped_) emit(complete(written));
    });
  }

  /// A pick whose draft has gone since it was made is passed over.
  void picked(const std::vector<DraftId>& picks, const std::vector<Walk>& walks) {
    for (const DraftId& pick : picks) {
      if (stopped_) return;
      const auto walk = std::ranges::find(walks, pick.group, &Walk::name);
      if (walk == walks.end() || pick.index >= walk->group->count || !wants(walk->group->mode)) {
        continue;
      }
      if (auto vector = case_at(*dialect_, unfiltered_, *walk, pick.index)) {
        emit(std::move(*vector));
      }
    }
  }

  /// Takes a case from each walk in turn, until the smoke tier has enough in each mode.
  void fill_smoke(std::vector<Walk>& walks) {
    for (bool more = true; more;) {
      more = false;
      for (Walk& walk : walks) more = (!stopped_ && fill_from(walk)) || more;
    }
  }

  /// Takes a draft from each walk in turn, until all are spent. A draft has its turn whether or not
  /// it makes a case, so one that is not wanted need not be evaluated to keep the order.
  void interleave(std::vector<Walk> walks) {
    while (!walks.empty() && !stopped_) {
      std::erase_if(walks, [&](Walk& walk) {
        if (stopped_ || walk.position == walk.length || !wants(walk.group->mode)) return true;
        if (auto vector = case_at(*dialect_, *selection_, walk, walk.next_index())) {
          emit(std::move(*vector));
        }
        return false;
      });
    }
  }

 private:
  [[nodiscard]] bool wants(Mode mode) const {
    return selection_->modes.empty() || selection_->modes.contains(mode);
  }

  bool fill_from(Walk& walk) {
    const Mode mode = walk.group->mode;
    while (walk.position < walk.length && wants(mode) && counts_[mode] < least_smoke(mode)) {
      auto vector = case_at(*dialect_, unfiltered_, walk, walk.next_index());
      if (vector && emit(std::move(*vector))) return true;
    }
    return false;
  }

  bool emit(Case vector) {
    if (!seen_.insert(std::hash<std::string>()(vector.id)).second) return false;
    ++counts_[vector.call.mode];
    stopped_ = !(*sink_)(std::move(vector));
    return true;
  }

  const Dialect* dialect_;
  const Selection* selection_;
  Selection unfiltered_;  ///< the smoke tier counts its cases, wanted or not
  const CaseSink* sink_;
  std::unordered_set<std::size_t> seen_;
  std::map<Mode, std::size_t> counts_;
  bool stopped_ = false;
};

/// MPFR keeps constants and a pool for each thread, and leaves it to the thread to free them.
struct MpfrCaches {
  ~MpfrCaches() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
};

/// The walks of one tier. Those of the main opset lead, and samples of other versions follow them.
struct Walks {
  std::vector<Walk> standard;
  std::vector<Walk> samples;
  std::vector<Walk> exhaustive;
};

void add_walks(const Dialect& dialect, const Operator& op, Walks& walks) {
  const std::vector<Mode> modes = modes_of(dialect, op);
  for (Group& planned : groups_for(dialect, op)) {
    if (std::ranges::count(modes, planned.mode) == 0) continue;
    const auto group = std::make_shared<const Group>(std::move(planned));
    const bool standard = group->tier == Tier::standard;
    (standard ? walks.standard : walks.exhaustive).push_back({&op, group, nullptr, group->count});
    if (!standard || group->is_mirror || op.versions.size() == 1) continue;
    for (const Version& version : op.versions) {
      walks.samples.push_back({&op, group, &version, std::min(group->count, sample_size)});
    }
  }
}

/// A walk has its group's name, and what tells it from the operator's other walks of that name.
void name_walks(std::vector<Walk>& walks) {
  std::unordered_set<std::string> taken;
  for (Walk& walk : walks) {
    walk.name = walk.group->name;
    if (walk.version != nullptr) walk.name += text("@", walk.version->since);
    while (!taken.insert(walk.name).second) walk.name += '\'';
  }
}

/// The samples are at the end of `standard`.
Walks walks_of(const Dialect& dialect, const std::string& op) {
  thread_local const MpfrCaches freed_with_the_thread;
  Walks walks;
  for (const Operator* entry : find_entries(dialect, op)) add_walks(dialect, *entry, walks);
  // Entries of one operator take turns, so that a short prefix has both meanings.
  std::map<std::string, std::size_t> first_seen;
  for (const Walk& walk : walks.standard)
    first_seen.try_emplace(walk.group->name, first_seen.size());
  std::ranges::stable_sort(walks.standard, {},
                           [&](const Walk& walk) { return first_seen.at(walk.group->name); });
  walks.standard.insert(walks.standard.end(), walks.samples.begin(), walks.samples.end());
  name_walks(walks.standard);
  return walks;
}

}  // namespace

void generate(const Dialect& dialect, const std::string& op, const Selection& selection,
              const CaseSink& sink) {
  Walks walks = walks_of(dialect, op);
  Generation generation(dialect, selection, sink);
  generation.curated(op);
  generation.picked(smoke_picks(dialect.name, op), walks.standard);
  generation.fill_smoke(walks.standard);
  if (selection.tier >= Tier::standard) generation.interleave(std::move(walks.standard));
  if (selection.tier == Tier::exhaustive) generation.interleave(std::move(walks.exhaustive));
}

void survey(const Dialect& dialect, const std::string& op,
            const std::function<void(const DraftId&, const Case&)>& take) {
  Walks walks = walks_of(dialect, op);
  for (Walk& walk : walks.standard) {
    while (walk.position < walk.length) {
      const DraftId origin{walk.name, walk.next_index()};
      if (const auto vector = case_at(dialect, {}, walk, origin.index)) take(origin, *vector);
    }
  }
}

}  // namespace tensorproof
