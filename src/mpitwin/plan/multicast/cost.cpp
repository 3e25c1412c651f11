#include "mpitwin/plan/multicast/cost.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "mpitwin/plan/multicast/circulant.hpp"
#include "mpitwin/plan/multicast/plan.hpp"

namespace mpitwin::plan {
namespace {

void add_delay(ChunkDelay& sum, const ChunkDelay& term, double times = 1) {
  for (const auto line : {&ChunkDelay::when_small, &ChunkDelay::when_large}) {
    (sum.*line).latency += times * (term.*line).latency;
    (sum.*line).seconds_per_byte += times * (term.*line).seconds_per_byte;
    (sum.*line).messages += times * (term.*line).messages;
    (sum.*line).overheads += times * (term.*line).overheads;
  }
}

/// Times messages that are under way together.
class Contention {
 public:
  Contention(const MulticastGroup& group, const MulticastNetwork& network)
      : group_(group), network_(network), load_(at(network.lanes())), sent_(at(group.size())) {
    const int farthest = network.farthest(group.ranks());
    overhead_ = network.surcharge(group.root(), farthest, 0).overhead;
    on_one_host_ = network.host_order(group.root()) == network.host_order(farthest);
  }

  std::vector<ChunkDelay> each(std::span<const MulticastEdge> edges) {
    lanes_.clear();
    const auto flows = transformed(edges, [this](const auto& edge) { return launch(edge); });
    auto delays = transformed(flows, [this](const Flow& flow) { return delay_of(flow); });
    for (const Lane& lane : lanes_) load_[at(lane.id)] = {};
    for (const MulticastEdge& edge : edges) sent_[at(edge.from)] = 0;
    return delays;
  }

  ChunkDelay slowest(std::span<const MulticastEdge> edges) { return slowest_of(each(edges)); }

  ChunkDelay slowest_of(const std::vector<ChunkDelay>& delays) const {
    const auto start = [this](const ChunkDelay& delay) {
      const ChunkDelay::Line& line = delay.when_small;
      return std::pair(line.latency + line.overheads * overhead_, line.seconds_per_byte);
    };
    const auto rate = [](const ChunkDelay& delay) {
      return std::pair(delay.when_large.seconds_per_byte, delay.when_large.latency);
    };
    return {std::ranges::max(delays, {}, start).when_small,
            std::ranges::max(delays, {}, rate).when_large};
  }

 private:
  using Lane = MulticastNetwork::Lane;

  struct Flow {
    /// Its route, in `lanes_`.
    std::size_t first_lane = 0;
    std::size_t lanes = 0;
    double latency = 0;
    /// How many flows its sender started before it.
    int earlier = 0;
    /// Surcharges are those of the farthest member, which a copy within a host does not pay.
    bool pays_surcharge = true;
  };

  /// A flow takes its share of a lane once its latency has passed, so short ones may be gone
  /// before the latest begin.
  struct Load {
    int flows = 0;
    double earliest = INFINITY;
    double latest = 0;
    int latest_flows = 0;
  };

  std::span<const Lane> route_of(const Flow& flow) const {
    return std::span(lanes_).subspan(flow.first_lane, flow.lanes);
  }

  Flow launch(const MulticastEdge& edge) {
    const int from = group_.rank_at(edge.from);
    const int to = group_.rank_at(edge.to);
    Flow flow{
        .first_lane = lanes_.size(),
        .earlier = sent_[at(edge.from)]++,
        .pays_surcharge = on_one_host_ || network_.host_order(from) != network_.host_order(to)};
    network_.append_route(lanes_, from, to);
    flow.lanes = lanes_.size() - flow.first_lane;
    for (const Lane& lane : route_of(flow)) flow.latency += lane.latency;
    for (const Lane& lane : route_of(flow)) {
      Load& load = load_[at(lane.id)];
      ++load.flows;
      load.earliest = std::min(load.earliest, flow.latency);
      if (flow.latency > load.latest + same_latency) load.latest_flows = 0;
      load.latest = std::max(load.latest, flow.latency);
      if (flow.latency > load.latest - same_latency) ++load.latest_flows;
    }
    return flow;
  }

  ChunkDelay delay_of(const Flow& flow) const {
    const ChunkDelay::Line empty{.latency = flow.latency,
                                 .messages = flow.pays_surcharge ? 1.0 : 0};
    ChunkDelay delay{empty, empty};
    auto& [small, large] = delay;
    small.overheads = flow.pays_surcharge ? flow.earlier : 0;
    for (const Lane& lane : route_of(flow)) {
      const int copies = 1 + flow.earlier / network_.transport().parallel_copies;
      const Load load = lane.is_shared ? load_[at(lane.id)] : Load{copies, flow.latency, 0, 1};
      // Overheads spread small messages out, so that they do not meet.
      const bool meets = overhead_ == 0 && flow.latency > load.latest - same_latency;
      small.seconds_per_byte =
          std::max(small.seconds_per_byte, (meets ? load.latest_flows : 1) * lane.seconds_per_byte);
      if (load.flows * lane.seconds_per_byte <= large.seconds_per_byte) continue;
      large.seconds_per_byte = load.flows * lane.seconds_per_byte;
      large.latency = load.earliest;
    }
    return delay;
  }

