#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/topology/findings.hpp"
#include "mpitwin/topology/topology.hpp"

namespace mpitwin::topology {

inline constexpr int most_cables = 4 * limits::hosts;

/// Hosts, switches and cables as a file describes them: any graph. Every reader builds one, and
/// `arrange` finds the hierarchy in it.
struct Fabric {
  /// A position in `devices`.
  using Node = int;

  struct Device {
    std::string name;
    /// `none` for a switch.
    HostId host = none;
    std::size_t line = 0;
    /// A point between two links rather than a switch of the file's: it is kept only where the
    /// network branches.
    bool is_implied = false;
    LinkId backbone = none;
    Props props;
  };

  struct Cable {
    Node from = none;
    Node to = none;
    /// In the direction `from` to `to`.
    Route links;
    std::size_t line = 0;
    /// Whether it means anything that the file wrote `from` first.
    bool has_direction = true;
    /// The links lie side by side rather than in a row.
    bool is_parallel = false;
    /// The name for a switch that turns out to lie halfway along it.
    std::string middle = "root";
  };

  Node add(Device device);
  Node add_switch(std::string name, std::size_t line = 0);
  Node add_host(const Topology& topology, HostId id, std::size_t line = 0);
  void connect(Node from, Node to, Route links, std::size_t line = 0);
  void connect_parallel(Node lower, Node upper, Route links);

  bool is_host(Node node) const { return devices[at(node)].host != none; }
  const std::string& name_of(Node node) const { return devices[at(node)].name; }

  std::vector<Device> devices;
  std::vector<Cable> cables;
  /// Every cable runs from a child to a parent. Otherwise the levels are worked out.
  bool is_directed = false;
  /// The root of an undirected tree, if the file tells.
  Node root = none;
  /// Whether parts that no cable joins are the format's normal way to describe a cluster.
  bool may_be_disjoint = false;
  /// Whether a cycle that is not parallel uplinks is an error rather than a way to cable a cluster.
  bool must_have_levels = false;
  /// Makes up the link from a part that no cable joins to the switch that is assumed above it.
  std::function<LinkId()> assume_link;
};

/// Reports the names that XML, SVG or a launcher's host file could not hold.
void check_names(const Fabric& fabric, Findings& findings);

/// Adds the switches to `topology`, which holds the fabric's hosts and links, and sets the hosts'
/// parents and uplinks. Switches that lie side by side over the same hosts become one. Returns
/// whether the fabric is a tree; if not, uplinks are parallel.
/// `groups` gets the switch that each device has become a part of, or `none`.
bool arrange(Fabric fabric, Topology& topology, Findings& findings,
             std::vector<SwitchId>* groups = nullptr);

/// A level for each device: 0 for hosts, and above that of its children for a switch. In a tree
/// this may add implied switches. Switches that lead to no host get `none`.
std::vector<int> levels_of(Fabric& fabric, Findings& findings);

/// The same for an undirected fabric that is no tree.
std::vector<int> mesh_levels(const Fabric& fabric);

}  // namespace mpitwin::topology
