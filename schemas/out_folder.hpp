#pragma once

#include <span>
#include <string_view>

#include "schemas/files.hpp"

/// How a command treats the folder that --out names, where the user may keep files too.
namespace tensorproof {

/// A file that a command writes, and words near its start by which it is known again.
struct MarkedFile {
  std::string_view name;
  std::string_view mark;
};

/// Refuses if writing `files` would replace one that tensorproof did not write.
void require_own(const Path& folder, std::span<const MarkedFile> files);

[[noreturn]] void in_the_way(const Path& path);

/// Makes the folder, and holds it against any other tensorproof while the result lives.
[[nodiscard]] Descriptor claim_folder(const Path& folder);

/// A claimed folder with a draft inside it, where files gather until they are all whole.
class DraftedFolder {
 public:
  static constexpr std::string_view draft_name = ".tensorproof-draft";

  explicit DraftedFolder(Path folder);
  DraftedFolder(const DraftedFolder&) = delete;
  DraftedFolder& operator=(const DraftedFolder&) = delete;
  /// Removes the draft, and the folder too if it was made for nothing.
  ~DraftedFolder();

  [[nodiscard]] const Path& path() const { return folder_; }
  [[nodiscard]] Path draft() const { return folder_ / draft_name; }

  /// Moves a file from the draft to the same place in the folder.
  void publish(const Path& file) const;

 private:
  Path folder_;
  bool existed_;
  Descriptor claim_;
};

}  // namespace tensorproof
