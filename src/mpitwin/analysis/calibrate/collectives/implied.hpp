#pragma once

#include <optional>
#include <vector>

#include "mpitwin/analysis/calibrate/calibrate.hpp"
#include "mpitwin/analysis/calibrate/collectives/times.hpp"
#include "mpitwin/analysis/calibrate/evidence.hpp"

/// A twin without a ping-pong: a collective whose algorithm is known is made of known messages.
namespace mpitwin::calibrate {

struct ImpliedMessages {
  /// As if a pair of hosts had measured them.
  Metrics metrics;
  double reduce_time = 0;
  /// The standard deviation of the logarithm of what they leave unexplained.
  double error = 0;
};

/// From those of `times` that have a named algorithm and one rank a host. Empty if they are too
/// few, or too alike in size.
std::optional<ImpliedMessages> messages_implied_by(const std::vector<CollectiveTime>& times);

/// Makes the twin say that none of its messages was measured.
void mark_as_implied(const ImpliedMessages& implied, Calibration& calibration);

}  // namespace mpitwin::calibrate
