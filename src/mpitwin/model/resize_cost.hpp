#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace mpitwin::model {

/// A time that grows in step with the number of processes added.
struct GrowthCost {
  double fixed = 0;
  double per_process = 0;

  double of(int added) const { return fixed + per_process * added; }
  bool operator==(const GrowthCost&) const = default;
};

/// The least-squares line with no negative term through `seconds`, by processes added. One point
/// gives a constant.
GrowthCost fit_growth_cost(const std::map<int, double>& seconds);

/// What SimGrid cannot simulate of a resize: starting processes, and connecting to them. The
/// defaults are an assumption, of the order that Open MPI 4 takes on one small machine.
struct SpawnCost {
  GrowthCost spawn{.fixed = 0.04, .per_process = 0.01};
  GrowthCost merge{.fixed = 0.01};

  bool operator==(const SpawnCost&) const = default;
};

/// "50 ms, and 10 ms a process"
std::string describe(const SpawnCost& cost);

/// Properties of a twin's root zone: the cost of a spawn, and the seconds that the elastic kernel
/// computes on one cell in one iteration.
inline constexpr const char* spawn_cost_property = "mpitwin/spawn";
inline constexpr const char* cell_time_property = "mpitwin/cell-time";

/// Four numbers of seconds: fixed and per process, for the spawn and then for the merge.
std::string to_property(const SpawnCost& cost);

/// The values of those properties. They throw InputError.
SpawnCost parse_spawn_cost(std::string_view text);
double parse_cell_time(std::string_view text);

/// After how many iterations a resize that costs `cost` has paid for itself, if an iteration costs
/// `before` without it and `after` with it, all in one unit. Nothing if it never does.
std::optional<double> break_even(double cost, double before, double after);

}  // namespace mpitwin::model
