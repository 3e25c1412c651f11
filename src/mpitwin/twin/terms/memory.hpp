#pragma once

#include <vector>

#include "mpitwin/topology/topology.hpp"

/// The term for full nodes: ranks share their memory's bandwidth when they copy and when they
/// reduce. analysis/calibrate/node fits it.
namespace mpitwin::twin {

struct Node {
  /// What all its ranks together copy, in bytes a second.
  double memory_bandwidth = 0;
  /// What one rank alone takes to reduce a byte.
  double reduce_time = 0;
  /// If not, `memory_bandwidth` is an assumption or a lower bound.
  bool is_measured = false;

  bool operator==(const Node&) const = default;
};

/// Each host's memory serves copies and reductions in the order of their arrival.
class Memory {
 public:
  Memory(const Node& node, int hosts) : node_(node), hosts_(at(hosts)) {}

  /// How long it takes to copy `messages` of `bytes`, where one takes `alone` on an idle host.
  /// `slowness` multiplies what they ask of the memory.
  double copy(topology::HostId host, double now, double bytes, double messages, double alone,
              double slowness);
  double reduce(topology::HostId host, double now, double bytes, double slowness);
  /// A real memory serves all at once, so none is ahead for having come first. A rank of a
  /// collective therefore waits until all that began before `now` is served.
  double until_drained(topology::HostId host, double now) const;

 private:
  struct Backlog {
    double end = 0;
    double latest_arrival = -1;
    /// Without what arrived at that instant.
    double earlier_end = 0;
  };

  double serve(topology::HostId host, double now, double bytes, double alone);

  Node node_;
  std::vector<Backlog> hosts_;
};

}  // namespace mpitwin::twin
