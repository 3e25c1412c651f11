#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

/// What a collective's plan is made of. Ranks go by their seats (see Seating), and each has one
/// working buffer, which is counted in the call's elements.
namespace mpitwin::plan::collectives {

using Count = std::int64_t;

/// The elements of a working buffer that travel as one message.
struct Extent {
  Count first = 0;
  Count length = 0;
  /// Unless 0, they lie in runs of `run` that begin `stride` apart.
  Count run = 0;
  Count stride = 0;
  /// Unless 0, the positions wrap round to the buffer's start here.
  Count period = 0;

  /// Calls `visit(first, length)` for each stretch, in the message's order.
  template <class Visit>
  void for_each_stretch(const Visit& visit) const {
    const Count whole_run = run > 0 ? run : length;
    for (Count done = 0; done < length;) {
      Count position = first + done / whole_run * stride + done % whole_run;
      Count stretch = std::min(whole_run - done % whole_run, length - done);
      if (period > 0) {
        position %= period;
        stretch = std::min(stretch, period - position);
      }
      visit(position, stretch);
      done += stretch;
    }
  }
};

struct Transfer {
  /// A rank's own seat stands for a copy within its buffer.
  int peer = 0;
  Extent extent;
  /// What arrives is reduced into the extent, with the lower seat's elements as the left operand.
  bool combines = false;
  /// See Step::most_sends.
  double stands_for = 1;
};

/// Messages that a rank posts together. It sends what it held before the step.
struct Step {
  std::vector<Transfer> sends;
  std::vector<Transfer> receives;
  /// For timing alone: a phase in which all send to many may name only so many sends, evenly
  /// spaced.
  int most_sends = std::numeric_limits<int>::max();

  void clear() {
    sends.clear();
    receives.clear();
  }
};

/// Rounds of one kind. A message is received in the round in which it is sent, but ranks wait only
/// for their own messages, not for the round.
struct Phase {
  int rounds = 0;
  /// Fills an empty `step`.
  std::function<void(int seat, int round, Step& step)> describe;
  /// At most this share of the seats is busy in the average round.
  double busy_share = 1;
};

using Plan = std::vector<Phase>;

/// Calls `visit(step)` for each step in which `seat` sends or receives.
template <class Visit>
void for_each_step(const Plan& plan, int seat, const Visit& visit) {
  Step step;
  for (const Phase& phase : plan) {
    for (int round = 0; round < phase.rounds; ++round) {
      step.clear();
      phase.describe(seat, round, step);
      if (!step.sends.empty() || !step.receives.empty()) visit(step);
    }
  }
}

}  // namespace mpitwin::plan::collectives
