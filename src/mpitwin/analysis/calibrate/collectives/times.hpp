#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mpitwin/analysis/calibrate/input.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::calibrate {

/// One measured call of a library's collective.
struct CollectiveTime {
  twin::Collective collective = twin::Collective::barrier;
  const results::Series* series = nullptr;
  int ranks_per_node = 1;
  /// The hosts that it ran on, if its input names one for each rank.
  std::span<const std::string> hosts;
  double seconds = 0;
  /// The standard deviation of its logarithm between launches; 0 for a single one.
  double spread = 0;
  /// Empty where the library chose.
  std::optional<twin::Choice> forced;

  int ranks() const { return series->key.ranks; }
  int nodes() const { return (ranks() + ranks_per_node - 1) / ranks_per_node; }
  Bytes bytes() const { return series->key.bytes; }
};

/// Where a call has both its slowest rank's time and the mean over ranks, the first counts. They
/// point into `inputs`.
std::vector<CollectiveTime> collective_times(const std::vector<Input>& inputs);

/// How many ranks shared a host in the job of `ranks` ranks that `result` holds.
int ranks_per_node_of(const results::Result& result, int ranks);

}  // namespace mpitwin::calibrate
