#include "mpitwin/analysis/calibrate/resizing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/rows.hpp"
#include "mpitwin/twin/terms/resize_cost.hpp"

namespace mpitwin::calibrate {
namespace {

/// Each launch's median, by the job's sizes before and after.
using GrowthSamples = std::map<std::pair<int, int>, std::vector<double>>;

struct ResizeEvidence {
  GrowthSamples spawn;
  GrowthSamples merge;
  std::vector<double> cell_times;
  double shared_cpus = 0;
};

/// The size that the series of a growth such as "2 to 5" starts from; 0 for any other series.
int grown_from(const results::Key& key) {
  const auto from = parse_integer(key.level.substr(0, key.level.find(' '))).value_or(0);
  return from > 0 && from < key.ranks && key.ranks <= limits::ranks ? static_cast<int>(from) : 0;
}

void gather_resizes(const results::Result& result, ResizeEvidence& evidence, twin::Twin& twin) {
  for (const results::Series& series : result.series) {
    const results::Key& key = series.key;
    if (key.kernel != kernel_name::elastic || key.variant != "spawn" || grown_from(key) == 0)
      continue;
    if (key.metric == metric::spawn_time || key.metric == metric::merge_time) {
      auto& times =
          (key.metric == metric::spawn_time ? evidence.spawn
                                            : evidence.merge)[{grown_from(key), key.ranks}];
      for (const double median : series.launch_medians()) times.push_back(median);
      twin.fitted.insert(key);
    }
    if (key.metric == metric::scale_out_time) twin.fitted.insert(key);  // it is their sum
  }
  for (const auto& phase : results::rows_of<results::PhaseRow>(result)) {
    if (phase.cell_time > 0) evidence.cell_times.push_back(phase.cell_time);
  }
  if (!results::tables_of<results::PhaseRow>(result).empty()) {
    const auto& settings = result.provenance.settings;
    if (const auto cores = settings.find("emu.cores"); cores != settings.end()) {
      evidence.shared_cpus = std::max(0.0, parse_number(cores->second).value_or(0));
    }
  }
}

twin::GrowthCost cost_fitted_to(const GrowthSamples& times) {
  twin::GrowthTimes medians;
  for (const auto& [sizes, samples] : times) medians[sizes] = stats::median(samples);
  return twin::fit_growth_cost(medians);
}

}  // namespace

void add_resize_costs(const std::vector<Input>& inputs, Calibration& calibration) {
  ResizeEvidence evidence;
  for (const Input& input : inputs) {
    // A simulated run would pass its assumptions off as measurements.
    if (input.result.provenance.backend == "sim") continue;
    gather_resizes(input.result, evidence, calibration.twin);
  }
  if (!evidence.cell_times.empty())
    calibration.twin.compute = {stats::median(evidence.cell_times), evidence.shared_cpus};
  if (evidence.spawn.empty() || evidence.merge.empty()) return;

  const twin::SpawnCost cost{cost_fitted_to(evidence.spawn), cost_fitted_to(evidence.merge)};
  calibration.twin.spawn = cost;
  std::set<int> steps;
  for (const auto& [sizes, samples] : evidence.spawn) steps.insert(sizes.second - sizes.first);
  const int fewest = *steps.begin();
  const int most = *steps.rbegin();
  calibration.notes.push_back(
      fewest == most ? fmt::format("every measured spawn added {} processes, so the cost of one is "
                                   "not known; measure a schedule with unequal steps",
                                   most)
                     : fmt::format("a spawn of {} to {} processes was measured, and costs {}",
                                   fewest, most, twin::describe(cost)));
}

}  // namespace mpitwin::calibrate
