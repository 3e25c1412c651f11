#pragma once

#include <functional>
#include <vector>

namespace mpitwin::fitting {

using Misses = std::function<std::vector<double>(const std::vector<double>& parameters)>;

/// The parameters near `start` at which the sum of the squared `misses` is least. They should be
/// of one scale, as logarithms are: no step changes one by more than 1.
std::vector<double> least_squares_from(std::vector<double> start, const Misses& misses);

}  // namespace mpitwin::fitting
