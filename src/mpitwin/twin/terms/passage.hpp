#pragma once

#include <span>

#include "mpitwin/twin/twin.hpp"

namespace mpitwin::twin {

/// One direction of a cable. The simulator's own object tells it from the others.
struct CrossedLink {
  const void* identity = nullptr;
  double bandwidth = 0;
};

/// A message as it enters the network, after its sender's overhead.
struct Message {
  topology::HostId from = 0;
  topology::HostId to = 0;
  double bytes = 0;
  double now = 0;
  RouteValues route;
  std::span<const CrossedLink> links;
  /// It cannot overtake earlier ones, as between two hosts that run one rank each.
  bool in_order = false;
  /// So many like it enter at once.
  double copies = 1;
  /// A collective's correction, on all its costs.
  double stretch = 1;
};

/// First the message waits, then it shares its links for what would take `transfer` alone.
struct Passage {
  double wait = 0;
  double transfer = 0;

  double time() const { return wait + transfer; }
};

}  // namespace mpitwin::twin
