#pragma once

#include <initializer_list>
#include <vector>

#include "mpitwin/base/random.hpp"
#include "mpitwin/topology/topology.hpp"

namespace mpitwin::validation {

/// Racks of hosts, some of them in pods, under one core switch.
struct Blueprint {
  /// Of a host's link; every link has this latency.
  double bandwidth = 0;
  double latency = 0;
  std::vector<int> rack_of_host;
  std::vector<double> rack_uplinks;
  /// -1 for a rack that hangs directly on the core.
  std::vector<int> pod_of_rack;
  std::vector<double> pod_uplinks;
};

/// 16 to 128 hosts in even or uneven racks, oversubscribed up to 8:1.
Blueprint draw_blueprint(Random& random);

/// A link has the name of the host or switch below it, after "to-".
topology::Topology build(const Blueprint& blueprint);

/// Moves each link's bandwidth and latency off its rating, by up to the fraction `spread`.
void vary_links(topology::Topology& cluster, double spread, Random& random);

/// Makes every message take its links' time, times a log-normal factor of this deviation.
void add_message_noise(topology::Topology& cluster, const Blueprint& blueprint, double deviation);

template <class Item>
Item one_of(Random& random, std::initializer_list<Item> items) {
  return items.begin()[random.below(items.size())];
}

}  // namespace mpitwin::validation
