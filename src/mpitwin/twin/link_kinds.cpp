#include "mpitwin/twin/link_kinds.hpp"

#include <map>
#include <tuple>

#include "mpitwin/topology/hierarchy.hpp"

namespace mpitwin::twin {
namespace {

std::vector<std::string> tiers_of_links(const topology::Topology& platform) {
  std::vector<std::string> tiers(platform.links().size());
  for (const topology::Host& host : platform.hosts()) {
    for (const topology::LinkId id : host.uplinks) tiers[at(id)] = "host";
    if (host.loopback != topology::none) tiers[at(host.loopback)] = "loopback";
  }
  const topology::Hierarchy hierarchy(platform);
  for (topology::SwitchId id = 0; id < hierarchy.switch_count(); ++id) {
    const topology::Switch& each = platform.switch_at(id);
    for (const topology::LinkId link : each.uplinks)
      tiers[at(link)] = "uplink" + std::to_string(hierarchy.height(id) + 1);
    if (each.backbone != topology::none) tiers[at(each.backbone)] = "backbone";
  }
  return tiers;
}

using LinkIdentity = std::tuple<std::string, float, float>;

/// Single precision hides what a file's units round away.
LinkIdentity link_identity(const std::string& tier, double bandwidth, double latency) {
  return {tier, static_cast<float>(bandwidth), static_cast<float>(latency)};
}

}  // namespace

std::vector<double> host_bandwidth_below(const topology::Topology& platform) {
  std::vector<double> below(platform.switches().size());
  for (const topology::Host& host : platform.hosts()) {
    if (!host.uplinks.empty()) below[at(host.parent)] += platform.link(host.uplinks[0]).bandwidth;
  }
  for (topology::SwitchId id = count_of(below) - 1; id > 0; --id)
    below[at(platform.switch_at(id).parent)] += below[at(id)];
  return below;
}

std::vector<LinkKind> list_link_kinds(const topology::Topology& tree,
                                      const UnmeasuredLinks& unmeasured) {
  std::set<topology::LinkId> bandwidths = unmeasured.bandwidths;
  const std::vector<double> below = host_bandwidth_below(tree);
  for (topology::SwitchId id = 0; id < count_of(below); ++id) {
    const topology::LinkId backbone = tree.switch_at(id).backbone;
    if (backbone == topology::none) continue;
    const topology::Link& link = tree.link(backbone);
    if (link.sharing != topology::Sharing::fat_pipe && link.bandwidth < below[at(id)])
      bandwidths.insert(backbone);
  }

  std::vector<LinkKind> kinds;
  std::map<LinkIdentity, std::size_t> positions;
  const std::vector<std::string> tiers = tiers_of_links(tree);
  for (topology::LinkId id = 0; id < count_of(tiers); ++id) {
    const std::string& tier = tiers[at(id)];
    if (tier.empty()) continue;
    const topology::Link& link = tree.link(id);
    const auto [entry, is_new] =
        positions.emplace(link_identity(tier, link.bandwidth, link.latency), kinds.size());
    if (is_new) kinds.push_back({tier, link.bandwidth, link.latency, true, true});
    kinds[entry->second].bandwidth_measured &= !bandwidths.contains(id);
    kinds[entry->second].latency_measured &= !unmeasured.latencies.contains(id);
  }
  return kinds;
}

std::vector<const LinkKind*> kinds_of_links(const std::vector<LinkKind>& kinds,
                                            const topology::Topology& platform) {
  std::map<LinkIdentity, const LinkKind*> known;
  for (const LinkKind& kind : kinds)
    known.emplace(link_identity(kind.tier, kind.bandwidth, kind.latency), &kind);
  const std::vector<std::string> tiers = tiers_of_links(platform);
  std::vector<const LinkKind*> found(tiers.size());
  for (topology::LinkId id = 0; id < count_of(tiers); ++id) {
    const topology::Link& link = platform.link(id);
    const auto entry = known.find(link_identity(tiers[at(id)], link.bandwidth, link.latency));
    if (entry != known.end()) found[at(id)] = entry->second;
  }
  return found;
}

}  // namespace mpitwin::twin
