#pragma once

#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

/// Regular clusters. Hosts are named node-0, node-1 and so on. Each function throws InputError for
/// a shape that cannot be built.
namespace mpitwin::topology {

struct LinkValues {
  double bandwidth = 0;
  double latency = 0;
};

/// What links get where a file or a caller says nothing: 100 Gbit/s, and shared memory.
inline constexpr LinkValues assumed_link{.bandwidth = 12.5e9, .latency = 1e-6};
inline constexpr LinkValues assumed_loopback{.bandwidth = 20e9, .latency = 2e-7};

struct Hardware {
  LinkValues link = assumed_link;
  LinkValues loopback = assumed_loopback;
  int cores = 1;
  double speed = 1e9;
};

/// Hosts under the one switch "switch".
Topology flat(int hosts, const Hardware& hardware = {});

/// Switches rack-0, rack-1 and so on under the switch "core".
Topology racks(int rack_count, int hosts_per_rack, const Hardware& hardware = {},
               LinkValues uplink = assumed_link);

/// One level of a fat tree, from the hosts up: each of its switches has `children` below it, each
/// of those has `parents` on this level, and `cables` join each such pair.
struct FatTreeLevel {
  int children = 1;
  int parents = 1;
  int cables = 1;
};
Topology fat_tree(const std::vector<FatTreeLevel>& levels, const Hardware& hardware = {});

Topology torus(const std::vector<int>& dimensions, const Hardware& hardware = {});

/// Groups of chassis of routers of hosts, with so many cables between two of each.
struct Dragonfly {
  int groups = 1;
  int chassis = 1;
  int routers = 1;
  int hosts = 1;
  int group_cables = 1;
  int chassis_cables = 1;
  int router_cables = 1;
};
Topology dragonfly(const Dragonfly& size, const Hardware& hardware = {});

}  // namespace mpitwin::topology
