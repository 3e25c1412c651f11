#pragma once

#include <span>
#include <vector>

#include "mpitwin/studies/tune/cells.hpp"

/// From times to choices, and from choices to rules.
namespace mpitwin::tune {

/// A measured gain below this is not worth a rule.
inline constexpr double least_measured_gain = 1.03;

/// Departs from the default where the predicted gain exceeds its error.
void choose_by_prediction(std::span<Cell> cells);

/// The runs of sizes over which neither the default nor the choice changes. What is measured at one
/// of them speaks for the others.
std::vector<std::span<Cell>> stretches_of(std::span<Cell> cells);

/// After `choose_by_prediction`: departs only to an algorithm that has beaten the default on the
/// cluster, at the nearest sizes of its stretch at which it was timed.
void choose_by_measurement(std::span<Cell> cells);

struct Rule {
  twin::Departure departure;
  std::span<const Cell> cells;
};

/// A rule begins at a size that was studied, and holds towards the next as long as it is no slower
/// than the default.
std::vector<Rule> rules_of(std::span<const Cell> cells);

}  // namespace mpitwin::tune
