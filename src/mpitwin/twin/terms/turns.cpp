#include "mpitwin/twin/terms/turns.hpp"

#include <algorithm>

namespace mpitwin::twin {
namespace {

bool is_left_to_the_card(const Message& message, const Cost& cost) {
  return message.in_order && cost.send > 0;
}

}  // namespace

double Turns::wait(const Message& message, const Cost& cost) const {
  if (!message.in_order) return 0;
  const double card =
      is_left_to_the_card(message, cost) ? senders_[at(message.from)].backlog_end : 0;
  return std::max({arrival(message.from, message.to), card, message.now}) - message.now;
}

void Turns::record(const Message& message, const Cost& cost, double arrival) {
  Sender& sender = senders_[at(message.from)];
  auto* entry = std::ranges::find(sender.latest, message.to, &Latest::to);
  if (entry == sender.latest.end())
    entry = std::ranges::min_element(sender.latest, {}, &Latest::arrival);
  *entry = {message.to, arrival};
  if (is_left_to_the_card(message, cost)) sender.backlog_end = arrival;
}

double Turns::arrival(topology::HostId from, topology::HostId to) const {
  const auto& latest = senders_[at(from)].latest;
  const auto* const entry = std::ranges::find(latest, to, &Latest::to);
  return entry == latest.end() ? 0 : entry->arrival;
}

}  // namespace mpitwin::twin
