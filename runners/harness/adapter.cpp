#include "runners/harness/adapter.hpp"

#include <system_error>
#include <utility>

namespace tensorproof {
namespace {

constexpr std::size_t recent_kept = 20;

Verdict verdict_for(Exchange::End end) {
  if (end == Exchange::End::died) return Verdict::crash;
  return end == Exchange::End::hung ? Verdict::timeout : Verdict::adapter_error;
}

Judgement* crash_in(Response& response) {
  auto* judgement = std::get_if<Judgement>(&response.outcome);
  return judgement != nullptr && judgement->verdict == Verdict::crash ? judgement : nullptr;
}

}  // namespace

Hello read_first_reply(std::string_view line) {
  Hello hello;
  read_json(line, Syntax::strict, [&](const Node& root) {
    if (const auto broken = root.find("broken")) throw Untestable(broken->string());
    hello = within([&] { return read_hello(root); }, "its first reply breaks the protocol");
  });
  return hello;
}

Adapter::Adapter(AdapterSettings settings) : settings_(std::move(settings)) { start(); }

Adapter::~Adapter() {
  if (channel_) channel_->close();
}

void Adapter::start() {
  try {
    auto channel = std::make_unique<Channel>(settings_.argv, settings_.log, settings_.most_mib);
    const Exchange first =
        channel->exchange(hello_request(settings_.options), settings_.start_timeout);
    if (first.end != Exchange::End::replied) refuse(what_happened(first, settings_.start_timeout));
    Hello hello = read_first_reply(first.line);
    if (hello_.json.empty()) hello_ = std::move(hello);
    channel_ = std::move(channel);
    seq_ = 0;
  } catch (const std::system_error& error) {
    throw Untestable(error.what());
  } catch (const Refusal& refusal) {
    throw Untestable(refusal.what());
  }
}

Response Adapter::attempt(const Call& call, const std::string& variant) {
  if (!channel_) start();
  Exchange exchange = channel_->exchange(call_request(++seq_, variant, call), settings_.timeout);
  Judgement fault{verdict_for(exchange.end)};
  if (exchange.end != Exchange::End::replied) {
    fault.message = what_happened(exchange, settings_.timeout);
  } else {
    try {
      Reply reply = read_reply(exchange.line, seq_, call.mode);
      if (reply.restart) channel_.reset();
      return {std::move(reply), std::move(exchange.stage)};
    } catch (const Refusal& refusal) {
      fault.message = text("the reply breaks the protocol: ", refusal.what(), "\n",
                           std::string_view(exchange.line).substr(0, 300));
    }
  }
  if (!exchange.replaced) channel_.reset();
  return {std::move(fault), std::move(exchange.stage)};
}

Response Adapter::ask(const Call& call, const std::string& variant, const std::string& id) {
  if (!channel_) recent_.clear();
  Response first = attempt(call, variant);
  if (Judgement* crash = crash_in(first)) {
    Response second = attempt(call, variant);
    crash->repeated = crash_in(second) != nullptr;
    if (!*crash->repeated) {
      crash->preceded_by.assign(recent_.begin(), recent_.end());
      crash->message.insert(
          0, "did not repeat in a fresh process, so an earlier case may be the cause; ");
    }
    recent_.clear();
    if (*crash->repeated) return first;
  }
  if (recent_.empty() || recent_.back() != id) recent_.push_back(id);
  if (recent_.size() > recent_kept) recent_.pop_front();
  return first;
}

}  // namespace tensorproof
