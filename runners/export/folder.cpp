#include "runners/export/folder.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <memory>
#include <vector>

#include <xxhash.h>

#include "reference/core/text.hpp"

namespace tensorproof {
namespace {

constexpr std::string_view ledger_name = ".tensorproof-files";

/// An index grows with the suite, so it is not read whole.
std::uint64_t hash_of_file(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse(path.string(), ": cannot read");
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_64bits_reset(state.get());
  std::array<char, 1U << 13U> buffer{};
  while (file.read(buffer.data(), buffer.size()).gcount() > 0) {
    XXH3_64bits_update(state.get(), buffer.data(), static_cast<std::size_t>(file.gcount()));
  }
  return XXH3_64bits_digest(state.get());
}

std::string ledger_line(std::uint64_t hash, const std::string& path) {
  return std::to_string(hash) + " " + path;
}

/// The line that the file now at `path` would have; empty if no plain file is there.
std::string present_line(const Path& folder, const std::string& path) {
  const Path file = folder / path;
  return is_regular_file(symlink_status(file)) ? ledger_line(hash_of_file(file), path) : "";
}

/// Hands over each line of the folder's ledger, and the path in it.
void read_ledger(const Path& folder,
                 const std::function<void(std::string_view, const std::string&)>& take) {
  const Path ledger = folder / ledger_name;
  if (!exists(ledger)) return;
  read_lines(ledger, [&](std::string_view line) {
    const std::string path(line.substr(line.find(' ') + 1));
    const Path parts(path);
    if (path.empty() || parts.is_absolute() || std::ranges::count(parts, Path("..")) > 0) {
      refuse(ledger.string(), ": ", in_quotes(path),
             " is not in this folder; choose another --out");
    }
    take(line, path);
    return true;
  });
}

/// The first of the folders above `path` that is a link or a file, and so is not an export's.
std::optional<Path> foreign_parent(const Path& folder, const std::string& path) {
  Path parent = folder;
  for (const Path& part : Path(path).parent_path()) {
    const auto status = symlink_status(parent /= part);
    if (!exists(status)) break;
    if (!is_directory(status)) return parent;
  }
  return std::nullopt;
}

void require_room(const Path& folder, const Path& draft) {
  const std::hash<std::string_view> hash;
  std::vector<std::size_t> earlier;
  read_ledger(folder, [&](auto line, const auto& /*path*/) { earlier.push_back(hash(line)); });
  std::ranges::sort(earlier);
  read_ledger(draft, [&](std::string_view line, const std::string& path) {
    if (const auto parent = foreign_parent(folder, path)) in_the_way(*parent);
    if (!exists(symlink_status(folder / path))) return;
    const std::string present = present_line(folder, path);
    if (present.empty() ||
        (present != line && !std::ranges::binary_search(earlier, hash(present)))) {
      in_the_way(folder / path);
    }
  });
}

std::optional<Path> remove_earlier_export(const Path& folder) {
  std::optional<Path> edited;
  read_ledger(folder, [&](std::string_view line, const std::string& path) {
    if (foreign_parent(folder, path)) return;
    const std::string present = present_line(folder, path);
    if (present == line) {
      remove(folder / path);
    } else if (!present.empty()) {
      edited = folder / path;
    }
    std::error_code not_empty;
    Path parent = Path(path).parent_path();
    while (!parent.empty() && remove(folder / parent, not_empty)) parent = parent.parent_path();
  });
  return edited;
}

}  // namespace

ExportFolder::ExportFolder(Path folder)
    : folder_(std::move(folder)), ledger_(folder_.draft() / ledger_name) {}

bool ExportFolder::has(const std::string& path) const { return exists(folder_.draft() / path); }

void ExportFolder::write(const std::string& path, std::string_view content) const {
  open(path).append(content);
  ledger_.append(ledger_line(XXH3_64bits(content.data(), content.size()), path) + "\n");
}

OutputFile ExportFolder::open(const std::string& path) const {
  return OutputFile(folder_.draft() / path);
}

void ExportFolder::enter(const std::string& path) const {
  ledger_.append(present_line(folder_.draft(), path) + "\n");
}

std::optional<Path> ExportFolder::commit() const {
  require_room(folder_.path(), folder_.draft());
  // At each step the ledger in place lists every file of ours, so the next export can clean up.
  std::optional<Path> edited = remove_earlier_export(folder_.path());
  folder_.publish(ledger_name);
  read_ledger(folder_.path(),
              [&](std::string_view /*line*/, const std::string& path) { folder_.publish(path); });
  return edited;
}

}  // namespace tensorproof
