#include "mpitwin/twin/link_kinds.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/reshape.hpp"

namespace mpitwin::twin {
namespace {

/// The last part is a link's own lower bound, or -1.
using LinkIdentity = std::tuple<std::string, float, float, float>;

/// Single precision hides what a file's units round away.
LinkIdentity link_identity(const std::string& tier, double bandwidth, double latency,
                           double bound) {
  return {tier, static_cast<float>(bandwidth), static_cast<float>(latency),
          static_cast<float>(bound)};
}

LinkIdentity link_identity(const std::string& tier, const topology::Link& link) {
  const auto bound = link.props.find(at_least_prop);
  return link_identity(tier, link.bandwidth, link.latency,
                       bound == link.props.end() ? -1 : parse_number(bound->second).value_or(-1));
}

}  // namespace

std::vector<double> host_bandwidth_below(const topology::Topology& platform) {
  std::vector<double> below(platform.switches().size());
  for (const topology::Host& host : platform.hosts()) {
    if (!host.uplinks.empty())
      below[at(host.parent)] += topology::capacity_of(platform, host.uplinks);
  }
  for (topology::SwitchId id = count_of(below) - 1; id > 0; --id)
    below[at(platform.switch_at(id).parent)] += below[at(id)];
  return below;
}

std::vector<LinkKind> list_link_kinds(const topology::Topology& platform,
                                      const UnmeasuredLinks& unmeasured) {
  std::set<topology::LinkId> bandwidths = unmeasured.bandwidths;
  const std::vector<double> below = host_bandwidth_below(platform);
  for (topology::SwitchId id = 0; id < count_of(below); ++id) {
    const topology::LinkId backbone = platform.switch_at(id).backbone;
    if (backbone == topology::none) continue;
    const topology::Link& link = platform.link(backbone);
    if (link.sharing != topology::Sharing::fat_pipe && link.bandwidth < below[at(id)])
      bandwidths.insert(backbone);
  }

  std::vector<LinkKind> kinds;
  std::map<LinkIdentity, std::size_t> positions;
  const std::vector<std::string> tiers = topology::link_tiers(platform);
  for (topology::LinkId id = 0; id < count_of(tiers); ++id) {
    const std::string& tier = tiers[at(id)];
    if (tier.empty() || topology::cable_behind(platform, id) != id) continue;
    const topology::Link& link = platform.link(id);
    const auto [entry, is_new] = positions.emplace(link_identity(tier, link), kinds.size());
    if (is_new) kinds.push_back({tier, link.bandwidth, link.latency, true, true});
    LinkKind& kind = kinds[entry->second];
    kind.latency_measured &= !unmeasured.latencies.contains(id);
    if (!bandwidths.contains(id)) continue;
    const double bound = unmeasured.at_least.contains(id) ? unmeasured.at_least.at(id) : 0;
    kind.at_least = kind.bandwidth_measured ? bound : std::min(kind.at_least, bound);
    kind.bandwidth_measured = false;
  }
  return kinds;
}

std::vector<const LinkKind*> kinds_of_links(const std::vector<LinkKind>& kinds,
                                            const topology::Topology& platform) {
  std::map<LinkIdentity, const LinkKind*> known;
  for (const LinkKind& kind : kinds) {
    const LinkKind*& plain = known[link_identity(kind.tier, kind.bandwidth, kind.latency, -1)];
    if (plain == nullptr || kind.bandwidth_measured) plain = &kind;
    if (!kind.bandwidth_measured)
      known.emplace(link_identity(kind.tier, kind.bandwidth, kind.latency, kind.at_least), &kind);
  }
  const std::vector<std::string> tiers = topology::link_tiers(platform);
  std::vector<const LinkKind*> found(tiers.size());
  for (topology::LinkId id = 0; id < count_of(tiers); ++id) {
    const auto entry = known.find(
        link_identity(tiers[at(id)], platform.link(topology::cable_behind(platform, id))));
    if (entry != known.end()) found[at(id)] = entry->second;
  }
  return found;
}

}  // namespace mpitwin::twin
