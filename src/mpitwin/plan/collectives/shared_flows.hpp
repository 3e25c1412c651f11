#pragma once

#include <queue>
#include <unordered_map>
#include <vector>

#include "mpitwin/twin/terms/passage.hpp"

namespace mpitwin::plan::collectives {

/// A platform's links, shared as SimGrid shares them: max-min fairly, and in inverse proportion to
/// the routes' latencies. All messages between two hosts are one flow to the sharing, so its cost
/// grows with hosts and not with ranks.
class SharedFlows {
 public:
  /// `platform` must outlive it.
  explicit SharedFlows(const topology::Topology& platform);

  /// The way from one host to another.
  struct Connection {
    twin::RouteValues values;
    std::vector<twin::CrossedLink> links;
    /// Of those, the ones that flows share, as positions in `lanes_`.
    std::vector<std::size_t> lanes;

    struct Flow {
      /// It ends when `served` reaches this.
      double end = 0;
      int message = 0;
      double copies = 1;
      bool operator<(const Flow& other) const { return end > other.end; }
    };
    std::priority_queue<Flow> flows;
    double copies = 0;
    /// The bytes that each of its flows has got so far, and gets in a second.
    double served = 0;
    double rate = 0;
  };
  Connection& between(topology::HostId from, topology::HostId to);

  /// Starts `copies` of a message that would take `transfer` alone.
  void start(Connection& connection, int message, double copies, double transfer);
  /// How long until a flow ends; infinite if there is none.
  double until_next_end();
  /// Lets at most that time pass, and adds the messages that have ended to `ended`.
  void advance(double seconds, std::vector<int>& ended);

 private:
  struct Lane {
    double bandwidth = 0;
    /// While sharing: what is still to be had, and the weight of those who want it.
    double left = 0;
    double weight = 0;
  };

  void share();

  const topology::Topology& platform_;
  /// Two for each link.
  std::vector<Lane> lanes_;
  std::unordered_map<std::size_t, Connection> connections_;
  std::vector<Connection*> active_;
  bool has_changed_ = false;
};

}  // namespace mpitwin::plan::collectives
