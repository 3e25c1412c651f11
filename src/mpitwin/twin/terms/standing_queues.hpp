#pragma once

#include <span>
#include <vector>

#include "mpitwin/twin/terms/queue.hpp"

namespace mpitwin::twin {

/// The first-in, first-out queues that connections with a window keep standing on their links.
///
/// A connection sends one window in the time that it waits along its route, and a link's queue is
/// as long as it must be to hold its connections to its rate. Mo and Walrand (2000) show that these
/// two rules settle every rate.
class StandingQueues {
 public:
  /// Links, from the sender on. Each is one direction of a cable.
  using Route = std::span<const int>;

  /// What one connection has yet to deliver.
  struct Backlog {
    Route route;
    double bytes = 0;
  };

  explicit StandingQueues(const QueueLimits& limits) : limits_(limits) {}

  int add_link(double rate);

  /// Finds the queues that stand at `now`. Until the next call they only drain.
  void settle(double now, std::span<const Backlog> backlogs);

  /// How much longer a new message waits than sharing its links accounts for.
  double wait(double now, Route route, double bytes) const;

  /// By what factor a connection gets less than one that waits only in the longest of its queues.
  double handicap(Route route) const;

 private:
  struct Link {
    double rate = 0;
    /// The connections that cross it, and how far along their routes it lies at most.
    std::vector<int> connections;
    int depth = 0;
    /// The wait that holds them to its rate, if its buffer is deep enough.
    double delay = 0;
    /// The wait that a message meets, and when all the backlogs will have passed.
    double standing = 0;
    double empty_at = 0;
  };

  struct Connection {
    double window = 0;
    /// The sum of the delays on its route.
    double round_trip = 0;
  };

  void enter(double now, const Backlog& backlog);
  void balance(Link& link);
  double load_on(const Link& link) const;

  QueueLimits limits_;
  std::vector<Link> links_;
  /// The links that have connections, upstream first.
  std::vector<int> busy_;
  std::vector<Connection> connections_;
};

}  // namespace mpitwin::twin
