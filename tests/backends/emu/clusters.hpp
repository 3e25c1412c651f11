#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "mpitwin/backends/emu/network.hpp"
#include "mpitwin/topology/generate.hpp"

namespace mpitwin::emulation {

/// Two racks whose uplinks carry half of what a host does.
inline topology::Topology racks_at(double rate, int hosts_per_rack = 4, double latency = 1e-6) {
  return topology::racks(2, hosts_per_rack, {.link = {rate, latency}}, {rate / 2, latency});
}

inline Plan plan_on_two_cores(const topology::Topology& platform,
                              const std::vector<std::string>& settings = {}) {
  return plan_network(platform, {platform.host(0).name}, parse_settings(settings), 2);
}

inline int position_of(const Network& network, const std::string& name) {
  return static_cast<int>(std::ranges::find(network.nodes, name, &Node::name) -
                          network.nodes.begin());
}

inline const Node& node_named(const Plan& plan, const std::string& name) {
  return plan.network.nodes.at(at(position_of(plan.network, name)));
}

}  // namespace mpitwin::emulation
