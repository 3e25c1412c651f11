#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

namespace mpitwin::twin {

/// The time that a job takes to grow: a fixed part, a part for each process added, and a part for
/// each process that one of those finds there already.
struct GrowthCost {
  double fixed = 0;
  double per_process = 0;
  double per_member = 0;
  /// Members beyond the most that were measured count for nothing: the last part is quadratic, and
  /// would magnify its own error.
  int most_members = 0;

  double of(int from, int to) const;
  bool operator==(const GrowthCost&) const = default;
};

/// Seconds, by a job's sizes before and after.
using GrowthTimes = std::map<std::pair<int, int>, double>;

/// Least squares, with no negative part. `per_process` needs steps of unequal size, and
/// `per_member` four steps.
GrowthCost fit_growth_cost(const GrowthTimes& times);

/// What SimGrid cannot simulate of a resize: starting processes, and connecting to them. The
/// defaults are an assumption, of the order that Open MPI 4 takes on one small machine.
struct SpawnCost {
  GrowthCost spawn{.fixed = 0.04, .per_process = 0.01};
  GrowthCost merge{.fixed = 0.01};

  bool operator==(const SpawnCost&) const = default;
};

/// "50 ms, and 10 ms a process"
std::string describe(const SpawnCost& cost);

/// What the elastic kernel's computing takes.
struct ComputeCost {
  /// Seconds for one cell in one iteration. The default is an assumption.
  double cell_time = 1e-9;
  /// The CPUs that all hosts share, as emulated ones do; 0 if each rank has its own.
  double shared_cpus = 0;

  double cell_time_among(int ranks) const;
  bool operator==(const ComputeCost&) const = default;
};

/// After how many iterations a resize that costs `cost` has paid for itself, if an iteration costs
/// `before` without it and `after` with it, all in one unit. Nothing if it never does.
std::optional<double> break_even(double cost, double before, double after);

}  // namespace mpitwin::twin
