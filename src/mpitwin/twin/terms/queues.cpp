#include "mpitwin/twin/terms/queues.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace mpitwin::twin {

void Queues::trace(std::span<const CrossedLink> links) {
  for (const auto [identity, bandwidth] : links) {
    const auto [entry, is_new] = link_ids_.try_emplace(identity);
    if (is_new) entry->second = standing_.add_link(bandwidth);
    route_.push_back(entry->second);
  }
}

double Queues::admit(Flows& flows, int slot, const Message& message, double delay) {
  ++admitted_;
  settle_if_changed(flows, message.now);
  const bool builds_queues = are_built_by(message.bytes);
  if (!has_backlog_ && !builds_queues) return 0;

  route_.clear();
  if (message.from != message.to) trace(message.links);
  if (!builds_queues) return standing_.wait(message.now, route_, message.bytes);

  if (at(slot) >= transfers_.size()) transfers_.resize(at(slot) + 1);
  Transfer& transfer = transfers_[at(slot)];
  transfer.connection = at(message.from) << 32U | at(message.to);
  transfer.route = route_;
  transfer.penalty = transfer.latency = message.route.latency;
  has_backlog_ = true;
  ++overdue_;
  // A stream's first message has waited for the rest.
  const double wait = backlog_of_connection_.contains(transfer.connection)
                          ? 0
                          : standing_.wait(message.now, route_, message.bytes);
  transfer.flows_from = message.now + delay + wait;
  return wait;
}

void Queues::follow(Flows& flows, double now) {
  // SimGrid takes events this close as simultaneous.
  constexpr double clock_precision = 1e-9;
  for (; !waiting_.empty() && waiting_.back() <= now + clock_precision; waiting_.pop_back())
    ++overdue_;
  settle_if_changed(flows, now);
}

/// Queues are settled anew once one transfer in so many has begun or ended. That keeps the cost of
/// a message constant, however many are under way.
void Queues::settle_if_changed(Flows& flows, double now) {
  constexpr std::size_t transfers_per_change = 16;
  const std::size_t under_way = flows.count();
  const std::size_t ended = under_way_ + admitted_ - under_way;
  if (!has_backlog_ || (overdue_ + ended) * transfers_per_change < under_way) return;
  settle(flows, now);
  under_way_ = under_way;
  admitted_ = overdue_ = 0;
}

void Queues::settle(Flows& flows, double now) {
  backlogs_.clear();
  backlog_of_connection_.clear();
  listed_.clear();
  flows.list(listed_);
  double longest_latency = 0;
  for (const Flow& flow : listed_) {
    const Transfer& transfer = transfers_[at(flow.slot)];
    const auto [entry, is_new] =
        backlog_of_connection_.try_emplace(transfer.connection, backlogs_.size());
    if (is_new) backlogs_.push_back({transfer.route});
    backlogs_[entry->second].bytes += flow.bytes_left;
    longest_latency = std::max(longest_latency, transfer.latency);
  }
  has_backlog_ = !backlogs_.empty();
  standing_.settle(now, backlogs_);
  waiting_.clear();
  for (const Flow& flow : listed_) {
    Transfer& transfer = transfers_[at(flow.slot)];
    // Beside the wait in a queue, the routes' latencies count for nothing.
    const double penalty = longest_latency * standing_.handicap(transfer.route);
    if (std::abs(penalty - transfer.penalty) < 0.02 * penalty || transfer.latency == 0) continue;
    if (flow.has_begun_to_flow) {
      flows.set_penalty(flow.slot, transfer.penalty = penalty);
    } else {
      waiting_.push_back(transfer.flows_from);  // in SimGrid a new penalty would end the wait
    }
  }
  std::ranges::sort(waiting_, std::greater{});
}

}  // namespace mpitwin::twin
