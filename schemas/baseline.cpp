#include "schemas/baseline.hpp"

#include "schemas/element_reader.hpp"
#include "schemas/json_writer.hpp"

namespace tensorproof {
namespace {

using Spell = std::string (*)(const Node&);

std::string as_written(const Node& node) { return node.string(); }

std::string as_dtype(const Node& node) {
  return node.string() == "none" ? "none" : text(read_dtype(node, Origin::typed));
}

std::string as_mode(const Node& node) { return text(node.as<Mode>("mode")); }

std::string as_verdict(const Node& node) {
  const auto verdict = node.as<Verdict>("verdict");
  if (verdict >= Verdict::unsupported) node.fail(verdict, " is not a failure");
  return text(verdict);
}

/// One string or a list of them.
std::set<std::string> read_set(const Node& entry, std::string_view key, Spell spell = as_written) {
  const auto node = entry.find(key);
  if (!node) return {};
  const std::vector<std::string> items =
      node->is_list() ? node->list(spell) : std::vector{spell(*node)};
  if (items.empty() && key != "cases") node->fail("is empty; leave the key out to match any value");
  return {items.begin(), items.end()};
}

KnownEntry read_entry(const Node& node) {
  node.only(
      {"finding", "reason", "link", "op", "dtype", "mode", "tag", "variant", "verdict", "cases"});
  KnownEntry entry{.finding = node.string_at("finding"),
                   .reason = node.string_at("reason"),
                   .link = read_set(node, "link"),
                   .matcher = {read_set(node, "op"), read_set(node, "dtype", as_dtype),
                               read_set(node, "mode", as_mode), read_set(node, "tag"),
                               read_set(node, "variant"), read_set(node, "verdict", as_verdict)}};
  if (node.find("cases")) entry.cases = read_set(node, "cases");
  if (!entry.cases && entry.matcher == Matcher()) {
    node.fail("would excuse every failure; give cases, op, dtype, mode, tag, variant or verdict");
  }
  return entry;
}

Baseline read_root(const Node& root) {
  if (root.is_list()) return {.known = root.list(read_entry)};
  if (const auto format = root.find("format")) check_format(*format);
  root.only({"format", "backend", "tier", "known", "ran"});
  Baseline baseline{root.string_at("backend")};
  if (const auto tier = root.find("tier")) baseline.tier = tier->as<Tier>("tier");
  if (const auto known = root.find("known")) baseline.known = known->list(read_entry);
  if (const auto ran = root.find("ran")) {
    for (const std::string& key : ran->keys()) {
      const std::vector<std::string> witness = (*ran)[key].strings();
      if (witness.size() != 2) (*ran)[key].fail("must be [case id, variant]");
      baseline.ran[key] = {witness[0], witness[1]};
    }
  }
  return baseline;
}

/// `lines` between two brackets, one to a line.
std::string block(std::string_view brackets, const std::vector<std::string>& lines,
                  std::size_t depth) {
  if (lines.empty()) return std::string(brackets);
  const std::string inside = "\n" + std::string(2 * (depth + 1), ' ');
  return text(brackets[0], inside, join(lines, "," + inside), "\n", std::string(2 * depth, ' '),
              brackets[1]);
}

template <typename T>
std::string line(std::string_view key, const T& value) {
  return JsonWriter(true).field(key, value).str();
}

std::string entry_text(const KnownEntry& entry) {
  std::vector<std::string> lines;
  if (!entry.finding.empty()) lines.push_back(line("finding", entry.finding));
  lines.push_back(line("reason", entry.reason));
  const Matcher& matcher = entry.matcher;
  for (const auto& [key, values] : {std::pair{"link", &entry.link},
                                    {"op", &matcher.op},
                                    {"dtype", &matcher.dtype},
                                    {"mode", &matcher.mode},
                                    {"tag", &matcher.tag},
                                    {"variant", &matcher.variant},
                                    {"verdict", &matcher.verdict}}) {
    if (values->size() == 1) lines.push_back(line(key, *values->begin()));
    if (values->size() > 1) lines.push_back(line(key, *values));
  }
  if (entry.cases) {
    std::vector<std::string> ids;
    for (const std::string& id : *entry.cases) ids.push_back(json_string(id));
    lines.push_back("\"cases\": " + block("[]", ids, 3));
  }
  return block("{}", lines, 2);
}

std::optional<Path> keep_comments(const Path& path) {
  if (!exists(path)) return std::nullopt;
  const std::string content = read_file(path);
  try {
    read_json(content, Syntax::strict, [](const Node& /*root*/) {});
    return std::nullopt;
  } catch (const Refusal&) {
    Path copy = text(path.string(), ".", digest(content).substr(0, 8), ".orig");
    write_file(copy, content);
    return copy;
  }
}

}  // namespace

Baseline read_baseline(const Path& path) {
  const std::string content = read_file(path);
  Baseline baseline;
  const auto read = [&](const Node& root) { baseline = read_root(root); };
  within([&] { read_json(content, Syntax::typed, read); }, path.string());
  return baseline;
}

std::string baseline_text(const Baseline& baseline) {
  std::vector<std::string> known;
  known.reserve(baseline.known.size());
  for (const KnownEntry& entry : baseline.known) known.push_back(entry_text(entry));
  std::vector<std::string> ran;
  ran.reserve(baseline.ran.size());
  for (const auto& [key, witness] : baseline.ran) {
    ran.push_back(line(key, std::array{witness.id, witness.variant}));
  }
  std::vector<std::string> lines{line("format", file_format), line("backend", baseline.backend)};
  if (baseline.tier) lines.push_back(line("tier", *baseline.tier));
  lines.push_back("\"known\": " + block("[]", known, 1));
  lines.push_back("\"ran\": " + block("{}", ran, 1));
  return block("{}", lines, 0) + "\n";
}

std::optional<Path> write_baseline(const Path& path, const Baseline& baseline) {
  auto copy = keep_comments(path);
  write_file(weakly_canonical(path), baseline_text(baseline));
  return copy;
}

}  // namespace tensorproof
