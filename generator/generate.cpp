#include "generator/generate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "generator/complete.hpp"
#include "generator/plan.hpp"
#include "reference/core/real.hpp"
#include "reference/dialects/registry.hpp"

namespace tensorproof {

const std::map<std::string_view, std::string_view>& curated_files();

namespace {

/// How many drafts of each group another version of an operator gets.
constexpr std::size_t sample_size = 16;

std::size_t smoke_size(Mode mode) { return mode == Mode::value ? 30 : 5; }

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

bool has_floating_operand(const Arguments& arguments) {
  return std::ranges::any_of(arguments.operands, [](const Value& operand) {
    return is_floating(tensor_dtype(operand).value_or(DType::boolean));
  });
}

/// A group as it is walked: in a scattered order, in one version or each draft's main one.
struct Walk {
  const Operator* op;
  std::shared_ptr<const Group> group;
  const Version* version;
  std::size_t length;
  std::size_t position = 0;

  /// A step near the golden ratio of the count reaches every draft, and keeps a prefix spread out.
  [[nodiscard]] std::size_t next_index() {
    const std::size_t count = group->count;
    std::size_t step = std::max<std::size_t>(count * 618 / 1000, 1);
    while (std::gcd(step, count) != 1) ++step;
    return (Rng().fork(group->name).below(count) + (position++ * step)) % count;
  }
};

class Generation {
 public:
  Generation(const Dialect& dialect, const Selection& selection, const CaseSink& sink)
      : dialect_(&dialect), selection_(&selection), sink_(&sink) {}

  void curated(const std::string& op) {
    const std::string path = text(dialect_->name, "/", op, ".json");
    const auto file = curated_files().find(path);
    if (file == curated_files().end()) return;
    read_typed_calls("cases/" + path, file->second, [&](const Case& written) {
      if (!stopped_) emit(complete(written));
    });
  }

  /// Takes a case from each walk in turn, until all are spent.
  void interleave(std::vector<Walk> walks) {
    while (!walks.empty() && !stopped_) {
      std::erase_if(walks, [&](Walk& walk) { return stopped_ || !advance(walk); });
    }
  }

 private:
  [[nodiscard]] bool is_spent(Mode mode) {
    const bool unwanted = !selection_->modes.empty() && !selection_->modes.contains(mode);
    return unwanted || (selection_->tier == Tier::smoke && counts_[mode] >= smoke_size(mode));
  }

  bool advance(Walk& walk) {
    while (walk.position < walk.length && !is_spent(walk.group->mode)) {
      if (auto vector = draft(walk); vector && emit(labelled(std::move(*vector)))) return true;
    }
    return false;
  }

  std::optional<Case> draft(Walk& walk) const {
    const Group& group = *walk.group;
    const std::size_t index = walk.next_index();
    Rng rng = Rng(selection_->seed).fork(group.name).fork(index);
    const Draft arguments = group.draft(index, rng);
    if (!arguments) return std::nullopt;
    const Version& version =
        walk.version != nullptr ? *walk.version : main_version(*walk.op, *arguments);
    const auto call = spell(walk.op->signature, *arguments,
                            Definition{dialect_, walk.op, &version}.call(group.mode));
    if (!call || (group.mode == Mode::grad && !has_floating_operand(*arguments)))
      return std::nullopt;
    Case vector = evaluate_with_cotangents(*call, rng);
    const std::string_view broken = broken_rule(vector);
    const bool unfit = walk.version != nullptr && broken == dialect_->dtype_rule->label;
    if (unfit || (!group.keeps_invalid && !broken.empty())) return std::nullopt;
    if (!group.keeps_blunt && admits_zeros(vector)) return std::nullopt;
    return vector;
  }

  bool emit(Case vector) {
    if (!seen_.insert(std::hash<std::string>()(vector.id)).second) return false;
    ++counts_[vector.call.mode];
    stopped_ = !(*sink_)(std::move(vector));
    return true;
  }

  const Dialect* dialect_;
  const Selection* selection_;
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
    if (!standard || op.versions.size() == 1) continue;
    for (const Version& version : op.versions) {
      walks.samples.push_back({&op, group, &version, std::min(group->count, sample_size)});
    }
  }
}

}  // namespace

void generate(const Dialect& dialect, const std::string& op, const Selection& selection,
              const CaseSink& sink) {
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

  Generation generation(dialect, selection, sink);
  generation.curated(op);
  generation.interleave(std::move(walks.standard));
  if (selection.tier == Tier::exhaustive) generation.interleave(std::move(walks.exhaustive));
}

}  // namespace tensorproof
