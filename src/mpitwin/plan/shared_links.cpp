#include "mpitwin/plan/shared_links.hpp"

#include <algorithm>

namespace mpitwin::plan {
namespace {

/// Asks `test` about the hops between any two of `hosts` until it says yes.
template <class Test>
bool any_hop_among(const topology::Topology& platform, const std::vector<topology::HostId>& hosts,
                   const Test& test) {
  // In a tree, the routes from and to any one host cover those between all the others.
  const std::size_t origins = platform.is_tree() ? 1 : hosts.size();
  for (std::size_t a = 0; a < origins; ++a) {
    for (std::size_t b = a + 1; b < hosts.size(); ++b) {
      if (std::ranges::any_of(platform.route(hosts[a], hosts[b]), test) ||
          std::ranges::any_of(platform.route(hosts[b], hosts[a]), test)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

bool share_a_link(const topology::Topology& platform, const std::vector<topology::HostId>& victims,
                  const std::vector<std::vector<topology::HostId>>& congestors) {
  std::vector<bool> carries_victims(2 * platform.links().size());
  const auto index = [](topology::Hop hop) { return 2 * at(hop.link) + (hop.down ? 1 : 0); };
  any_hop_among(platform, victims, [&](topology::Hop hop) {
    carries_victims[index(hop)] = platform.link(hop.link).sharing != topology::Sharing::fat_pipe;
    return false;
  });
  return std::ranges::any_of(congestors, [&](const std::vector<topology::HostId>& group) {
    return any_hop_among(platform, group,
                         [&](topology::Hop hop) -> bool { return carries_victims[index(hop)]; });
  });
}

}  // namespace mpitwin::plan
