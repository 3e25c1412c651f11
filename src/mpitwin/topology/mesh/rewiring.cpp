#include "mpitwin/topology/mesh/rewiring.hpp"

#include <fmt/core.h>

#include <map>
#include <unordered_map>
#include <utility>

namespace mpitwin::topology {

Topology without_network(const Topology& topology) {
  Topology bare;
  bare.config = topology.config;
  bare.props = topology.props;
  bare.bandwidths_assumed = topology.bandwidths_assumed;
  bare.latencies_assumed = topology.latencies_assumed;
  bare.remarks = topology.remarks;
  return bare;
}

void copy_loopbacks(const Topology& source, const std::vector<HostId>& models, Topology& built) {
  std::map<std::pair<double, double>, LinkId> pipes;
  for (HostId id = 0; id < count_of(models); ++id) {
    LinkId& loopback = built.host(id).loopback = source.host(models[at(id)]).loopback;
    if (loopback == none) continue;
    Link link = source.link(loopback);
    if (link.sharing != Sharing::fat_pipe) {
      link.name = built.host(id).name + "-loopback";
      loopback = built.add_link(std::move(link));
      continue;
    }
    const auto [entry, is_new] = pipes.try_emplace({link.bandwidth, link.latency});
    if (is_new) entry->second = built.add_link(std::move(link));
    loopback = entry->second;
  }
}

void name_cables(const Wiring& wiring, Topology& topology) {
  std::unordered_map<std::string, int> seen;
  for (const Wiring::Cable& cable : wiring.cables) {
    std::string name = wiring.name_of(topology, cable.from) + "--";
    name += wiring.name_of(topology, cable.to);
    if (const int nth = ++seen[name]; nth > 1) name += fmt::format("#{}", nth);
    topology.link(cable.link).name = std::move(name);
  }
}

}  // namespace mpitwin::topology
