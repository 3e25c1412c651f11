#include "mpitwin/plan/collectives/playback.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace mpitwin::plan::collectives {

Playback::Playback(const Stage& stage, Bytes element_bytes, bool signals)
    : stage_(stage),
      element_bytes_(element_bytes),
      signals_(signals),
      ranks_on_(at(std::ranges::max(stage.hosts)) + 1),
      first_turn_(stage.hosts.size(), no_more),
      last_turn_(first_turn_) {
  for (const topology::HostId host : stage.hosts) ++ranks_on_[at(host)];
}

void Playback::add_round(const Phase& phase, int round, int most_sends) {
  const int earlier_turns = count_of(turns_);
  const auto turn_of = [&](int seat) {
    int& last = last_turn_[at(seat)];
    if (last >= earlier_turns) return last;
    (last == no_more ? first_turn_[at(seat)] : turns_[at(last)].next) = count_of(turns_);
    turns_.push_back({seat});
    return last = count_of(turns_) - 1;
  };
  const auto bytes_of = [this](const Transfer& transfer) {
    return static_cast<double>(static_cast<Bytes>(transfer.extent.length) * element_bytes_);
  };
  Step step{.most_sends = most_sends};
  for (int seat = 0; seat < count_of(stage_.hosts); ++seat) {
    step.clear();
    phase.describe(seat, round, step);
    for (const Transfer& receive : step.receives) {
      if (receive.combines) turns_[at(turn_of(seat))].reduced_bytes += bytes_of(receive);
    }
    for (const Transfer& send : step.sends) {
      if (send.peer == seat || (send.extent.length == 0 && !signals_)) continue;
      const int sender = turn_of(seat);
      const int receiver = turn_of(send.peer);
      if (turns_[at(sender)].sends++ == 0) turns_[at(sender)].first_send = count_of(messages_);
      const int before = std::exchange(turns_[at(receiver)].first_received, count_of(messages_));
      messages_.push_back({sender, receiver, before, bytes_of(send), send.stands_for});
    }
  }
}

class Playback::Run {
 public:
  Run(const Playback& plan, twin::Network& network, SharedFlows& flows,
      const twin::Stretch& stretch)
      : plan_(plan),
        network_(network),
        flows_(flows),
        stretch_(stretch),
        messages_(plan.messages_.size()),
        turns_(plan.turns_.size()) {}

  void play(std::vector<double>& clocks) {
    clocks_ = &clocks;
    now_ = std::ranges::min(clocks);
    for (std::size_t seat = 0; seat < clocks.size(); ++seat) {
      if (plan_.first_turn_[seat] != no_more)
        schedule(clocks[seat], &Run::begin, plan_.first_turn_[seat]);
    }
    for (std::vector<int> ended;; ended.clear()) {
      const double flowing = flows_.until_next_end();
      const double flow_ends = now_ + flowing;
      const double next = agenda_.empty() ? flow_ends : std::min(flow_ends, agenda_.begin()->first);
      if (std::isinf(next)) return;
      flows_.advance(next == flow_ends ? flowing : next - now_, ended);
      now_ = next;
      std::ranges::sort(ended);
      for (const int message : ended) arrive(message);
      while (!agenda_.empty() && agenda_.begin()->first <= now_ + simultaneous) {
        const auto due = agenda_.extract(agenda_.begin());
        for (const auto& [act, subject] : due.mapped()) (this->*act)(subject);
      }
    }
  }

 private:
  using Act = void (Run::*)(int);
  static constexpr double simultaneous = 1e-10;

  struct MessageState {
    bool is_posted = false;
    bool has_left = false;
    bool has_arrived = false;
    SharedFlows::Connection* connection = nullptr;
    double transfer = 0;
  };
  struct TurnState {
    bool has_begun = false;
    int awaited = 0;
    /// Until when its overheads keep the rank busy.
    double busy = 0;
  };

  void schedule(double time, Act act, int subject) {
    agenda_[std::max(time, now_)].emplace_back(act, subject);
  }
  topology::HostId host_of(int turn) const {
    return plan_.stage_.hosts[at(plan_.turns_[at(turn)].seat)];
  }
  bool is_buffered(const Message& message) const {
    return message.bytes < plan_.stage_.buffered_limit;
  }
  double overhead(double twin::Cost::*part, const Message& message) const {
    return message.copies * network_.overhead(part, host_of(message.sender),
                                              host_of(message.receiver), message.bytes, stretch_);
  }

