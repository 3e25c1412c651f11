#pragma once

#include <vector>

#include "mpitwin/analysis/diagnose/finding.hpp"
#include "mpitwin/analysis/diagnose/survey/pair_sightings.hpp"

namespace mpitwin::diagnose {

/// Whether hosts are plainly nearer to those of their own switch than to others.
bool tells_switches_apart(const Fabric& fabric, const Rows& rows);

/// A host that is far from its own switch's hosts, and as near to those of the switch `to` as they
/// are to each other.
struct Stray {
  int host = 0;
  int to = none;
  double time = 0;
  double time_at_home = 0;
  /// That `time` rests on.
  int pairs = 0;
};

std::vector<Stray> find_strays(const Fabric& fabric, const Rows& rows);

/// Moves the strays to their switches. `rows` hold the times at `bytes`.
std::vector<Finding> correct_cabling(Fabric& fabric, const Rows& rows, Bytes bytes);

}  // namespace mpitwin::diagnose
