#include "mpitwin/topology/mesh/wiring.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/shapes/shape.hpp"

namespace mpitwin::topology {
namespace {

std::vector<int> surroundings_of(Wiring::Node node, const Wiring& wiring,
                                 const Topology& topology) {
  std::vector<int> around;
  if (wiring.is_host(node)) around.push_back(node - wiring.host_count);
  for (SwitchId id = wiring.is_host(node) ? topology.host(node).parent : wiring.box(node).group;
       id != none; id = topology.switch_at(id).parent)
    around.push_back(id);
  return around;
}

/// A dragonfly's groups are cliques, so a cable within one has a neighbour common to its ends.
void name_sideways_tiers(const std::vector<Wiring::Cable*>& cables) {
  std::map<Wiring::Node, std::set<Wiring::Node>> neighbours;
  for (const Wiring::Cable* cable : cables) {
    neighbours[cable->from].insert(cable->to);
    neighbours[cable->to].insert(cable->from);
  }
  bool has_cliques = false;
  for (Wiring::Cable* cable : cables) {
    const std::set<Wiring::Node>& far = neighbours[cable->to];
    const bool is_local = std::ranges::any_of(
        neighbours[cable->from], [&far](Wiring::Node node) { return far.contains(node); });
    cable->tier = is_local ? "local1" : "global";
    has_cliques |= is_local;
  }
  for (Wiring::Cable* cable : cables) {
    if (!has_cliques) cable->tier = "local1";
  }
}

void add_tree_tiers(const Topology& tree, std::vector<std::string>& tiers) {
  for (const Host& host : tree.hosts()) {
    for (const LinkId id : host.uplinks) tiers[at(id)] = host_tier;
  }
  const Hierarchy hierarchy(tree);
  for (SwitchId id = 0; id < hierarchy.switch_count(); ++id) {
    const Switch& each = tree.switch_at(id);
    for (const LinkId link : each.uplinks)
      tiers[at(link)] = fmt::format("uplink{}", hierarchy.height(id) + 1);
    if (each.backbone != none) tiers[at(each.backbone)] = "backbone";
  }
}

void add_wired_tiers(const Topology& topology, std::vector<std::string>& tiers) {
  for (Wiring::Cable& cable : wiring_of(topology).cables)
    tiers[at(cable.link)] = std::move(cable.tier);
  const Shape* const shape = topology.routing->shape();
  if (shape != nullptr && shape->first_limiter != none) {
    std::fill_n(tiers.begin() + shape->first_limiter, shape->host_count + shape->switch_count,
                "limiter");
  }
  for (LinkId id = 0; id < count_of(tiers); ++id) {
    if (const LinkId cable = cable_behind(topology, id); cable != id)
      tiers[at(id)] = tiers[at(cable)];
  }
}

}  // namespace

bool Wiring::is_direct() const {
  return std::ranges::any_of(
      cables, [this](const Cable& cable) { return is_host(cable.from) && is_host(cable.to); });
}

bool is_wired(const Topology& topology) {
  return dynamic_cast<const WiredRouting*>(topology.routing.get()) != nullptr;
}

Wiring wiring_of(const Topology& topology) {
  return dynamic_cast<const WiredRouting&>(*topology.routing).wiring(topology);
}

Sides sides_of(const Wiring::Cable& cable, const Wiring& wiring, const Topology& topology) {
  Sides sides{surroundings_of(cable.from, wiring, topology),
              surroundings_of(cable.to, wiring, topology)};
  while (!sides.from.empty() && !sides.to.empty() && sides.from.back() == sides.to.back()) {
    sides.from.pop_back();
    sides.to.pop_back();
  }
  return sides;
}

void assign_uplinks(const Wiring& wiring, Topology& topology) {
  const auto uplinks_of = [&](int element) -> std::vector<LinkId>& {
    return element < 0 ? topology.host(element + wiring.host_count).uplinks
                       : topology.switch_at(element).uplinks;
  };
  for (int element = -wiring.host_count; element < count_of(topology.switches()); ++element)
    uplinks_of(element).clear();
  for (const Wiring::Cable& cable : wiring.cables) {
    if (cable.has_failed) continue;
    const Sides sides = sides_of(cable, wiring, topology);
    for (const std::vector<int>* side : {&sides.from, &sides.to}) {
      for (const int element : *side) uplinks_of(element).push_back(cable.link);
    }
  }
}

void name_tiers(Wiring& wiring, const Topology& topology) {
  const Hierarchy hierarchy(topology);
  std::vector<Wiring::Cable*> sideways;
  for (Wiring::Cable& cable : wiring.cables) {
    Sides sides = sides_of(cable, wiring, topology);
    if (sides.from.empty() || (wiring.is_host(cable.to) && !wiring.is_host(cable.from))) {
      std::swap(cable.from, cable.to);
      std::swap(sides.from, sides.to);
    }
    if (wiring.is_host(cable.from) && !wiring.is_host(cable.to)) {
      cable.tier = host_tier;
    } else if (sides.to.empty() && !sides.from.empty()) {
      cable.tier = fmt::format("uplink{}", hierarchy.height(sides.from.front()) + 1);
    } else {
      sideways.push_back(&cable);
    }
  }
  name_sideways_tiers(sideways);
}

std::vector<std::string> link_tiers(const Topology& topology) {
  std::vector<std::string> tiers(topology.links().size());
  if (is_wired(topology)) {
    add_wired_tiers(topology, tiers);
  } else {
    add_tree_tiers(topology, tiers);
  }
  for (const Host& host : topology.hosts()) {
    if (host.loopback != none) tiers[at(host.loopback)] = "loopback";
  }
  return tiers;
}

LinkClasses link_classes(const Topology& topology) {
  const std::vector<std::string> tiers = link_tiers(topology);
  LinkClasses classes{.of_link = std::vector(tiers.size(), none)};
  std::map<std::tuple<std::string, double, double>, int> positions;
  std::map<std::string, int> in_tier;
  for (LinkId id = 0; id < count_of(tiers); ++id) {
    const std::string& tier = tiers[at(id)];
    if (tier.empty() || tier == "loopback") continue;
    const LinkId cable = cable_behind(topology, id);
    const Link& link = topology.link(cable);
    const auto [entry, is_new] =
        positions.try_emplace({tier, link.bandwidth, link.latency}, count_of(classes.all));
    if (is_new) {
      const int nth = ++in_tier[tier];
      classes.all.push_back({tier, nth == 1 ? tier : fmt::format("{} #{}", tier, nth)});
    }
    classes.of_link[at(id)] = entry->second;
    if (cable == id) classes.all[at(entry->second)].links.push_back(id);
  }
  return classes;
}

}  // namespace mpitwin::topology
