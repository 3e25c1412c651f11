#include "mpitwin/backends/sim/queues.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Link.hpp>

namespace mpitwin::simulator {
namespace {

/// Smaller messages wait in queues but hardly lengthen them, and most messages are smaller.
constexpr double least_queued_bytes = 1024;
/// Queues are settled anew once one transfer in this many has begun or ended. That keeps the cost
/// of a message constant, however many are under way.
constexpr std::size_t transfers_per_change = 16;
/// SimGrid takes events this close as simultaneous.
constexpr double clock_precision = 1e-9;

bool builds_queues(seam::Flow flow) { return flow.bytes() >= least_queued_bytes; }

}  // namespace

void Queues::trace(std::vector<int>& route, const seam::Links& links) {
  route.clear();
  for (const simgrid::s4u::Link* link : links) {
    if (!link->is_shared()) continue;
    const auto [entry, is_new] = link_ids_.try_emplace(link);
    if (is_new) entry->second = standing_.add_link(link->get_bandwidth() * bandwidth_scale_);
    route.push_back(entry->second);
  }
}

double Queues::admit(double bytes, double delay, topology::HostId from, topology::HostId to,
                     const seam::Links& links) {
  const seam::Flow flow = seam::Flow::newest();
  ++admitted_;
  settle_if_changed(flow.identity());
  if (!has_backlog_ && !builds_queues(flow)) return 0;

  const double now = simgrid::s4u::Engine::get_clock();
  route_.clear();
  if (from != to) trace(route_, links);
  if (!builds_queues(flow)) return standing_.wait(now, route_, bytes);

  Transfer& transfer = transfers_[flow.identity()];
  transfer.connection = at(from) << 32U | at(to);
  transfer.route = route_;
  transfer.latency = 0;
  for (const simgrid::s4u::Link* link : links) transfer.latency += link->get_latency();
  transfer.penalty = transfer.latency;
  has_backlog_ = true;
  ++overdue_;
  // A stream's first message has waited for the rest.
  const double wait =
      backlog_of_connection_.contains(transfer.connection) ? 0 : standing_.wait(now, route_, bytes);
  transfer.flows_from = now + delay + wait;
  return wait;
}

void Queues::follow() {
  const double now = simgrid::s4u::Engine::get_clock() + clock_precision;
  for (; !waiting_.empty() && waiting_.back() <= now; waiting_.pop_back()) ++overdue_;
  settle_if_changed(nullptr);
}

void Queues::settle_if_changed(const void* newcomer) {
  const std::size_t under_way = seam::Flow::count();
  const std::size_t ended = under_way_ + admitted_ - under_way;
  if (!has_backlog_ || (overdue_ + ended) * transfers_per_change < under_way) return;
  settle(newcomer);
  under_way_ = under_way;
  admitted_ = overdue_ = 0;
}

void Queues::settle(const void* newcomer) {
  const double now = simgrid::s4u::Engine::get_clock();
  backlogs_.clear();
  backlog_of_connection_.clear();
  flowing_.clear();
  double longest_latency = 0;
  seam::Flow::for_each([&](seam::Flow flow) {
    if (flow.identity() == newcomer || !builds_queues(flow)) return;
    Transfer& transfer = transfers_.at(flow.identity());
    const auto [entry, is_new] =
        backlog_of_connection_.try_emplace(transfer.connection, backlogs_.size());
    if (is_new) backlogs_.push_back({transfer.route});
    backlogs_[entry->second].bytes += flow.bytes_left(now);
    flowing_.emplace_back(flow, &transfer);
    longest_latency = std::max(longest_latency, transfer.latency);
  });
  has_backlog_ = !backlogs_.empty();
  standing_.settle(now, backlogs_);
  waiting_.clear();
  // Beside the wait in a queue, the routes' latencies count for nothing.
  for (const auto& [flow, transfer] : flowing_) {
    reweigh(flow, *transfer, longest_latency * standing_.handicap(transfer->route));
  }
  std::ranges::sort(waiting_, std::greater{});
}

void Queues::reweigh(seam::Flow flow, Transfer& transfer, double penalty) {
  if (std::abs(penalty - transfer.penalty) < 0.02 * penalty) return;
  if (transfer.latency == 0) return;
  // A new penalty would end the wait.
  if (!flow.has_begun_to_flow()) {
    waiting_.push_back(transfer.flows_from);
    return;
  }
  transfer.penalty = penalty;
  flow.set_penalty(penalty);
}

}  // namespace mpitwin::simulator
