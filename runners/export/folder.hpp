#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "schemas/out_folder.hpp"

namespace tensorproof {

/// The folder of an export. Files gather in a draft inside it, so an earlier export stays whole
/// until `commit`. A ledger lists each with its digest, which tells them from the user's files.
class ExportFolder {
 public:
  explicit ExportFolder(Path folder);

  /// Whether the draft has a file or a folder at `path`.
  [[nodiscard]] bool has(const std::string& path) const;
  void write(const std::string& path, std::string_view content) const;

  /// Starts a file that grows. Once it is whole, `enter` puts it in the ledger.
  [[nodiscard]] OutputFile open(const std::string& path) const;
  void enter(const std::string& path) const;

  /// Puts the draft in the earlier export's place. If that would overwrite a file of the user's, it
  /// refuses, and changes nothing. Returns a file of the earlier export that was edited, and stays.
  [[nodiscard]] std::optional<Path> commit() const;

 private:
  DraftedFolder folder_;
  OutputFile ledger_;
};

}  // namespace tensorproof
