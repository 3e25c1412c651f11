#include "mpitwin/model/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mpitwin::model {
namespace {

/// A short delay vanishes in a long backlog at the receiver. It is dropped, because SimGrid solves
/// a crowded link anew for every instant at which a flow starts.
bool is_hidden(double delay, double backlog, const Passage& passage) {
  return backlog > 4 * std::max(passage.transfer, std::abs(delay));
}

}  // namespace

double TokenBucket::take(double now, double bytes, double rate, double burst) {
  spent_ = std::max(spent_ - (now - last_) * rate, 0.0);
  last_ = now;
  const double saved = std::clamp(burst - spent_, 0.0, bytes);
  spent_ += bytes;
  return saved;
}

Cost rested_cost(const Level& level, double bytes, const RouteValues& route, double burst) {
  Cost cost = level.cost(bytes, route);
  // Each direction of a ping-pong earns one message's tokens in two one-way times.
  const double limited_time = bytes / level.reference.bandwidth / 2;
  if (bytes >= 2 * burst || limited_time < 0.8 * level.cost(bytes).time) return cost;
  const double latency = std::lerp(level.cost(0, route).latency(),
                                   level.cost(2 * burst, route).latency(), bytes / (2 * burst));
  cost.time -= std::max(cost.latency() - latency, 0.0);
  return cost;
}

Traffic::Latest* Traffic::Sender::find(topology::HostId to) {
  auto* const found = std::ranges::find(latest, to, &Latest::to);
  return found == latest.end() ? nullptr : found;
}

Traffic::Latest& Traffic::Sender::find_or_add(topology::HostId to) {
  if (Latest* const known = find(to)) return *known;
  return latest[oldest++ % latest.size()] = {.to = to};
}

/// Stratified: a sender visits each sixteenth of the distribution once in every 16 draws, in random
/// order. The distribution is the same, but a short run no longer misplaces its median.
/// Messages that a host sends at one instant share a draw, as they would share a stall.
double Traffic::draw(Sender& sender, double now) {
  if (now == sender.drawn_at) return sender.drawn;
  constexpr std::size_t stratum_count = 16;
  if (sender.strata.empty()) {
    sender.strata.resize(stratum_count);
    std::iota(sender.strata.begin(), sender.strata.end(), std::uint8_t{0});
    random_.shuffle(sender.strata);
  }
  const double stratum = sender.strata.back();
  sender.strata.pop_back();
  sender.drawn_at = now;
  sender.drawn = (stratum + random_.uniform()) / stratum_count;
  return sender.drawn;
}

Passage Traffic::admit(const Level& level, const Message& message) {
  Sender& sender = senders_[at(message.from)];
  Latest& mine = sender.find_or_add(message.to);
  Latest* const theirs = senders_[at(message.to)].find(message.from);
  const bool is_rally = theirs != nullptr && theirs->bytes == message.bytes;
  const Cost cost = rested_cost(level, message.bytes, message.route, is_rally ? 0 : burst_);

  // What was measured is half a round trip. So an answer takes its question's draw: two draws
  // would average, and narrow the distribution.
  const bool answers = is_rally && theirs->awaits_answer;
  const double noise =
      answers ? theirs->noise : level.noise_ratio(message.bytes, draw(sender, message.now));
  if (theirs != nullptr) theirs->awaits_answer = false;

  Passage passage{cost.latency(), cost.transfer + message.unsaved_bytes / message.route.bandwidth};
  const double flight = passage.wait + passage.transfer;
  if (message.in_order && theirs != nullptr && flight > 0) {
    passage.wait += cost.crossing * std::clamp((theirs->arrival - message.now) / flight, 0.0, 1.0);
  }
  if (message.in_order) passage.wait = std::max(passage.wait, mine.arrival - message.now);
  // As in LogGP, messages that a sender buffers leave its card one after the other.
  const bool is_buffered = message.in_order && cost.send > 0;
  if (is_buffered) passage.wait = std::max(passage.wait, sender.backlog_end - message.now);
  const double arrival = message.now + passage.wait + passage.transfer;

  // Noise delays a message without loading its links. Only luck beyond the whole wait shortens
  // the transfer.
  double shift = (noise - 1) * cost.time;
  double& inflow_end = senders_[at(message.to)].inflow_end;
  if (message.from != message.to && is_hidden(shift, inflow_end - message.now, passage)) shift = 0;
  if (message.from != message.to) inflow_end = std::max(inflow_end, message.now) + passage.transfer;
  passage.transfer = std::max(passage.transfer + std::min(passage.wait + shift, 0.0), 0.0);
  passage.wait = std::max(passage.wait + shift, 0.0);

  mine = {message.to, !answers, message.bytes, noise, arrival + std::min(shift, 0.0)};
  if (is_buffered) sender.backlog_end = mine.arrival;
  return passage;
}

}  // namespace mpitwin::model
