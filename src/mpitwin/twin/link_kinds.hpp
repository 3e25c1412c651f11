#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

/// Which of a twin's links were measured. Links are known by their place and values, not by name:
/// so those that a sweep copies stay measured, and one that anybody edits no longer is.
namespace mpitwin::twin {

struct LinkKind {
  /// See topology::link_tiers.
  std::string tier;
  double bandwidth = 0;
  double latency = 0;
  /// Its capacity for many flows at once.
  bool bandwidth_measured = false;
  /// A pair of ranks was timed across it, or across one like it.
  bool latency_measured = false;
  /// Where the capacity was not measured: what is known to pass, in bytes a second.
  double at_least = 0;

  bool operator==(const LinkKind&) const = default;
};

/// The links of hosts and switches whose values nothing measured.
struct UnmeasuredLinks {
  std::set<topology::LinkId> bandwidths;
  std::set<topology::LinkId> latencies;
  /// Lower bounds for some of `bandwidths`.
  std::map<topology::LinkId, double> at_least;
};

/// A link's own lower bound. It tells an uplink that was never filled from measured ones like it.
inline constexpr const char* at_least_prop = "mpitwin/at_least";

/// The distinct kinds of a platform's links. No experiment isolates a backbone, so one that could
/// hold its hosts back is never measured.
std::vector<LinkKind> list_link_kinds(const topology::Topology& platform,
                                      const UnmeasuredLinks& unmeasured);

/// For each link its entry in `kinds`, or null if it was edited since they were listed.
std::vector<const LinkKind*> kinds_of_links(const std::vector<LinkKind>& kinds,
                                            const topology::Topology& platform);

/// For each switch, the summed bandwidth of the links of all hosts below it.
std::vector<double> host_bandwidth_below(const topology::Topology& platform);

}  // namespace mpitwin::twin
