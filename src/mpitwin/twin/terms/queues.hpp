#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "mpitwin/twin/terms/passage.hpp"
#include "mpitwin/twin/terms/standing_queues.hpp"

namespace mpitwin::twin {

/// SMPI adds this many bytes to every message.
inline constexpr double smpi_envelope = 16;

/// A platform's queues, laid over the transfers that a flow simulator has under way.
class Queues {
 public:
  struct Flow {
    /// As it was admitted.
    int slot = 0;
    double bytes_left = 0;
    bool has_begun_to_flow = false;
  };
  /// The simulator's side.
  class Flows {
   public:
    /// Of all messages in the network, with the one being admitted.
    virtual std::size_t count() const = 0;
    /// Adds those that build queues, without the one being admitted.
    virtual void list(std::vector<Flow>& flows) = 0;
    /// For one just listed that has begun to flow. Flows share a link in inverse proportion to
    /// their penalties, which begin as their latencies.
    virtual void set_penalty(int slot, double penalty) = 0;

   protected:
    ~Flows() = default;
  };

  explicit Queues(const QueueLimits& limits) : standing_(limits) {}

  /// Smaller messages wait in queues but hardly lengthen them, and most messages are smaller.
  static bool are_built_by(double bytes) { return bytes + smpi_envelope >= 1024; }

  /// Takes in a message that would begin to flow after `delay`, and returns how much longer it
  /// queues. Its links are the shared ones only. If it builds queues, `slot` is a small number that
  /// no other such message under way has.
  double admit(Flows& flows, int slot, const Message& message, double delay);

  /// After each step of the clock: gives the transfers the shares that their queues leave them.
  void follow(Flows& flows, double now);

 private:
  struct Transfer {
    std::uint64_t connection = 0;
    std::vector<int> route;
    double latency = 0;
    double penalty = 0;
    double flows_from = 0;
  };

  void trace(std::span<const CrossedLink> links);
  void settle_if_changed(Flows& flows, double now);
  void settle(Flows& flows, double now);

  StandingQueues standing_;
  std::unordered_map<const void*, int> link_ids_;
  /// By slot. An entry outlives its flow.
  std::vector<Transfer> transfers_;

  /// As of the latest settling.
  std::vector<StandingQueues::Backlog> backlogs_;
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
  std::vector<Flow> listed_;
};

}  // namespace mpitwin::twin
