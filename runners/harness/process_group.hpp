#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "schemas/files.hpp"

namespace tensorproof {

/// A command in a process group of its own, with pipes for its three streams. The whole group dies
/// with this object, and also if tensorproof itself is killed.
class ProcessGroup {
 public:
  /// Throws `std::system_error` if the program cannot be started.
  explicit ProcessGroup(const std::vector<std::string>& argv);
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup();

  /// How the command ended, if it has: "was killed by SIGABRT", "exited with status 1".
  [[nodiscard]] std::optional<std::string> ending();

  /// The MiB of memory that the command and its descendants hold, but for mapped files.
  [[nodiscard]] std::size_t resident_mib() const;

  /// Our ends of its streams. None blocks.
  Descriptor input;
  Descriptor output;
  Descriptor errors;

 private:
  void kill_all() const;

  Descriptor lifeline_;
  pid_t group_ = 0;
  pid_t command_ = 0;
  std::optional<std::string> ending_;
};

/// "was killed by SIGABRT"
std::string killed_by(int signal);

/// At its end, kills what adapters started and left outside their groups. It must outlive them all.
class StrayKiller {
 public:
  StrayKiller();
  StrayKiller(const StrayKiller&) = delete;
  StrayKiller& operator=(const StrayKiller&) = delete;
  ~StrayKiller();
};

}  // namespace tensorproof
