// diagnosis_cluster SEED healthy|faulty DIRECTORY
// Draws one cluster and writes it as it really is (real.xml), as its administrator describes it
// (in scenario.toml), its hosts, the faults that faults.cpp plants, and the culprits to be named.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/model/twin.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin {
namespace {

using topology::Topology;

constexpr double message_noise = 0.05;
/// Real links also differ from their ratings for good, by up to this much.
constexpr double link_spread = 0.025;

struct Design {
  double bandwidth = 0;
  double latency = 0;
  std::vector<int> rack_of_host;
  std::vector<double> rack_uplinks;
  /// -1 for a rack that hangs directly on the core.
  std::vector<int> pod_of_rack;
  std::vector<double> pod_uplinks;
};

template <class Item>
Item one_of(Random& random, std::initializer_list<Item> items) {
  return items.begin()[random.below(items.size())];
}

Design draw_design(Random& random) {
  Design design{one_of(random, {1.25e9, 3.125e9, 12.5e9}), one_of(random, {0.5e-6, 1e-6, 3e-6})};
  const auto hosts = static_cast<int>(std::lround(16 * std::pow(8, random.uniform())));
  const int usual = std::min(one_of(random, {4, 6, 8, 12, 16, 24}), hosts / 3);
  const bool is_uneven = random.below(2) == 0;
  const bool uplinks_follow_racks = random.below(2) == 0;
  const double oversubscription = one_of(random, {1, 2, 4, 8});
  for (int left = hosts; left > 0;) {
    int size = is_uneven ? std::max(3, static_cast<int>(usual * (0.5 + random.uniform()))) : usual;
    if (left - size < 3) size = left;
    design.rack_of_host.insert(design.rack_of_host.end(), at(size), count_of(design.rack_uplinks));
    design.rack_uplinks.push_back((uplinks_follow_racks ? size : usual) * design.bandwidth /
                                  oversubscription);
    left -= size;
  }

  const int racks = count_of(design.rack_uplinks);
  const int pods = racks >= 6 && random.below(2) == 0 ? racks / 3 : 0;
  for (int rack = 0; rack < racks; ++rack)
    design.pod_of_rack.push_back(rack < 3 * pods ? rack / 3 : -1);
  design.pod_uplinks.assign(
      at(pods), one_of(random, {1.5, 3.0}) * usual * design.bandwidth / oversubscription);
  return design;
}

/// A link has the name of the host or switch below it, after "to-".
Topology build(const Design& design) {
  Topology cluster;
  const auto uplink = [&](const std::string& name, double bandwidth) {
    return std::vector{cluster.add_link({"to-" + name, bandwidth, design.latency})};
  };
  cluster.add_switch({.name = "core"});
  for (int pod = 0; pod < count_of(design.pod_uplinks); ++pod) {
    const std::string name = fmt::format("pod-{}", pod);
    cluster.add_switch({name, 0, uplink(name, design.pod_uplinks[at(pod)])});
  }
  const int first_rack = count_of(cluster.switches());
  for (int rack = 0; rack < count_of(design.rack_uplinks); ++rack) {
    const std::string name = fmt::format("rack-{}", rack);
    cluster.add_switch(
        {name, design.pod_of_rack[at(rack)] + 1, uplink(name, design.rack_uplinks[at(rack)])});
  }
  for (int host = 0; host < count_of(design.rack_of_host); ++host) {
    const std::string name = fmt::format("node-{}", host);
    cluster.add_host(
        {name, first_rack + design.rack_of_host[at(host)], uplink(name, design.bandwidth)});
  }
  return cluster;
}

/// Every message takes its links' time, times a log-normal factor.
void add_noise(Topology& cluster, const Design& design, Random& random) {
  for (int id = 0; id < count_of(cluster.links()); ++id) {
    cluster.link(id).bandwidth *= 1 + link_spread * (2 * random.uniform() - 1);
    cluster.link(id).latency *= 1 + link_spread * (2 * random.uniform() - 1);
  }
  constexpr std::array normal_quantiles{-3.5,  -2.054, -1.282, -0.842, -0.524, -0.253,
                                        0.0,   0.253,  0.524,  0.842,  1.036,  1.282,
                                        1.645, 1.960,  2.326,  2.748,  3.090,  3.5};
  model::NoiseBand noise;
  static_assert(normal_quantiles.size() == model::NoiseBand::probabilities.size());
  std::ranges::transform(normal_quantiles, noise.ratios.begin(),
                         [](double z) { return std::exp(message_noise * z); });
  const auto cost = [&](double bytes) {
    return model::Cost{.bytes = bytes,
                       .time = 2 * design.latency + bytes / design.bandwidth,
                       .transfer = bytes / design.bandwidth};
  };
  const model::Level level{
      "core", 0, {2 * design.latency, design.bandwidth}, {cost(1), cost(1e9)}, {noise}};
  model::write_twin({.levels = {level}, .smallest_size = 1, .largest_size = GiB, .most_ranks = 128},
                    cluster);
}

/// Plants faults in different places. Each slows what it affects by a factor from 1.5 to 5.
class Saboteur {
 public:
  Saboteur(Design& design, Random& random) : design_(design), random_(random) {}

