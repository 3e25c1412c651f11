#include "mpitwin/plan/congestors.hpp"

#include <algorithm>

#include "mpitwin/base/index.hpp"

namespace mpitwin::plan {

/// With one peer at a time, a small group would leave an uplink idle whenever all its pairs lie
/// within racks. In a large group some pairs always cross.
int lanes_of_alltoall(int ranks) { return std::max(std::min(64 / ranks, ranks - 1), 1); }

Bytes congestor_memory(const CongestorOptions& options, int ranks) {
  if (options.pattern == CongestorPattern::allreduce) return options.size;
  const int bursts =
      options.pattern == CongestorPattern::alltoall ? 2 * lanes_of_alltoall(ranks) : ranks - 1;
  return options.size * at(options.window) * at(bursts);
}

}  // namespace mpitwin::plan
