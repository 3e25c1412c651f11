#include "mpitwin/twin/upgrade.hpp"

#include <algorithm>

#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::twin {
namespace {

/// A ping-pong that names no switch went into the first level.
std::vector<Bytes> sizes_fitted_at(const Twin& twin, const Level& level) {
  std::set<Bytes> sizes;
  for (const results::Key& key : twin.fitted) {
    const bool is_unplaced = key.kernel == kernel_name::ping_pong && key.level != Level::on_node;
    if (key.metric == metric::one_way_time &&
        (key.level == level.name || (is_unplaced && &level == twin.levels.data()))) {
      sizes.insert(key.bytes);
    }
  }
  if (sizes.empty()) sizes = {twin.smallest_size, twin.largest_size};
  return {sizes.begin(), sizes.end()};
}

UnmeasuredLinks links_without_series(const Twin& twin, const topology::Topology& platform,
                                     bool has_on_node) {
  const topology::Hierarchy hierarchy(platform);
  bool left_a_host = false;
  std::set<int> saturated_heights;
  for (const results::Key& key : twin.fitted) {
    left_a_host |= key.metric == metric::one_way_time && key.level != Level::on_node;
    if (key.kernel != kernel_name::saturation || key.variant != "uplink") continue;
    if (const auto id = platform.find_switch(key.level))
      saturated_heights.insert(hierarchy.height(*id));
  }
  std::set<int> timed_heights;
  for (const Level& level : twin.levels) timed_heights.insert(level.height);

  UnmeasuredLinks links;
  for (const topology::Host& host : platform.hosts()) {
    if (!left_a_host) links.latencies.insert(host.uplinks.begin(), host.uplinks.end());
    if (!has_on_node) links.latencies.insert(host.loopback);
  }
  links.bandwidths = links.latencies;
  for (topology::SwitchId id = 1; id < hierarchy.switch_count(); ++id) {
    const std::vector<topology::LinkId>& uplinks = platform.switch_at(id).uplinks;
    if (!saturated_heights.contains(hierarchy.height(id)))
      links.bandwidths.insert(uplinks.begin(), uplinks.end());
    if (!left_a_host || !timed_heights.contains(hierarchy.height(hierarchy.parent(id))))
      links.latencies.insert(uplinks.begin(), uplinks.end());
  }
  return links;
}

}  // namespace

void infer_coverage(Twin& twin, const topology::Topology& platform) {
  for (Level& level : twin.levels) level.sizes = sizes_fitted_at(twin, level);
  const bool has_on_node = std::ranges::count(twin.levels, Level::on_node, &Level::name) > 0;
  twin.most_ranks_per_host = has_on_node ? 2 : 1;
  const auto widest = std::ranges::max_element(twin.fitted, {}, &results::Key::ranks);
  const int ranks = widest == twin.fitted.end() ? 0 : widest->ranks;
  twin.most_hosts = std::max(2, ranks / twin.most_ranks_per_host);
  twin.links = list_link_kinds(platform, links_without_series(twin, platform, has_on_node));
}

void upgrade_twin(topology::Topology& platform, const std::string& file) {
  const std::optional<Twin> twin = read_twin(platform, file);
  if (!twin || platform.props.at(std::string(twin_marker)) != "1") return;
  write_twin(*twin, platform);
  // Format 1 gave a host a core for each rank that was measured on it, though it may have more.
  for (topology::HostId id = 0; id < count_of(platform.hosts()); ++id) {
    int& cores = platform.host(id).cores;
    if (cores <= twin->most_ranks) cores = 1;
  }
}

}  // namespace mpitwin::twin
