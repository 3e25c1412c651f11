#pragma once

#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

/// Which hosts calibration needs. The topology's proportions are taken to be right, and uplinks
/// without values to carry all their hosts.
namespace mpitwin::plan {

/// What some hosts can show of one class of link.
struct ClassCoverage {
  std::string name;
  int links = 0;
  /// Their routes tell its latency from that of the other classes.
  bool has_latency = false;
  /// The flows that they can put on one link, and how many fill it. Where the whole cluster cannot
  /// fill it, the second is the most that it can try.
  int flows = 0;
  int flows_wanted = 0;
  bool can_be_filled = false;

  bool is_determined() const { return has_latency && flows >= flows_wanted; }
};

/// Classes that even the whole cluster cannot tell apart count as told apart by hosts that do as
/// well as it does.
std::vector<ClassCoverage> coverage_by(const topology::Topology& platform,
                                       std::vector<topology::HostId> hosts);

/// Hosts that determine every class, ascending. Up to 64, none of them can be left out.
std::vector<topology::HostId> hosts_to_allocate(const topology::Topology& platform);

}  // namespace mpitwin::plan
