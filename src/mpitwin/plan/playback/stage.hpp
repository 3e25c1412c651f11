#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/twin/network.hpp"

/// Times messages that are known beforehand as the simulator would, but with no process, matching
/// or payload for any rank. tests/commands/playback_test.cpp holds the two together.
namespace mpitwin::plan::playback {

/// What in a platform's options only SimGrid can follow, as "the option smpi/bcast"; or nothing.
std::string obstacle_in(const topology::Topology& platform);
/// False if no link or host of this platform file changes with time. A Topology does not say.
bool mentions_profiles(std::string_view text);

/// A host's memory serves those first who came first, and of ranks that wake in the same instant
/// rounding would decide who that is. Far too little to be felt, this on each sleep of a rank that
/// shares its host puts them in their own order, here and in SimGrid.
constexpr double precedence_of(int rank) { return 2e-14 * (rank % 1024); }

/// A job on a platform: all that stays the same from one playback to the next.
struct Stage {
  /// `job_platform` must outlive it.
  Stage(twin::Twin terms, const topology::Topology& job_platform,
        std::vector<topology::HostId> rank_hosts);

  int ranks() const { return count_of(hosts); }

  const topology::Topology* platform;
  twin::Twin twin;
  /// Of each rank.
  std::vector<topology::HostId> hosts;
  /// Of each of the platform's hosts.
  std::vector<int> ranks_on;
  /// A lane is one direction of a link: twice its id, and 1 more for the way down.
  std::vector<double> lane_bandwidths;
  /// Below these sizes a message travels before its receive is posted, and its send returns at
  /// once.
  double eager_limit;
  double buffered_limit;
  /// The twin's terms, without noise and before any message.
  twin::Network calm;
};

}  // namespace mpitwin::plan::playback
