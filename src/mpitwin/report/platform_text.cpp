#include "mpitwin/report/platform_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/tabular.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::report {
namespace {

std::string counted(int count, const char* one, const char* many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string sharing_text(const topology::Link& link, topology::Hop hop) {
  if (link.sharing == topology::Sharing::split_duplex)
    return hop.down ? "duplex, down" : "duplex, up";
  return link.sharing == topology::Sharing::shared ? "shared" : "fat pipe";
}

/// The tier of each cable and its two ends, and the pools that it is part of.
std::string fabric_path(const topology::Topology& fabric, topology::HostId from,
                        topology::HostId to) {
  const topology::Wiring wiring = topology::wiring_of(fabric);
  std::string text = "cables:";
  topology::Wiring::Node here = from;
  for (const topology::Hop hop : topology::static_route(fabric, from, to)) {
    const auto cable = std::ranges::find(wiring.cables, hop.link, &topology::Wiring::Cable::link);
    if (cable == wiring.cables.end()) continue;
    const bool is_backwards = hop.down || (cable->to == here && cable->from != here);
    here = is_backwards ? cable->from : cable->to;
    text += fmt::format("\n  {}--{} ({})",
                        wiring.name_of(fabric, is_backwards ? cable->to : cable->from),
                        wiring.name_of(fabric, here), cable->tier);
  }
  return text + (topology::is_adaptive(fabric) ? "\nor any beside them, since routing is adaptive\n"
                                               : "\n");
}

bool has_stock_tables(const topology::Topology& cluster) {
  return std::ranges::any_of(cluster.config, [](const auto& option) {
    return (option.first.ends_with("-factor") && option.second != "0:1" && option.second != "1") ||
           option.first.starts_with("smpi/o");
  });
}

}  // namespace

std::string summary(const topology::Topology& cluster) {
  const topology::Hierarchy hierarchy(cluster);
  if (topology::is_wired(cluster)) {
    const topology::Wiring wiring = topology::wiring_of(cluster);
    const auto failed =
        std::ranges::count(wiring.cables, true, &topology::Wiring::Cable::has_failed);
    return fmt::format("{}, {}, {}{}, {} routing", counted(wiring.host_count, "host", "hosts"),
                       counted(count_of(wiring.switches), "switch", "switches"),
                       counted(count_of(wiring.cables), "cable", "cables"),
                       failed > 0 ? fmt::format(" ({} failed)", failed) : "",
                       topology::is_adaptive(cluster) ? "adaptive" : "static");
  }
  return fmt::format("{}, {} on {}{}", counted(hierarchy.host_count(), "host", "hosts"),
                     counted(hierarchy.switch_count(), "switch", "switches"),
                     counted(hierarchy.height(topology::Hierarchy::root) + 1, "level", "levels"),
                     cluster.is_tree() ? "" : ", not routed as a tree");
}

std::optional<std::string> fault_in_twin(const topology::Topology& cluster) {
  try {
    twin::read_terms(cluster);
  } catch (const InputError& error) {
    return error.what();
  }
  return std::nullopt;
}

std::string describe_route(const topology::Topology& cluster, topology::HostId from,
                           topology::HostId to, const std::vector<Bytes>& sizes) {
  const topology::Route route = cluster.route(from, to);
  if (route.empty())
    return "no link: the host has no loopback, so SimGrid cannot run two ranks on it\n";
  std::vector<Row> rows{{"link", "bandwidth", "latency", "sharing"}};
  for (const topology::Hop hop : route) {
    const topology::Link& link = cluster.link(hop.link);
    rows.push_back({link.name, format_rate(link.bandwidth), format_seconds(link.latency),
                    sharing_text(link, hop)});
  }
  rows.push_back({"in all", format_rate(cluster.bandwidth(route)),
                  format_seconds(cluster.latency(route)), ""});
  std::string text = to_aligned_text(rows) + "\n";
  if (from != to) {
    if (topology::is_wired(cluster)) text += fabric_path(cluster, from, to);
    text += fmt::format(
        "lowest common switch: {}\n",
        cluster.switch_at(topology::Hierarchy(cluster).lowest_common_switch(from, to)).name);
  }

  const std::optional<twin::Twin> twin = twin::read_twin(cluster);
  const twin::LevelMap levels(twin.value_or(twin::Twin{}), cluster);
  for (const Bytes bytes : sizes) {
    text += fmt::format(
        "predicted time of {}: {}\n", format_bytes(bytes),
        format_seconds(
            twin::message_cost(levels, cluster, from, to, static_cast<double>(bytes)).time));
  }
  if (!twin && has_stock_tables(cluster))
    text +=
        "These times leave out the factors and overheads in the file's <config>; a ping_pong run "
        "has them.\n";
  return text;
}

}  // namespace mpitwin::report
