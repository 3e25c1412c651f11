#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "mpitwin/topology/topology.hpp"

/// The queueing term. A flow simulator shares a link's bandwidth at once among all messages, so a
/// small one never waits behind large ones, as it does in a switch's buffer.
namespace mpitwin::model {

/// What keeps the queue of an overloaded link from growing. The rest waits at the senders.
struct QueueLimits {
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  /// The seconds that a full buffer takes to drain.
  double drain_time = unlimited;
  /// What one connection may have in the network: its window, or its credits.
  double flow_bytes = unlimited;
  /// The few packets that wait even at a link that is only just full.
  double busy_bytes = 0;
};

/// How the names of the props begin.
inline constexpr std::string_view queue_marker = "mpitwin/queue";

/// From the outermost zone's props, one for each limit, such as "mpitwin/queue_drain_time"; empty
/// if it has none. Throws InputError, naming `file`, if one is not a time or size.
std::optional<QueueLimits> read_queue_limits(const topology::Topology& platform,
                                             const std::string& file = {});
void write_queue_limits(const QueueLimits& limits, topology::Topology& platform);

/// A message as a queue sees it.
struct Arrival {
  double now = 0;
  double bytes = 0;
  /// The same for all messages from one host to one other.
  std::uint64_t connection = 0;
};

/// One direction of one link. It follows the connections that share the link, and has a queue
/// while they come faster than it sends.
class LinkQueue {
 public:
  LinkQueue(double rate, const QueueLimits& limits) : rate_(rate), limits_(limits) {}

  double rate() const { return rate_; }
  /// The rate that a fair sharing of this link would leave the message.
  double share_for(const Arrival& message);
  /// Takes in a message that comes at `offered_rate`, and returns how much longer it waits than
  /// sharing the link accounts for. Time must not run backwards.
  double admit(const Arrival& message, double offered_rate);

 private:
  struct Flow {
    /// The value of `served_` at which it ends.
    double end = 0;
    double offered_rate = 0;
  };

  void serve_until(double time);
  double wait_of(double bytes) const;

  double rate_;
  QueueLimits limits_;
  double time_ = 0;
  /// All flows are served alike, so one running total of bytes stands for each of them.
  double served_ = 0;
  double outstanding_ = 0;
  double offered_rate_ = 0;
  std::unordered_map<std::uint64_t, Flow> flows_;
  /// A heap of each flow's end and connection. A flow that has grown since is put back when its
  /// old end comes up.
  std::vector<std::pair<double, std::uint64_t>> ends_;
};

/// Takes a message in at its sender's adapter and at each link of its route, in any order, and
/// returns how long it queues. A flow builds a queue only where its share is smallest: elsewhere it
/// comes no faster than that share.
double queue_along(LinkQueue& adapter, std::span<LinkQueue* const> route, const Arrival& message);

}  // namespace mpitwin::model