  void plant() {
    const double factor = 1.5 * std::pow(5 / 1.5, random_.uniform() * random_.uniform());
    const auto kind =
        one_of<std::string_view>(random_, {"host", "host", "host delay", "uplink", "uplink",
                                           "uplink", "switch", "pair", "tail", "bits", "cable"});
    const int host = fresh_host();
    const int rack = design_.rack_of_host[at(host)];
    if (kind == "host") return slow_down(fmt::format("node-{}", host), "slow host", factor, 0);
    if (kind == "host delay")
      return slow_down(fmt::format("node-{}", host), "slow host", 1,
                       (factor - 1) * 2 * design_.latency);
    if (kind == "pair") return plant_slow_pair(host, fresh_host(), factor);
    if (kind == "tail") return plant_in_rank("tail", "heavy tail", host, 2 * factor);
    if (kind == "bits") return plant_in_rank("bits", "corruption", host, factor);
    if (!used_racks_.insert(rack).second) return plant();
    if (kind == "uplink") return narrow_uplink(rack, factor);
    if (kind == "switch") return slow_down_rack(rack, factor);
    const int racks = count_of(design_.rack_uplinks);
    design_.rack_of_host[at(host)] =
        (rack + 1 + static_cast<int>(random_.below(at(racks - 1)))) % racks;
    culprits.insert(fmt::format("miscabled node-{}", host));
  }

  void slow_links(Topology& cluster) const {
    for (int id = 0; id < count_of(cluster.links()); ++id) {
      for (const auto& [name, factor, delay] : slow_links_) {
        if (cluster.link(id).name != "to-" + name) continue;
        cluster.link(id).bandwidth /= factor;
        cluster.link(id).latency += delay;
      }
    }
  }

  std::set<std::string> culprits;
  /// For faults.cpp: kind, two ranks, and the delay of a message and of a byte.
  std::string rank_faults;

 private:
  struct SlowLink {
    std::string name;
    double factor = 1;
    double delay = 0;
  };

  int fresh_host() {
    const auto host = static_cast<int>(random_.below(design_.rack_of_host.size()));
    return used_hosts_.insert(host).second ? host : fresh_host();
  }

  void slow_down(const std::string& name, const std::string& headline, double factor,
                 double delay) {
    slow_links_.push_back({name, factor, delay});
    culprits.insert(headline + " " + name);
  }

  /// The factor applies to what the rack can send at all: spare capacity is lost first.
  void narrow_uplink(int rack, double factor) {
    const auto is_beside = [&](int other) {
      return other != rack && design_.pod_of_rack[at(other)] == design_.pod_of_rack[at(rack)];
    };
    auto senders = std::ranges::count(design_.rack_of_host, rack);
    if (design_.pod_of_rack[at(rack)] >= 0)
      senders = std::min(senders, std::ranges::count_if(design_.rack_of_host, is_beside));
    const double spare =
        design_.rack_uplinks[at(rack)] / (static_cast<double>(senders) * design_.bandwidth);
    slow_down(fmt::format("rack-{}", rack), "slow uplink", factor * std::max(spare, 1.0), 0);
  }

  void slow_down_rack(int rack, double factor) {
    for (int host = 0; host < count_of(design_.rack_of_host); ++host) {
      if (design_.rack_of_host[at(host)] == rack)
        slow_links_.push_back({fmt::format("node-{}", host), factor});
    }
    culprits.insert(fmt::format("slow switch rack-{}", rack));
  }

  void plant_slow_pair(int a, int b, double factor) {
    const Topology cluster = build(design_);
    const topology::Route route = cluster.route(a, b);
    rank_faults += fmt::format("pair {} {} {} {}\n", a, b, (factor - 1) * cluster.latency(route),
                               (factor - 1) / cluster.bandwidth(route));
    culprits.insert(fmt::format("slow pair node-{} and node-{}", std::min(a, b), std::max(a, b)));
  }

  void plant_in_rank(std::string_view kind, std::string_view headline, int host, double factor) {
    rank_faults += fmt::format("{} {} {} {} 0\n", kind, host, host, factor * 2 * design_.latency);
    culprits.insert(fmt::format("{} node-{}", headline, host));
  }

  Design& design_;
  Random& random_;
  std::set<int> used_hosts_;
  std::set<int> used_racks_;
  std::vector<SlowLink> slow_links_;
};

void write_cluster(std::uint64_t seed, bool is_faulty, const std::string& directory) {
  Random random(seed, is_faulty ? 1 : 0);
  Design design = draw_design(random);
  const Topology declared = build(design);
  // A third are described by a topology.conf, which rates no link.
  const std::string description = random.below(3) == 0 ? "topology.conf" : "declared.xml";

  Saboteur saboteur(design, random);
  for (std::size_t faults = is_faulty ? 1 + random.below(2) : 0; faults > 0; --faults)
    saboteur.plant();
  Topology real = build(design);
  saboteur.slow_links(real);
  add_noise(real, design, random);

  std::string hosts;
  for (const topology::Host& host : real.hosts()) hosts += host.name + '\n';
  std::string culprits;
  for (const std::string& culprit : saboteur.culprits) culprits += culprit + '\n';
  const auto write = [&directory](const std::string& name, const std::string& text) {
    write_file(directory + "/" + name, text);
  };
  write("real.xml", topology::to_simgrid_xml(real));
  write(description, topology::to_text(declared, topology::format_for(description)));
  write("hosts", hosts);
  write("faults", saboteur.rank_faults);
  write("culprits", culprits);
  write("scenario.toml", fmt::format("platform = \"{}\"\nseed = {}\n[[kernel]]\nname = "
                                     "\"pair_latency\"\nrepetitions = 4\ncheck_size = \"3KiB\"\n",
                                     description, seed));
}

}  // namespace
}  // namespace mpitwin

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  mpitwin::write_cluster(std::stoull(arguments.at(0)), arguments.at(1) == "faulty",
                         arguments.at(2));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "usage: diagnosis_cluster SEED healthy|faulty DIRECTORY ({})\n", error.what());
  return 2;
}
