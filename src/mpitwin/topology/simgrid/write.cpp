#include "mpitwin/topology/write.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>
#include <unordered_set>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/simgrid/stored_mesh.hpp"
#include "mpitwin/topology/simgrid/values.hpp"
#include "mpitwin/topology/simgrid/zones.hpp"

namespace mpitwin::topology {
namespace {

using Xml = pugi::xml_node;

Xml add_element(Xml parent, const char* tag, const Attributes& attributes,
                const Props& props = {}) {
  Xml element = parent.append_child(tag);
  for (const auto& [name, value] : attributes)
    element.append_attribute(std::string(name).c_str()) = value.c_str();
  for (const auto& [id, value] : props)
    add_element(element, "prop", {{"id", id}, {"value", value}});
  return element;
}

class PlatformWriter {
 public:
  explicit PlatformWriter(const Topology& topology) : topology_(topology), hierarchy_(topology) {}

  void write(Xml platform) const {
    Props config = topology_.config;
    config.merge(exact_config());
    // The first host computes as fast as the simulating machine. SimGrid assumes 20,000 flop/s.
    if (!topology_.hosts().empty())
      config.emplace("smpi/host-speed", speed_text(topology_.host(0).speed));
    config.merge(stand_ins());
    add_element(platform, "config", {}, config);
    const Xml outer = add_zone(platform, zone_names::platform, "Full", outer_props());
    if (fits_nested_zones()) {
      write_links(add_zone(outer, zone_names::links, "None", {}), true);
      write_switch(outer, Hierarchy::root);
    } else if (const auto cluster = cluster_attributes(topology_)) {
      add_element(outer, "cluster", *cluster, topology_.host(0).props);
    } else {
      write_table(outer);
    }
  }

 private:
  /// SimGrid refuses a route without links; this one stands in.
  static constexpr std::string_view free_link = "mpitwin:free";

  static Xml add_zone(Xml outer, std::string_view name, const char* routing, const Props& props) {
    return add_element(outer, "zone", {{"id", std::string(name)}, {"routing", routing}}, props);
  }

  /// The topology's own choice of algorithms stands.
  Props stand_ins() const {
    Props options = stand_in_options();
    std::erase_if(options, [&config = topology_.config](const auto& option) {
      return config.contains(option.first) || config.contains("smpi/coll-selector");
    });
    return options;
  }

  Props outer_props() const {
    std::vector<std::string> assumed;
    if (topology_.bandwidths_assumed) assumed.emplace_back("bandwidths");
    if (topology_.latencies_assumed) assumed.emplace_back("latencies");
    Props props = topology_.props;
    if (!assumed.empty()) props[std::string(zone_names::assumed)] = join(assumed, " and ");
    std::vector<std::string> settings;
    for (const auto& [name, value] : stand_ins())
      settings.push_back(fmt::format("{}:{}", name, value));
    if (!settings.empty()) props[stand_ins_prop] = join(settings, " ");
    return props;
  }

  /// Zones can express a backbone in a leaf, or in a root without hosts.
  bool fits_nested_zones() const {
    for (SwitchId id = 0; id < hierarchy_.switch_count(); ++id) {
      if (topology_.switch_at(id).backbone != none && !hierarchy_.children(id).empty() &&
          (id != Hierarchy::root || !hierarchy_.hosts_at(id).empty()))
        return false;
    }
    return topology_.is_tree();
  }

  /// Whether a zone with routing="Cluster" can hold the switch's own hosts.
  bool is_star(SwitchId id) const {
    const LinkId backbone = topology_.switch_at(id).backbone;
    if (backbone != none &&
        (topology_.link(backbone).sharing != Sharing::shared || !hierarchy_.children(id).empty()))
      return false;
    return std::ranges::all_of(hierarchy_.hosts_at(id), [this](HostId host) {
      return topology_.host(host).uplinks.size() == 1;
    });
  }

