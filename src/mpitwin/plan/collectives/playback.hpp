#pragma once

#include <vector>

#include "mpitwin/plan/collectives/shared_flows.hpp"
#include "mpitwin/plan/collectives/steps.hpp"
#include "mpitwin/twin/network.hpp"

namespace mpitwin::plan::collectives {

/// What stays the same from one playback to the next.
struct Stage {
  /// Of each seat.
  std::vector<topology::HostId> hosts;
  /// Below these sizes a message travels before its receive is posted, and its send returns at
  /// once.
  double eager_limit = 0;
  double buffered_limit = 0;
};

/// Some rounds of a plan as messages, which it times as SMPI would, but with no process for a rank.
class Playback {
 public:
  /// Messages of no bytes are left out unless they are `signals`.
  Playback(const Stage& stage, Bytes element_bytes, bool signals);

  void add_round(const Phase& phase, int round, int most_sends);

  /// When each seat has finished, if it begins at its time in `clocks`. `network` is fresh.
  std::vector<double> play(std::vector<double> clocks, twin::Network network, SharedFlows& flows,
                           const twin::Stretch& stretch) const;

 private:
  class Run;
  static constexpr int no_more = -1;

  struct Message {
    int sender = 0;
    int receiver = 0;
    /// The next one that the receiving turn waits for.
    int next_received = no_more;
    double bytes = 0;
    double copies = 1;
  };
  /// One seat's step.
  struct Turn {
    int seat = 0;
    int next = no_more;
    int first_send = 0;
    int sends = 0;
    int first_received = no_more;
    double reduced_bytes = 0;
  };

  const Stage& stage_;
  Bytes element_bytes_;
  bool signals_;
  std::vector<int> ranks_on_;
  std::vector<Message> messages_;
  std::vector<Turn> turns_;
  /// Of each seat.
  std::vector<int> first_turn_;
  std::vector<int> last_turn_;
};

}  // namespace mpitwin::plan::collectives
