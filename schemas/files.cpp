#include "schemas/files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <tuple>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "reference/core/text.hpp"

namespace tensorproof {
namespace {

constexpr std::size_t chunk_bytes = 1U << 16U;

[[noreturn]] void cannot(std::string_view verb, const Path& path, int cause = errno) {
  refuse(path.string(), ": cannot ", verb, ": ", std::generic_category().message(cause));
}

[[noreturn]] void too_large(const Path& path, std::string_view what) {
  refuse(path.string(), ": ", what, " is past the limit of 512 MiB");
}

void read_chunks(const Path& path, const std::function<bool(std::string_view)>& take) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) cannot("read", path);
  std::array<char, chunk_bytes> buffer{};
  while (const ssize_t count = ::read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0) cannot("read", path);
    if (!take({buffer.data(), static_cast<std::size_t>(count)})) return;
  }
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

void append_within_limit(std::string& content, std::string_view more) {
  if (content.size() + more.size() > std::max(content.capacity(), max_bytes / 8)) {
    content.reserve(max_bytes + (2 * chunk_bytes));
  }
  content += more;
}

std::string read_file(const Path& path) {
  const std::uintmax_t size = is_regular_file(path) ? file_size(path) : 0;
  if (size > max_bytes) too_large(path, "the file");
  std::string content;
  content.reserve(size);
  read_chunks(path, [&](std::string_view chunk) {
    if (content.size() + chunk.size() > max_bytes) too_large(path, "the file");
    append_within_limit(content, chunk);
    return true;
  });
  return content;
}

void read_lines(const Path& path, const std::function<bool(std::string_view)>& take) {
  std::string line;
  read_chunks(path, [&](std::string_view chunk) {
    for (auto end = chunk.find('\n'); end != std::string_view::npos; end = chunk.find('\n')) {
      if (!take(line.append(chunk.substr(0, end)))) return false;
      line.clear();
      chunk.remove_prefix(end + 1);
    }
    if (line.size() + chunk.size() > max_bytes) too_large(path, "a line");
    append_within_limit(line, chunk);
    return true;
  });
}

OutputFile::OutputFile(Path path, Earlier content) : path_(std::move(path)) {
  if (path_.has_parent_path()) make_folder(path_.parent_path());
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
  file_ = Descriptor(::open(path_.c_str(), flags | (content == Earlier::kept ? 0 : O_TRUNC), 0666));
  if (!file_) cannot("write", path_);
}

void OutputFile::append(std::string_view bytes) const {
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = ::write(file_.get(), rest.data(), rest.size());
    if (count < 0) {
      const int cause = errno;
      const auto written = static_cast<off_t>(bytes.size() - rest.size());
      std::ignore = ::ftruncate(file_.get(), ::lseek(file_.get(), 0, SEEK_END) - written);
      cannot("write", path_, cause);
    }
    rest.remove_prefix(static_cast<std::size_t>(count));
  }
}

void write_file(const Path& path, std::string_view content) {
  // The name is the same each time, so the next write takes up what a killed one left.
  const Path partial = text(path.string(), ".tensorproof-partial");
  try {
    OutputFile(partial).append(content);
    if (struct stat earlier{}; ::stat(path.c_str(), &earlier) == 0) {
      ::chmod(partial.c_str(), earlier.st_mode);
    }
    if (::rename(partial.c_str(), path.c_str()) != 0) cannot("write", path);
  } catch (...) {
    ::unlink(partial.c_str());
    throw;
  }
}

void make_folder(const Path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (error) cannot("make the folder", folder, error.value());
}

Descriptor await_turn(const Path& path, std::string_view initial) {
  if (!exists(path)) {
    // A link fails if another has made the file meanwhile, where a rename would replace it.
    const Path draft = text(path.string(), ".", ::getpid(), ".new");
    write_file(draft, initial);
    if (::link(draft.c_str(), path.c_str()) != 0 && errno != EEXIST) rename(draft, path);
    remove(draft);
  }
  while (true) {
    Descriptor held(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!held) cannot("open", path);
    ::flock(held.get(), LOCK_EX);
    // Whoever held it has most likely put a new file in its place.
    struct stat ours{};
    struct stat current{};
    if (::fstat(held.get(), &ours) != 0 || ::stat(path.c_str(), &current) != 0)
      cannot("open", path);
    if (ours.st_ino == current.st_ino) return held;
  }
}

std::string digest(std::string_view bytes) {
  std::array<char, 17> hex{};
  std::snprintf(hex.data(), hex.size(), "%016llx",
                static_cast<unsigned long long>(XXH3_64bits(bytes.data(), bytes.size())));
  return hex.data();
}

std::string_view tensorproof_version() { return TENSORPROOF_VERSION; }

}  // namespace tensorproof
