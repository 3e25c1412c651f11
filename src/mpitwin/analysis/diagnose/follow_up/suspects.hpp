#pragma once

#include <vector>

#include "mpitwin/analysis/diagnose/examination.hpp"

namespace mpitwin::diagnose {

struct Screening {
  /// The pairs that were slow in their round and have not been measured alone, the likeliest to be
  /// at fault first: those that stand out most from the others that left their switches with them.
  std::vector<Meeting> suspects;
  /// How many meetings were slow in their round, and how many of those were not when alone.
  std::size_t slow_in_rounds = 0;
  std::size_t cleared = 0;
};

/// Keeps at most `most` suspects.
Screening screen_rounds(const Survey& survey, const Examination& examination, std::size_t most);

}  // namespace mpitwin::diagnose
