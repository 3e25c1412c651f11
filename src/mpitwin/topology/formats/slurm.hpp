#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "mpitwin/topology/findings.hpp"
#include "mpitwin/topology/topology.hpp"

/// What Slurm's two formats have in common.
namespace mpitwin::topology {

/// A line of topology.conf, with those that continue it, or an entry of topology.yaml under the
/// same keys. They are in lower case.
struct SlurmRecord {
  std::size_t line = 0;
  std::map<std::string, std::string> values;

  bool has(const std::string& key) const { return values.contains(key); }
  /// The host list under `key`, expanded; empty if there is none.
  std::vector<std::string> list(const std::string& key, Findings& findings) const;
};

Topology slurm_topology(const std::vector<SlurmRecord>& records, Findings& findings);

/// Rings and tori. A record with an `anchor` fills a region of the torus before it.
Topology slurm_grids(const std::vector<SlurmRecord>& records, Findings& findings);

}  // namespace mpitwin::topology
