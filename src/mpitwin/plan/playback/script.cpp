#include "mpitwin/plan/playback/script.hpp"

#include <algorithm>
#include <utility>

namespace mpitwin::plan::playback {

Script::Script(const Stage& stage)
    : stage_(&stage),
      cargo_(stage),
      first_turn_(stage.hosts.size(), no_more),
      last_turn_(first_turn_) {}

int Script::turn_of(int rank, int first) {
  int& last = last_turn_[at(rank)];
  if (last >= first) return last;
  (last == no_more ? first_turn_[at(rank)] : turns_[at(last)].next) = count_of(turns_);
  turns_.emplace_back();
  return last = count_of(turns_) - 1;
}

void Script::add_mark() {
  ++marks_;
  for (int rank = 0; rank < stage_->ranks(); ++rank)
    turns_[at(turn_of(rank, count_of(turns_)))].is_mark = true;
}

void Script::add_whole(const Pattern& pattern) {
  for (const collectives::Phase& phase : pattern.plan) {
    for (int round = 0; round < phase.rounds; ++round)
      add_round(pattern, phase, round, collectives::Step().most_sends);
  }
}

void Script::add_round(const Pattern& pattern, const collectives::Phase& phase, int round,
                       int most_sends) {
  const int first_turn = count_of(turns_);
  if (corrections_.empty() || corrections_.back() != pattern.correction)
    corrections_.push_back(pattern.correction);
  const auto bytes_of = [&pattern](const collectives::Transfer& transfer) {
    return static_cast<double>(static_cast<Bytes>(transfer.extent.length) * pattern.element_bytes);
  };
  collectives::Step step{.most_sends = most_sends};
  for (int seat = 0; seat < stage_->ranks(); ++seat) {
    step.clear();
    phase.describe(seat, round, step);
    if (step.sends.empty() && step.receives.empty()) continue;
    const int rank = pattern.seating.rank_at(seat);
    const std::size_t own = at(turn_of(rank, first_turn));
    for (const collectives::Transfer& receive : step.receives) {
      if (receive.combines) turns_[own].reduced_bytes += bytes_of(receive);
    }
    turns_[own].correction = count_of(corrections_) - 1;
    turns_[own].is_of_library = pattern.manner != Pattern::Manner::spelled;
    turns_[own].first_send = cargo_.size();
    turns_[own].sends_alone = step.sends.size() == 1 && step.receives.empty();
    for (const collectives::Transfer& send : step.sends) {
      const bool is_void = send.extent.length == 0 && pattern.manner == Pattern::Manner::library;
      if (send.peer == seat || is_void) continue;
      const int receiver = pattern.seating.rank_at(send.peer);
      const int turn = turn_of(receiver, first_turn);
      const int message =
          cargo_.add(rank, receiver, bytes_of(send), send.stands_for, pattern.correction);
      ends_.push_back(
          {rank, receiver, turn, std::exchange(turns_[at(turn)].first_received, message)});
      ++turns_[own].sends;
    }
  }
}

class Script::Run final : public Cast {
 public:
  Run(const Script& script, Transit& transit, std::vector<std::vector<double>>& readings)
      : script_(script),
        transit_(transit),
        readings_(readings),
        ranks_(readings.back().size()),
        marks_passed_(ranks_.size()) {
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank)
      ranks_[rank].turn = script.first_turn_[rank];
  }

  void resume(int id) override {
    for (Rank& rank = ranks_[at(id)]; rank.turn != no_more;) {
      if (!proceed(id, rank)) return;
    }
    readings_.back()[at(id)] = transit_.now();
  }

  void arrive(int message) override {
    const Ends& ends = script_.ends_[at(message)];
    if (!transit_.is_buffered(message)) count_down(ends.sender);
    Rank& receiver = ranks_[at(ends.receiver)];
    if (receiver.turn != ends.turn || receiver.next == Next::post_receives) return;
    take(receiver, message);
    count_down(ends.receiver);
  }

