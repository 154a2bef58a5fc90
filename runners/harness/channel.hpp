#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runners/harness/process_group.hpp"

namespace tensorproof {

using Seconds = std::chrono::duration<double>;

/// Takes what an adapter prints beside the protocol.
using Log = std::function<void(std::string_view)>;

/// What came of one request.
struct Exchange {
  enum class End : std::uint8_t { replied, died, hung, overflowed };

  End end = End::replied;
  bool replaced = false;  ///< it died, but said `#crashed`, and a fresh process has the pipes
  std::string line{};     ///< the reply, or else how the process ended
  std::string stage{};    ///< from the last line `#stage NAME`
  std::string chatter{};  ///< the end of all else that it printed meanwhile
};

/// Why an exchange brought no reply, and what the process last printed.
std::string what_happened(const Exchange& exchange, Seconds limit);

/// Lines to and from an adapter's process. It never blocks past a deadline, however much or little
/// the process reads or prints.
class Channel {
 public:
  /// A process that holds more than `most_mib` counts as dead, and is killed with its channel.
  Channel(const std::vector<std::string>& argv, Log log, std::optional<std::size_t> most_mib);

  Exchange exchange(std::string_view request, Seconds limit);

  /// Ends the input, and waits for a reply that was held back, or for the process to end.
  Exchange end_input(Seconds limit);

  /// Ends the input, and gives the process a moment to leave.
  void close();

 private:
  using Deadline = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

  Exchange await_answer(std::string_view unsent, Seconds limit);
  /// Waits a little for any stream, and moves what it can. Returns whether anything came.
  bool pump(std::string_view& unsent, Seconds patience);
  void send(std::string_view& unsent);
  void note(std::string_view chatter);
  bool take_answer();
  void await_exit(Seconds patience);
  /// Looks now and then, and says so in `current_`.
  bool is_bloated();

  ProcessGroup process_;
  Log log_;
  std::optional<std::size_t> most_mib_;
  Deadline next_weighing_{};
  std::string received_;
  std::size_t searched_ = 0;  ///< how much of `received_` is known to have no newline
  bool skipping_ = false;     ///< inside a long line that is no reply
  Exchange current_;
};

}  // namespace tensorproof
