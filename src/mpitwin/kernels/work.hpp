#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/units.hpp"
#include "mpitwin/kernels/repetitions.hpp"

namespace mpitwin::kernels {

/// What a short look at a real job's network shows, between its first rank and its last.
struct Pace {
  /// Among the rank program's arguments, this asks for the look.
  static constexpr const char* request = "pace=yes";

  double latency = 0;
  double bandwidth = 1;

  /// In a result's settings.
  void record(std::map<std::string, std::string>& settings) const;
  static std::optional<Pace> recorded_in(const std::map<std::string, std::string>& settings);
};

/// Some like series of a kernel, in just enough detail to say how long they will take.
struct Work {
  int series = 1;
  /// A repetition is so many messages one after another, which carry so many bytes in all, and so
  /// many seconds besides.
  double messages = 0;
  double bytes = 0;
  double waiting = 0;
  Repetitions repetitions;

  double seconds(const Pace& pace) const;
};

/// `series` ping-pongs of `bytes`.
Work round_trips(int series, Bytes bytes, const Repetitions& repetitions);
/// One series from a common start, in which `bytes` pass the busiest link in `steps` steps.
Work from_common_start(double steps, double bytes, const Repetitions& repetitions);

}  // namespace mpitwin::kernels
