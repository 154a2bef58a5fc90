#include "runners/harness/channel.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <utility>

#include <poll.h>
#include <unistd.h>

#include "reference/core/text.hpp"
#include "runners/harness/interrupt.hpp"

namespace tensorproof {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t chatter_kept = 4096;
constexpr std::size_t longest_stage = 40;
constexpr std::string_view stage_prefix = "#stage ";
constexpr std::string_view crashed_prefix = "#crashed ";
constexpr Seconds glance{0.05};

/// Hands over what `stream` has, and closes it at its end.
template <typename Take>
bool drain(Descriptor& stream, const Take& take) {
  std::array<char, 1U << 16U> buffer;  // NOLINT(*-member-init): read() fills it
  const ssize_t count = ::read(stream.get(), buffer.data(), buffer.size());
  if (count > 0) take(std::string_view(buffer.data(), static_cast<std::size_t>(count)));
  if (count == 0 || (count < 0 && errno != EAGAIN)) stream = Descriptor();
  return count > 0;
}

}  // namespace

std::string what_happened(const Exchange& exchange, Seconds limit) {
  std::string account = "the process " + exchange.line;
  if (exchange.end == Exchange::End::hung) account = text("no reply in ", limit.count(), " s");
  if (exchange.end == Exchange::End::overflowed) account = "a reply is past the limit of 512 MiB";
  const std::size_t last = exchange.chatter.find_last_not_of(" \r\n");
  if (last == std::string::npos) return account;
  return account + "; it last printed:\n" + exchange.chatter.substr(0, last + 1);
}

Channel::Channel(const std::vector<std::string>& argv, Log log, std::optional<std::size_t> most_mib)
    : process_(argv), log_(std::move(log)), most_mib_(most_mib) {}

void Channel::send(std::string_view& unsent) {
  const ssize_t count = ::write(process_.input.get(), unsent.data(), unsent.size());
  if (count > 0) unsent.remove_prefix(static_cast<std::size_t>(count));
  if (count < 0 && errno != EAGAIN) unsent = {};
}

bool Channel::pump(std::string_view& unsent, Seconds patience) {
  std::array<pollfd, 3> streams{{{process_.errors.get(), POLLIN, 0},
                                 {process_.output.get(), POLLIN, 0},
                                 {unsent.empty() ? -1 : process_.input.get(), POLLOUT, 0}}};
  const double milliseconds = std::ceil(std::clamp(patience, Seconds(0), glance).count() * 1000);
  if (::poll(streams.data(), streams.size(), static_cast<int>(milliseconds)) <= 0) return false;
  if (streams[2].revents != 0) send(unsent);
  const bool errors = streams[0].revents != 0 &&
                      drain(process_.errors, [&](std::string_view bytes) { note(bytes); });
  const bool output = streams[1].revents != 0 &&
                      drain(process_.output,
                            [&](std::string_view bytes) { append_within_limit(received_, bytes); });
  return errors || output;
}

void Channel::note(std::string_view chatter) {
  if (log_) log_(chatter);
  std::string& kept = current_.chatter;
  kept += chatter;
  if (kept.size() > chatter_kept) kept.erase(0, kept.size() - chatter_kept);
}

bool Channel::take_answer() {
  std::string_view rest = received_;
  bool answered = false;
  while (!answered && !rest.empty()) {
    const bool is_reply = !skipping_ && rest.starts_with('{');
    const std::size_t newline = rest.find('\n', std::exchange(searched_, 0));
    if (newline == std::string_view::npos && (is_reply || rest.size() < chatter_kept)) {
      searched_ = rest.size();
      break;
    }
    const std::string_view line = rest.substr(0, newline);
    const std::string_view whole = rest.substr(0, line.size() + 1);
    if (is_reply) {
      current_.line = line;
      answered = true;
    } else if (!skipping_ && line.starts_with(crashed_prefix)) {
      int signal = 0;
      std::from_chars(line.begin() + crashed_prefix.size(), line.end(), signal);
      current_.line = killed_by(signal);
      current_.replaced = answered = true;
    } else if (!skipping_ && line.starts_with(stage_prefix)) {
      current_.stage = line.substr(stage_prefix.size(), longest_stage);
    } else {
      note(whole);
    }
    skipping_ = newline == std::string_view::npos;
    rest.remove_prefix(whole.size());
  }
  received_.erase(0, received_.size() - rest.size());
  return answered;
}

void Channel::await_exit(Seconds patience) {
  const Deadline deadline = Clock::now() + patience;
  std::string_view nothing;
  while (Clock::now() < deadline && interrupting_signal() == 0) {
    const bool gone = process_.ending().has_value();
    const bool came = pump(nothing, Seconds(gone ? 0 : 0.002));
    note(std::exchange(received_, {}));
    if (gone && !came) return;
  }
}

bool Channel::is_bloated() {
  if (!most_mib_ || Clock::now() < next_weighing_) return false;
  next_weighing_ = Clock::now() + (glance / 2);
  if (process_.resident_mib() <= *most_mib_) return false;
  current_.line = text("held more than the --memory-limit of ", *most_mib_, " MiB, and was killed");
  return true;
}

Exchange Channel::exchange(std::string_view request, Seconds limit) {
  return await_answer(std::string(request) + '\n', limit);
}

Exchange Channel::end_input(Seconds limit) {
  process_.input = Descriptor();
  return await_answer({}, limit);
}

Exchange Channel::await_answer(std::string_view unsent, Seconds limit) {
  const Deadline deadline = Clock::now() + limit;
  current_ = {};
  const auto finish = [&](Exchange::End end) {
    current_.end = end;
    return std::move(current_);
  };
  send(unsent);
  // A child of the adapter may hold the pipes open, and even print, long after the adapter's death.
  Deadline next_look = Clock::now() + glance;
  bool gone = false;
  while (!take_answer()) {
    stop_if_interrupted();
    if (gone || !process_.output) {
      await_exit(Seconds(2));
      current_.line = process_.ending().value_or("closed its output");
      return finish(Exchange::End::died);
    }
    if (received_.size() > max_bytes) return finish(Exchange::End::overflowed);
    if (is_bloated()) return finish(Exchange::End::died);
    const Deadline now = Clock::now();
    if (now >= deadline) return finish(Exchange::End::hung);
    if (now >= next_look) {
      gone = process_.ending().has_value();
      next_look = now + glance;
    }
    pump(unsent, gone ? Seconds(0) : deadline - now);
  }
  if (!current_.replaced)
    return finish(is_bloated() ? Exchange::End::died : Exchange::End::replied);
  pump(unsent, Seconds(0));  // its last words
  return finish(Exchange::End::died);
}

void Channel::close() {
  process_.input = Descriptor();
  await_exit(Seconds(3));
}

}  // namespace tensorproof
