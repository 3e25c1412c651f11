#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "mpitwin/plan/pairs/crowds.hpp"
#include "mpitwin/topology/hierarchy.hpp"

namespace mpitwin::plan {

/// A rank that sends to another as fast as it can.
struct GreedyFlow {
  int from = 0;
  int to = 0;

  bool operator==(const GreedyFlow&) const = default;
};

/// Flows that all cross one link, or a switch's parallel uplinks. No rank sends in two of them, or
/// receives in two.
struct SaturationTest {
  /// "memory", "host", "uplink", or either of these two with "_duplex" if as many flows cross in
  /// the other direction. In a fabric also "cable", and "permutation1" and so on.
  std::string variant;
  /// "on_node", "off_node" for a host's link, the switch below the uplinks, or a cable's class.
  std::string level;
  std::vector<GreedyFlow> flows;
};

inline constexpr std::size_t most_flows_on_a_cable = 8;

/// The tests of the first host's link and, in a tree, of every uplink that has ranks on both sides.
/// A duplex test needs two partners, because two flows between one pair would test the MPI library.
///
/// A fabric gets, for each class of link, flows that static routes would put on one cable; and for
/// one switch of each height, flows spread over its uplinks, and some drawn at random.
/// `host_of_rank` holds hosts of `platform`.
std::vector<SaturationTest> saturation_tests(const topology::Topology& platform,
                                             const std::vector<topology::HostId>& host_of_rank);

/// As many flows as `hosts` allow from below a switch to near hosts beyond it, spread so that they
/// share few other links. Any first few of them are spread too.
std::vector<HostFlow> flows_out_of(const topology::Topology& platform,
                                   const topology::Hierarchy& hierarchy, topology::SwitchId id,
                                   const std::vector<topology::HostId>& hosts);

/// Messages a second between `begin` and `end`, for a flow that starts at 0 and whose messages
/// arrive at the ascending `arrivals`. A message under way counts in proportion.
double arrival_rate(std::span<const double> arrivals, double begin, double end);

}  // namespace mpitwin::plan
