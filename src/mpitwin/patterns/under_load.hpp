#pragma once

#include <functional>
#include <vector>

#include "mpitwin/patterns/congestor.hpp"
#include "mpitwin/patterns/subcommunicators.hpp"

namespace mpitwin::patterns {

/// Collective over `comms.all`. Congestor group i runs `congestors[i]` on each of its slices. The
/// victims run `work`, which starts once every congestor is at full load; the load lasts until the
/// last victim has finished. Returns what this rank moved as a congestor. If `work` throws, the
/// load is stopped before the exception goes on. Throws InputError if there is no victim.
Throughput run_under_load(const CongestionComms& comms,
                          const std::vector<CongestorOptions>& congestors,
                          const std::function<void()>& work);

}  // namespace mpitwin::patterns
