#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "mpitwin/topology/topology.hpp"

/// The queueing term. A flow simulator shares a link's bandwidth at once among all messages, so a
/// small one never waits behind large ones, as it does in a switch's buffer.
namespace mpitwin::twin {

/// What keeps the queue of an overloaded link from growing. The rest waits at the senders.
struct QueueLimits {
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  /// The seconds that a full buffer takes to drain.
  double drain_time = unlimited;
  /// What one connection may have in the network: its window, or its credits.
  double flow_bytes = unlimited;
  /// What a message waits for even at a link that is only just full, such as a frame under way.
  double busy_bytes = 0;
};

/// How the names of the props begin.
inline constexpr std::string_view queue_marker = "mpitwin/queue";

/// From the outermost zone's props, one for each limit, such as "mpitwin/queue_drain_time"; empty
/// if it has none. Throws InputError, naming `file`, if one is not a time or size.
std::optional<QueueLimits> read_queue_limits(const topology::Topology& platform,
                                             const std::string& file = {});
void write_queue_limits(const QueueLimits& limits, topology::Topology& platform);

}  // namespace mpitwin::twin
