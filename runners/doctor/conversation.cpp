#include "runners/doctor/conversation.hpp"

#include <system_error>
#include <utility>

#include "runners/doctor/replies.hpp"
#include "runners/report/case_text.hpp"

namespace tensorproof::doctor {
namespace {

constexpr Seconds time_to_leave{10};
constexpr std::size_t long_line = std::size_t{1} << 20U;

bool holds_a_reply(std::string_view chatter) {
  return chatter.find(R"("seq":)") != std::string_view::npos ||
         chatter.find(R"("dialect":)") != std::string_view::npos;
}

Remark malformed(const std::string& what, const Refusal& refusal, const std::string& line) {
  return {Grade::problem, what, text(refusal.what(), "\n", line), cure_for_reply(line)};
}

}  // namespace

Conversation::Conversation(AdapterSettings settings, Tell tell)
    : settings_(std::move(settings)), tell_(std::move(tell)) {
  try {
    channel_ = std::make_unique<Channel>(settings_.argv, settings_.log, settings_.most_mib);
  } catch (const std::system_error& error) {
    throw Untestable(error.what());
  }
}

Remark Conversation::diagnose_silence(const Exchange& exchange, Seconds limit,
                                      const std::string& request) {
  const std::string account = what_happened(exchange, limit);
  if (exchange.end != Exchange::End::hung) {
    return {Grade::problem, "it died on " + request, account,
            "stay alive until the input ends, and answer an error with a reply"};
  }
  const Exchange after = channel_->end_input(Seconds(2));
  if (after.end == Exchange::End::replied) {
    return {Grade::problem, text("it answered ", request, " only once its input had ended"),
            account, "read a line at a time, and flush stdout after each reply"};
  }
  if (after.chatter.starts_with('{') && holds_a_reply(after.chatter)) {
    return {Grade::problem, text("its reply to ", request, " has no newline"), after.chatter,
            "end each reply with a newline, and flush stdout"};
  }
  if (holds_a_reply(exchange.chatter + after.chatter)) {
    return {Grade::problem, text("its reply to ", request, " was taken for a log line"),
            exchange.chatter + after.chatter,
            "write replies to stdout, not stderr, with { as the first byte of the line"};
  }
  return {Grade::problem, "it did not answer " + request, account,
          "answer each line with one; if it is only slow, raise --timeout or --start-timeout"};
}

std::optional<Hello> Conversation::greet() {
  const Seconds limit = settings_.start_timeout;
  const Exchange first = channel_->exchange(hello_request(settings_.options), limit);
  if (first.end == Exchange::End::died) throw Untestable(what_happened(first, limit));
  if (first.end != Exchange::End::replied) {
    tell_(diagnose_silence(first, limit, "the greeting"));
    return std::nullopt;
  }
  try {
    return read_first_reply(first.line);
  } catch (const Refusal& refusal) {
    tell_(malformed("its first reply cannot be read", refusal, first.line));
    return std::nullopt;
  }
}

bool Conversation::start_again() {
  *this = Conversation(settings_, tell_);
  return greet().has_value();
}

std::variant<Reply, Remark> Conversation::ask(const Call& call, const std::string& variant,
                                              const std::string& extra) {
  const std::string request = call_request(++seq_, variant, call).insert(1, extra);
  const Exchange exchange = channel_->exchange(request, settings_.timeout);
  if (exchange.end != Exchange::End::replied) {
    return diagnose_silence(exchange, settings_.timeout, call_line(call));
  }
  try {
    Reply reply = read_reply(exchange.line, seq_, call.mode);
    if (reply.restart) start_again();
    return reply;
  } catch (const Refusal& refusal) {
    return malformed(text("its reply to ", call_line(call), " breaks the protocol"), refusal,
                     exchange.line);
  }
}

bool Conversation::check_calls(const Call& call, const std::string& variant) {
  // The second shows a reply that was sent twice, or an adapter that stops after one.
  std::variant<Reply, Remark> answer;
  for (int turn = 0; turn < 2; ++turn) {
    answer = ask(call, variant, "");
    if (const auto* remark = std::get_if<Remark>(&answer)) {
      tell_(*remark);
      return false;
    }
  }
  tell_({Grade::ok, "it answers each line with one, at once, and with the request's seq"});

  const auto answers_alike = [&](const std::string& extra, Remark fault) {
    const std::variant<Reply, Remark> again = ask(call, variant, extra);
    const auto* reply = std::get_if<Reply>(&again);
    if (reply != nullptr && reply->kind == std::get<Reply>(answer).kind) return true;
    fault.evidence = reply != nullptr ? reply->message : std::get<Remark>(again).evidence;
    tell_(fault);
    // Long calls would trip over the same fault, and it would be reported again as another.
    return fault.grade != Grade::problem && start_again();
  };
  return answers_alike(std::string(long_line, ' '),
                       {Grade::problem, "it cannot read a request of a megabyte", "",
                        "read up to the newline, however long the line is"}) &&
         answers_alike(R"("later":null,)",
                       {Grade::warning, "it stumbles on a field that it does not know", "",
                        "ignore such fields, as later releases may add some"});
}

void Conversation::check_end() {
  const Exchange end = channel_->end_input(time_to_leave);
  if (end.end == Exchange::End::replied) {
    tell_({Grade::problem, "it sent a reply that nothing asked for", end.line,
           "at the end of input, exit without a reply"});
  } else if (end.end != Exchange::End::died) {
    tell_({Grade::problem,
           text("it was still running ", time_to_leave.count(), " s after its input ended"), "",
           "exit at the end of input"});
  } else if (end.line != "exited with status 0") {
    tell_({Grade::warning, "it did not stop cleanly at the end of input",
           what_happened(end, time_to_leave), "exit with status 0"});
  } else {
    tell_({Grade::ok, "it stops at the end of input"});
  }
}

}  // namespace tensorproof::doctor
