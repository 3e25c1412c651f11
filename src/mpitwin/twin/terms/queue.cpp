#include "mpitwin/twin/terms/queue.hpp"

#include <fmt/core.h>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/units.hpp"

namespace mpitwin::twin {
namespace {

constexpr const char* drain_time_prop = "mpitwin/queue_drain_time";
constexpr const char* flow_bytes_prop = "mpitwin/queue_flow_bytes";
constexpr const char* busy_bytes_prop = "mpitwin/queue_busy_bytes";

}  // namespace

std::optional<QueueLimits> read_queue_limits(const topology::Topology& platform,
                                             const std::string& file) {
  const auto& props = platform.props;
  if (!props.contains(drain_time_prop) && !props.contains(flow_bytes_prop) &&
      !props.contains(busy_bytes_prop))
    return {};
  QueueLimits limits;
  const auto read = [&](double& limit, const char* name, const auto& parse, const char* expected) {
    const auto prop = props.find(name);
    if (prop == props.end()) return;
    const auto value = parse(prop->second);
    if (!value)
      throw InputError(
          {file}, fmt::format("the prop {} must be {}, not '{}'", name, expected, prop->second));
    limit = static_cast<double>(*value);
  };
  read(limits.drain_time, drain_time_prop, parse_seconds, "a time such as 2ms");
  read(limits.flow_bytes, flow_bytes_prop, parse_bytes, "a size such as 64KiB");
  read(limits.busy_bytes, busy_bytes_prop, parse_bytes, "a size such as 4KiB");
  return limits;
}

void write_queue_limits(const QueueLimits& limits, topology::Topology& platform) {
  for (const char* name : {drain_time_prop, flow_bytes_prop, busy_bytes_prop})
    platform.props.erase(name);
  if (limits.drain_time < QueueLimits::unlimited) {
    platform.props[drain_time_prop] = fmt::format("{:.3f}us", limits.drain_time * 1e6);
  }
  if (limits.flow_bytes < QueueLimits::unlimited) {
    platform.props[flow_bytes_prop] = fmt::format("{:.0f}", limits.flow_bytes);
  }
  if (limits.busy_bytes > 0)
    platform.props[busy_bytes_prop] = fmt::format("{:.0f}", limits.busy_bytes);
}

}  // namespace mpitwin::twin
