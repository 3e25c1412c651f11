#include "mpitwin/plan/playback/chunks.hpp"

#include <algorithm>
#include <utility>

namespace mpitwin::plan::playback {

ChunkScript::ChunkScript(const Stage& stage, std::vector<MulticastSchedule> schedules)
    : cargo_(stage) {
  // By rank and chunk.
  std::vector<std::vector<int>> messages(schedules.size());
  for (int rank = 0; rank < count_of(schedules); ++rank) {
    const MulticastSchedule& schedule =
        parts_.emplace_back(Part{std::move(schedules[at(rank)]), cargo_.size()}).schedule;
    messages[at(rank)].resize(schedule.receives.size());
    for (const auto [chunk, source] : schedule.receives) {
      const int sender = schedule.sources[at(source)];
      messages[at(rank)].at(at(chunk)) =
          cargo_.add(sender, rank, static_cast<double>(schedule.length_of(chunk)));
      ends_.push_back({sender, rank});
    }
  }
  for (auto& [schedule, first_received, sent] : parts_) {
    for (const auto [chunk, target, after] : schedule.sends) {
      const bool holds_up_another =
          count_of(sent) + schedule.send_window < count_of(schedule.sends);
      sent.push_back(messages[at(schedule.targets[at(target)])].at(at(chunk)));
      ends_[at(sent.back())].is_synchronous =
          holds_up_another && chunk % schedule.confirm_every == 0;
    }
  }
}

class ChunkScript::Run final : public Cast {
 public:
  Run(const ChunkScript& script, Transit& transit)
      : script_(script), transit_(transit), ranks_(script.parts_.size()), end_(transit.now()) {}

  double end() const { return end_; }

  void resume(int id) override {
    Rank& rank = ranks_[at(id)];
    const Part& part = script_.parts_[at(id)];
    rank.is_asleep = false;
    while (post(id, rank, part) && retire(id, rank, part)) {
    }
    end_ = transit_.now();
  }

  void arrive(int message) override {
    const Ends& ends = script_.ends_[at(message)];
    if (!is_detached(message) && !ranks_[at(ends.sender)].is_asleep) resume(ends.sender);
    if (!ranks_[at(ends.receiver)].is_asleep) resume(ends.receiver);
  }

 private:
  struct Window {
    int posted = 0;
    int retired = 0;

    bool has_room(std::size_t total, int width) const {
      return at(posted) < total && posted - retired < width;
    }
    bool is_waiting() const { return retired < posted; }
  };
  struct Rank {
    Window sends;
    Window receives;
    bool is_asleep = true;
    /// It has spent the overhead of its next send.
    bool has_called = false;
  };

  bool is_detached(int message) const {
    return transit_.is_buffered(message) && !script_.ends_[at(message)].is_synchronous;
  }

  bool stays_awake(int id, double seconds) {
    ranks_[at(id)].is_asleep = transit_.sleeps(id, seconds);
    return !ranks_[at(id)].is_asleep;
  }

  /// With nothing to overlap, the engine makes blocking calls.
  double send_overhead(const MulticastSchedule& schedule, int message) const {
    if (schedule.chunks > 1 || schedule.targets.size() > 1)
      return transit_.overhead(&twin::Cost::isend, message);
    return is_detached(message) ? transit_.overhead(&twin::Cost::send, message) : 0;
  }

  /// Fills both windows. False if it falls asleep on the way.
  bool post(int id, Rank& rank, const Part& part) {
    const MulticastSchedule& schedule = part.schedule;
    Window& sends = rank.sends;
    while (sends.has_room(part.sent.size(), schedule.send_window) &&
           schedule.sends[at(sends.posted)].after <= rank.receives.retired) {
      const int message = part.sent[at(sends.posted)];
      if (!std::exchange(rank.has_called, true) &&
          !stays_awake(id, send_overhead(schedule, message)))
        return false;
      rank.has_called = false;
      transit_.post_send(message, script_.ends_[at(message)].is_synchronous);
      ++sends.posted;
    }
    while (rank.receives.has_room(schedule.receives.size(), schedule.receive_window))
      transit_.post_receive(part.first_received + rank.receives.posted++);
    return true;
  }

  /// MPI_Waitany on the oldest of each window: SMPI takes a detached send first, and then prefers
  /// the receive. False if neither is complete, or the rank falls asleep.
  bool retire(int id, Rank& rank, const Part& part) {
    const int sent = rank.sends.is_waiting() ? part.sent[at(rank.sends.retired)] : -1;
    const int received = part.first_received + rank.receives.retired;
    const bool is_sent = sent >= 0 && is_detached(sent);
    if (!is_sent && rank.receives.is_waiting() && transit_.has_arrived(received)) {
      ++rank.receives.retired;
      return !is_detached(received) ||
             stays_awake(id, transit_.overhead(&twin::Cost::receive, received));
    }
    if (!is_sent && (sent < 0 || !transit_.has_arrived(sent))) return false;
    ++rank.sends.retired;
    return true;
  }

  const ChunkScript& script_;
  Transit& transit_;
  std::vector<Rank> ranks_;
  double end_;
};

double ChunkScript::play(Transit& transit) const {
  const double began = transit.now();
  Run run(*this, transit);
  transit.run(cargo_, std::vector<double>(parts_.size()), run);
  return run.end() - began;
}

}  // namespace mpitwin::plan::playback
