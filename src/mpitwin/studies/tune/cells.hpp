#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mpitwin/twin/collective_rules.hpp"

namespace mpitwin::tune {

struct Timing {
  double median = 0;
  /// Between the quartiles, over the median.
  double spread = 0;
};

struct Candidate {
  twin::Choice choice;
  double predicted = 0;
  /// Whether a rule may name it, given what the site has promised.
  bool is_safe = true;
  std::optional<Timing> measured;
};

/// One collective of one size on one number of ranks.
struct Cell {
  int ranks = 0;
  twin::Collective collective = twin::Collective::barrier;
  Bytes bytes = 0;
  Candidate usual;
  /// The quickest first.
  std::vector<Candidate> others;
  /// A predicted gain must exceed this to be more than the prediction's error.
  double needed_gain = 1;
  /// The size from which the library has another default, if that is before the next cell's.
  Bytes default_ends = twin::Rule::any_size;

  /// Empty where the default stays.
  std::optional<twin::Choice> chosen;
  double gain = 1;

  /// Among `others`; null if it is not there.
  const Candidate* find(const twin::Choice& choice) const {
    for (const Candidate& other : others) {
      if (other.choice == choice) return &other;
    }
    return nullptr;
  }
};

/// Cuts `cells` wherever two neighbours are not `alike`.
template <class AnyCell, class Alike>
std::vector<std::span<AnyCell>> runs_of(std::span<AnyCell> cells, const Alike& alike) {
  std::vector<std::span<AnyCell>> runs;
  for (std::size_t first = 0, end = 1; end <= cells.size(); ++end) {
    if (end < cells.size() && alike(cells[end - 1], cells[end])) continue;
    runs.push_back(cells.subspan(first, end - first));
    first = end;
  }
  return runs;
}

/// Cells are kept by ranks, then by collective, and then by size.
inline bool differ_in_size_alone(const Cell& a, const Cell& b) {
  return a.ranks == b.ranks && a.collective == b.collective;
}

}  // namespace mpitwin::tune
