#pragma once

#include "mpitwin/base/units.hpp"

namespace mpitwin::kernels {

/// What simulating a kernel takes of this machine. The constants are what benchmarks/simulation
/// finds, and good to a factor of about three.
struct Cost {
  static constexpr double seconds_a_played_message = 0.7e-6;
  static constexpr double seconds_a_message = 20e-6;

  /// Of CPU time.
  double seconds = 0;
  /// For each series that is played at one time, or for the simulator.
  Bytes memory = 0;
};

/// For `messages` in all, of which `at_once` belong to one repetition.
Cost cost_of_playing(int ranks, double messages, double at_once);

/// Whether simulated ranks should share payload buffers of that size each.
bool should_fold(int ranks, Bytes payload_bytes);

}  // namespace mpitwin::kernels