  void begin(int id) {
    const Turn& turn = plan_.turns_[at(id)];
    TurnState& state = turns_[at(id)] = {.has_begun = true, .awaited = 1, .busy = now_};
    const bool is_lone_send = turn.sends == 1 && turn.first_received == no_more;
    for (int sent = turn.first_send; sent < turn.first_send + turn.sends; ++sent) {
      const Message& message = plan_.messages_[at(sent)];
      if (!is_lone_send || is_buffered(message))
        state.busy += overhead(is_lone_send ? &twin::Cost::send : &twin::Cost::isend, message);
      if (!is_buffered(message)) ++state.awaited;
      schedule(state.busy, &Run::post, sent);
    }
    for (int wanted = turn.first_received; wanted != no_more;
         wanted = plan_.messages_[at(wanted)].next_received) {
      ++state.awaited;
      const MessageState& message = messages_[at(wanted)];
      if (message.has_arrived) {
        receive(wanted);
      } else if (message.is_posted && !message.has_left) {
        leave(wanted);
      }
    }
    count_down(id);
  }

  void post(int id) {
    const Message& message = plan_.messages_[at(id)];
    messages_[at(id)].is_posted = true;
    if (message.bytes < plan_.stage_.eager_limit || turns_[at(message.receiver)].has_begun)
      leave(id);
  }

  void leave(int id) {
    const Message& message = plan_.messages_[at(id)];
    const topology::HostId from = host_of(message.sender);
    const topology::HostId to = host_of(message.receiver);
    SharedFlows::Connection& connection = flows_.between(from, to);
    const twin::Passage passage = network_.admit(
        {.from = from,
         .to = to,
         .bytes = message.bytes,
         .now = now_,
         .route = connection.values,
         .links = connection.links,
         .in_order = from != to && plan_.ranks_on_[at(from)] == 1 && plan_.ranks_on_[at(to)] == 1,
         .copies = message.copies},
        stretch_);
    messages_[at(id)] = {.is_posted = true,
                         .has_left = true,
                         .connection = &connection,
                         .transfer = passage.transfer};
    if (connection.lanes.empty() || passage.transfer == 0)
      return schedule(now_ + passage.time(), &Run::arrive, id);
    schedule(now_ + passage.wait, &Run::flow, id);
  }

  void flow(int id) {
    flows_.start(*messages_[at(id)].connection, id, plan_.messages_[at(id)].copies,
                 messages_[at(id)].transfer);
  }

  void arrive(int id) {
    const Message& message = plan_.messages_[at(id)];
    messages_[at(id)].has_arrived = true;
    if (!is_buffered(message)) count_down(message.sender);
    if (turns_[at(message.receiver)].has_begun) receive(id);
  }

  void receive(int id) {
    const Message& message = plan_.messages_[at(id)];
    double& busy = turns_[at(message.receiver)].busy;
    if (is_buffered(message)) busy = std::max(busy, now_) + overhead(&twin::Cost::receive, message);
    count_down(message.receiver);
  }

  void count_down(int id) {
    if (--turns_[at(id)].awaited == 0) schedule(turns_[at(id)].busy, &Run::drain<&Run::reduce>, id);
  }

  template <Act then>
  void drain(int id) {
    const double wait = network_.until_drained(host_of(id), now_);
    wait > 0 ? schedule(now_ + wait, then, id) : (this->*then)(id);
  }

  void reduce(int id) {
    const double bytes = plan_.turns_[at(id)].reduced_bytes;
    const double time = bytes > 0 ? network_.reduce(host_of(id), now_, bytes, stretch_) : 0;
    time > 0 ? schedule(now_ + time, &Run::drain<&Run::end>, id) : end(id);
  }

  void end(int id) {
    const Turn& turn = plan_.turns_[at(id)];
    (*clocks_)[at(turn.seat)] = now_;
    if (turn.next != no_more) schedule(now_, &Run::begin, turn.next);
  }

  const Playback& plan_;
  twin::Network& network_;
  SharedFlows& flows_;
  twin::Stretch stretch_;
  std::vector<MessageState> messages_;
  std::vector<TurnState> turns_;
  /// Ranks that do alike act at the same instants, so these are few.
  std::map<double, std::vector<std::pair<Act, int>>> agenda_;
  std::vector<double>* clocks_ = nullptr;
  double now_ = 0;
};

std::vector<double> Playback::play(std::vector<double> clocks, twin::Network network,
                                   SharedFlows& flows, const twin::Stretch& stretch) const {
  Run(*this, network, flows, stretch).play(clocks);
  return clocks;
}

}  // namespace mpitwin::plan::collectives
