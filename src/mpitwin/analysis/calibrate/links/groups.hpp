#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "mpitwin/analysis/calibrate/links/links.hpp"
#include "mpitwin/topology/hierarchy.hpp"

/// What the two halves of `fit_links` share.
namespace mpitwin::calibrate {

/// The links into one switch from children that are alike. One measured pair stands for them all.
struct LinkGroup {
  topology::SwitchId above = topology::none;
  /// Of the children; -1 for hosts.
  int height = 0;
  /// What the topology file says.
  twin::RouteValues stated;
  std::optional<double> latency;
  /// The highest rate that a pair reached across it; 0 if none crossed it.
  double carried = 0;

  /// Equal for groups that differ only in their switch.
  using Make = std::tuple<int, double, double>;
  Make make() const { return {height, stated.latency, stated.bandwidth}; }
};

/// A tree whose links are being fitted to some measured routes.
struct GroupedTree {
  GroupedTree(topology::Topology& fitted, const std::vector<MeasuredRoute>& measured);

  topology::LinkId uplink(topology::SwitchId id) const { return tree.switch_at(id).uplinks[0]; }
  std::vector<LinkGroup*> groups_on(const MeasuredRoute& route) const;

  topology::Topology& tree;
  const topology::Hierarchy hierarchy;
  const std::vector<MeasuredRoute>& routes;
  std::map<std::pair<topology::SwitchId, LinkGroup::Make>, LinkGroup> groups;
  /// Of every uplink of a host or switch.
  std::map<topology::LinkId, LinkGroup*> group_of;
  twin::UnmeasuredLinks unmeasured;
};

/// Measured groups, to stand in for the others.
class StandIns {
 public:
  void add(const LinkGroup& measured);
  /// At the same height, and best of the same make; null if there is none.
  const LinkGroup* most_like(const LinkGroup& group) const;

 private:
  std::map<LinkGroup::Make, const LinkGroup*> by_make_;
  std::map<int, const LinkGroup*> by_height_;
};

void fit_latencies(GroupedTree& grouped, std::vector<std::string>& notes);
void fit_bandwidths(GroupedTree& grouped, const Evidence& evidence,
                    std::optional<double> oversubscription, std::vector<std::string>& notes);

}  // namespace mpitwin::calibrate
