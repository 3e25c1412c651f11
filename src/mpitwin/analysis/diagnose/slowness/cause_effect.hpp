#pragma once

#include <algorithm>
#include <optional>
#include <vector>

namespace mpitwin::diagnose {

/// One sighting at one size, and what the causes found so far make of it.
struct Reading {
  double measured = 0;
  double expected = 0;
  /// The part of the time that does not depend on any link's bandwidth.
  double start_up = 0;

  double excess() const { return measured / expected; }
};

/// A slow link either adds a delay to every message, or is a bottleneck, which shows only on routes
/// that have no narrower one.
struct Effect {
  bool adds = false;
  double seconds = 0;

  static Effect implied_by(const Reading& reading, bool adds) {
    return {adds, reading.measured - (adds ? reading.expected : reading.start_up)};
  }
  double on(const Reading& reading) const {
    return adds ? reading.expected + seconds
                : std::max(reading.expected, reading.start_up + seconds);
  }
};

struct EffectFit {
  Effect effect;
  /// By how much it lessens the sum of the logarithmic errors.
  double gain = 0;
  int confirmed = 0;
  int belied = 0;
  /// Before and after, where it shows most.
  double expected = 1;
  double predicted = 1;

  double slowdown() const { return predicted / expected; }
};

/// The best effect that two pairs or more confirm and hardly any belies. Only messages that
/// fill links can meet a bottleneck.
std::optional<EffectFit> fit_effect(const std::vector<Reading>& readings, bool fills_links,
                                    double threshold);

}  // namespace mpitwin::diagnose
