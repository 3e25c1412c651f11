#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mpitwin/plan/playback/shared_flows.hpp"
#include "mpitwin/twin/terms/queues.hpp"

namespace mpitwin::plan::playback {

/// Messages from their leaving to their arrival: each waits, queues, and then shares its lanes.
class Carrier final : twin::Queues::Flows {
 public:
  /// `lane_bandwidths` must outlive it.
  Carrier(const std::vector<double>& lane_bandwidths,
          const std::optional<twin::QueueLimits>& queues);
  Carrier(const Carrier&) = delete;
  Carrier& operator=(const Carrier&) = delete;

  /// A sharing errs by a part of its laxity and costs the inverse for each message. This is for
  /// when there is noise to hide that, or when messages are countless.
  static constexpr double most_laxity = 1.0 / 32;
  /// While no message is under way.
  void prepare(double laxity) { flows_.prepare(laxity); }

  /// Messages of one `way` travel as one stream; -1 is a way of its own, and then all must be.
  /// `lanes` are the shared ones of the message's route.
  void carry(int id, int way, std::span<const int> lanes, twin::Message message,
             twin::Passage passage);
  void wake(int id, double time) { agenda_.add({time, id}); }

  bool is_idle() const { return agenda_.empty(); }
  double next_time() { return agenda_.next_time(); }
  /// Goes on to the next instant and returns it. The lists are replaced by the ids that are due.
  double step(std::vector<int>& woken, std::vector<int>& arrived);
  /// Once all that follows from an instant has been given to `carry`.
  void share(double now) { flows_.share(now); }

 private:
  struct Slot {
    int id = 0;
    int key = 0;
    /// In `queued_`, if it is there.
    int place = -1;
    bool is_flowing = false;
    double copies = 1;
    double bytes = 0;
    double transfer = 0;
    twin::RouteValues route;
    std::vector<int> lanes;
  };

  double queue(int number, twin::Message message, double delay);
  void start_flow(int number);
  void release(int number);

  std::size_t count() const override { return slots_.size() - idle_slots_.size(); }
  void list(std::vector<twin::Queues::Flow>& flows) override;
  void set_penalty(int slot, double penalty) override { flows_.set_penalty(slot, penalty); }

  const std::vector<double>& lane_bandwidths_;
  Agenda agenda_;
  SharedFlows flows_;
  std::optional<twin::Queues> queues_;
  double now_ = 0;
  std::vector<Slot> slots_;
  std::vector<int> idle_slots_;
  /// The slots that build queues.
  std::vector<int> queued_;

  /// Kept to save allocations.
  std::vector<Happening> due_;
  std::vector<twin::CrossedLink> crossed_;
};

}  // namespace mpitwin::plan::playback
