#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "runners/harness/channel.hpp"
#include "schemas/results.hpp"

namespace tensorproof {

struct AdapterSettings {
  std::vector<std::string> argv;
  Options options{};
  Seconds timeout{};
  Seconds start_timeout{};
  Log log{};
  std::optional<std::size_t> most_mib{};
};

/// The backend could not be tested: its adapter did not start.
class Untestable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Refuses a line that breaks the protocol. An adapter that says it is broken is `Untestable`.
Hello read_first_reply(std::string_view line);

/// A reply, or else the verdict on a call that brought none.
struct Response {
  std::variant<Reply, Judgement> outcome;
  std::string stage{};
};

/// Speaks the protocol to one process at a time, and starts a new one after any fault.
class Adapter {
 public:
  explicit Adapter(AdapterSettings settings);
  Adapter(const Adapter&) = delete;
  Adapter& operator=(const Adapter&) = delete;
  ~Adapter();

  [[nodiscard]] const Hello& hello() const { return hello_; }

  /// `id` names the call if a later crash does not repeat.
  Response ask(const Call& call, const std::string& variant, const std::string& id);

 private:
  void start();
  Response attempt(const Call& call, const std::string& variant);

  AdapterSettings settings_;
  std::unique_ptr<Channel> channel_;
  Hello hello_;
  std::uint64_t seq_ = 0;
  std::deque<std::string> recent_;  ///< the last cases that this process ran
};

}  // namespace tensorproof
