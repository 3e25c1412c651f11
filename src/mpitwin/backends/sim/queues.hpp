#pragma once

#include <simgrid/forward.h>

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "mpitwin/twin/terms/standing_queues.hpp"

namespace mpitwin::simulator {

/// A platform's queues, laid over SimGrid's links and the transfers under way on them.
class Queues {
 public:
  Queues(const twin::QueueLimits& limits, simgrid::kernel::resource::Model& network,
         double bandwidth_scale)
      : standing_(limits), network_(network), bandwidth_scale_(bandwidth_scale) {}

  /// Takes in the transfer that SimGrid is creating, which would begin to flow after `delay`, and
  /// returns how much longer it queues.
  double admit(double bytes, double delay, topology::HostId from, topology::HostId to,
               const std::vector<simgrid::s4u::Link*>& links);

  /// After each step of the clock: gives the transfers the shares that their queues leave them.
  void follow();

 private:
  using Action = simgrid::kernel::resource::Action;

  struct Transfer {
    std::uint64_t connection = 0;
    std::vector<int> route;
    /// SimGrid shares a link in inverse proportion to penalties, which begin as these latencies.
    double latency = 0;
    double penalty = 0;
    double flows_from = 0;
  };

  void trace(std::vector<int>& route, const std::vector<simgrid::s4u::Link*>& links);
  void settle_if_changed(const Action* newcomer);
  void settle(const Action* newcomer);
  void reweigh(Action& action, Transfer& transfer, double penalty);

  twin::StandingQueues standing_;
  simgrid::kernel::resource::Model& network_;
  double bandwidth_scale_;
  std::unordered_map<const simgrid::s4u::Link*, int> link_ids_;
  /// An entry outlives its action, until another takes the same address.
  std::unordered_map<const Action*, Transfer> transfers_;

  /// As of the latest settling.
  std::vector<twin::StandingQueues::Backlog> backlogs_;
  std::unordered_map<std::uint64_t, std::size_t> backlog_of_connection_;
  std::size_t under_way_ = 0;
  /// Since then.
  std::size_t admitted_ = 0;
  std::size_t overdue_ = 0;
  /// When the transfers begin to flow that could not be reweighed before; the latest comes first.
  std::vector<double> waiting_;
  bool has_backlog_ = false;

  /// Kept to save allocations.
  std::vector<int> route_;
  std::vector<std::pair<Action*, Transfer*>> flowing_;
};

}  // namespace mpitwin::simulator
