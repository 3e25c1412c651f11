#pragma once

#include <unordered_map>
#include <vector>

#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/twin/terms/queues.hpp"

namespace mpitwin::simulator {

/// SimGrid's flows, in a platform's queues.
class QueuedFlows final : twin::Queues::Flows {
 public:
  explicit QueuedFlows(const twin::QueueLimits& limits) : queues_(limits) {}

  /// As in twin::Queues. `message` is the flow that SimGrid is creating.
  double admit(const twin::Message& message, double delay);
  void follow();

 private:
  std::size_t count() const override { return seam::Flow::count(); }
  void list(std::vector<twin::Queues::Flow>& flows) override;
  void set_penalty(int slot, double penalty) override { flows_[at(slot)].set_penalty(penalty); }

  twin::Queues queues_;
  /// A slot outlives its flow, until another takes the same address.
  std::unordered_map<const void*, int> slots_;
  std::vector<seam::Flow> flows_;
  const void* newcomer_ = nullptr;
};

}  // namespace mpitwin::simulator
