#pragma once

#include <array>
#include <vector>

#include "mpitwin/results/breakdown.hpp"

namespace mpitwin::trace {

/// How a message spent its time in the network.
struct Transit {
  double latency = 0;
  double transfer = 0;
  /// The share of the transfer that a link's bandwidth sets.
  double paced = 1;
  bool leaves_host = false;
};

/// What a clock would show on each of many networks: this one, an ideal one, one with unlimited
/// bandwidth, and ever slower ones. Ranks and messages carry these along, so that a single run
/// tells its length on all of them. Messages keep the shares of the links that they had.
class Clocks {
 public:
  void compute(double seconds);
  /// Time that only an ideal network saves.
  void pay_overhead(double seconds);
  void cross(const Transit& transit);
  /// The same for a message that follows close behind one that has arrived.
  void follow(const Transit& transit);
  void wait_for(const Clocks& other);

  /// For the clocks at the end of a run.
  results::CausesRow causes(double seconds, double computing) const;
  std::vector<results::ToleranceRow> tolerances(double seconds) const;

  static constexpr std::size_t networks = 64;

 private:
  void advance(const Transit& transit, double latencies_added);

  std::array<double, networks> times_{};
};

}  // namespace mpitwin::trace
