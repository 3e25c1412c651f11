#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/topology/topology.hpp"
#include "mpitwin/twin/terms/standing_queues.hpp"

namespace mpitwin::simulator {

/// A platform's queues, laid over SimGrid's links and the transfers under way on them.
class Queues {
 public:
  Queues(const twin::QueueLimits& limits, double bandwidth_scale)
      : standing_(limits), bandwidth_scale_(bandwidth_scale) {}

  /// Takes in the transfer that SimGrid is creating, which would begin to flow after `delay`, and
  /// returns how much longer it queues.
  double admit(double bytes, double delay, topology::HostId from, topology::HostId to,
               const seam::Links& links);

  /// After each step of the clock: gives the transfers the shares that their queues leave them.
  void follow();

 private:
  struct Transfer {
    std::uint64_t connection = 0;
    std::vector<int> route;
    double latency = 0;
    double penalty = 0;
    double flows_from = 0;
  };

  void trace(std::vector<int>& route, const seam::Links& links);
  void settle_if_changed(const void* newcomer);
  void settle(const void* newcomer);
  void reweigh(seam::Flow flow, Transfer& transfer, double penalty);

  twin::StandingQueues standing_;
  double bandwidth_scale_;
  std::unordered_map<const simgrid::s4u::Link*, int> link_ids_;
  /// An entry outlives its flow, until another takes the same address.
  std::unordered_map<const void*, Transfer> transfers_;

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
  std::vector<std::pair<seam::Flow, Transfer*>> flowing_;
};

}  // namespace mpitwin::simulator
