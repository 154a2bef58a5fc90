#include "schemas/suite.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace tensorproof {
namespace {

constexpr std::string_view manifest_name = "manifest.json";

/// A manifest of the old suite's files and the new one's, while both may be in the folder.
constexpr std::string_view handover_name = ".tensorproof-handover";

/// A file is closed at this size, so that any reader can hold it.
constexpr std::size_t full_file = std::size_t{8} << 20U;

ManifestEntry read_entry(const Node& node, const Path& folder) {
  const std::string& path = node["path"].string();
  const Path inside = relative(folder / path, folder);
  if (inside.empty() || *inside.begin() == ".." || Path(path).is_absolute()) {
    node["path"].fail(in_quotes(path), " points outside the suite's folder");
  }
  return {path, static_cast<std::size_t>(node["cases"].integer(0)), node["digest"].string()};
}

enum class Author : bool { anyone, tensorproof };

Manifest read_manifest(const Path& path, Author author) {
  const std::string content = read_file(path);
  Manifest files;
  const auto read = [&](const Node& root) {
    check_format(root["format"]);
    if (author == Author::tensorproof && !root.find("tensorproof")) {
      root.fail("was not written by tensorproof");
    }
    const Path folder = path.parent_path() / ".";
    files = root["files"].list([&](const Node& node) { return read_entry(node, folder); });
  };
  within([&] { read_json(content, Syntax::strict, read); }, path.string());
  return files;
}

void write_manifest(const Path& path, const Manifest& files,
                    const std::function<void(JsonWriter&)>& describe) {
  const auto fields = [&](JsonWriter& json) {
    json.field("format", file_format).field("tensorproof", tensorproof_version());
    if (describe) describe(json);
    json.field("cases", count_cases(files)).key("files").list(files, [&](const auto& file) {
      json.raw("\n ").object([&] {
        json.field("path", file.path).field("cases", file.cases).field("digest", file.digest);
      });
    });
  };
  write_file(path, json_object(fields, true) + "\n");
}

void read_listed(const Path& folder, const std::function<void(Case)>& take) {
  for (const ManifestEntry& entry : read_manifest(folder / manifest_name, Author::anyone)) {
    const Path path = folder / entry.path;
    const std::string content = read_file(path);
    std::size_t count = 0;
    // The digest is checked last, since a fault in a field says more than a digest does.
    read_vectors(path, content, [&](Case vector) {
      ++count;
      take(std::move(vector));
    });
    if (digest(content) != entry.digest) {
      refuse(path.string(), ": its digest is not the manifest's, so it was altered or cut; ",
             "generate the suite again, or pass edited calls to generate --from");
    }
    if (count != entry.cases) {
      refuse(path.string(), ": holds ", counted(count, "case"), ", but the manifest says ",
             entry.cases);
    }
  }
}

}  // namespace

void read_suite(const Path& path, const std::function<void(Case)>& take) {
  const Path folder = path.filename() == manifest_name ? path.parent_path() / "." : path;
  if (!is_directory(folder)) {
    read_vectors(path, read_file(path), take);
    return;
  }
  if (folder != path || exists(folder / manifest_name)) {
    read_listed(folder.lexically_normal(), take);
    return;
  }
  if (exists(folder / DraftedFolder::draft_name) || exists(folder / handover_name)) {
    refuse(path.string(), ": has no ", manifest_name, ", since generate did not finish here");
  }
  std::set<Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".json") files.insert(entry.path());
  }
  if (files.empty()) refuse(path.string(), ": has no ", manifest_name, " and no vector file");
  for (const Path& file : files) read_vectors(file, read_file(file), take);
}

SuiteOrigin read_origin(const Path& path) {
  const Path manifest = is_directory(path) ? path / manifest_name : path;
  SuiteOrigin origin;
  if (manifest.filename() != manifest_name || !exists(manifest)) return origin;
  const auto read = [&](const Node& root) {
    if (!root.find("selection")) return;
    origin = {text(root.string_at("dialect"), " ", root.string_at("selection")),
              root.string_at("shard")};
  };
  within([&] { read_json(read_file(manifest), Syntax::strict, read); }, manifest.string());
  return origin;
}

SuiteWriter::SuiteWriter(Path folder) : folder_(std::move(folder)) {
  for (const Path& path : {folder_.path() / manifest_name, folder_.path() / handover_name}) {
    if (!exists(path)) continue;
    const Manifest files = within([&] { return read_manifest(path, Author::tensorproof); },
                                  "will not replace what is in --out");
    earlier_.insert(earlier_.end(), files.begin(), files.end());
  }
}

Manifest SuiteWriter::write(const std::string& stem, const CaseSource& cases, bool spaced) const {
  Manifest files;
  std::string content;
  content.reserve(2 * full_file);
  std::size_t count = 0;
  const auto close = [&] {
    content += "\n]}\n";
    const std::string hash = digest(content);
    files.push_back({text(stem, ".", hash.substr(0, 8), ".json"), std::exchange(count, 0), hash});
    OutputFile(folder_.draft() / files.back().path).append(content);
    content.clear();
  };
  cases([&](const Case& vector) {
    content += count++ == 0 ? text(R"({"format": )", file_format, ", \"cases\": [\n") : ",\n";
    content += case_json(vector, spaced);
    if (content.size() >= max_bytes) refuse("the case is past the limit of 512 MiB in a file");
    if (content.size() >= full_file) close();
    return true;
  });
  if (count > 0) close();
  return files;
}

void SuiteWriter::finish(const Manifest& files,
                         const std::function<void(JsonWriter&)>& describe) const {
  Manifest both = earlier_;
  both.insert(both.end(), files.begin(), files.end());
  write_manifest(folder_.draft() / manifest_name, files, describe);
  write_manifest(folder_.draft() / handover_name, both, {});
  folder_.publish(handover_name);
  for (const ManifestEntry& file : files) folder_.publish(file.path);
  folder_.publish(manifest_name);
  remove_earlier(files);
}

void SuiteWriter::remove() const {
  std::filesystem::remove(folder_.path() / manifest_name);
  remove_earlier({});
}

void SuiteWriter::remove_earlier(const Manifest& except) const {
  for (const ManifestEntry& old : earlier_) {
    const Path path = folder_.path() / old.path;
    const bool kept = std::ranges::find(except, old.path, &ManifestEntry::path) != except.end();
    // A file that someone has edited is no longer ours to remove.
    if (!kept && is_regular_file(path) && digest(read_file(path)) == old.digest) {
      std::filesystem::remove(path);
    }
  }
  std::filesystem::remove(folder_.path() / handover_name);
}

std::size_t count_cases(const Manifest& files) {
  std::size_t count = 0;
  for (const ManifestEntry& file : files) count += file.cases;
  return count;
}

}  // namespace tensorproof
