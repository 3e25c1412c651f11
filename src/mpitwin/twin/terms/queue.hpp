#pragma once

#include <limits>
#include <optional>
#include <vector>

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

  bool operator==(const QueueLimits&) const = default;
};

/// The congestion kernel's probe behind some greedy flows.
struct ProbeReading {
  int flows = 0;
  double round_trip_time = 0;
  /// Of all the flows together.
  double throughput = 0;
  /// How many links the probe has in common with the first flow.
  int shared_links = 1;
};

/// A delay that grows with the flows shows their windows, and one that stays shows the buffer.
/// Empty if no load doubled the idle round trip. `readings` ascend by flows, from 0.
std::optional<QueueLimits> fit_queue_limits(const std::vector<ProbeReading>& readings);

}  // namespace mpitwin::twin
