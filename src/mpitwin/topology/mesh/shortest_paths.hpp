#pragma once

#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "mpitwin/topology/mesh/wiring.hpp"

namespace mpitwin::topology {

/// Static routes over the working cables of any graph. They have the fewest hops, and where there
/// is a choice the receiver's number makes it, as in a fat tree's d-mod-k.
class ShortestPaths {
 public:
  explicit ShortestPaths(const Wiring& wiring);

  /// Throws InputError if there is none.
  Route route(const Topology& topology, HostId from, HostId to) const;

 private:
  /// The cables from a node to one of its neighbours.
  struct Port {
    Wiring::Node peer = none;
    std::vector<Hop> cables;
  };
  /// By position among the nodes that pass messages on.
  using Distances = std::vector<int>;

  void add_port(Wiring::Node node, Wiring::Node peer, Hop hop);
  const Distances& distances_to(HostId host) const;

  /// Only those that lead to a node which passes messages on.
  std::vector<std::vector<Port>> ports_;
  /// By node: its position in `Distances`, or `none`.
  std::vector<int> relay_;
  int relays_ = 0;
  /// By host. Those of one switch follow each other, and service hosts on upper switches come last.
  std::vector<int> numbers_;

  /// By the host or, if it has just one, its switch.
  mutable std::unordered_map<Wiring::Node, Distances> distances_;
  mutable std::mutex guard_;
};

}  // namespace mpitwin::topology
