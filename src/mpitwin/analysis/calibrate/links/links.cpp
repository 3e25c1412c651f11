#include "mpitwin/analysis/calibrate/links/links.hpp"

#include <algorithm>

#include "mpitwin/analysis/calibrate/links/groups.hpp"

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

twin::UnmeasuredLinks fit_links(topology::Topology& tree, const std::vector<MeasuredRoute>& routes,
                                const Evidence& evidence, std::optional<double> oversubscription,
                                std::vector<std::string>& notes) {
  GroupedTree grouped(tree, routes);
  fit_bandwidths(grouped, evidence, oversubscription, notes);
  fit_latencies(grouped, notes);
  return std::move(grouped.unmeasured);
}

}  // namespace mpitwin::calibrate
