#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

/// Which few pairs stand for all pairs of a hierarchical cluster.
namespace mpitwin::plan {

/// Pairs with the same lowest common switch, or on one host, and the same kind of route.
struct PairClass {
  /// The switch's name, or "on_node".
  std::string level;
  /// Tells a level's classes apart: "4 links", "4 links #2".
  std::string variant;
  topology::RouteKind kind;
};

struct ChosenPair {
  int pair_class = 0;
  /// Otherwise it is its class's representative.
  bool is_spot_check = false;
  int rank_a = 0;
  int rank_b = 0;
};

struct PairChoice {
  std::vector<PairClass> classes;
  /// One representative a class, in the classes' order, and then the spot checks.
  std::vector<ChosenPair> pairs;
  /// Routes of one class differ by no more, relatively. It grows past `finest_tolerance` only
  /// where links are so unlike each other that there would be more than two classes a host.
  double tolerance = 0;
};
inline constexpr double finest_tolerance = 0.01;

/// `host_of_rank` are hosts of `platform`. Representatives do not depend on the seed. Each level
/// gets up to `spot_checks` further pairs, on branches and hosts that it has not yet used.
PairChoice choose_pairs(const topology::Topology& platform,
                        const std::vector<topology::HostId>& host_of_rank, int spot_checks,
                        std::uint64_t seed);

/// Positions in `pairs`, in rounds whose pairs share no host and no link in either direction.
std::vector<std::vector<int>> rounds_without_sharing(
    const topology::Topology& platform, const std::vector<topology::HostId>& host_of_rank,
    const std::vector<ChosenPair>& pairs);

/// A job's hosts in a topology that has them all.
struct MappedJob {
  topology::Topology platform;
  /// For each name.
  std::vector<topology::HostId> hosts;
  /// The names that the given platform lacks. They are under a switch of their own.
  std::vector<std::string> unlisted;
};
/// `platform` may be null.
MappedJob map_hosts(const std::vector<std::string>& names, const topology::Topology* platform);

}  // namespace mpitwin::plan
