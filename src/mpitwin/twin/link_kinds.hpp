#pragma once

#include <set>
#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

/// Which of a twin's links were measured. Links are known by their place and values, not by name:
/// so those that a sweep copies stay measured, and one that anybody edits no longer is.
namespace mpitwin::twin {

struct LinkKind {
  /// "host", "uplink1", "uplink2"..., "backbone" or "loopback".
  std::string tier;
  double bandwidth = 0;
  double latency = 0;
  /// Its capacity for many flows at once.
  bool bandwidth_measured = false;
  /// A pair of ranks was timed across it, or across one like it.
  bool latency_measured = false;

  bool operator==(const LinkKind&) const = default;
};

/// The links of hosts and switches whose values nothing measured.
struct UnmeasuredLinks {
  std::set<topology::LinkId> bandwidths;
  std::set<topology::LinkId> latencies;
};

/// The distinct kinds of a tree's links. No experiment isolates a backbone, so one that could hold
/// its hosts back is never measured.
std::vector<LinkKind> list_link_kinds(const topology::Topology& tree,
                                      const UnmeasuredLinks& unmeasured);

/// For each link its entry in `kinds`, or null if it was edited since they were listed.
std::vector<const LinkKind*> kinds_of_links(const std::vector<LinkKind>& kinds,
                                            const topology::Topology& platform);

/// For each switch, the summed bandwidth of the links of all hosts below it.
std::vector<double> host_bandwidth_below(const topology::Topology& platform);

}  // namespace mpitwin::twin
