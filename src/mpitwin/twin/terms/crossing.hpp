#pragma once

#include <algorithm>

#include "mpitwin/twin/terms/passage.hpp"

/// The term for hosts that send and receive at once, and are slower at it than their links.
namespace mpitwin::twin {

/// A message pays for the share of its `flight` during which one from its receiver is under way.
inline double crossing_delay(const Message& message, const Cost& cost, double flight,
                             double opposite_arrival) {
  if (!message.in_order || flight <= 0) return 0;
  return cost.crossing * std::clamp((opposite_arrival - message.now) / flight, 0.0, 1.0);
}

}  // namespace mpitwin::twin