  /// All but the backbones of stars, which belong to their zones.
  void write_links(Xml zone, bool has_stars) const {
    std::unordered_set<std::string> backbones;
    for (SwitchId id = 0; has_stars && id < hierarchy_.switch_count(); ++id) {
      const LinkId backbone = topology_.switch_at(id).backbone;
      if (backbone != none && is_star(id)) backbones.insert(topology_.link(backbone).name);
    }
    bool needs_free_link = false;
    bool has_free_link = false;
    for (const Link& link : topology_.links()) {
      has_free_link |= link.name == free_link;
      if (backbones.contains(link.name)) continue;
      add_element(zone, "link",
                  {{"id", link.name},
                   {"bandwidth", bandwidth_text(link.bandwidth)},
                   {"latency", latency_text(link.latency)},
                   {"sharing_policy", policy_name(link.sharing)}},
                  link.props);
    }
    for (const Host& host : topology_.hosts()) needs_free_link |= host.uplinks.empty();
    for (const Switch& each : topology_.switches())
      needs_free_link |= each.parent != none && each.uplinks.empty();
    if (needs_free_link && !has_free_link) {
      add_element(zone, "link",
                  {{"id", std::string(free_link)},
                   {"bandwidth", "1EBps"},
                   {"latency", "0s"},
                   {"sharing_policy", "FATPIPE"}});
    }
  }

  void write_route(Xml zone, const char* tag, const Attributes& ends, const Route& route) const {
    const Xml element = add_element(zone, tag, ends);
    if (route.empty()) add_element(element, "link_ctn", {{"id", std::string(free_link)}});
    for (const Hop hop : route) {
      Attributes attributes{{"id", topology_.link(hop.link).name}};
      if (topology_.link(hop.link).sharing == Sharing::split_duplex)
        attributes.emplace_back("direction", hop.down ? "DOWN" : "UP");
      add_element(element, "link_ctn", attributes);
    }
  }

  static Route rising(const std::vector<LinkId>& links) {
    Route route;
    for (const LinkId link : links) route.push_back({link});
    return route;
  }

  static void write_host(Xml zone, const Host& host) {
    Attributes attributes{{"id", host.name}, {"speed", speed_text(host.speed)}};
    if (host.cores > 1) attributes.emplace_back("core", std::to_string(host.cores));
    add_element(zone, "host", attributes, host.props);
  }

  void write_self_route(Xml zone, HostId id) const {
    const std::string& name = topology_.host(id).name;
    write_route(zone, "route", {{"src", name}, {"dst", name}, {"symmetrical", "NO"}},
                topology_.route(id, id));
  }

  /// Hosts, routers and zones share their names, so a switch gives way.
  std::string zone_name(SwitchId id) const {
    const auto is_taken = [this](const std::string& name) {
      const auto names_a_host = [&](std::string_view ending) {
        const std::string whole = name + std::string(ending);
        const auto host = topology_.find_host(whole);
        return host && topology_.host(*host).name == whole;
      };
      return name == zone_names::platform || name == zone_names::links ||
             name.ends_with(zone_names::hub) || name.ends_with(zone_names::router) ||
             names_a_host("") || names_a_host(zone_names::hub) || names_a_host(zone_names::router);
    };
    std::string name = topology_.switch_at(id).name;
    while (is_taken(name)) name += zone_names::renamed;
    return name;
  }
  std::string router_name(SwitchId id) const {
    return zone_name(id) + std::string(zone_names::router);
  }

  /// A switch with its own hosts: a star, whose routes cost nothing to load. What a star cannot
  /// hold, links in a row, takes a zone that finds its routes.
  void write_hub(Xml outer, SwitchId id, const std::string& name, const Props& props) const {
    const std::vector<HostId>& hosts = hierarchy_.hosts_at(id);
    const bool as_star = is_star(id);
    const LinkId backbone = topology_.switch_at(id).backbone;
    const char* const routing = backbone == none ? "DijkstraCache" : "Full";
    const Xml zone = add_zone(outer, name, as_star ? "Cluster" : routing, props);
    for (const HostId host : hosts) write_host(zone, topology_.host(host));
    add_element(zone, "router", {{"id", router_name(id)}});
    if (as_star)
      write_spokes(zone, hosts, backbone);
    else
      write_hub_routes(zone, id, backbone);
    for (const HostId host : hosts) {
      if (topology_.host(host).loopback != none || !as_star) write_self_route(zone, host);
    }
  }

  void write_spokes(Xml zone, const std::vector<HostId>& hosts, LinkId backbone) const {
    if (backbone != none) {
      const Link& link = topology_.link(backbone);
      add_element(zone, "backbone",
                  {{"id", link.name},
                   {"bandwidth", bandwidth_text(link.bandwidth)},
                   {"latency", latency_text(link.latency)}});
    }
    for (const HostId id : hosts) {
      const Link& link = topology_.link(topology_.host(id).uplinks.front());
      const bool is_split = link.sharing == Sharing::split_duplex;
      add_element(zone, "host_link",
                  {{"id", topology_.host(id).name},
                   {"up", link.name + (is_split ? "_UP" : "")},
                   {"down", link.name + (is_split ? "_DOWN" : "")}});
    }
  }

