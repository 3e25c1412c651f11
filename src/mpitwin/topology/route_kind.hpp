#pragma once

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::topology {

/// What a topology says about the way between two hosts, averaged over both directions. Pairs
/// under one switch with the same kind of route are expected to behave alike.
struct RouteKind {
  int links = 0;
  double latency = 0;
  /// Of the narrowest link.
  double seconds_per_byte = 0;

  bool operator==(const RouteKind&) const = default;
};

RouteKind kind_of_route(const Topology& platform, HostId a, HostId b);

/// The larger relative difference of the two values, and 1 more for each further link.
double difference(const RouteKind& a, const RouteKind& b);

}  // namespace mpitwin::topology
