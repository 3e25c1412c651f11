#include "blueprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "mpitwin/twin/twin.hpp"

namespace mpitwin::validation {

using topology::Topology;

Blueprint draw_blueprint(Random& random) {
  Blueprint blueprint{one_of(random, {1.25e9, 3.125e9, 12.5e9}),
                      one_of(random, {0.5e-6, 1e-6, 3e-6})};
  const auto hosts = static_cast<int>(std::lround(16 * std::pow(8, random.uniform())));
  const int usual = std::min(one_of(random, {4, 6, 8, 12, 16, 24}), hosts / 3);
  const bool is_uneven = random.below(2) == 0;
  const bool uplinks_follow_racks = random.below(2) == 0;
  const double oversubscription = one_of(random, {1, 2, 4, 8});
  for (int left = hosts; left > 0;) {
    int size = is_uneven ? std::max(3, static_cast<int>(usual * (0.5 + random.uniform()))) : usual;
    if (left - size < 3) size = left;
    blueprint.rack_of_host.insert(blueprint.rack_of_host.end(), at(size),
                                  count_of(blueprint.rack_uplinks));
    blueprint.rack_uplinks.push_back((uplinks_follow_racks ? size : usual) * blueprint.bandwidth /
                                     oversubscription);
    left -= size;
  }

  const int racks = count_of(blueprint.rack_uplinks);
  const int pods = racks >= 6 && random.below(2) == 0 ? racks / 3 : 0;
  for (int rack = 0; rack < racks; ++rack)
    blueprint.pod_of_rack.push_back(rack < 3 * pods ? rack / 3 : -1);
  blueprint.pod_uplinks.assign(
      at(pods), one_of(random, {1.5, 3.0}) * usual * blueprint.bandwidth / oversubscription);
  return blueprint;
}

Topology build(const Blueprint& blueprint) {
  Topology cluster;
  const auto uplink = [&](const std::string& name, double bandwidth) {
    return std::vector{cluster.add_link({"to-" + name, bandwidth, blueprint.latency})};
  };
  cluster.add_switch({.name = "core"});
  for (int pod = 0; pod < count_of(blueprint.pod_uplinks); ++pod) {
    const std::string name = fmt::format("pod-{}", pod);
    cluster.add_switch({name, 0, uplink(name, blueprint.pod_uplinks[at(pod)])});
  }
  const int first_rack = count_of(cluster.switches());
  for (int rack = 0; rack < count_of(blueprint.rack_uplinks); ++rack) {
    const std::string name = fmt::format("rack-{}", rack);
    cluster.add_switch({name, blueprint.pod_of_rack[at(rack)] + 1,
                        uplink(name, blueprint.rack_uplinks[at(rack)])});
  }
  for (int host = 0; host < count_of(blueprint.rack_of_host); ++host) {
    const std::string name = fmt::format("node-{}", host);
    cluster.add_host(
        {name, first_rack + blueprint.rack_of_host[at(host)], uplink(name, blueprint.bandwidth)});
  }
  return cluster;
}

void vary_links(Topology& cluster, double spread, Random& random) {
  for (int id = 0; id < count_of(cluster.links()); ++id) {
    cluster.link(id).bandwidth *= 1 + spread * (2 * random.uniform() - 1);
    cluster.link(id).latency *= 1 + spread * (2 * random.uniform() - 1);
  }
}

void add_message_noise(Topology& cluster, const Blueprint& blueprint, double deviation) {
  constexpr std::array normal_quantiles{-3.5,  -2.054, -1.282, -0.842, -0.524, -0.253,
                                        0.0,   0.253,  0.524,  0.842,  1.036,  1.282,
                                        1.645, 1.960,  2.326,  2.748,  3.090,  3.5};
  twin::NoiseBand noise;
  static_assert(normal_quantiles.size() == twin::NoiseBand::probabilities.size());
  std::ranges::transform(normal_quantiles, noise.ratios.begin(),
                         [deviation](double z) { return std::exp(deviation * z); });
  const auto cost = [&](double bytes) {
    return twin::Cost{.bytes = bytes,
                      .time = 2 * blueprint.latency + bytes / blueprint.bandwidth,
                      .transfer = bytes / blueprint.bandwidth};
  };
  const twin::Level level{
      "core", 0, {2 * blueprint.latency, blueprint.bandwidth}, {cost(1), cost(1e9)}, {noise}};
  twin::write_twin({.levels = {level}, .smallest_size = 1, .largest_size = GiB, .most_ranks = 128},
                   cluster);
}

}  // namespace mpitwin::validation
