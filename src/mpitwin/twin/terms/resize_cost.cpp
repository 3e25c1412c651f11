#include "mpitwin/twin/terms/resize_cost.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "mpitwin/base/fitting/least_squares.hpp"
#include "mpitwin/base/units.hpp"

namespace mpitwin::twin {
namespace {

/// Summed over the processes that are added, one after another.
double members_met(int from, int to, int most_members) {
  double met = 0;
  for (int members = from; members < to; ++members) met += std::min(members, most_members);
  return met;
}

}  // namespace

double GrowthCost::of(int from, int to) const {
  return fixed + per_process * (to - from) + per_member * members_met(from, to, most_members);
}

GrowthCost fit_growth_cost(const GrowthTimes& times) {
  std::set<int> steps;
  int most_members = 0;
  for (const auto& [sizes, time] : times) {
    steps.insert(sizes.second - sizes.first);
    most_members = std::max(most_members, sizes.second - 1);
  }
  fitting::LeastSquares squares;
  for (const auto& [sizes, time] : times) {
    const auto [from, to] = sizes;
    squares.add({steps.size() > 1 ? to - from : 0.0,
                 times.size() > 3 ? members_met(from, to, most_members) : 0.0},
                time);
  }
  const auto fit = squares.best_without_negatives();
  return {fit.intercept, fit.slopes[0], fit.slopes[1], most_members};
}

std::string describe(const SpawnCost& cost) {
  const auto& [spawn, merge] = cost;
  const double per_member = spawn.per_member + merge.per_member;
  return fmt::format("{}, and {} a process", format_seconds(spawn.fixed + merge.fixed),
                     format_seconds(spawn.per_process + merge.per_process)) +
         (per_member > 0
              ? fmt::format(" plus {} for each member that it joins", format_seconds(per_member))
              : "");
}

double ComputeCost::cell_time_among(int ranks) const {
  return shared_cpus > 0 ? cell_time * std::max(1.0, ranks / shared_cpus) : cell_time;
}

std::optional<double> break_even(double cost, double before, double after) {
  if (after >= before) return std::nullopt;
  return std::ceil(cost / (before - after));
}

}  // namespace mpitwin::twin
