#pragma once

#include <map>
#include <optional>

#include "mpitwin/base/units.hpp"

namespace mpitwin::fitting {

/// Chooses further sizes to measure where straight lines between the measured ones would mislead:
/// it halves the intervals beside a bend until their middles lie on the line.
class BendFinder {
 public:
  /// A bend is a time that lies further than `tolerance`, relatively, off its neighbours' line.
  BendFinder(std::map<Bytes, double> times, double tolerance);

  /// Nothing once the curve is straight between all sizes.
  std::optional<Bytes> next() const;
  /// The time at the size that `next` gave.
  void add(Bytes bytes, double seconds);

 private:
  void suspect_around(Bytes bytes);

  std::map<Bytes, double> times_;
  double tolerance_;
  /// The intervals still in doubt, by their lower end, and how much.
  std::map<Bytes, double> doubts_;
};

}  // namespace mpitwin::fitting
