#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "mpitwin/trace/otf2.hpp"
#include "mpitwin/trace/recorder/log.h"

namespace mpitwin::trace {

/// What an OTF2 archive says of its MPI job, apart from the events.
struct Definitions {
  struct Rank {
    OTF2_LocationRef location = 0;
    /// Other tools may state fewer than there are.
    std::uint64_t events = 0;
  };
  struct Communicator {
    /// Its place in `members`.
    int number = 0;
    /// Events name its ranks by their numbers in the world.
    bool has_world_ranks = false;
    /// Of an intercommunicator: where its second group begins.
    std::optional<int> second_group;
  };

  bool is_ours = false;
  /// Score-P counts a collective's bytes once for each rank that gets them.
  bool counts_every_copy = false;
  double seconds_per_tick = 0;
  std::vector<Rank> ranks;
  std::unordered_map<OTF2_RegionRef, CallNumber> calls;
  std::unordered_map<OTF2_CommRef, Communicator> communicators;
  /// As ranks of the world, which comes first. MPI_COMM_SELF has none.
  std::vector<std::vector<int>> members;
  std::unordered_map<OTF2_RmaWinRef, OTF2_CommRef> windows;
};

/// Throws InputError, naming `path`.
Definitions read_definitions(OTF2_Reader* reader, const std::string& path);

}  // namespace mpitwin::trace