 private:
  enum class Next { post_receives, call_send, post_send, wait, drain, reduce, drain_again, end };
  struct Rank {
    int turn = no_more;
    Next next = Next::post_receives;
    int sent = 0;
    int awaited = 0;
    /// While it sends, the overheads of the receives that are complete; then, when it is through
    /// with them.
    double busy = 0;
  };

  void take(Rank& rank, int message) const {
    if (!transit_.is_buffered(message)) return;
    if (rank.next == Next::wait) rank.busy = std::max(rank.busy, transit_.now());
    rank.busy += transit_.overhead(&twin::Cost::receive, message);
  }

  void count_down(int id) {
    Rank& rank = ranks_[at(id)];
    if (--rank.awaited == 0 && rank.next == Next::wait) resume(id);
  }

  void post_receives(Rank& rank, const Turn& turn) const {
    rank = {rank.turn, Next::call_send};
    for (int wanted = turn.first_received; wanted != no_more;
         wanted = script_.ends_[at(wanted)].next_received) {
      if (transit_.has_arrived(wanted)) {
        take(rank, wanted);
      } else {
        ++rank.awaited;
        transit_.post_receive(wanted);
      }
    }
  }

  double send_overhead(const Turn& turn, int message) const {
    if (!turn.is_of_library || !turn.sends_alone)
      return transit_.overhead(&twin::Cost::isend, message);
    return transit_.is_buffered(message) ? transit_.overhead(&twin::Cost::send, message) : 0;
  }

  /// Does the rank's next thing. False if it then has to wait.
  bool proceed(int id, Rank& rank) {
    const Turn& turn = script_.turns_[at(rank.turn)];
    const int message = turn.first_send + rank.sent;
    const double now = transit_.now();
    const auto after = [&](double seconds, Next next) {
      rank.next = next;
      return !transit_.sleeps(id, seconds);
    };
    const auto host = [&] { return script_.stage_->hosts[at(id)]; };
    switch (rank.next) {
      case Next::post_receives:
        if (turn.is_mark) readings_[at(marks_passed_[at(id)]++)][at(id)] = now;
        post_receives(rank, turn);
        return true;
      case Next::call_send:
        if (rank.sent < turn.sends) return after(send_overhead(turn, message), Next::post_send);
        rank.busy += now;
        return after(0, Next::wait);
      case Next::post_send:
        transit_.post_send(message);
        ++rank.sent;
        if (!transit_.is_buffered(message)) ++rank.awaited;
        return after(0, Next::call_send);
      case Next::wait:
        return rank.awaited == 0 &&
               after(rank.busy - now, turn.is_of_library ? Next::drain : Next::end);
      case Next::drain:
        return after(transit_.network().until_drained(host(), now),
                     turn.reduced_bytes > 0 ? Next::reduce : Next::end);
      case Next::reduce: {
        const double time = transit_.network().reduce(host(), now, turn.reduced_bytes,
                                                      script_.corrections_[at(turn.correction)]);
        return after(time, time > 0 ? Next::drain_again : Next::end);
      }
      case Next::drain_again:
        return after(transit_.network().until_drained(host(), now), Next::end);
      default:
        rank = {turn.next};
        return true;
    }
  }

  const Script& script_;
  Transit& transit_;
  std::vector<std::vector<double>>& readings_;
  std::vector<Rank> ranks_;
  std::vector<int> marks_passed_;
};

std::vector<std::vector<double>> Script::play_marks(Transit& transit,
                                                    std::vector<double> starts) const {
  const double first = std::ranges::min(starts);
  const double began = transit.now();
  for (double& start : starts) start -= first;
  std::vector readings(at(marks_ + 1), starts);
  Run run(*this, transit, readings);
  transit.run(cargo_, starts, run);
  for (std::vector<double>& times : readings) {
    for (double& time : times) time = time - began + first;
  }
  return readings;
}

std::vector<double> Script::play(Transit& transit, const std::vector<double>& starts) const {
  return std::move(play_marks(transit, starts).back());
}

}  // namespace mpitwin::plan::playback
