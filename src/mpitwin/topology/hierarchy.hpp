#pragma once

#include <vector>

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::topology {

/// A topology's tree of switches, to be walked in either direction. It keeps no reference to it.
/// A switch may have both hosts and switches below it, and leaves may lie at unequal depths.
class Hierarchy {
 public:
  static constexpr SwitchId root = 0;

  Hierarchy() = default;
  explicit Hierarchy(const Topology& topology);

  int switch_count() const { return count_of(nodes_); }
  int host_count() const { return count_of(leaf_of_); }

  /// `none` for the root. A parent's id is smaller than its children's.
  SwitchId parent(SwitchId id) const { return nodes_[at(id)].parent; }
  const std::vector<SwitchId>& children(SwitchId id) const { return nodes_[at(id)].children; }
  /// The hosts that are cabled to this very switch.
  const std::vector<HostId>& hosts_at(SwitchId id) const { return nodes_[at(id)].hosts; }
  /// All hosts below it, each switch's own together: the order for a heat map or a chain.
  std::vector<HostId> hosts_under(SwitchId id) const;
  /// The root's is 0.
  int depth(SwitchId id) const { return nodes_[at(id)].depth; }
  /// The longest way down to a switch with none below it, whose height is 0.
  int height(SwitchId id) const { return nodes_[at(id)].height; }

  SwitchId leaf_of(HostId host) const { return leaf_of_[at(host)]; }
  /// The switches that have hosts, in the order of their first host.
  const std::vector<SwitchId>& leaves() const { return leaves_; }
  SwitchId lowest_common_switch(HostId a, HostId b) const;
  bool is_under(HostId host, SwitchId id) const;
  /// The child of `id` that `host` lies under, or `none` if it is cabled to `id` itself.
  SwitchId child_towards(SwitchId id, HostId host) const;

 private:
  struct Node {
    SwitchId parent = none;
    int depth = 0;
    int height = 0;
    std::vector<SwitchId> children;
    std::vector<HostId> hosts;
  };

  std::vector<Node> nodes_;
  std::vector<SwitchId> leaf_of_;
  std::vector<SwitchId> leaves_;
};

}  // namespace mpitwin::topology
