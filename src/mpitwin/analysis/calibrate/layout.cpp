#include "mpitwin/analysis/calibrate/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/rows.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/reshape.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::calibrate {
namespace {

using topology::Topology;

constexpr int hosts_if_unknown = 16;
constexpr int racks_if_unknown = 4;

bool crosses_switches(const Input& input) {
  return std::ranges::any_of(input.result.series, [](const results::Series& series) {
    return series.key.level == level_name::other_switch;
  });
}

topology::LinkId add_stand_in_link(Topology& tree, const std::string& name) {
  return tree.add_link({name, topology::assumed_link.bandwidth, topology::assumed_link.latency});
}

void add_measured_host(Topology& tree, const std::string& name, topology::SwitchId parent) {
  tree.add_host({name, parent, {add_stand_in_link(tree, name + ":link")}});
}

Topology recorded_hierarchy(const results::Table& table, const std::string& file) {
  Topology tree;
  std::map<std::string, topology::SwitchId> switches;
  for (const auto& [name, above, kind] : results::rows_of<results::HierarchyRow>(table)) {
    const bool is_host = kind == "host";
    const auto parent = switches.find(above);
    if (switches.empty() && !is_host) {
      switches.emplace(name, tree.add_switch({name}));
    } else if (parent == switches.end()) {
      throw InputError({file}, fmt::format("its hierarchy gives '{}' no switch", name));
    } else if (is_host) {
      add_measured_host(tree, name, parent->second);
    } else {
      const topology::LinkId uplink = add_stand_in_link(tree, name + ":uplink");
      switches.emplace(name, tree.add_switch({name, parent->second, {uplink}}));
    }
  }
  return tree;
}

Topology measured_layout(const std::vector<Input>& inputs) {
  for (const Input& input : inputs) {
    const auto tables = results::tables_of<results::HierarchyRow>(input.result);
    if (!tables.empty()) return recorded_hierarchy(*tables.front(), input.file);
  }
  Topology tree;
  tree.add_switch({"switch"});
  for (const Input& input : inputs) {
    for (const std::string& host : input.result.provenance.hosts) {
      if (!tree.find_host(host)) add_measured_host(tree, host, 0);
    }
  }
  return tree;
}

/// Emulated hosts share the cores of one machine, so only a real run tells.
std::optional<int> measured_cores(const std::vector<Input>& inputs) {
  std::optional<int> most;
  for (const Input& input : inputs) {
    const results::Provenance& provenance = input.result.provenance;
    auto stated = provenance.settings.find("host.cores");
    if (stated == provenance.settings.end()) stated = provenance.settings.find("host.cpus");
    if (provenance.backend != "mpi" || stated == provenance.settings.end()) continue;
    const std::int64_t count = parse_integer(stated->second).value_or(0);
    if (count > most.value_or(0) && count <= limits::ranks) most = static_cast<int>(count);
  }
  return most;
}

Topology given_layout(const Topology& given, std::vector<std::string>& notes) {
  if (given.hosts().size() < 2) throw InputError("a twin needs a topology of at least two hosts");
  Topology tree = topology::is_wired(given) ? given : topology::as_tree(given);
  if (topology::is_wired(given) && !topology::is_mesh(given)) topology::route_over_own_wiring(tree);
  if (tree.is_tree() && !given.is_tree()) {
    notes.emplace_back(
        "the topology's zones are no tree, fat tree, dragonfly or torus; in the twin, parallel "
        "links "
        "are one of their summed capacity");
  }
  for (topology::LinkId id = 0; id < count_of(tree.links()); ++id)
    tree.link(id).props.erase(twin::at_least_prop);
  // A twin of format 1 has as many cores as a host had ranks, which says nothing of the host.
  const auto version = tree.props.find(std::string(twin::twin_marker));
  if (version != tree.props.end() && version->second == "1") {
    for (topology::HostId id = 0; id < count_of(tree.hosts()); ++id) tree.host(id).cores = 1;
  }
  std::erase_if(tree.props, [](const auto& prop) { return prop.first.starts_with("mpitwin"); });
  std::erase_if(tree.config, [](const auto& option) {
    return option.first.starts_with("network/") || option.first == "smpi/simulate-computation";
  });
  return tree;
}

}  // namespace

Topology twin_layout(const std::vector<Input>& inputs, const std::optional<Topology>& given,
                     std::optional<int> hosts, int least_hosts, std::vector<std::string>& notes) {
  if (given && hosts) throw InputError("give --hosts or --topology, not both");
  if (hosts && (*hosts < 2 || *hosts > limits::hosts)) {
    throw InputError(fmt::format("--hosts must be from 2 to {}", limits::hosts));
  }
  Topology tree = given   ? given_layout(*given, notes)
                  : hosts ? topology::flat(*hosts)
                          : measured_layout(inputs);
  if (tree.hosts().size() < 2 && std::ranges::any_of(inputs, crosses_switches)) {
    const int each = std::max(racks_if_unknown, least_hosts);
    tree = topology::racks(each, each);
    notes.push_back(
        fmt::format("the twin has {0} racks of {0} hosts; --topology changes that", each));
  } else if (tree.hosts().size() < 2) {
    tree = topology::flat(std::max(hosts_if_unknown, least_hosts));
    notes.push_back(
        fmt::format("the twin has {} hosts under one switch; --hosts or --topology changes that",
                    tree.hosts().size()));
  }
  if (!given) tree.bandwidths_assumed = tree.latencies_assumed = true;
  return tree;
}

std::vector<std::string> one_host_a_leaf(const Topology& platform, int ranks, int ranks_per_host) {
  const topology::Hierarchy hierarchy(platform);
  std::vector<std::string> hosts;
  for (int rank = 0; rank < ranks; ++rank) {
    if (rank / ranks_per_host == count_of(hierarchy.leaves())) return {};
    const topology::SwitchId leaf = hierarchy.leaves()[at(rank / ranks_per_host)];
    hosts.push_back(platform.host(hierarchy.hosts_at(leaf).front()).name);
  }
  return hosts;
}

void set_cores(Topology& tree, const std::vector<Input>& inputs, std::optional<int> cores) {
  const int otherwise = measured_cores(inputs).value_or(topology::ample_cores);
  for (topology::HostId id = 0; id < count_of(tree.hosts()); ++id) {
    topology::Host& host = tree.host(id);
    host.cores = cores.value_or(topology::has_stated_cores(host) ? host.cores : otherwise);
    host.props.erase(topology::stated_core_prop);
    if (host.cores == 1) host.props[topology::stated_core_prop] = "yes";
  }
}

}  // namespace mpitwin::calibrate
