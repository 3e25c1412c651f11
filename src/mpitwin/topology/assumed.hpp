#pragma once

#include "mpitwin/base/limits.hpp"
#include "mpitwin/topology/topology.hpp"

/// The values that stand in where a file gives none. A file may give those of only some cables,
/// such as the uplinks; these then say so in their props.
namespace mpitwin::topology {

inline constexpr const char* stated_bandwidth_prop = "mpitwin/stated_bandwidth";
inline constexpr const char* stated_latency_prop = "mpitwin/stated_latency";
/// Marks a host that a file gives one core in so many words.
inline constexpr const char* stated_core_prop = "mpitwin/stated_core";
/// The cores of a host of which nothing says how many it has: one for each rank that it can get.
inline constexpr int ample_cores = limits::simulated_ranks;

inline bool has_stated_cores(const Host& host) {
  return (host.cores > 1 && host.cores != ample_cores) || host.props.contains(stated_core_prop);
}

inline bool has_assumed_bandwidth(const Topology& topology, const Link& link) {
  return topology.bandwidths_assumed && !link.props.contains(stated_bandwidth_prop);
}

inline bool has_assumed_latency(const Topology& topology, const Link& link) {
  return topology.latencies_assumed && !link.props.contains(stated_latency_prop);
}

}  // namespace mpitwin::topology
