#include "mpitwin/studies/tune/choice.hpp"

#include <algorithm>
#include <cmath>

namespace mpitwin::tune {
namespace {

/// Among algorithms that the twin cannot tell apart, the one of the size before saves a rule, and
/// otherwise larger segments leave less to the cost of a message.
const Candidate* predicted_best(const Cell& cell, const std::optional<twin::Choice>& before) {
  constexpr double alike = 1.03;
  const auto plainness = [&before](const Candidate& candidate) {
    const twin::Choice& choice = candidate.choice;
    return std::pair(choice == before, choice.segment == 0 ? twin::Rule::any_size : choice.segment);
  };
  const Candidate* best = nullptr;
  double quickest = 0;
  for (const Candidate& other : cell.others) {
    if (!other.is_safe || cell.usual.predicted <= other.predicted * cell.needed_gain) continue;
    if (best == nullptr) quickest = other.predicted;
    if (best == nullptr ||
        (other.predicted <= alike * quickest && plainness(other) > plainness(*best)))
      best = &other;
  }
  return best;
}

struct Contest {
  double gain = 0;
  /// Over the predicted gain.
  double surprise = 0;
  bool is_won = false;
};

std::optional<Contest> contest_in(const Cell& cell, const twin::Choice& choice) {
  const Candidate* const other = cell.find(choice);
  if (other == nullptr || !other->measured || !cell.usual.measured) return std::nullopt;
  const double gain = cell.usual.measured->median / other->measured->median;
  const double chance = 1 + (cell.usual.measured->spread + other->measured->spread) / 2;
  return Contest{gain, gain * other->predicted / cell.usual.predicted,
                 gain > std::max(least_measured_gain, chance)};
}

/// 0 unless `other` has won on either side of the cell `here`, as far as it was timed there.
double confirmed_gain(std::span<const Cell> stretch, std::size_t here, const Candidate& other) {
  std::optional<Contest> below;
  std::optional<Contest> above;
  for (std::size_t i = here + 1; !below && i-- > 0;) below = contest_in(stretch[i], other.choice);
  for (std::size_t i = here; !above && i < stretch.size(); ++i)
    above = contest_in(stretch[i], other.choice);
  if (!below) below = above;
  if (!above) above = below;
  if (!below || !above || !below->is_won || !above->is_won) return 0;
  return stretch[here].usual.predicted / other.predicted *
         std::sqrt(below->surprise * above->surprise);
}

/// The last size for which `choice`, which is that of `cell`, is expected to be no slower.
Bytes reach_of(const Cell& cell, const twin::Choice& choice, const Cell& next) {
  const Bytes last = std::min(next.bytes, cell.default_ends) - 1;
  const Candidate* const there = choice == next.usual.choice ? &next.usual : next.find(choice);
  if (there == nullptr) return cell.bytes;
  const Candidate* const same_default = next.find(cell.usual.choice);
  double gain = (same_default != nullptr ? *same_default : next.usual).predicted / there->predicted;
  if (const auto contest = contest_in(next, choice); contest && same_default == nullptr)
    gain = contest->gain;
  if (gain >= 1) return last;
  const double share = std::log(cell.gain) / std::log(cell.gain / gain);
  const auto first = static_cast<double>(cell.bytes);
  const double crossing = first * std::pow(static_cast<double>(next.bytes) / first, share);
  return std::clamp(static_cast<Bytes>(crossing) & ~Bytes{1}, cell.bytes, last);
}

}  // namespace

void choose_by_prediction(std::span<Cell> cells) {
  for (const std::span<Cell> curve : runs_of(cells, differ_in_size_alone)) {
    std::optional<twin::Choice> before;
    for (Cell& cell : curve) {
      const Candidate* const best = predicted_best(cell, before);
      before = cell.chosen = best != nullptr ? std::optional(best->choice) : std::nullopt;
      cell.gain = best != nullptr ? cell.usual.predicted / best->predicted : 1;
    }
  }
}

std::vector<std::span<Cell>> stretches_of(std::span<Cell> cells) {
  return runs_of(cells, [](const Cell& a, const Cell& b) {
    return differ_in_size_alone(a, b) && a.usual.choice == b.usual.choice && a.chosen == b.chosen;
  });
}

void choose_by_measurement(std::span<Cell> cells) {
  for (const std::span<Cell> stretch : stretches_of(cells)) {
    for (std::size_t i = 0; i < stretch.size(); ++i) {
      Cell& cell = stretch[i];
      cell.chosen.reset();
      cell.gain = 1;
      cell.needed_gain = least_measured_gain;
      for (const Candidate& other : cell.others) {
        const double gain = other.is_safe ? confirmed_gain(stretch, i, other) : 0;
        if (gain <= std::max(cell.gain, least_measured_gain)) continue;
        cell.chosen = other.choice;
        cell.gain = gain;
      }
    }
  }
}

std::vector<Rule> rules_of(std::span<const Cell> cells) {
  std::vector<Rule> rules;
  for (const std::span<const Cell> curve : runs_of(cells, differ_in_size_alone)) {
    const std::size_t earlier = rules.size();
    for (std::size_t i = 0; i < curve.size(); ++i) {
      const Cell& cell = curve[i];
      if (!cell.chosen) continue;
      const Bytes last =
          i + 1 < curve.size() ? reach_of(cell, *cell.chosen, curve[i + 1]) : cell.bytes;
      if (rules.size() > earlier && rules.back().departure.choice == *cell.chosen &&
          rules.back().departure.last + 1 == cell.bytes) {
        Rule& rule = rules.back();
        rule.departure.last = last;
        rule.cells = {rule.cells.data(), rule.cells.size() + 1};
      } else {
        rules.push_back(
            {{cell.collective, cell.ranks, cell.bytes, last, *cell.chosen}, {&cell, 1}});
      }
    }
  }
  return rules;
}

}  // namespace mpitwin::tune
