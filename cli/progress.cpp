#include "cli/progress.hpp"

#include <chrono>
#include <cmath>
#include <condition_variable>
#include <iostream>
#include <mutex>
#include <utility>

#include <unistd.h>

namespace tensorproof {
namespace {

constexpr std::size_t bar_width = 20;
constexpr double slow_cases_per_second = 200;

/// Counting means generating everything again, which a log waits with until a run proves long.
constexpr std::chrono::milliseconds first_line_after{30'000};

std::string duration_text(double seconds) {
  if (seconds < 90) return text(static_cast<int>(seconds) + 1, " s");
  if (seconds < 90 * 60) return text(std::lround(seconds / 60), " min");
  return text(std::lround(seconds / 3600), " h");
}

}  // namespace

Progress::Progress(CaseSource cases, std::optional<std::size_t> total)
    : cases_(std::move(cases)),
      total_(total),
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

std::size_t Progress::total(const std::stop_token& stop) {
  if (total_) return *total_;
  std::size_t count = 0;
  cases_([&](const Case& /*vector*/) {
    ++count;
    return !stop.stop_requested();
  });
  return total_.emplace(count);
}

void Progress::watch(const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  const bool terminal = ::isatty(STDERR_FILENO) != 0;
  const Clock::time_point start = Clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleep;
  auto pause = terminal ? std::chrono::milliseconds(0) : first_line_after;
  while (!sleep.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
    const auto rate = [&] {
      return static_cast<double>(done_) /
             std::chrono::duration<double>(Clock::now() - start).count();
    };
    if (!terminal && (done_ == 0 || rate() > slow_cases_per_second)) continue;
    pause = terminal ? std::chrono::milliseconds(200)
                     : std::min(pause * 2, std::chrono::milliseconds(300'000));
    const std::size_t all = std::max<std::size_t>(total(stop), 1);
    if (stop.stop_requested()) break;
    const std::size_t done = std::min<std::size_t>(done_, all);
    const std::string state = text(
        with_commas(done), "/", counted(all, "case"), ", ", with_commas(failures_), " failing",
        done == 0 ? ""
                  : ", about " + duration_text(static_cast<double>(all - done) / rate()) + " left");
    const std::size_t filled = bar_width * done / all;
    std::cerr << (terminal ? text("\r[", std::string(filled, '#'),
                                  std::string(bar_width - filled, '.'), "] ", state, "\033[K")
                           : state + "\n");
  }
  if (terminal) std::cerr << "\r\033[K";
}

}  // namespace tensorproof
