#include "mpitwin/plan/splits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/random.hpp"

namespace mpitwin::plan {
namespace {

/// A group of one node would have nobody to talk to across the network.
constexpr int least_nodes_in_group = 2;

/// For each rank, how many earlier ranks share its node.
std::vector<int> positions_on_nodes(const std::vector<int>& node_of_rank) {
  std::vector<int> seen(node_of_rank.size());
  return transformed(node_of_rank, [&seen](int node) { return seen.at(at(node))++; });
}

void add_to_slice(RankGroups& slices, int slice, int rank) {
  if (slice >= count_of(slices)) slices.resize(at(slice) + 1);
  slices[at(slice)].push_back(rank);
}

/// For each node, its congestor group or `CongestionSplit::victim`.
std::vector<int> congestion_parts(int nodes, const CongestionSplitOptions& options) {
  const std::int64_t groups = options.congestor_groups;
  const std::int64_t congesting =
      groups == 0 ? 0 : congesting_nodes(nodes, options.congestor_share);
  const std::int64_t victims = nodes - congesting;
  const bool interleaved = options.placement == VictimPlacement::interleaved;

  std::vector<int> parts(at(nodes), CongestionSplit::victim);
  std::int64_t dealt = 0;
  for (int node = 0; node < nodes; ++node) {
    if (interleaved ? node * victims % nodes < victims : node < victims) continue;
    parts[at(node)] = static_cast<int>(interleaved ? dealt % groups : dealt * groups / congesting);
    ++dealt;
  }
  if (options.placement == VictimPlacement::random) Random(options.seed).shuffle(parts);
  return parts;
}

}  // namespace

RankGroups random_groups(int ranks, int groups, std::uint64_t seed) {
  if (groups < 1) throw InputError("a split needs at least one group");
  if (ranks < groups) {
    throw InputError(
        fmt::format("{0} groups need at least {0} ranks, and there are {1}", groups, ranks));
  }
  std::vector<int> group_of_rank(at(ranks));
  for (int rank = 0; rank < ranks; ++rank) group_of_rank[at(rank)] = rank % groups;
  Random(seed).shuffle(group_of_rank);

  RankGroups split(at(groups));
  for (int rank = 0; rank < ranks; ++rank) split[at(group_of_rank[at(rank)])].push_back(rank);
  return split;
}

RankGroups node_slices(const std::vector<int>& node_of_rank) {
  const std::vector<int> positions = positions_on_nodes(node_of_rank);
  RankGroups slices;
  for (int rank = 0; rank < count_of(positions); ++rank) {
    add_to_slice(slices, positions[at(rank)], rank);
  }
  return slices;
}

int congesting_nodes(int nodes, double congestor_share) {
  if (congestor_share >= 1) return nodes;
  // In binary, 0.29 × 100 is just below 29.
  const auto wanted = static_cast<int>(std::floor(congestor_share * nodes + 1e-9));
  return std::max(std::min(wanted, nodes - least_nodes_in_group), 0);
}

int minimum_nodes(const CongestionSplitOptions& options) {
  const bool is_share = options.congestor_share >= 0 && options.congestor_share <= 1;
  if (!is_share) throw InputError("the congestors' share must lie between 0 and 1");
  if (options.congestor_groups < 0) throw InputError("the number of congestor groups is negative");
  for (int nodes = least_nodes_in_group; nodes <= limits::hosts; ++nodes) {
    const int groups = congesting_nodes(nodes, options.congestor_share) / least_nodes_in_group;
    if (groups >= options.congestor_groups) return nodes;
  }
  throw InputError(fmt::format("a share of {:g} leaves no nodes for {} congestor groups",
                               options.congestor_share, options.congestor_groups));
}

CongestionSplit congestion_split(const std::vector<int>& node_of_rank,
                                 const CongestionSplitOptions& options) {
  const int nodes = node_of_rank.empty() ? 0 : std::ranges::max(node_of_rank) + 1;
  if (const int minimum = minimum_nodes(options); nodes < minimum) {
    const int groups = options.congestor_groups;
    const std::string what = groups == 0
                                 ? "a network test"
                                 : fmt::format("{} congestor group{} on a share of {:g}", groups,
                                               groups == 1 ? "" : "s", options.congestor_share);
    throw InputError(fmt::format("at least {} nodes are needed for {}, and the job has {}", minimum,
                                 what, nodes));
  }

  CongestionSplit split{.congestors = std::vector<NodeGroup>(at(options.congestor_groups)),
                        .slice_of_rank = positions_on_nodes(node_of_rank)};
  const auto group_for = [&split](int part) -> NodeGroup& {
    return part == CongestionSplit::victim ? split.victims : split.congestors[at(part)];
  };
  const std::vector<int> parts = congestion_parts(nodes, options);
  for (int node = 0; node < nodes; ++node) group_for(parts[at(node)]).nodes.push_back(node);
  for (int rank = 0; rank < count_of(node_of_rank); ++rank) {
    const int part = parts[at(node_of_rank[at(rank)])];
    split.group_of_rank.push_back(part);
    add_to_slice(group_for(part).slices, split.slice_of_rank[at(rank)], rank);
  }
  return split;
}

RingPlace place_in_natural_ring(int member, int members) {
  RingPlace place{member, {(member + 1) % members, (member + members - 1) % members}};
  place.neighbours.resize(at(std::min(members - 1, 2)));
  return place;
}

RingPlace place_in_random_ring(int member, int members, std::uint64_t seed, int ring) {
  std::vector<int> order(at(members));
  std::iota(order.begin(), order.end(), 0);
  Random(seed, at(ring)).shuffle(order);
  const auto position = static_cast<int>(std::ranges::find(order, member) - order.begin());
  RingPlace place = place_in_natural_ring(position, members);
  for (int& neighbour : place.neighbours) neighbour = order[at(neighbour)];
  return place;
}

}  // namespace mpitwin::plan
