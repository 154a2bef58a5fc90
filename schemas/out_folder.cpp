#include "schemas/out_folder.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>

#include "reference/core/text.hpp"

namespace tensorproof {

void require_own(const Path& folder, std::span<const MarkedFile> files) {
  for (const auto& [name, mark] : files) {
    const Path path = folder / name;
    if (!exists(path)) continue;
    if (!is_regular_file(path)) in_the_way(path);
    std::array<char, 1024> buffer{};
    const auto size = std::ifstream(path).read(buffer.data(), buffer.size()).gcount();
    const std::string_view start(buffer.data(), static_cast<std::size_t>(size));
    if (file_size(path) > 0 && start.find(mark) == std::string_view::npos) in_the_way(path);
  }
}

void in_the_way(const Path& path) {
  refuse(path.string(), ": is in the way, and is not as tensorproof wrote it; move it, or choose ",
         "another --out");
}

Descriptor claim_folder(const Path& folder) {
  make_folder(folder);
  Descriptor held(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!held) refuse(folder.string(), ": cannot open: ", std::generic_category().message(errno));
  if (::flock(held.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    refuse(folder.string(), ": another tensorproof is writing here; wait, or choose another --out");
  }
  return held;
}

DraftedFolder::DraftedFolder(Path folder)
    : folder_(std::move(folder)), existed_(exists(folder_)), claim_(claim_folder(folder_)) {
  remove_all(draft());  // of a command that was killed
}

DraftedFolder::~DraftedFolder() {
  std::error_code ignored;
  remove_all(draft(), ignored);
  if (!existed_) remove(folder_, ignored);
}

void DraftedFolder::publish(const Path& file) const {
  make_folder((folder_ / file).parent_path());
  rename(draft() / file, folder_ / file);
}

}  // namespace tensorproof
