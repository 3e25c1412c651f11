#include "mpitwin/twin/terms/queue.hpp"

#include <algorithm>

namespace mpitwin::twin {

std::optional<QueueLimits> fit_queue_limits(const std::vector<ProbeReading>& readings) {
  if (readings.empty() || readings.front().flows != 0) return {};
  const double idle = readings.front().round_trip_time;
  const auto has_queued = [idle](const ProbeReading& at) { return at.round_trip_time > 2 * idle; };
  if (!has_queued(readings.back())) return {};

  const auto delay = [idle](const ProbeReading& at) {
    return std::max(at.round_trip_time - idle, 0.0);
  };
  const auto flow_bytes = [&](const ProbeReading& at) {
    return delay(at) * at.throughput / at.flows;
  };
  const auto first_overload = std::ranges::find_if(
      readings, [&](const ProbeReading& at) { return at.flows > 1 && has_queued(at); });
  if (first_overload == readings.end()) return {};
  const ProbeReading& lightest = *first_overload;
  const ProbeReading& heaviest = readings.back();

  constexpr double alike = 0.8;
  QueueLimits limits;
  const bool stays = delay(lightest) > alike * delay(heaviest);
  const bool grows = !stays && flow_bytes(heaviest) > alike * flow_bytes(lightest);
  if (!grows) limits.drain_time = delay(heaviest);
  if (!stays) limits.flow_bytes = flow_bytes(grows ? heaviest : lightest);
  // A lone flow just fills the link, unless it queues as the others do, at a narrower one.
  const ProbeReading& lone = readings[1];
  if (lone.flows == 1 && flow_bytes(lone) < alike * flow_bytes(lightest))
    limits.busy_bytes = flow_bytes(lone) / lone.shared_links;
  return limits;
}

}  // namespace mpitwin::twin
