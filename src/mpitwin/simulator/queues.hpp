#pragma once

#include <simgrid/forward.h>

#include <optional>
#include <unordered_map>
#include <vector>

#include "mpitwin/model/queue.hpp"

namespace mpitwin::simulator {

/// A platform's queues, laid over SimGrid's links.
class Queues {
 public:
  /// Throws InputError if the platform's queue props are corrupt.
  explicit Queues(const topology::Topology& platform);

  /// Takes in a message that starts now, and returns how long it queues.
  double admit(double bytes, topology::HostId from, topology::HostId to,
               const std::vector<simgrid::s4u::Link*>& route);

 private:
  std::optional<model::QueueLimits> limits_;
  std::vector<model::LinkQueue> adapters_;
  std::unordered_map<const simgrid::s4u::Link*, model::LinkQueue> links_;
  /// Kept to save an allocation for each message.
  std::vector<model::LinkQueue*> route_;
};

}  // namespace mpitwin::simulator
