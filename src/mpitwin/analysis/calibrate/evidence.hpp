#pragma once

#include <set>
#include <string>
#include <vector>

#include "mpitwin/analysis/calibrate/curves.hpp"
#include "mpitwin/analysis/calibrate/input.hpp"
#include "mpitwin/topology/topology.hpp"

namespace mpitwin::calibrate {

/// The measurements of one kind of route, and a pair of hosts that has it.
struct Path {
  topology::HostId from = 0;
  topology::HostId to = 0;
  Metrics metrics;
};

/// What many flows at once got through a host's link or a switch's uplink, in bytes a second.
struct Throughput {
  int flows = 0;
  double one_way = 0;
  /// Both directions together; 0 if that was not measured.
  double duplex = 0;
};

/// Flows that ran at once, each as fast as it could, in bytes a second.
struct Trial {
  struct Flow {
    topology::HostId from = 0;
    topology::HostId to = 0;
    double rate = 0;
  };
  /// As in plan::SaturationTest.
  std::string variant;
  std::string level;
  std::vector<Flow> flows;
  /// What one of them gets with the network to itself.
  double alone = 0;
};

/// The inputs' series, sorted by where on the platform they were measured.
struct Evidence {
  Metrics on_node;
  /// Each has a one-way time. Those with the most metrics come first, the quickest leading.
  std::vector<Path> paths;
  Throughput host_link;
  /// What many pairs together got through it, by size.
  std::map<Bytes, double> adapter_rates;
  /// What the ranks of one host copied together.
  Throughput memory;
  /// What a rank takes to reduce a byte.
  std::optional<double> reduce_time;
  std::map<topology::SwitchId, Throughput> uplinks;
  /// The tests of links between switches, where their flows are known.
  std::vector<Trial> trials;
  std::set<results::Key> used;
  std::vector<std::string> notes;
};

/// `platform` has at least two hosts.
Evidence gather_evidence(const std::vector<Input>& inputs, const topology::Topology& platform);

}  // namespace mpitwin::calibrate
