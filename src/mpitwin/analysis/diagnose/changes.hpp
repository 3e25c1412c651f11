#pragma once

#include <string>
#include <vector>

#include "mpitwin/analysis/diagnose/diagnose.hpp"

namespace mpitwin::diagnose {

struct Change {
  /// "new", "gone", "worse", "better", "unchanged" for a finding; "slower", "faster" for a level;
  /// "added", "missing" for a host.
  std::string kind;
  /// A finding's headline, or a switch's or a host's name.
  std::string subject;
  /// For people; may be empty.
  std::string detail;
};

/// What differs between two diagnoses. A level that has slowed as a whole has no quicker peer, and
/// shows only here.
std::vector<Change> changes_since(const Diagnosis& earlier, const Diagnosis& now,
                                  const Options& options = {});

std::string describe(const Change& change);

/// Whether a health check should pass: no finding, and no level slower than before.
bool is_healthy(const Diagnosis& diagnosis, const std::vector<Change>& changes);

}  // namespace mpitwin::diagnose
