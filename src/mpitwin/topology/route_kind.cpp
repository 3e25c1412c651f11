#include "mpitwin/topology/route_kind.hpp"

#include <algorithm>
#include <cmath>

namespace mpitwin::topology {

RouteKind kind_of_route(const Topology& platform, HostId a, HostId b) {
  const Route there = platform.route(a, b);
  const Route back = platform.route(b, a);
  return {std::max(count_of(there), count_of(back)),
          (platform.latency(there) + platform.latency(back)) / 2,
          (1 / platform.bandwidth(there) + 1 / platform.bandwidth(back)) / 2};
}

double difference(const RouteKind& a, const RouteKind& b) {
  const auto apart = [](double x, double y) {
    return x == y ? 0 : std::abs(x - y) / std::max(x, y);
  };
  return std::abs(a.links - b.links) +
         std::max(apart(a.latency, b.latency), apart(a.seconds_per_byte, b.seconds_per_byte));
}

}  // namespace mpitwin::topology
