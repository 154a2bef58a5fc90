#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/backends.hpp"
#include "cli/command.hpp"
#include "runners/harness/examiner.hpp"

/// The flags that name a backend or an adapter, and say how to talk to it.
namespace tensorproof {

/// The seconds that an adapter has for each, unless a flag says otherwise.
struct Patience {
  double call = 60;
  double start = 180;
};

Flag python_flag();
Flags limit_flags(Patience patience);
Flags adapter_flags(Patience patience = {});
Flag variant_flag();

struct AdapterChoice {
  const Backend* backend;  ///< null for --adapter
  Launch launch;
  AdapterSettings settings;

  [[nodiscard]] Examiner start() const;

  /// Throws `cause` again, saying how to install a built-in backend.
  [[noreturn]] void did_not_start(const Untestable& cause) const;
};

AdapterChoice read_adapter(const CommandLine& line, Patience patience = {});

/// The variants that --variant names, or else all that the adapter has.
std::vector<std::string> read_variants(const CommandLine& line, const Hello& hello);

/// Those of its modes that this release knows.
std::set<Mode> declared_modes(const Hello& hello);

}  // namespace tensorproof