  static constexpr double same_latency = 1e-12;

  const MulticastGroup& group_;
  const MulticastNetwork& network_;
  double overhead_ = 0;
  bool on_one_host_ = false;
  std::vector<Lane> lanes_;
  std::vector<Load> load_;
  std::vector<int> sent_;
};

/// The first chunk meets only the messages of its own level; later ones meet all.
PipelineCost spanning_tree_cost(const std::vector<MulticastEdge>& edges, Contention& contention) {
  std::vector<int> depth(edges.size() + 1);
  std::vector<std::vector<MulticastEdge>> levels;
  for (const MulticastEdge& edge : edges) {
    const int level = depth[at(edge.from)];
    depth[at(edge.to)] = level + 1;
    if (level == count_of(levels)) levels.emplace_back();
    levels[at(level)].push_back(edge);
  }
  std::vector<ChunkDelay> arrival(depth.size());
  for (const std::vector<MulticastEdge>& level : levels) {
    const std::vector<ChunkDelay> delays = contention.each(level);
    for (std::size_t i = 0; i < level.size(); ++i) {
      add_delay(arrival[at(level[i].to)] = arrival[at(level[i].from)], delays[i]);
    }
  }
  return {contention.slowest_of(arrival), contention.slowest(edges)};
}

PipelineCost circulant_cost(int members, Contention& contention) {
  const Circulant circulant(members);
  PipelineCost cost;
  std::vector<ChunkDelay> busy_until(at(members));
  for (int round = 0; round < circulant.rounds_per_phase(); ++round) {
    std::vector<MulticastEdge> edges;
    for (int to = 1; to < members; ++to) {
      edges.push_back({(to + members - circulant.skip(round)) % members, to});
    }
    add_delay(cost.fill, contention.slowest(edges));

    // A lone chunk goes only from those that have it to those that lack it.
    std::erase_if(edges, [&](const MulticastEdge& edge) {
      return edge.to < edge.from || edge.to >= circulant.reached_after(round);
    });
    const std::vector<ChunkDelay> delays = contention.each(edges);
    for (std::size_t i = 0; i < edges.size(); ++i) {
      add_delay(busy_until[at(edges[i].from)], delays[i]);
      busy_until[at(edges[i].to)] = busy_until[at(edges[i].from)];
    }
  }
  cost.lone_fill = contention.slowest_of(busy_until);
  cost.repeats = circulant.rounds_per_phase() - 1;
  cost.root_seconds_per_byte = contention.slowest({{{0, 1}}}).when_large.seconds_per_byte;
  add_delay(cost.step, cost.fill, 1.0 / circulant.rounds_per_phase());
  return cost;
}

/// The root scatters all chunks at once, and then each moves on by one destination a step.
PipelineCost ring_cost(int destinations, Contention& contention) {
  std::vector<MulticastEdge> scatter;
  std::vector<MulticastEdge> ring;
  for (int place = 1; place <= destinations; ++place) {
    scatter.push_back({0, place});
    ring.push_back({place, place % destinations + 1});
  }
  return {contention.slowest(scatter), contention.slowest(ring)};
}

}  // namespace

double PipelineCost::seconds(Bytes bytes, int chunks,
                             const MulticastNetwork::Surcharge& surcharge) const {
  constexpr double envelope = 16;
  const double chunk = static_cast<double>(bytes) / chunks + envelope;
  const auto time = [&](const ChunkDelay& delay, double credit) {
    const auto along = [&](const ChunkDelay::Line& line) {
      return line.latency + line.messages * surcharge.excess + line.overheads * surcharge.overhead +
             std::max(chunk * line.seconds_per_byte - line.messages * credit, 0.0);
    };
    return std::max(along(delay.when_small), along(delay.when_large));
  };
  const double filled =
      std::lerp(time(fill, surcharge.credit), time(lone_fill, surcharge.credit), 1.0 / chunks);
  // A link's credit serves once, however many of the first chunk's messages cross it.
  const double at_root = (chunks + repeats) * chunk * root_seconds_per_byte - surcharge.credit;
  if (chunks == 1) return std::max(filled, at_root);
  const double left = std::max(surcharge.credit - chunk * step.when_large.seconds_per_byte, 0.0);
  return std::max(filled + (chunks - 1) * time(step, left / (chunks - 1)), at_root);
}

PipelineCost pipeline_cost(const MulticastShape& shape, const MulticastGroup& group,
                           const MulticastNetwork& network) {
  Contention contention(group, network);
  switch (shape.algorithm) {
    case MulticastAlgorithm::ring:
      return ring_cost(group.destinations(), contention);
    case MulticastAlgorithm::circulant:
      return circulant_cost(group.size(), contention);
    default:
      return spanning_tree_cost(spanning_tree(shape, group, network), contention);
  }
}

}  // namespace mpitwin::plan
