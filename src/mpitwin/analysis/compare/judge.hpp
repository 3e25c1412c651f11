#pragma once

#include <span>

#include "mpitwin/analysis/compare/compare.hpp"

namespace mpitwin::compare {

/// The ratios, spread and verdict of one series. Both sides must hold samples, and the measured
/// median must be positive.
Pair judge(const results::Series& measured, const results::Series& simulated,
           const Options& options);

/// One launch over hundreds of random sizes has few samples of each, and catches some in a
/// disturbance. On such a `curve`, in order of size, the sizes around one stand in for the launches
/// that it lacks. Returns whether the curve is of that kind.
bool judge_with_neighbours(std::span<Pair> curve, double tolerance);

}  // namespace mpitwin::compare
