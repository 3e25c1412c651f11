#include "mpitwin/topology/hierarchy.hpp"

#include <algorithm>

namespace mpitwin::topology {

Hierarchy::Hierarchy(const Topology& topology) : nodes_(topology.switches().size()) {
  for (SwitchId id = root + 1; id < switch_count(); ++id) {
    const SwitchId above = topology.switch_at(id).parent;
    nodes_[at(id)].parent = above;
    nodes_[at(id)].depth = depth(above) + 1;
    nodes_[at(above)].children.push_back(id);
  }
  for (SwitchId id = switch_count() - 1; id > root; --id)
    nodes_[at(parent(id))].height = std::max(height(parent(id)), height(id) + 1);
  for (const Host& host : topology.hosts()) {
    if (hosts_at(host.parent).empty()) leaves_.push_back(host.parent);
    nodes_[at(host.parent)].hosts.push_back(host_count());
    leaf_of_.push_back(host.parent);
  }
}

std::vector<HostId> Hierarchy::hosts_under(SwitchId id) const {
  std::vector<HostId> hosts;
  std::vector<SwitchId> pending{id};
  while (!pending.empty()) {
    const Node& node = nodes_[at(pending.back())];
    pending.pop_back();
    hosts.insert(hosts.end(), node.hosts.begin(), node.hosts.end());
    pending.insert(pending.end(), node.children.rbegin(), node.children.rend());
  }
  return hosts;
}

SwitchId Hierarchy::lowest_common_switch(HostId a, HostId b) const {
  SwitchId one = leaf_of(a);
  SwitchId other = leaf_of(b);
  while (one != other) {
    SwitchId& lower = one > other ? one : other;
    lower = parent(lower);
  }
  return one;
}

bool Hierarchy::is_under(HostId host, SwitchId id) const {
  SwitchId above = leaf_of(host);
  while (above > id) above = parent(above);
  return above == id;
}

SwitchId Hierarchy::child_towards(SwitchId id, HostId host) const {
  SwitchId child = none;
  for (SwitchId above = leaf_of(host); above > id; above = parent(above)) child = above;
  return child;
}

}  // namespace mpitwin::topology
