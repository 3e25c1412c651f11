#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "mpitwin/plan/playback/cargo.hpp"
#include "mpitwin/plan/playback/carrier.hpp"

namespace mpitwin::plan::playback {

/// What the ranks of a playback do.
class Cast {
 public:
  virtual ~Cast() = default;
  /// The rank's start has come, or its sleep is over.
  virtual void resume(int rank) = 0;
  virtual void arrive(int message) = 0;
};

/// Told now and then how many more messages have left. It may throw, which ruins the Transit.
using Heartbeat = std::function<void(double messages)>;

/// A stage's network through time: it carries messages by SMPI's protocols and the twin's terms.
class Transit {
 public:
  /// For samples and forecasts, with neither noise nor queues. `stage` must outlive it.
  explicit Transit(const Stage& stage);
  /// With all of the twin's terms.
  Transit(const Stage& stage, std::uint64_t seed, Heartbeat heartbeat);

  bool has_noise() const { return has_noise_; }
  /// Whether what it carried can still be felt after the last message has arrived.
  bool has_memory() const { return has_noise_ || stage_.twin.burst > 0; }
  double now() const { return now_; }
  void rest(double seconds) { now_ += seconds; }

  /// Starts each rank so long after now, and returns when all is done.
  void run(const Cargo& cargo, const std::vector<double>& delays, Cast& cast);

  // For the cast, during a run.

  /// Whether the rank has to wait, and will be resumed.
  bool sleeps(int rank, double seconds) {
    if (seconds <= 0) return false;
    const bool shares_host = stage_.ranks_on[at(stage_.hosts[at(rank)])] > 1;
    carrier_.wake(rank, now_ + seconds + (shares_host ? precedence_of(rank) : 0));
    return true;
  }
  /// After the sender's overhead. A synchronous send waits for its receive, whatever its size.
  void post_send(int message, bool is_synchronous = false);
  void post_receive(int message);
  bool has_arrived(int message) const { return states_[at(message)] == State::arrived; }
  /// Unless it is synchronous, its send is complete once posted, and its receive has an overhead.
  bool is_buffered(int message) const { return (*cargo_)[message].bytes < stage_.buffered_limit; }
  double overhead(double twin::Cost::*part, int message) const;
  twin::Network& network() { return network_; }

 private:
  enum class State : std::uint8_t { unposted, offered, expected, left, arrived };

  void leave(int id);

  const Stage& stage_;
  twin::Network network_;
  bool has_noise_ = false;
  /// Noise or sampling hides more than a lax sharing's error.
  bool is_rough_ = true;
  Heartbeat heartbeat_;
  Carrier carrier_;
  double now_ = 0;

  /// Of the run under way.
  const Cargo* cargo_ = nullptr;
  std::vector<State> states_;
  int untold_ = 0;
  /// Kept to save allocations.
  std::vector<twin::CrossedLink> crossed_;
};

}  // namespace mpitwin::plan::playback
