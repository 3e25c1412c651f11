#pragma once

#include "mpitwin/topology/topology.hpp"

/// The values that stand in where a file gives none. A file may give those of only some cables,
/// such as the uplinks; these then say so in their props.
namespace mpitwin::topology {

inline constexpr const char* stated_bandwidth_prop = "mpitwin/stated_bandwidth";
inline constexpr const char* stated_latency_prop = "mpitwin/stated_latency";

inline bool has_assumed_bandwidth(const Topology& topology, const Link& link) {
  return topology.bandwidths_assumed && !link.props.contains(stated_bandwidth_prop);
}

inline bool has_assumed_latency(const Topology& topology, const Link& link) {
  return topology.latencies_assumed && !link.props.contains(stated_latency_prop);
}

}  // namespace mpitwin::topology
