#include "mpitwin/scenario/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"

namespace mpitwin::scenario {

int Schedule::largest() const { return std::ranges::max(sizes); }

Schedule read_schedule(Keys& keys) {
  Schedule schedule{.sizes = keys.integers("schedule", {2, 4, 2}, 1, limits::ranks),
                    .source = keys.choice("source", "auto", {"auto", "spawn", "pool"}),
                    .hosts = keys.texts("hosts", {})};
  if (!schedule.hosts.empty() && count_of(schedule.hosts) < schedule.largest()) {
    keys.refuse("hosts", fmt::format("it must name a host for each of {} ranks, and names {}",
                                     schedule.largest(), schedule.hosts.size()));
  }
  return schedule;
}

}  // namespace mpitwin::scenario
