#pragma once

#include <sstream>
#include <string>
#include <vector>

/// The faults that no platform file can express.
namespace mpitwin::validation {

/// Of a faulty host's messages.
inline constexpr double delayed_share = 0.15;
inline constexpr double damaged_share = 0.3;

struct RankFault {
  /// "pair", "tail" or "bits".
  std::string kind;
  int first = 0;
  int second = 0;
  double delay = 0;
  double delay_a_byte = 0;

  bool joins(int a, int b) const {
    return (a == first && b == second) || (a == second && b == first);
  }
};

/// Five words a fault.
inline std::vector<RankFault> read_rank_faults(const std::string& text) {
  std::istringstream words(text);
  std::vector<RankFault> faults;
  for (RankFault next;
       words >> next.kind >> next.first >> next.second >> next.delay >> next.delay_a_byte;)
    faults.push_back(next);
  return faults;
}

}  // namespace mpitwin::validation
