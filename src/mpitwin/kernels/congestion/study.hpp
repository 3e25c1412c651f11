#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/kernels/kernel.hpp"
#include "mpitwin/plan/congestors.hpp"
#include "mpitwin/plan/splits.hpp"

namespace mpitwin::kernels::congestion {

enum class Operation { exchange, exchange_and_barrier, get, put, allreduce, alltoall };

struct Test {
  std::string name;
  Operation operation = Operation::exchange;
  bool measures_bandwidth = false;
  Bytes bytes = 0;
  /// The messages to each neighbour in one step, and whether they go as one.
  int window = 1;
  bool fuse_window = false;
  /// How many random rings are visited in turn; 0 for the ring in rank order.
  int rings = 0;
  /// A repetition is one visit to a ring, which takes so many samples.
  int samples_in_visit = 1;
  Repetitions repetitions;
  /// Between visits lies a random pause of up to so long.
  double longest_pause = 0;

  Bytes memory(int slice_ranks) const;
};

inline constexpr int most_probe_flows = 8;
inline constexpr Bytes probe_burst = MiB;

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
  std::vector<plan::CongestorOptions> congestors;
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

}  // namespace mpitwin::kernels::congestion
