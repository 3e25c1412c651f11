#include "mpitwin/analysis/calibrate/queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::calibrate {
namespace {

using twin::ProbeReading;

/// At least the hub's own, which is all that is known where the table names no hosts.
int links_shared_by_probe(const results::ProbeRow& probe, const topology::Topology& platform) {
  const auto asker = platform.find_host(probe.asker);
  const auto sender = platform.find_host(probe.first_sender);
  const auto hub = platform.find_host(probe.hub);
  if (!asker || !sender || !hub) return 1;
  const topology::Route flow = platform.route(*sender, *hub);
  int shared = 0;
  for (const topology::Hop& hop : platform.route(*asker, *hub)) {
    if (std::ranges::count(flow, hop) > 0) ++shared;
  }
  return std::max(shared, 1);
}

/// For each number of flows, the medians over all launches.
std::vector<ProbeReading> probe_readings(const std::vector<Input>& inputs,
                                         const topology::Topology& platform) {
  int shared_links = 1;
  std::map<int, std::pair<std::vector<double>, std::vector<double>>> launches;
  for (const Input& input : inputs) {
    for (const auto& probe : results::rows_of<results::ProbeRow>(input.result)) {
      if (probe.flows > limits::hosts || probe.round_trip_time < 0 || probe.throughput < 0) {
        throw InputError({input.file}, "its table of the congestion probe is corrupt");
      }
      shared_links = links_shared_by_probe(probe, platform);
      auto& [times, rates] = launches[probe.flows];
      times.push_back(probe.round_trip_time);
      rates.push_back(probe.throughput);
    }
  }
  std::vector<ProbeReading> readings;
  readings.reserve(launches.size());
  for (const auto& [flows, values] : launches) {
    readings.push_back(
        {flows, stats::median(values.first), stats::median(values.second), shared_links});
  }
  return readings;
}

std::string describe_queues(const twin::QueueLimits& limits, int most_flows) {
  const auto each_flow = [&limits] {
    return fmt::format("each flow adds {} to an overloaded link's queue",
                       format_bytes(static_cast<Bytes>(limits.flow_bytes)));
  };
  if (limits.drain_time == twin::QueueLimits::unlimited) {
    return fmt::format("{}; {} flows did not fill the buffer, so the twin sets it no limit",
                       each_flow(), most_flows);
  }
  const std::string full = "a full queue drains in " + format_seconds(limits.drain_time);
  return limits.flow_bytes == twin::QueueLimits::unlimited ? full : each_flow() + ", and " + full;
}

}  // namespace

void add_queues(const std::vector<Input>& inputs, Calibration& calibration) {
  const std::vector<ProbeReading> readings = probe_readings(inputs, calibration.platform);
  if (readings.empty()) return;
  for (const Input& input : inputs) {
    for (const results::Series& series : input.result.series) {
      if (series.key.kernel == kernel_name::congestion &&
          series.key.metric == metric::round_trip_time) {
        calibration.twin.fitted.insert(series.key);
      }
    }
  }
  const std::optional<twin::QueueLimits> limits = fit_queue_limits(readings);
  if (!limits) {
    calibration.notes.emplace_back("the probe met no queue under load, so the twin has none");
    return;
  }
  calibration.twin.queues = limits;
  calibration.notes.push_back(describe_queues(*limits, readings.back().flows));
}

}  // namespace mpitwin::calibrate
