#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/kernels/congestion/steps.hpp"
#include "mpitwin/patterns/congestor.hpp"

namespace mpitwin::kernels::congestion {

/// All that the kernel's keys say.
struct Study {
  /// Goes into the series' level, to keep several studies of one scenario apart.
  std::string label;
  /// The name of each node of `split`.
  std::vector<std::string> nodes;
  /// Empty if only the probe runs.
  plan::CongestionSplit split;
  /// One of each for every congestor group.
  std::vector<std::string> congestor_names;
  std::vector<patterns::CongestorOptions> congestors;
  /// Run under load, and again without.
  std::vector<Test> loaded_tests;
  /// Run without load only.
  std::vector<Test> isolated_tests;
  /// One rank of each node if the queue is to be probed.
  std::vector<int> probe_ranks;
  /// Set if the congestors run alone, for so long.
  std::optional<double> duration;
  /// Where the defaults had to give way to the node count.
  std::vector<std::string> remarks;
};

/// Throws InputError.
Study read_study(scenario::Keys& keys, const harness::Job& job);

}  // namespace mpitwin::kernels::congestion
