#pragma once

#include <optional>
#include <string>

#include "mpitwin/analysis/diagnose/survey/survey.hpp"

/// Millions of pairs would take minutes to read as JSON numbers, so a round is stored as text:
/// fixed-width numbers in base 64, whose digits are the characters from '0' up, less the backslash.
namespace mpitwin::diagnose {

struct PackedRound {
  std::string ranks;
  /// Size after size, to one part in ten thousand.
  std::string medians;
  std::string tails;
};

PackedRound pack(const Round& round);

/// Nothing unless it is a round of that many sizes among that many ranks.
std::optional<Round> unpack(const PackedRound& packed, std::size_t sizes, int ranks);

}  // namespace mpitwin::diagnose
