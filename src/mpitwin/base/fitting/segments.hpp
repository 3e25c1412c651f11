#pragma once

#include <vector>

#include "mpitwin/base/fitting/curve.hpp"

namespace mpitwin::fitting {

/// A range of sizes over which time follows one straight line: as a rule, one protocol.
struct Segment {
  /// The smallest and largest measured size in it.
  double first = 0;
  double last = 0;
  double intercept = 0;
  double seconds_per_byte = 0;

  double operator()(double bytes) const { return intercept + seconds_per_byte * bytes; }
};

/// Whether sizes lie so close together that neighbours tell noise from shape.
bool is_dense(const std::vector<Knot>& points);

/// The fewest lines that explain `points` within their scatter, by relative error. The sizes
/// ascend and the times are positive. The cost is quadratic in their number.
std::vector<Segment> fit_segments(const std::vector<Knot>& points);

/// The segments' ends as knots.
Curve join_segments(const std::vector<Segment>& segments);

}  // namespace mpitwin::fitting
