#pragma once

#include <string>
#include <vector>

#include "mpitwin/scenario/settings.hpp"

namespace mpitwin::scenario {

/// The keys of the elastic kernel that its launch must know too.
struct Schedule {
  /// The job's sizes, in order.
  std::vector<int> sizes;
  /// "auto", "spawn" or "pool".
  std::string source;
  /// The host of each rank up to the largest size, or none.
  std::vector<std::string> hosts;

  int largest() const;
};

Schedule read_schedule(Keys& keys);

}  // namespace mpitwin::scenario
