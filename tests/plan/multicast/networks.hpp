#pragma once

#include <numeric>
#include <vector>

#include "mpitwin/plan/multicast/network.hpp"
#include "mpitwin/topology/generate.hpp"

namespace mpitwin::test {

/// Rank i runs on host `host_of_rank[i]` of `platform`; by default on host i.
inline plan::MulticastNetwork multicast_network(
    const topology::Topology& platform, std::vector<int> host_of_rank = {},
    const plan::MulticastTransport& transport = plan::MulticastTransport::fluid()) {
  std::vector<std::string> names;
  names.reserve(platform.hosts().size());
  for (const topology::Host& host : platform.hosts()) names.push_back(host.name);
  if (host_of_rank.empty()) {
    host_of_rank.resize(names.size());
    std::iota(host_of_rank.begin(), host_of_rank.end(), 0);
  }
  return {&platform, names, host_of_rank, transport};
}

}  // namespace mpitwin::test
