#include "mpitwin/twin/terms/standing_queues.hpp"

#include <algorithm>
#include <cmath>

#include "mpitwin/base/index.hpp"

namespace mpitwin::twin {
namespace {

/// Links of one kind are fitted to slightly different rates, which must not pass for overload. So
/// of several equally tight links, the first has the queue.
constexpr double least_overload = 1.05;
/// The round trip of a connection that waits nowhere.
constexpr double no_wait = 1e-12;
/// Both iterations converge fast: these leave an error of a percent or two.
constexpr int sweeps_over_links = 4;
constexpr int newton_steps = 4;

}  // namespace

int StandingQueues::add_link(double rate) {
  links_.push_back({.rate = rate});
  return count_of(links_) - 1;
}

void StandingQueues::enter(double now, const Backlog& backlog) {
  double narrowest = QueueLimits::unlimited;
  int depth = 0;
  for (const int id : backlog.route) {
    Link& link = links_[at(id)];
    if (link.connections.empty()) {
      busy_.push_back(id);
      link.empty_at = now;
    }
    link.connections.push_back(count_of(connections_));
    link.depth = std::max(link.depth, depth++);
    link.empty_at += backlog.bytes / link.rate;
    narrowest = std::min(narrowest, link.rate);
  }
  // A connection without a window of its own sends until it has filled a buffer.
  const double window = std::min(limits_.flow_bytes, limits_.drain_time * narrowest);
  connections_.push_back({std::max(std::min(backlog.bytes, window), 1.0), no_wait});
}

double StandingQueues::load_on(const Link& link) const {
  double rate = 0;
  for (const int id : link.connections) {
    rate += connections_[at(id)].window / connections_[at(id)].round_trip;
  }
  return rate / link.rate;
}

/// Newton's method on the inverse of the load, which is nearly linear in the delay.
void StandingQueues::balance(Link& link) {
  if (link.delay == 0 && load_on(link) < least_overload) return;
  for (int step = 0; step < newton_steps; ++step) {
    double load = 0;
    double slope = 0;
    for (const int id : link.connections) {
      const auto [window, round_trip] = connections_[at(id)];
      const double share = window / round_trip / link.rate;
      load += share;
      slope += share / round_trip;
    }
    const double change = std::max(load * (load - 1) / slope, -link.delay);
    link.delay += change;
    for (const int id : link.connections) {
      double& round_trip = connections_[at(id)].round_trip;
      round_trip = std::max(round_trip + change, no_wait);
    }
    if (std::abs(load - 1) < 1e-3 || link.delay == 0) return;
  }
}

void StandingQueues::settle(double now, std::span<const Backlog> backlogs) {
  for (const int id : busy_) {
    Link& link = links_[at(id)];
    link.connections.clear();
    link.depth = 0;
    link.delay = link.standing = 0;
  }
  busy_.clear();
  connections_.clear();
  for (const Backlog& backlog : backlogs) enter(now, backlog);
  std::ranges::stable_sort(busy_, {}, [this](int id) { return links_[at(id)].depth; });

  for (int sweep = 0; sweep < sweeps_over_links; ++sweep) {
    for (const int id : busy_) balance(links_[at(id)]);
  }
  for (const int id : busy_) {
    Link& link = links_[at(id)];
    const double in_passing = std::min(load_on(link), 1.0) * limits_.busy_bytes / link.rate;
    link.standing = std::min(std::max(link.delay, in_passing), limits_.drain_time);
  }
}

double StandingQueues::wait(double now, Route route, double bytes) const {
  double wait = 0;
  for (const int id : route) {
    const Link& link = links_[at(id)];
    // Sharing already makes a message wait for as many bytes of each connection as it has itself.
    const double shared = count_of(link.connections) * bytes / link.rate;
    wait += std::max(std::min(link.standing, link.empty_at - now) - shared, 0.0);
  }
  return wait;
}

double StandingQueues::handicap(Route route) const {
  double longest = 0;
  double total = 0;
  for (const int id : route) {
    longest = std::max(longest, links_[at(id)].delay);
    total += links_[at(id)].delay;
  }
  return longest > 0 ? total / longest : 1;
}

}  // namespace mpitwin::twin