  void write_hub_routes(Xml zone, SwitchId id, LinkId backbone) const {
    for (const HostId host : hierarchy_.hosts_at(id)) {
      Route up = rising(topology_.host(host).uplinks);
      if (backbone != none) up.push_back({backbone});
      write_route(zone, "route", {{"src", topology_.host(host).name}, {"dst", router_name(id)}},
                  up);
    }
    if (backbone != none) write_pairs(zone, hierarchy_.hosts_at(id));
  }

  void write_switch(Xml outer, SwitchId id) const {
    const Switch& here = topology_.switch_at(id);
    const std::vector<SwitchId>& children = hierarchy_.children(id);
    if (children.empty()) return write_hub(outer, id, zone_name(id), here.props);

    // Its children meet in its hub or, pair by pair, across its backbone.
    const bool has_hub = here.backbone == none;
    const std::string hub = zone_name(id) + std::string(zone_names::hub);
    const Xml zone = add_zone(outer, zone_name(id), has_hub ? "DijkstraCache" : "Full", here.props);
    if (has_hub) write_hub(zone, id, hub, {});
    for (const SwitchId child : children) write_switch(zone, child);
    for (auto child = children.begin(); child != children.end(); ++child) {
      const auto write_to = [&](const std::string& goal, SwitchId gateway, const Route& route) {
        write_route(zone, "zoneRoute",
                    {{"src", zone_name(*child)},
                     {"dst", goal},
                     {"gw_src", router_name(*child)},
                     {"gw_dst", router_name(gateway)}},
                    route);
      };
      const Route up = rising(topology_.switch_at(*child).uplinks);
      if (has_hub) write_to(hub, id, up);
      for (auto other = child + 1; !has_hub && other != children.end(); ++other) {
        Route across = up;
        across.push_back({here.backbone});
        for (const Hop hop : mirrored(rising(topology_.switch_at(*other).uplinks), topology_))
          across.push_back(hop);
        write_to(zone_name(*other), *other, across);
      }
    }
  }

  std::optional<Route> route_if_any(HostId from, HostId to) const {
    try {
      return topology_.route(from, to);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  void write_pairs(Xml zone, const std::vector<HostId>& hosts) const {
    if (count_of(hosts) > most_tabulated_hosts) {
      throw InputError(fmt::format(
          "SimGrid takes this irregular network only as a table of all routes, which is limited to "
          "{} hosts, not {}",
          most_tabulated_hosts, hosts.size()));
    }
    for (const HostId from : hosts) {
      for (const HostId to : hosts) {
        const std::optional<Route> route = route_if_any(from, to);
        if (!route) continue;
        const bool is_symmetrical = route_if_any(to, from) == mirrored(*route, topology_);
        if (from == to || (is_symmetrical && from > to)) continue;
        Attributes ends{{"src", topology_.host(from).name}, {"dst", topology_.host(to).name}};
        if (!is_symmetrical) ends.emplace_back("symmetrical", "NO");
        write_route(zone, "route", ends, *route);
      }
    }
  }

  void write_table(Xml zone) const {
    std::vector<HostId> hosts;
    for (const Host& host : topology_.hosts()) {
      hosts.push_back(count_of(hosts));
      write_host(zone, host);
    }
    write_links(zone, false);
    write_pairs(zone, hosts);
    for (const HostId host : hosts) {
      if (!route_if_any(host, host).value_or(Route()).empty()) write_self_route(zone, host);
    }
  }

  const Topology& topology_;
  Hierarchy hierarchy_;
};

}  // namespace

Props exact_config() {
  return {{"network/TCP-gamma", "0"},
          {"network/crosstraffic", "0"},
          {"network/weight-S", "0"},
          {"smpi/bw-factor", "0:1"},
          {"smpi/lat-factor", "0:1"}};
}

std::string to_simgrid_xml(const Topology& topology) {
  pugi::xml_document xml;
  xml.append_child(pugi::node_doctype)
      .set_value("platform SYSTEM \"https://simgrid.org/simgrid.dtd\"");
  const std::optional<Topology> stand_in = stand_in_for_simgrid(topology);
  PlatformWriter(stand_in ? *stand_in : topology)
      .write(add_element(xml, "platform", {{"version", "4.1"}}));
  std::ostringstream text;
  constexpr std::size_t most_indented_hosts = 4096;
  xml.save(text, topology.hosts().size() > most_indented_hosts ? "" : "  ");
  return std::move(text).str();
}

}  // namespace mpitwin::topology
