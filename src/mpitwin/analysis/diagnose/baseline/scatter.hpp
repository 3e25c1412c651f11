#pragma once

#include <vector>

namespace mpitwin::diagnose {

/// Chance then makes about one reading in three million look slow.
inline constexpr double deviations_for_a_fault = 5;

/// The standard deviation of the logarithms of values that ought to be equal within each group.
/// It rests on the closest quarter of their differences (Rousseeuw and Croux's Qn), so it stays
/// small even where a fault affects half of a group. Zero if no group has two values.
double scatter(const std::vector<std::vector<double>>& groups);

}  // namespace mpitwin::diagnose
