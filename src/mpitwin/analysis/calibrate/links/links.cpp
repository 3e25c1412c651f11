#include "mpitwin/analysis/calibrate/links/links.hpp"

#include <algorithm>

#include "mpitwin/analysis/calibrate/links/fabric.hpp"
#include "mpitwin/analysis/calibrate/links/groups.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"

namespace mpitwin::calibrate {

GroupedTree::GroupedTree(topology::Topology& fitted, const std::vector<MeasuredRoute>& measured)
    : tree(fitted), hierarchy(fitted), routes(measured) {
  const auto join_group = [this](topology::LinkId id, topology::SwitchId above, int height) {
    const LinkGroup group{above, height, {tree.link(id).latency, tree.link(id).bandwidth}};
    group_of[id] = &groups.try_emplace({above, group.make()}, group).first->second;
  };
  for (const topology::Host& host : tree.hosts()) join_group(host.uplinks[0], host.parent, -1);
  for (topology::SwitchId id = 1; id < hierarchy.switch_count(); ++id)
    join_group(uplink(id), hierarchy.parent(id), hierarchy.height(id));
  for (const MeasuredRoute& route : routes) {
    for (LinkGroup* group : groups_on(route))
      group->carried = std::max(group->carried, route.values.bandwidth);
  }
}

std::vector<LinkGroup*> GroupedTree::groups_on(const MeasuredRoute& route) const {
  std::vector<LinkGroup*> crossed;
  for (const topology::Hop hop : tree.route(route.from, route.to)) {
    if (group_of.contains(hop.link)) crossed.push_back(group_of.at(hop.link));
  }
  return crossed;
}

void StandIns::add(const LinkGroup& measured) {
  by_make_.emplace(measured.make(), &measured);
  by_height_.emplace(measured.height, &measured);
}

const LinkGroup* StandIns::most_like(const LinkGroup& group) const {
  if (by_make_.contains(group.make())) return by_make_.at(group.make());
  return by_height_.contains(group.height) ? by_height_.at(group.height) : nullptr;
}

ClassedFabric::ClassedFabric(topology::Topology& fitted, const std::vector<MeasuredRoute>& measured)
    : fabric(fitted),
      routes(measured),
      was_adaptive(topology::is_adaptive(fitted)),
      stated_rate(fitted.bandwidth(fitted.route(measured.front().from, measured.front().to))),
      is_direct(topology::wiring_of(fitted).is_direct()),
      classes(topology::link_classes(fitted)) {
  topology::set_adaptive(fabric, false);
  for (const topology::LinkClass& each : classes.all)
    stated_links.push_back(fabric.link(each.links.front()));
}

std::vector<Trial::Flow> flows_of(const std::vector<MeasuredRoute>& routes) {
  return transformed(routes, [](const MeasuredRoute& route) {
    return Trial::Flow{route.from, route.to, route.values.bandwidth};
  });
}

void fit_sharing(topology::Link& link, const Throughput& measured) {
  if (measured.one_way == 0 || measured.duplex == 0) return;
  const bool shares = measured.duplex < 1.25 * measured.one_way;
  link.sharing = shares ? topology::Sharing::shared : topology::Sharing::split_duplex;
}

twin::UnmeasuredLinks fit_links(topology::Topology& platform,
                                const std::vector<MeasuredRoute>& routes, const Evidence& evidence,
                                std::optional<double> oversubscription,
                                std::vector<std::string>& notes) {
  if (!platform.is_tree()) {
    ClassedFabric classed(platform, routes);
    const bool is_adaptive = fit_capacities(classed, evidence, oversubscription, notes);
    fit_hop_costs(classed, notes);
    topology::set_adaptive(platform, is_adaptive);
    return std::move(classed.unmeasured);
  }
  GroupedTree grouped(platform, routes);
  fit_bandwidths(grouped, evidence, oversubscription, notes);
  fit_latencies(grouped, notes);
  return std::move(grouped.unmeasured);
}

}  // namespace mpitwin::calibrate
