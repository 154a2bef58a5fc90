#include "runners/report/wording.hpp"

namespace tensorproof {
namespace {

std::string deed(const Finding& finding, const Catalog& catalog) {
  const std::string breach =
      look_up(catalog.breaches, finding.rule, "a call that breaks " + finding.rule);
  const std::string on = finding.rule.empty() ? "" : " on " + breach;
  const bool inferred = finding.mode == Mode::shape;
  switch (finding.verdict) {
    case Verdict::wrong_value:
      return "gives wrong values";
    case Verdict::wrong_shape:
      return inferred ? "gives a false shape" : "gives the wrong shape";
    case Verdict::wrong_dtype:
      return "gives the wrong dtype";
    case Verdict::changed_input:
      return "writes to an input";
    case Verdict::crash:
      return "crashes" + on;
    case Verdict::timeout:
      return "hangs" + on;
    case Verdict::accepted_invalid:
      return "accepts " + breach;
    case Verdict::rejected_valid:
      return "rejects a valid call";
    case Verdict::imprecise:
      return "is imprecise";
    default:
      return "breaks the adapter" + on;
  }
}

/// "a", "a and b", "a, b and c"
template <typename Words>
std::string listed(const Words& words, std::string_view conjunction = " and ") {
  std::vector<std::string> all(words.begin(), words.end());
  const std::string last = all.back();
  all.pop_back();
  return all.empty() ? last : text(join(all, ", "), conjunction, last);
}

std::string clause(std::string_view opening, const std::vector<std::string>& tags,
                   std::string_view conjunction, const Catalog& catalog) {
  std::vector<std::string> meanings;
  meanings.reserve(tags.size());
  for (const std::string& tag : tags) {
    const bool is_setting = tag.find('=') != std::string::npos;
    meanings.push_back(look_up(catalog.tags, tag, is_setting ? tag : "the case is tagged " + tag));
  }
  return tags.empty() ? "" : text(opening, listed(meanings, conjunction));
}

/// The values of a trait at which cases pass that would be in `region` but for that trait.
std::set<std::string> spared(Region region, std::set<std::string> Region::* values,
                             std::string Traits::* trait, const Clusters& passing) {
  const std::set<std::string> failing = region.*values;
  for (const Cluster& cluster : passing) (region.*values).insert(cluster.traits->*trait);
  std::set<std::string> others;
  for (const Cluster& cluster : region.among(passing)) {
    if (!failing.contains(cluster.traits->*trait)) others.insert(cluster.traits->*trait);
  }
  return others;
}

std::string dtype_scope(const Region& region, const Clusters& passing) {
  const auto others = spared(region, &Region::dtypes, &Traits::dtype, passing);
  if (others.empty() && region.dtypes.size() > 2) return "all dtypes";
  if (others.empty()) return listed(region.dtypes);
  if (others.size() + 2 < region.dtypes.size()) return "all dtypes but " + listed(others);
  return listed(region.dtypes) + " only";
}

}  // namespace

std::string look_up(const std::map<std::string, std::string>& texts, const std::string& key,
                    const std::string& fallback) {
  const auto found = texts.find(key);
  return found == texts.end() || found->second.empty() ? fallback : found->second;
}

std::string headline(const Finding& finding, const Region& region, const Catalog& catalog) {
  constexpr auto subjects = std::to_array<std::string_view>({"", " gradient", " shape inference"});
  return text(finding.op, subjects.at(static_cast<std::size_t>(finding.mode)), " ",
              deed(finding, catalog), finding.stage.empty() ? "" : " at stage " + finding.stage,
              clause(" when ", region.with, " and ", catalog),
              clause(", unless ", region.without, " or ", catalog));
}

std::string scope(const Region& region, const Clusters& passing, const Hello& backend) {
  std::vector<std::string> parts;
  if (backend.variants.size() > 1) {
    const bool only = !spared(region, &Region::variants, &Traits::variant, passing).empty();
    parts.push_back(region.variants.size() == backend.variants.size()
                        ? "all variants"
                        : text(listed(region.variants),
                               region.variants.size() > 1 ? " variants" : " variant",
                               only ? " only" : ""));
  }
  if (!spared(region, &Region::opsets, &Traits::opset, passing).empty()) {
    parts.push_back(text("opset ", listed(region.opsets), " only"));
  }
  if (region.dtypes != std::set<std::string>{"none"}) parts.push_back(dtype_scope(region, passing));
  return join(parts, "; ");
}

}  // namespace tensorproof
