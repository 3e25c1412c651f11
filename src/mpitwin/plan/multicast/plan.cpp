#include "mpitwin/plan/multicast/plan.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "mpitwin/plan/multicast/circulant.hpp"

namespace mpitwin::plan {
namespace {

/// Takes down one member's steps, with peers named by their places.
class ScheduleWriter {
 public:
  ScheduleWriter(MulticastSchedule& schedule, const MulticastGroup& group)
      : schedule_(schedule), group_(group), arrival_(at(schedule.chunks)) {}

  void receive(int chunk, int from) {
    schedule_.receives.push_back({chunk, link(from, source_at_, schedule_.sources)});
    arrival_[at(chunk)] = count_of(schedule_.receives);
  }
  void send(int chunk, int to) {
    schedule_.sends.push_back(
        {chunk, link(to, target_at_, schedule_.targets), arrival_[at(chunk)]});
  }

 private:
  int link(int place, std::unordered_map<int, int>& known, std::vector<int>& ranks) const {
    const auto [entry, is_new] = known.try_emplace(place, count_of(ranks));
    if (is_new) ranks.push_back(group_.rank_at(place));
    return entry->second;
  }

  MulticastSchedule& schedule_;
  const MulticastGroup& group_;
  std::vector<int> arrival_;
  std::unordered_map<int, int> source_at_;
  std::unordered_map<int, int> target_at_;
};

/// `items` dealt into `parts` runs whose lengths differ by one at most.
struct EvenRuns {
  std::int64_t items;
  std::int64_t parts;

  int part_of(int item) const { return static_cast<int>(item * parts / items); }
  int first_of(int part) const { return static_cast<int>((part * items + parts - 1) / parts); }
};

/// `tree`, and `ring` as the tree whose groups hold one destination each.
class RingOfGroups {
 public:
  RingOfGroups(const MulticastShape& shape, int destinations)
      : chunks_(shape.chunks),
        fan_out_(std::max(shape.fan_out, 1)),
        groups_(shape.algorithm == MulticastAlgorithm::ring ? destinations
                                                            : std::min(chunks_, destinations)),
        entries_{chunks_, groups_},
        members_{destinations, groups_} {}

  void write_root(ScheduleWriter& writer) const {
    for (const int chunk : in_order([](int entry) { return entry; })) {
      writer.send(chunk, leader_of(entries_.part_of(chunk)));
    }
  }

  void write_destination(ScheduleWriter& writer, int place) const {
    const int group = members_.part_of(place - 1);
    const int leader = leader_of(group);
    const int index = place - leader;
    const int size = members_.first_of(group + 1) - members_.first_of(group);
    const std::int64_t first_child = std::int64_t{index} * fan_out_ + 1;
    const std::int64_t end_of_children = std::min<std::int64_t>(first_child + fan_out_, size);
    const auto hops_from = [&](int entry) { return (group - entry + groups_) % groups_; };

    for (const int chunk : in_order(hops_from)) {
      const int hops = hops_from(entries_.part_of(chunk));
      if (index > 0) {
        writer.receive(chunk, leader + (index - 1) / fan_out_);
      } else {
        writer.receive(chunk, hops == 0 ? 0 : leader_of((group + groups_ - 1) % groups_));
        if (hops + 1 < groups_) writer.send(chunk, leader_of((group + 1) % groups_));
      }
      for (std::int64_t child = first_child; child < end_of_children; ++child) {
        writer.send(chunk, leader + static_cast<int>(child));
      }
    }
  }

 private:
  int leader_of(int group) const { return 1 + members_.first_of(group); }

  /// Chunks that enter at the same leader go round in successive waves; `delay` orders a wave.
  template <class Delay>
  std::vector<int> in_order(const Delay& delay) const {
    std::vector<std::tuple<int, int, int>> keys;
    keys.reserve(at(chunks_));
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      const int entry = entries_.part_of(chunk);
      keys.emplace_back(chunk - entries_.first_of(entry), delay(entry), chunk);
    }
    std::ranges::sort(keys);
    return transformed(keys, [](const auto& key) { return std::get<2>(key); });
  }

