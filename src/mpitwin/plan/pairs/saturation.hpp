#pragma once

#include <span>
#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::plan {

/// A rank that sends to another as fast as it can.
struct GreedyFlow {
  int from = 0;
  int to = 0;

  bool operator==(const GreedyFlow&) const = default;
};

/// Flows that all cross one link. No rank sends in two of them, or receives in two.
struct SaturationTest {
  /// "host", "uplink", or either with "_duplex" if as many flows cross in the other direction.
  std::string variant;
  /// "off_node" for a host's link, or the switch below the uplink.
  std::string level;
  std::vector<GreedyFlow> flows;
};

/// The tests of the first host's link and of every uplink that has ranks on both sides. A duplex
/// test needs two partners, because two flows between one pair would test the MPI library.
/// `host_of_rank` holds hosts of `platform`.
std::vector<SaturationTest> saturation_tests(const topology::Topology& platform,
                                             const std::vector<topology::HostId>& host_of_rank);

/// Messages a second between `begin` and `end`, for a flow that starts at 0 and whose messages
/// arrive at the ascending `arrivals`. A message under way counts in proportion.
double arrival_rate(std::span<const double> arrivals, double begin, double end);

}  // namespace mpitwin::plan
