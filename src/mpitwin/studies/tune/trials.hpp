#pragma once

#include <span>
#include <vector>

#include "mpitwin/studies/tune/cells.hpp"

/// Which algorithms are worth the cluster's time.
namespace mpitwin::tune {

struct Trial {
  Cell* cell = nullptr;
  Candidate* candidate = nullptr;

  bool operator==(const Trial&) const = default;
};

/// Short calls get more samples than `fewest`.
int samples_for(double seconds, int fewest);
/// About how long it takes to time a call of `seconds`, so many times.
double cost_of_series(double seconds, int samples);
/// The sum of those, by the predicted times.
double predicted_cost(std::span<const Trial> trials, int fewest_samples);

/// The default and every safe algorithm, wherever there is a choice.
std::vector<Trial> all_trials(std::span<Cell> cells);

/// After `choose_by_prediction`: each rule against the default where it begins. Then, within the
/// share `budget` of a full search, the close calls there, and the rules where they end.
std::vector<Trial> close_calls(std::span<Cell> cells, double budget, int fewest_samples);

}  // namespace mpitwin::tune
