#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/analysis/diagnose/finding.hpp"
#include "mpitwin/analysis/diagnose/survey/survey.hpp"
#include "mpitwin/results/result.hpp"
#include "mpitwin/topology/topology.hpp"

/// Explains a matrix of pair times with the fewest causes; docs/diagnosis.md has the method.
namespace mpitwin::diagnose {

struct Options {
  /// A fault makes pairs at least this many times slower. Noise raises it.
  double threshold = 1.2;
  /// Accept a link that the topology itself rates below all its peers.
  bool trust_topology = false;
};

/// The usual time, faults aside, of the pairs whose routes turn at one switch.
struct Level {
  std::string name;
  Bytes bytes = 0;
  double time = 0;
};

struct Diagnosis {
  /// In the order of the topology, or of the groups that the times suggest.
  std::vector<std::string> hosts;
  std::vector<Finding> findings;
  std::vector<Level> levels;
  /// What was looked at, what was put down to contention, and what could not be judged.
  std::vector<std::string> remarks;
};

/// Without `fabric` the hierarchy is guessed from the times.
Diagnosis diagnose(const Survey& survey, const std::optional<Fabric>& fabric,
                   const Options& options = {});

/// A finding counts if most launches show it; corruption, if any does. `topology` replaces the
/// hierarchy that the run recorded. Throws InputError if the result has no pair matrix.
Diagnosis diagnose(const results::Result& result,
                   const std::optional<topology::Topology>& topology = {},
                   const Options& options = {});

}  // namespace mpitwin::diagnose
