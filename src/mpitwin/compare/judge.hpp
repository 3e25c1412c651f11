#pragma once

#include <span>

#include "mpitwin/compare/compare.hpp"

namespace mpitwin::compare {

/// The ratios, spread and verdict of one series. Both sides must hold samples, and the measured
/// median must be positive.
Pair judge(const results::Series& measured, const results::Series& simulated, double tolerance);

/// One launch over hundreds of random sizes catches a few of them in a disturbance. So on such a
/// `curve`, in order of size, a size that differs while those around it agree is inconclusive.
void excuse_lone_outliers(std::span<Pair> curve, double tolerance);

}  // namespace mpitwin::compare
