#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::topology {

/// The real switches and cables of a network that is no tree. One switch of the hierarchy may stand
/// for several of these, such as all spines, or for none, such as a dragonfly's group.
struct Wiring {
  /// A host's id, or `host_count` and a position in `switches`.
  using Node = int;

  struct Box {
    std::string name;
    /// The switch of the hierarchy that it is part of.
    SwitchId group = none;
  };

  /// Its link's upward half runs from `from` to `to`.
  struct Cable {
    Node from = none;
    Node to = none;
    LinkId link = none;
    /// See `link_tiers`.
    std::string tier;
    /// Equal for the cables of a torus that cross the same plane.
    int plane = none;
    bool has_failed = false;
  };

  int node_count() const { return host_count + count_of(switches); }
  bool is_host(Node node) const { return node < host_count; }
  const Box& box(Node node) const { return switches[at(node - host_count)]; }
  const std::string& name_of(const Topology& topology, Node node) const {
    return is_host(node) ? topology.host(node).name : box(node).name;
  }
  /// Hosts are cabled to each other, as in a torus.
  bool is_direct() const;

  int host_count = 0;
  std::vector<Box> switches;
  std::vector<Cable> cables;
};

/// A routing that knows its cables.
class WiredRouting : public Routing {
 public:
  virtual Wiring wiring(const Topology& topology) const = 0;
};

/// False for a tree, and for SimGrid zones that are no single fat tree, torus or dragonfly.
bool is_wired(const Topology& topology);
/// `topology` must be wired.
Wiring wiring_of(const Topology& topology);

/// What a cable leaves at each of its ends, from the inside out: a host, as its id less the number
/// of hosts, and switches of the hierarchy. A cable to a switch above leaves nothing at that end.
struct Sides {
  std::vector<int> from;
  std::vector<int> to;
};
Sides sides_of(const Wiring::Cable& cable, const Wiring& wiring, const Topology& topology);

/// Makes each working cable an uplink of all that it leaves.
void assign_uplinks(const Wiring& wiring, Topology& topology);

/// Gives the cables of a plain graph their tiers, and turns those between tiers upwards.
void name_tiers(Wiring& wiring, const Topology& topology);

/// Each link's place in the network: "host", "uplink1", "uplink2" and so on from the leaves up;
/// "local1", "local2" and "global" between switches side by side; a torus's "dimension1" and so on;
/// "backbone", "limiter" or "loopback". Empty for a link that no route crosses.
std::vector<std::string> link_tiers(const Topology& topology);

/// The links of one tier that have the same values, and so are taken to be alike.
struct LinkClass {
  std::string tier;
  /// The tier, and a number if it has several classes.
  std::string name;
  std::vector<LinkId> links;
};
struct LinkClasses {
  std::vector<LinkClass> all;
  /// By link; `none` for loopbacks, and links without a tier.
  std::vector<int> of_link;
};
LinkClasses link_classes(const Topology& topology);

inline constexpr std::string_view host_tier = "host";

}  // namespace mpitwin::topology
