#include <algorithm>
#include <iomanip>
#include <iostream>

#include "cli/adapter_flags.hpp"
#include "cli/survey.hpp"
#include "generator/tags.hpp"
#include "reference/dialects/registry.hpp"
#include "runners/report/summary.hpp"
#include "schemas/json_writer.hpp"

namespace tensorproof {
namespace {

/// Rows of named fields.
using Field = std::variant<std::string, std::vector<std::string>, bool>;
using Table = std::vector<std::vector<std::pair<std::string, Field>>>;

template <typename Range>
std::vector<std::string> words(const Range& items) {
  std::vector<std::string> all;
  all.reserve(items.size());
  for (const auto& item : items) all.push_back(text(item));
  return all;
}

Table operators(const std::optional<std::string>& only) {
  Table table;
  for (const Dialect& dialect : dialects()) {
    if (only && &find_dialect(*only) != &dialect) continue;
    for (const std::string& name : operator_names(dialect)) {
      const Operator& newest = *find_entries(dialect, name).back();
      table.push_back({{"dialect", text(dialect.name)},
                       {"op", name},
                       {"modes", words(modes_of(dialect, newest))},
                       {"dtypes", words(newest.versions.back().dtypes.list())}});
    }
  }
  return table;
}

/// What `--json` adds to an operator's row.
void write_details(JsonWriter& json, const Dialect& dialect, const std::string& name) {
  const std::vector<const Operator*>& entries = find_entries(dialect, name);
  json.field("kernel", entries.back()->meaning.kernel)
      .field("family", entries.back()->meaning.family.name);
  json.field("specification", dialect.specification(name));
  std::vector<Definition> versions;
  for (const Operator* entry : entries) {
    for (const Version& version : entry->versions) versions.push_back({&dialect, entry, &version});
  }
  if (versions.front().version->since == 0) return;
  json.key("opsets").list(versions, [&](const Definition& one) {
    json.object([&] {
      json.field("since", one.version->since).field("dtypes", words(one.version->dtypes.list()));
      json.key("parameters").list(one.op->signature, [&](const Parameter& p) { json.put(p.name); });
    });
  });
}

Table backends_here(const CommandLine& line) {
  Table table;
  for (const auto& [backend, hello, why_not] : survey(line)) {
    const std::string install = install_command(*backend);
    auto& row = table.emplace_back();
    row = {{"name", text(backend->name)}, {"dialect", text(backend->dialect)}};
    if (line.has("json")) {
      row.insert(row.end(), {{"install", install}, {"usable", hello.has_value()}});
      row.emplace_back(hello ? "version" : "reason", hello ? hello->version : why_not);
    } else if (hello) {
      row.insert(row.end(), {{"usable", text("usable")}, {"detail", one_line(hello->version)}});
    } else {
      row.insert(row.end(), {{"usable", text("not usable")},
                             {"detail", text(install, "  # ", one_line(why_not))}});
    }
  }
  return table;
}

Table table_of(const std::string& subject, const CommandLine& line) {
  if (subject != "ops" && line.has("dialect")) refuse("--dialect goes with `list ops`");
  if (subject != "backends" && line.has("python")) refuse("--python goes with `list backends`");
  if (subject == "ops") return operators(line.one("dialect"));
  if (subject == "backends") return backends_here(line);
  Table table;
  if (subject == "rules") {
    for (const Rule* rule : all_rules()) {
      table.push_back({{"rule", text(rule->label)},
                       {"force", text(rule->force)},
                       {"statement", text(rule->statement)}});
    }
    std::ranges::sort(table);
  } else if (subject == "tags") {
    for (const auto& [tag, meaning] : tag_meanings())
      table.push_back({{"tag", tag}, {"meaning", meaning}});
  } else {
    refuse("cannot list ", in_quotes(subject),
           suggestion(subject, {"ops", "backends", "rules", "tags"}));
  }
  return table;
}

std::string plain(const Field& field) {
  const auto* list = std::get_if<std::vector<std::string>>(&field);
  return list != nullptr ? join(*list, ",") : std::get<std::string>(field);
}

void print_columns(const Table& table) {
  std::map<std::string, std::size_t> widths;
  for (const auto& row : table) {
    for (const auto& [key, field] : row)
      widths[key] = std::max(widths[key], plain(field).size() + 2);
  }
  for (const auto& row : table) {
    for (const auto& [key, field] : row) {
      const bool last = key == row.back().first;
      std::cout << std::left << std::setw(last ? 0 : static_cast<int>(widths[key])) << plain(field);
    }
    std::cout << '\n';
  }
}

Exit list_main(const CommandLine& line) {
  const Table table = table_of(line.positional.front(), line);
  if (!line.has("json")) {
    print_columns(table);
    return Exit::fine;
  }
  const auto row_json = [&](const auto& row) {
    return json_object(
        [&](JsonWriter& json) {
          for (const auto& field : row) {
            std::visit([&](const auto& value) { json.field(field.first, value); }, field.second);
          }
          if (line.positional.front() == "ops")
            write_details(json, find_dialect(plain(row[0].second)), plain(row[1].second));
        },
        true);
  };
  std::cout << "[\n" << join(table, ",\n", row_json) << "\n]\n";
  return Exit::fine;
}

}  // namespace

Command list_command() {
  return {"list",
          "(ops [--dialect D] | backends [--python PATH] | rules | tags) [--json]",
          "List operators, rules, tags, or the built-in backends and which are usable here.",
          1,
          1,
          {{"dialect", "D", "only the operators of this dialect"},
           python_flag(),
           {"json", "", "print a JSON array"}},
          list_main};
}

}  // namespace tensorproof
