#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mpitwin/analysis/diagnose/diagnose.hpp"
#include "mpitwin/base/random.hpp"

namespace mpitwin::test {

/// Racks r0, r1... of hosts h0, h1... under "core", on links of 1 GB/s and 1 us. With `racks_a_pod`
/// the racks hang in pods p0, p1... instead. A link has the name of the host or switch below it.
topology::Topology rack_cluster(const std::vector<int>& rack_sizes, double uplink = 2e9,
                                int racks_a_pod = 0);

topology::Link& link_of(topology::Topology& cluster, const std::string& name);

/// A cluster whose times come from a formula: a route's latency, plus the size over the least
/// share of a link that the flow gets.
struct PaperCluster {
  /// What the kernel is told, and what it meets.
  topology::Topology declared;
  topology::Topology real = declared;
  /// Medians are off by up to this fraction.
  double noise = 0.03;
  int rounds = 1000;
  int recheck = 256;
  bool tells_topology = true;
  /// Alters a pair's timing; hosts are in ascending order.
  std::function<void(diagnose::Meeting, Bytes, diagnose::Timing&)> disturb = [](auto, auto, auto&) {
  };

  diagnose::Survey survey(std::uint64_t seed = 1) const;
  diagnose::Diagnosis diagnosis() const;
  /// The headlines of the findings, sorted.
  std::vector<std::string> findings(std::uint64_t seed = 1,
                                    const diagnose::Options& options = {}) const;
};

/// As if it were described by a topology.conf.
PaperCluster without_ratings(PaperCluster cluster);

}  // namespace mpitwin::test
