#include "mpitwin/twin/terms/token_buckets.hpp"

#include <algorithm>
#include <cmath>

namespace mpitwin::twin {
namespace {

/// Each direction of a ping-pong earns one message's tokens in two one-way times.
double token_pace(const Level& level, double bytes) {
  return bytes / level.reference.bandwidth / 2;
}

bool was_paced_by_tokens(const Level& measured, double bytes, double burst) {
  return bytes < 2 * burst && token_pace(measured, bytes) > 0.9 * measured.cost(bytes).time;
}

}  // namespace

double TokenBucket::refill(double now, double rate, double burst) {
  spent_ = std::max(spent_ - (now - last_) * rate, 0.0);
  last_ = now;
  return std::max(burst - spent_, 0.0);
}

double TokenBuckets::shortfall(const Message& message, double wait) {
  if (burst_ == 0 || message.from == message.to) return 0;
  for (; !debts_.empty() && debts_.top().due <= message.now; debts_.pop()) {
    const auto& [due, link, bytes] = debts_.top();
    buckets_[link.identity].refill(due, link.bandwidth, burst_);
    buckets_[link.identity].spend(bytes);
  }
  const double when_rested = std::min(message.bytes, burst_);
  double saved = when_rested;
  for (const auto [link, bandwidth] : message.links)
    saved = std::min(saved, buckets_[link].refill(message.now, bandwidth, burst_));
  for (const CrossedLink& link : message.links) {
    if (saved == 0 && wait > 0) {
      debts_.push({message.now + wait, link, message.bytes});
    } else {
      buckets_[link.identity].spend(message.bytes);
    }
  }
  return (when_rested - saved) / message.route.bandwidth;
}

void TokenBuckets::settle(const Message& message, double transfer) {
  if (burst_ == 0 || message.from == message.to) return;
  const double ahead = std::max(message.bytes - burst_, 0.0) - transfer * message.route.bandwidth;
  if (ahead <= 0) return;
  for (const CrossedLink& link : message.links) buckets_[link.identity].spend(-ahead);
}

Level on_rested_links(Level level, double burst) {
  if (burst == 0 || level.name == Level::on_node) return level;
  const Level measured = level;
  // The sizes on either side of those that wait say what remains.
  const Cost small = measured.cost(0);
  const Cost large = measured.cost(2 * burst);
  for (Cost& cost : level.costs) {
    if (!was_paced_by_tokens(measured, cost.bytes, burst)) continue;
    const double latency = std::min(
        cost.latency(), std::lerp(small.latency(), large.latency(), cost.bytes / (2 * burst)));
    // The wait hides in whichever call was timed while it lasted.
    for (double Cost::*call : {&Cost::send, &Cost::isend, &Cost::receive})
      cost.*call = std::min(cost.*call, std::max(small.*call, large.*call));
    cost.time = cost.send + latency + cost.transfer + cost.receive;
  }
  // A stall keeps its length. Up to the pace, samples differ only in the tokens that they found.
  for (NoiseBand& band : level.noise) {
    const double rested = level.cost(band.bytes).time;
    if (rested <= 0 || !was_paced_by_tokens(measured, band.bytes, burst)) continue;
    const double median = measured.cost(band.bytes).time;
    const double paced = std::max(median, token_pace(measured, band.bytes));
    for (double& ratio : band.ratios) ratio = 1 + std::max(ratio * median - paced, 0.0) / rested;
  }
  return level;
}

}  // namespace mpitwin::twin
