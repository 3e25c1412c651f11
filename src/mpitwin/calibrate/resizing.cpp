#include "mpitwin/calibrate/resizing.hpp"

#include <fmt/core.h>

#include <map>

#include "mpitwin/base/text.hpp"
#include "mpitwin/model/resize_cost.hpp"
#include "mpitwin/stats/order.hpp"

namespace mpitwin::calibrate {
namespace {

/// Seconds, by the number of processes added.
using TimesByAdded = std::map<int, std::vector<double>>;

struct ResizeEvidence {
  TimesByAdded spawn;
  TimesByAdded merge;
  std::vector<double> cell_times;
};

/// The number of processes that the series of a resize such as "2 to 5" added.
int added_in(const results::Key& key) {
  const auto from = parse_integer(key.level.substr(0, key.level.find(' '))).value_or(0);
  return from > 0 && from < key.ranks ? key.ranks - static_cast<int>(from) : 0;
}

void gather_resizes(const results::Result& result, ResizeEvidence& evidence, model::Twin& twin) {
  for (const results::Series& series : result.series) {
    const results::Key& key = series.key;
    if (key.kernel != "elastic" || key.variant != "spawn" || added_in(key) == 0) continue;
    if (key.metric == "spawn_time" || key.metric == "merge_time") {
      auto& times = (key.metric == "spawn_time" ? evidence.spawn : evidence.merge)[added_in(key)];
      for (const double median : series.launch_medians()) times.push_back(median);
      twin.fitted.insert(key);
    }
    if (key.metric == "scale_out_time") twin.fitted.insert(key);  // it is their sum
  }
  for (const results::Table* timeline : result.tables_named("elastic", "timeline")) {
    for (const double time : timeline->number_column("cell_time")) {
      if (time > 0) evidence.cell_times.push_back(time);
    }
  }
}

model::GrowthCost line_through(const TimesByAdded& times) {
  std::map<int, double> medians;
  for (const auto& [added, samples] : times) medians[added] = stats::median(samples);
  return model::fit_growth_cost(medians);
}

}  // namespace

void add_resize_costs(const std::vector<Input>& inputs, Calibration& calibration) {
  ResizeEvidence evidence;
  for (const Input& input : inputs) {
    // A simulated run would pass its assumptions off as measurements.
    if (input.result.provenance.backend == "sim") continue;
    gather_resizes(input.result, evidence, calibration.twin);
  }
  topology::Props& props = calibration.platform.props;
  if (!evidence.cell_times.empty()) {
    props[model::cell_time_property] = fmt::format("{:.4g}", stats::median(evidence.cell_times));
  }
  if (evidence.spawn.empty() || evidence.merge.empty()) return;

  const model::SpawnCost cost{line_through(evidence.spawn), line_through(evidence.merge)};
  props[model::spawn_cost_property] = model::to_property(cost);
  const int fewest = evidence.spawn.begin()->first;
  const int most = evidence.spawn.rbegin()->first;
  calibration.notes.push_back(
      fewest == most
          ? fmt::format("every measured spawn added {} processes, so any number is taken to cost "
                        "as much; measure a schedule with unequal steps",
                        most)
          : fmt::format("a spawn of {} to {} processes was measured, and costs {}", fewest, most,
                        model::describe(cost)));
}

}  // namespace mpitwin::calibrate
