#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "mpitwin/kernels/elastic/stencil.hpp"
#include "mpitwin/patterns/elastic.hpp"
#include "mpitwin/twin/terms/resize_cost.hpp"

/// One pass of the elastic kernel through its schedule.
namespace mpitwin::kernels::elastic {

struct Workload {
  Grid grid;
  /// At each size of the schedule.
  int iterations = 0;
  /// These two are spent asleep: what computing would take if it were not simulated, and further
  /// seconds a cell and iteration.
  twin::ComputeCost modelled{.cell_time = 0};
  double extra_per_cell = 0;
};

struct Course {
  Workload workload;
  std::vector<int> schedule;
  /// The host of each rank, or none. Only rank 0 needs them.
  std::vector<std::string> hosts;
};

/// The iterations at one size.
struct Stage {
  int ranks = 0;
  /// Those that the job holds.
  int hosts = 0;
  double time = 0;
  /// What rank 0 computed on one cell in one iteration.
  double cell_time = 0;
};

/// The way from one stage to the next; all zero between equal sizes.
struct Resize {
  /// The whole of scale_out or scale_in.
  double time = 0;
  double spawn_time = 0;
  Bytes moved_bytes = 0;
  double redistribution_time = 0;
  std::vector<std::string> new_hosts;
  std::vector<std::string> freed_hosts;
};

/// Rank 0's record of a pass. Its phases follow each other without a gap.
struct Passage {
  std::vector<Stage> stages;
  /// One fewer than the stages.
  std::vector<Resize> resizes;
  std::uint64_t checksum = 0;
};

/// Told the index of the stage, at every iteration.
using OnIteration = std::function<void(std::size_t)>;

/// Plays this process's part in `job` until it has none left. Newcomers learn the course from the
/// members, so only those that the job starts with need pass one.
Passage run_course(patterns::ElasticJob& job, const Course& course,
                   const OnIteration& on_iteration);

}  // namespace mpitwin::kernels::elastic