  int chunks_;
  int fan_out_;
  int groups_;
  EvenRuns entries_;
  EvenRuns members_;
};

void write_circulant(ScheduleWriter& writer, int place, int members, int chunks) {
  const Circulant circulant(members);
  const std::vector<int> received = circulant.received_by(place, chunks);
  const std::vector<int> sent = circulant.sent_by(place, chunks);
  for (int round = 0; round < count_of(sent); ++round) {
    const int skip = circulant.skip(circulant.first_round(chunks) + round);
    if (const int chunk = sent[at(round)]; chunk >= 0) writer.send(chunk, (place + skip) % members);
    if (const int chunk = received[at(round)]; chunk >= 0) {
      writer.receive(chunk, (place + members - skip) % members);
    }
  }
}

bool follows_one_tree(MulticastAlgorithm algorithm) {
  using enum MulticastAlgorithm;
  return algorithm == direct || algorithm == pipelined_tree || algorithm == topology_aware;
}

/// Copies within a host proceed side by side, so its tree is wide whatever the network's is.
constexpr int fan_out_within_host = 8;

/// Hangs `places` under the first of them, level by level. That one has `busy` children already.
void grow_tree(std::vector<MulticastEdge>& edges, std::span<const int> places, int fan_out,
               int busy = 0) {
  for (int i = 1; i < count_of(places); ++i) {
    edges.push_back({places[at((i - 1 + busy) / fan_out)], places[at(i)]});
  }
}

/// The longest runs of `places` that have the same key.
template <class Key>
std::vector<std::span<const int>> runs_of(std::span<const int> places, const Key& key) {
  std::vector<std::span<const int>> runs;
  for (auto first = places.begin(); first != places.end();) {
    const auto differs = [&](int place) { return key(place) != key(*first); };
    runs.emplace_back(first, std::find_if(first, places.end(), differs));
    first = runs.back().end();
  }
  return runs;
}

/// Outwards from the root. The members under any switch are neighbours in this order, so a walk
/// along it goes down each uplink once and up it once at most.
std::vector<int> walk_from_root(const MulticastGroup& group, const MulticastNetwork& network) {
  std::vector<std::tuple<int, int, int>> keys;
  keys.reserve(at(group.size()));
  for (int place = 0; place < group.size(); ++place) {
    const int rank = group.rank_at(place);
    keys.emplace_back(-network.closeness(group.root(), rank), network.host_order(rank), place);
  }
  std::ranges::sort(keys);
  return transformed(keys, [](const auto& key) { return std::get<2>(key); });
}

std::vector<MulticastEdge> follow_topology(const MulticastGroup& group,
                                           const MulticastNetwork& network, int fan_out) {
  const std::vector<int> walk = walk_from_root(group, network);
  const auto hosts = runs_of(walk, [&](int at) { return network.host_order(group.rank_at(at)); });
  const std::vector<int> gates = transformed(hosts, [](auto host) { return host.front(); });
  const auto racks = runs_of(gates, [&](int at) { return network.leaf_of(group.rank_at(at)); });

  std::vector<MulticastEdge> edges;
  for (std::size_t i = 0; i < racks.size(); ++i) {
    // A chain leaves a rack at its far end. A tree leaves at once: the next rack is the long way.
    const bool goes_on = i + 1 < racks.size();
    const bool leaves_first = goes_on && fan_out > 1;
    if (leaves_first) edges.push_back({racks[i].front(), racks[i + 1].front()});
    grow_tree(edges, racks[i], fan_out, leaves_first ? 1 : 0);
    if (goes_on && !leaves_first) edges.push_back({racks[i].back(), racks[i + 1].front()});
  }
  for (const auto host : hosts) grow_tree(edges, host, fan_out_within_host);
  return edges;
}

}  // namespace

MulticastPlan::MulticastPlan(MulticastGroup group, Bytes bytes, const MulticastShape& shape,
                             const MulticastNetwork& network)
    : group_(std::move(group)), bytes_(bytes), shape_(shape), transport_(network.transport()) {
  if (!follows_one_tree(shape.algorithm)) return;
  edges_ = spanning_tree(shape, group_, network);
  std::ranges::stable_sort(edges_, {}, &MulticastEdge::from);
  parents_.resize(at(group_.size()));
  for (const MulticastEdge& edge : edges_) parents_[at(edge.to)] = edge.from;
}

MulticastSchedule MulticastPlan::schedule_of(int rank) const {
  MulticastSchedule schedule{.root = group_.root(), .bytes = bytes_, .chunks = shape_.chunks};
  const std::optional<int> place = group_.place_of(rank);
  if (!place || group_.destinations() == 0) return schedule;

  ScheduleWriter writer(schedule, group_);
  const bool one_port = shape_.algorithm == MulticastAlgorithm::circulant;
  if (one_port) {
    write_circulant(writer, *place, group_.size(), shape_.chunks);
  } else if (follows_one_tree(shape_.algorithm)) {
    const std::vector children(std::ranges::lower_bound(edges_, *place, {}, &MulticastEdge::from),
                               std::ranges::upper_bound(edges_, *place, {}, &MulticastEdge::from));
    for (int chunk = 0; chunk < shape_.chunks; ++chunk) {
      if (*place != 0) writer.receive(chunk, parents_[at(*place)]);
      for (const MulticastEdge& edge : children) writer.send(chunk, edge.to);
    }
  } else if (const RingOfGroups ring(shape_, group_.destinations()); *place == 0) {
    ring.write_root(writer);
  } else {
    ring.write_destination(writer, *place);
  }
  const auto ports = [one_port](const std::vector<int>& peers) {
    return one_port ? 1 : std::max(count_of(peers), 1);
  };
  // Rounds that overlap deeply are no longer rounds.
  const int depth = one_port ? std::min(transport_.depth, 4) : transport_.depth;
  schedule.send_window = depth * ports(schedule.targets);
  schedule.confirm_every = std::max(depth / 4, 1);
  schedule.receive_window = std::max(transport_.receives_ahead, ports(schedule.sources));
  return schedule;
}

std::vector<MulticastEdge> spanning_tree(const MulticastShape& shape, const MulticastGroup& group,
                                         const MulticastNetwork& network) {
  if (shape.algorithm == MulticastAlgorithm::topology_aware) {
    return follow_topology(group, network, shape.fan_out);
  }
  std::vector<int> places(at(group.size()));
  std::iota(places.begin(), places.end(), 0);
  std::vector<MulticastEdge> edges;
  grow_tree(edges, places,
            shape.algorithm == MulticastAlgorithm::direct ? group.size() : shape.fan_out);
  return edges;
}

}  // namespace mpitwin::plan
