#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/analysis/calibrate/links/links.hpp"
#include "mpitwin/topology/mesh/wiring.hpp"

/// What the two halves of `fit_links` share for a network that is no tree.
namespace mpitwin::calibrate {

/// A fabric whose classes of links are being fitted to some measured routes.
struct ClassedFabric {
  ClassedFabric(topology::Topology& fitted, const std::vector<MeasuredRoute>& measured);

  const topology::Link& stated(int id) const { return stated_links[at(id)]; }
  bool is_of_hosts(int id) const { return classes.all[at(id)].tier == topology::host_tier; }
  int class_count() const { return count_of(classes.all); }

  /// It is routed statically until the routing is known.
  topology::Topology& fabric;
  const std::vector<MeasuredRoute>& routes;
  const bool was_adaptive;
  /// What the topology, as it was routed, gives the first of `routes`.
  const double stated_rate;
  const bool is_direct;
  const topology::LinkClasses classes;
  /// What the topology says of each class.
  std::vector<topology::Link> stated_links;
  twin::UnmeasuredLinks unmeasured;
};

void fit_hop_costs(ClassedFabric& classed, std::vector<std::string>& notes);
/// Returns whether the routing is adaptive.
bool fit_capacities(ClassedFabric& classed, const Evidence& evidence,
                    std::optional<double> oversubscription, std::vector<std::string>& notes);

}  // namespace mpitwin::calibrate
