#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "schemas/out_folder.hpp"
#include "schemas/vectors.hpp"

namespace tensorproof {

struct ManifestEntry {
  std::string path;
  std::size_t cases;
  std::string digest;
};

using Manifest = std::vector<ManifestEntry>;

/// Reads every case of a suite's folder or manifest, of a folder of vector files, or of one such
/// file. Refuses a file that is not what its manifest says, once its cases are read.
void read_suite(const Path& path, const std::function<void(Case)>& take);

/// What a manifest says of how its suite was generated. Other suites leave both empty.
struct SuiteOrigin {
  std::string name{};  ///< the same for every shard: "onnx --tier smoke --seed 0"
  std::string shard{};
};

SuiteOrigin read_origin(const Path& path);

/// Writes a suite. Its files gather in a draft, their names hold their digests, and the manifest
/// comes last, so an earlier suite in the folder stays whole until this one is.
class SuiteWriter {
 public:
  explicit SuiteWriter(Path folder);

  /// Writes the cases to files whose names begin with `stem`. Threads may call this at once.
  [[nodiscard]] Manifest write(const std::string& stem, const CaseSource& cases,
                               bool spaced = false) const;

  /// Writes the manifest, with `describe`'s fields in it, and removes the earlier suite's files.
  void finish(const Manifest& files, const std::function<void(JsonWriter&)>& describe = {}) const;

  /// Removes the earlier suite, and leaves none.
  void remove() const;

 private:
  void remove_earlier(const Manifest& except) const;

  DraftedFolder folder_;
  Manifest earlier_;
};

std::size_t count_cases(const Manifest& files);

}  // namespace tensorproof
