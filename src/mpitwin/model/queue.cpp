#include "mpitwin/model/queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/units.hpp"

namespace mpitwin::model {
namespace {

constexpr const char* drain_time_prop = "mpitwin/queue_drain_time";
constexpr const char* flow_bytes_prop = "mpitwin/queue_flow_bytes";
constexpr const char* busy_bytes_prop = "mpitwin/queue_busy_bytes";

/// Smaller messages wait in queues but hardly lengthen them, and most messages are smaller.
constexpr double least_queued_bytes = 1024;
/// Links of one kind are fitted to slightly different rates, which must not pass for overload.
constexpr double least_overload = 1.05;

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

void LinkQueue::serve_until(double time) {
  while (!ends_.empty()) {
    const auto flows = static_cast<double>(flows_.size());
    const double pace = std::min(rate_, offered_rate_) / flows;
    const auto [end, connection] = ends_.front();
    const bool reaches_end = (time - time_) * pace >= end - served_;
    const double bytes = reaches_end ? end - served_ : (time - time_) * pace;
    served_ += bytes;
    outstanding_ -= bytes * flows;
    time_ += bytes / pace;
    if (!reaches_end) break;

    std::ranges::pop_heap(ends_, std::greater());
    const auto flow = flows_.find(connection);
    if (flow->second.end > end) {
      ends_.back().first = flow->second.end;
      std::ranges::push_heap(ends_, std::greater());
    } else {
      offered_rate_ -= flow->second.offered_rate;
      flows_.erase(flow);
      ends_.pop_back();
    }
  }
  if (ends_.empty()) served_ = outstanding_ = offered_rate_ = 0;
  time_ = time;
}

double LinkQueue::wait_of(double bytes) const {
  const auto flows = static_cast<double>(flows_.size());
  const double load = offered_rate_ / rate_;
  const double sustained =
      load < least_overload ? load * limits_.busy_bytes : flows * limits_.flow_bytes;
  const double queued = std::min({outstanding_, sustained, limits_.drain_time * rate_});
  // Sharing already makes a message wait for as many bytes of each flow as it has itself.
  return std::max(queued - flows * bytes, 0.0) / rate_;
}

double LinkQueue::share_for(const Arrival& message) {
  serve_until(message.now);
  return rate_ / static_cast<double>(flows_.size() + (flows_.contains(message.connection) ? 0 : 1));
}

double LinkQueue::admit(const Arrival& message, double offered_rate) {
  serve_until(message.now);
  const double wait = wait_of(message.bytes);
  if (message.bytes < least_queued_bytes) return wait;

  const auto [entry, is_new] = flows_.try_emplace(message.connection, Flow{served_});
  Flow& flow = entry->second;
  outstanding_ += message.bytes;
  offered_rate_ += offered_rate - flow.offered_rate;
  flow = {flow.end + message.bytes, offered_rate};
  if (!is_new) return 0;  // the stream's first message has waited for it
  ends_.emplace_back(flow.end, message.connection);
  std::ranges::push_heap(ends_, std::greater());
  return wait;
}

double queue_along(LinkQueue& adapter, std::span<LinkQueue* const> route, const Arrival& message) {
  const double sent = adapter.share_for(message);
  double least = sent;
  for (LinkQueue* link : route) least = std::min(least, link->share_for(message));
  const auto admit = [&](LinkQueue& link, double upstream_rate) {
    const bool is_tightest = link.share_for(message) < least_overload * least;
    return link.admit(message, is_tightest ? upstream_rate : least);
  };
  // Of several equally tight links only the first has the queue, so waits do not add up.
  double wait = admit(adapter, adapter.rate());
  for (LinkQueue* link : route) wait = std::max(wait, admit(*link, sent));
  return wait;
}

}  // namespace mpitwin::model
