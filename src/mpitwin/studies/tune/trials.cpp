#include "mpitwin/studies/tune/trials.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "mpitwin/base/index.hpp"
#include "mpitwin/studies/tune/choice.hpp"

namespace mpitwin::tune {
namespace {

constexpr int most_rivals = 3;

struct Question {
  Trial trial;
  /// What its answer is expected to gain, as a logarithm, over all the sizes that it speaks for.
  double worth = 0;
};

/// The mean of the positive part of a normal variable.
double expected_excess(double mean, double deviation) {
  const double z = mean / deviation;
  return deviation * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi) +
         mean * std::erfc(-z / std::numbers::sqrt2) / 2;
}

double deviation_of(const Cell& cell) { return std::max(std::log(cell.needed_gain), 0.01); }

Candidate* chosen_in(Cell& cell) {
  const auto found = std::ranges::find_if(
      cell.others, [&cell](const Candidate& other) { return other.choice == cell.chosen; });
  return found == cell.others.end() ? nullptr : &*found;
}

void ask_of(std::span<Cell> stretch, std::vector<Question>& questions) {
  Cell& first = stretch.front();
  const Candidate* const chosen = chosen_in(first);
  const double leading = (chosen != nullptr ? *chosen : first.usual).predicted;
  int rivals = 0;
  for (Candidate& other : first.others) {
    const double lead = std::log(leading / other.predicted);
    if (!other.is_safe || &other == chosen || lead < -2 * deviation_of(first)) continue;
    if (++rivals > most_rivals) break;
    questions.push_back(
        {{&first, &other}, count_of(stretch) * expected_excess(lead, deviation_of(first))});
  }
  Cell& last = stretch.back();
  if (chosen != nullptr && &last != &first) {
    questions.push_back(
        {{&last, chosen_in(last)},
         count_of(stretch) * expected_excess(-std::log(last.gain), deviation_of(last))});
  }
}

}  // namespace

int samples_for(double seconds, int fewest) {
  constexpr double enough_time = 0.02;
  return std::max(fewest, static_cast<int>(std::min(enough_time / seconds, 100.0)));
}

// One run checks the payload, and each sample has a window with some rest in it.
double cost_of_series(double seconds, int samples) {
  constexpr double setting_up = 5e-3;
  return setting_up + seconds + samples * (1.25 * seconds + 100e-6);
}

double predicted_cost(std::span<const Trial> trials, int fewest_samples) {
  double sum = 0;
  for (const auto [cell, candidate] : trials)
    sum += cost_of_series(candidate->predicted, samples_for(cell->usual.predicted, fewest_samples));
  return sum;
}

std::vector<Trial> all_trials(std::span<Cell> cells) {
  std::vector<Trial> trials;
  for (Cell& cell : cells) {
    const std::size_t before = trials.size();
    for (Candidate& other : cell.others) {
      if (other.is_safe) trials.push_back({&cell, &other});
    }
    if (trials.size() > before) trials.push_back({&cell, &cell.usual});
  }
  return trials;
}

std::vector<Trial> close_calls(std::span<Cell> cells, double budget, int fewest_samples) {
  std::vector<Trial> trials;
  std::vector<Question> questions;
  const auto with_default = [&trials](const Trial& trial) {
    const Trial usual{trial.cell, &trial.cell->usual};
    return std::ranges::count(trials, usual) > 0 ? std::vector{trial} : std::vector{trial, usual};
  };
  const auto add = [&](const Trial& trial) {
    std::ranges::copy(with_default(trial), std::back_inserter(trials));
  };
  for (const std::span<Cell> stretch : stretches_of(cells)) {
    if (Candidate* const chosen = chosen_in(stretch.front())) add({&stretch.front(), chosen});
    ask_of(stretch, questions);
  }
  const auto cost_of = [&](const Question& question) {
    return predicted_cost(with_default(question.trial), fewest_samples);
  };
  std::ranges::stable_sort(
      questions, {}, [&](const Question& question) { return -question.worth / cost_of(question); });
  double left = budget * predicted_cost(all_trials(cells), fewest_samples) -
                predicted_cost(trials, fewest_samples);
  for (const Question& question : questions) {
    if (cost_of(question) > left) continue;
    left -= cost_of(question);
    add(question.trial);
  }
  return trials;
}

}  // namespace mpitwin::tune
