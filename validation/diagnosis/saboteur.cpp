#include "saboteur.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace mpitwin::validation {

void Saboteur::plant_any() {
  const double factor = draw_factor();
  const auto kind =
      one_of<std::string_view>(random_, {"host", "host", "host delay", "uplink", "uplink", "uplink",
                                         "switch", "pair", "tail", "bits", "cable"});
  const int host = fresh_host();
  const int rack = blueprint_.rack_of_host[at(host)];
  if (kind == "host") return slow_down_host(host, factor, 0);
  if (kind == "host delay") return slow_down_host(host, 1, (factor - 1) * 2 * blueprint_.latency);
  if (kind == "pair") return plant_slow_pair(host, fresh_host(), factor);
  if (kind == "tail") return plant_in_rank("tail", "heavy tail", host, 2 * factor);
  if (kind == "bits") return plant_in_rank("bits", "corruption", host, factor);
  if (!used_racks_.insert(rack).second) return plant_any();
  if (kind == "uplink") return slow_down_uplink(rack, factor, 0);
  if (kind == "switch") return slow_down_rack(rack, factor);
  move_host(host);
}

void Saboteur::plant_in_link() {
  const double factor = draw_factor();
  const auto what = one_of<std::string_view>(random_, {"bandwidth", "latency", "both"});
  const double narrowing = what == "latency" ? 1 : factor;
  const double delay = what == "bandwidth" ? 0 : (factor - 1) * blueprint_.latency;
  const int host = fresh_host();
  const int rack = blueprint_.rack_of_host[at(host)];
  if (random_.below(2) == 0 && used_racks_.insert(rack).second)
    return slow_down_uplink(rack, narrowing, delay);
  slow_down_host(host, narrowing, delay);
}

void Saboteur::slow_links(topology::Topology& cluster) const {
  for (int id = 0; id < count_of(cluster.links()); ++id) {
    for (const auto& [name, narrowing, delay] : slow_links_) {
      if (cluster.link(id).name != "to-" + name) continue;
      cluster.link(id).bandwidth /= narrowing;
      cluster.link(id).latency += delay;
    }
  }
}

// Half are below 1.9.
double Saboteur::draw_factor() {
  return 1.5 * std::pow(5 / 1.5, random_.uniform() * random_.uniform());
}

int Saboteur::fresh_host() {
  const auto host = static_cast<int>(random_.below(blueprint_.rack_of_host.size()));
  return used_hosts_.insert(host).second ? host : fresh_host();
}

void Saboteur::slow_down_host(int host, double narrowing, double delay) {
  slow_links_.push_back({fmt::format("node-{}", host), narrowing, delay});
  culprits.insert(fmt::format("slow host node-{}", host));
}

// The narrowing applies to what the rack can send at all: spare capacity is lost first.
void Saboteur::slow_down_uplink(int rack, double narrowing, double delay) {
  const std::vector<int>& pods = blueprint_.pod_of_rack;
  const auto is_beside = [&](int other) {
    return other != rack && pods[at(other)] == pods[at(rack)];
  };
  auto senders = std::ranges::count(blueprint_.rack_of_host, rack);
  if (pods[at(rack)] >= 0)
    senders = std::min(senders, std::ranges::count_if(blueprint_.rack_of_host, is_beside));
  const double spare =
      blueprint_.rack_uplinks[at(rack)] / (static_cast<double>(senders) * blueprint_.bandwidth);
  if (narrowing > 1) narrowing *= std::max(spare, 1.0);
  slow_links_.push_back({fmt::format("rack-{}", rack), narrowing, delay});
  culprits.insert(fmt::format("slow uplink rack-{}", rack));
}

void Saboteur::slow_down_rack(int rack, double narrowing) {
  for (int host = 0; host < count_of(blueprint_.rack_of_host); ++host) {
    if (blueprint_.rack_of_host[at(host)] == rack)
      slow_links_.push_back({fmt::format("node-{}", host), narrowing});
  }
  culprits.insert(fmt::format("slow switch rack-{}", rack));
}

void Saboteur::move_host(int host) {
  const int racks = count_of(blueprint_.rack_uplinks);
  int& rack = blueprint_.rack_of_host[at(host)];
  rack = (rack + 1 + static_cast<int>(random_.below(at(racks - 1)))) % racks;
  culprits.insert(fmt::format("miscabled node-{}", host));
}

void Saboteur::plant_slow_pair(int a, int b, double factor) {
  const topology::Topology cluster = build(blueprint_);
  const topology::Route route = cluster.route(a, b);
  rank_faults += fmt::format("pair {} {} {} {}\n", a, b, (factor - 1) * cluster.latency(route),
                             (factor - 1) / cluster.bandwidth(route));
  culprits.insert(fmt::format("slow pair node-{} and node-{}", std::min(a, b), std::max(a, b)));
}

void Saboteur::plant_in_rank(std::string_view kind, std::string_view headline, int host,
                             double factor) {
  rank_faults += fmt::format("{} {} {} {} 0\n", kind, host, host, factor * 2 * blueprint_.latency);
  culprits.insert(fmt::format("{} node-{}", headline, host));
}

}  // namespace mpitwin::validation
