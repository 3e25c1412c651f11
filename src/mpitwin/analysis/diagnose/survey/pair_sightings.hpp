#pragma once

#include <vector>

#include "mpitwin/analysis/diagnose/survey/survey.hpp"

/// The views of a survey that the diagnosis works on.
namespace mpitwin::diagnose {

/// A pair of hosts whose time is known free of contention.
struct Sighting {
  Meeting hosts;
  /// For each size the least median seen, since disturbances only slow; NaN if unknown.
  std::vector<double> times;
  int solos = 0;
};

/// About two pairs an element, which set each one against its siblings.
std::vector<Meeting> baseline_pairs(const Fabric& fabric);

/// The pairs measured alone, and what the rounds say of the `wanted` ones that were not,
/// in ascending order.
std::vector<Sighting> sightings_of(const Survey& survey, const std::vector<Meeting>& wanted);

struct Partner {
  int host = 0;
  Timing timing;
};
using Rows = std::vector<std::vector<Partner>>;

/// For each host, all its meetings with other hosts at one size, in rounds or alone.
Rows rows_of(const Survey& survey, std::size_t size);

/// Each host with its few quickest partners.
std::vector<Meeting> nearest_pairs(const Rows& rows);

inline Meeting ordered(int a, int b) { return a < b ? Meeting{a, b} : Meeting{b, a}; }

}  // namespace mpitwin::diagnose
