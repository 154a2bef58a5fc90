#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace tensorproof {

using Path = std::filesystem::path;

/// The most that a file, a reply or a line of results may hold.
inline constexpr std::size_t max_bytes = std::size_t{512} << 20U;

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// Appends to a text that may reach `max_bytes`, without doubling its room past that.
void append_within_limit(std::string& content, std::string_view more);

std::string read_file(const Path& path);

/// Hands over each whole line, while `take` returns true. A last line without its newline was cut
/// off, and is left out.
void read_lines(const Path& path, const std::function<bool(std::string_view)>& take);

/// A file that is written piece by piece, with no buffer to lose.
class OutputFile {
 public:
  enum class Earlier : bool { dropped, kept };

  explicit OutputFile(Path path, Earlier content = Earlier::dropped);

  /// A piece that does not fit on the disk is taken back whole.
  void append(std::string_view bytes) const;

 private:
  Path path_;
  Descriptor file_;
};

/// Replaces `path` in one step, so that it is never seen half-written. The caller must hold the
/// file or its folder.
void write_file(const Path& path, std::string_view content);

/// With its parents, unless it is there.
void make_folder(const Path& folder);

/// Waits until no other tensorproof is changing the file, and holds it while the result lives.
/// A missing file is made, with `initial` in it.
[[nodiscard]] Descriptor await_turn(const Path& path, std::string_view initial);

/// XXH3-64, as 16 hex digits.
std::string digest(std::string_view bytes);

std::string_view tensorproof_version();

}  // namespace tensorproof
