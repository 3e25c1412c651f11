#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/simgrid_values.hpp"
#include "mpitwin/topology/write.hpp"
#include "mpitwin/topology/zones.hpp"

namespace mpitwin::topology {
namespace {

class XmlText {
 public:
  void open(std::string_view tag, const Attributes& attributes) {
    start(tag, attributes);
    text += ">\n";
    open_.push_back(tag);
  }

  void close() {
    const std::string_view tag = open_.back();
    open_.pop_back();
    text += fmt::format("{:{}}</{}>\n", "", 2 * open_.size(), tag);
  }

  void add(std::string_view tag, const Attributes& attributes, const Props& props = {}) {
    if (props.empty()) {
      start(tag, attributes);
      text += "/>\n";
      return;
    }
    open(tag, attributes);
    add_props(props);
    close();
  }

  void add_props(const Props& props) {
    for (const auto& [id, value] : props) add("prop", {{"id", id}, {"value", value}});
  }

  std::string text =
      "<?xml version=\"1.0\"?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n";

 private:
  void start(std::string_view tag, const Attributes& attributes) {
    text.append(2 * open_.size(), ' ').append("<").append(tag);
    for (const auto& [name, value] : attributes) {
      text.append(" ").append(name).append("=\"");
      for (const char letter : value) {
        if (std::string_view("&<>\"\n\r\t").find(letter) == std::string_view::npos)
          text += letter;
        else
          text += fmt::format("&#{};", static_cast<int>(letter));
      }
      text += '"';
    }
  }

  std::vector<std::string_view> open_;
};

class PlatformWriter {
 public:
  explicit PlatformWriter(const Topology& topology) : topology_(topology), hierarchy_(topology) {}

  std::string write() {
    Props config = topology_.config;
    config.merge(exact_config());
    xml_.open("platform", {{"version", "4.1"}});
    xml_.add("config", {}, config);
    xml_.open("zone", {{"id", std::string(zone_names::platform)}, {"routing", "Full"}});
    xml_.add_props(outer_props());
    if (fits_nested_zones()) {
      xml_.open("zone", {{"id", std::string(zone_names::links)}, {"routing", "None"}});
      write_links(true);
      xml_.close();
      write_switch(Hierarchy::root);
    } else if (const auto cluster = cluster_attributes(topology_)) {
      xml_.add("cluster", *cluster, topology_.host(0).props);
    } else {
      write_table();
    }
    xml_.close();
    xml_.close();
    return std::move(xml_.text);
  }

 private:
  /// SimGrid refuses a route without links; this one stands in.
  static constexpr std::string_view free_link = "mpitwin:free";

  Props outer_props() const {
    std::vector<std::string> assumed;
    if (topology_.bandwidths_assumed) assumed.emplace_back("bandwidths");
    if (topology_.latencies_assumed) assumed.emplace_back("latencies");
    Props props = topology_.props;
    if (!assumed.empty()) props[std::string(zone_names::assumed)] = join(assumed, " and ");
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
  void write_links(bool has_stars) {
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
      xml_.add("link",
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
      xml_.add("link", {{"id", std::string(free_link)},
                        {"bandwidth", "1EBps"},
                        {"latency", "0s"},
                        {"sharing_policy", "FATPIPE"}});
    }
  }

  void write_route(std::string_view tag, const Attributes& ends, const Route& route) {
    xml_.open(tag, ends);
    if (route.empty()) xml_.add("link_ctn", {{"id", std::string(free_link)}});
    for (const Hop hop : route) {
      Attributes attributes{{"id", topology_.link(hop.link).name}};
      if (topology_.link(hop.link).sharing == Sharing::split_duplex)
        attributes.emplace_back("direction", hop.down ? "DOWN" : "UP");
      xml_.add("link_ctn", attributes);
    }
    xml_.close();
  }

  static Route rising(const std::vector<LinkId>& links) {
    Route route;
    for (const LinkId link : links) route.push_back({link});
    return route;
  }

  void write_host(const Host& host) {
    Attributes attributes{{"id", host.name}, {"speed", speed_text(host.speed)}};
    if (host.cores > 1) attributes.emplace_back("core", std::to_string(host.cores));
    xml_.add("host", attributes, host.props);
  }

  void write_self_route(HostId id) {
    const std::string& name = topology_.host(id).name;
    write_route("route", {{"src", name}, {"dst", name}, {"symmetrical", "NO"}},
                topology_.route(id, id));
  }

  std::string zone_name(SwitchId id) const {
    const std::string& name = topology_.switch_at(id).name;
    const auto host = topology_.find_host(name);
    return host && topology_.host(*host).name == name ? name + std::string(zone_names::renamed)
                                                      : name;
  }
  std::string router_name(SwitchId id) const {
    return zone_name(id) + std::string(zone_names::router);
  }

  /// A switch with its own hosts: a star, whose routes cost nothing to load. What a star cannot
  /// hold, links in a row, takes a zone that finds its routes.
  void write_hub(SwitchId id, const std::string& name, const Props& props) {
    const std::vector<HostId>& hosts = hierarchy_.hosts_at(id);
    const bool as_star = is_star(id);
    const LinkId backbone = topology_.switch_at(id).backbone;
    const char* const routing = backbone == none ? "DijkstraCache" : "Full";
    xml_.open("zone", {{"id", name}, {"routing", as_star ? "Cluster" : routing}});
    xml_.add_props(props);
    for (const HostId host : hosts) write_host(topology_.host(host));
    xml_.add("router", {{"id", router_name(id)}});
    if (as_star)
      write_spokes(hosts, backbone);
    else
      write_hub_routes(id, backbone);
    for (const HostId host : hosts) {
      if (topology_.host(host).loopback != none || !as_star) write_self_route(host);
    }
    xml_.close();
  }

  void write_spokes(const std::vector<HostId>& hosts, LinkId backbone) {
    if (backbone != none) {
      const Link& link = topology_.link(backbone);
      xml_.add("backbone", {{"id", link.name},
                            {"bandwidth", bandwidth_text(link.bandwidth)},
                            {"latency", latency_text(link.latency)}});
    }
    for (const HostId id : hosts) {
      const Link& link = topology_.link(topology_.host(id).uplinks.front());
      const bool is_split = link.sharing == Sharing::split_duplex;
      xml_.add("host_link", {{"id", topology_.host(id).name},
                             {"up", link.name + (is_split ? "_UP" : "")},
                             {"down", link.name + (is_split ? "_DOWN" : "")}});
    }
  }

  void write_hub_routes(SwitchId id, LinkId backbone) {
    for (const HostId host : hierarchy_.hosts_at(id)) {
      Route up = rising(topology_.host(host).uplinks);
      if (backbone != none) up.push_back({backbone});
      write_route("route", {{"src", topology_.host(host).name}, {"dst", router_name(id)}}, up);
    }
    if (backbone != none) write_pairs(hierarchy_.hosts_at(id));
  }

  void write_switch(SwitchId id) {
    const Switch& here = topology_.switch_at(id);
    const std::vector<SwitchId>& children = hierarchy_.children(id);
    if (children.empty()) return write_hub(id, zone_name(id), here.props);

    const std::string hub = zone_name(id) + std::string(zone_names::hub);
    xml_.open("zone", {{"id", zone_name(id)},
                       {"routing", here.backbone == none ? "DijkstraCache" : "Full"}});
    xml_.add_props(here.props);
    if (here.backbone == none) write_hub(id, hub, {});
    for (const SwitchId child : children) write_switch(child);
    for (const SwitchId child : children) {
      const auto write_to = [&](const std::string& zone, SwitchId gateway, const Route& route) {
        write_route("zoneRoute",
                    {{"src", zone_name(child)},
                     {"dst", zone},
                     {"gw_src", router_name(child)},
                     {"gw_dst", router_name(gateway)}},
                    route);
      };
      const Route up = rising(topology_.switch_at(child).uplinks);
      if (here.backbone == none) write_to(hub, id, up);
      for (const SwitchId other : children) {
        if (here.backbone == none) break;
        if (other <= child) continue;
        Route across = up;
        across.push_back({here.backbone});
        for (const Hop hop : mirrored(rising(topology_.switch_at(other).uplinks), topology_))
          across.push_back(hop);
        write_to(zone_name(other), other, across);
      }
    }
    xml_.close();
  }

  void write_pairs(const std::vector<HostId>& hosts) {
    if (count_of(hosts) > most_tabulated_hosts) {
      throw InputError(fmt::format(
          "SimGrid takes this irregular network only as a table of all routes, which is limited to "
          "{} hosts, not {}",
          most_tabulated_hosts, hosts.size()));
    }
    for (const HostId from : hosts) {
      for (const HostId to : hosts) {
        const Route route = topology_.route(from, to);
        const bool is_symmetrical = topology_.route(to, from) == mirrored(route, topology_);
        if (from == to || (is_symmetrical && from > to)) continue;
        Attributes ends{{"src", topology_.host(from).name}, {"dst", topology_.host(to).name}};
        if (!is_symmetrical) ends.emplace_back("symmetrical", "NO");
        write_route("route", ends, route);
      }
    }
  }

  void write_table() {
    std::vector<HostId> hosts;
    for (const Host& host : topology_.hosts()) {
      hosts.push_back(count_of(hosts));
      write_host(host);
    }
    write_links(false);
    write_pairs(hosts);
    for (const HostId host : hosts) {
      if (!topology_.route(host, host).empty()) write_self_route(host);
    }
  }

  const Topology& topology_;
  Hierarchy hierarchy_;
  XmlText xml_;
};

}  // namespace

Props exact_config() {
  return {{"network/TCP-gamma", "0"}, {"network/crosstraffic", "0"},
          {"network/weight-S", "0"},  {"smpi/bw-factor", "0:1"},
          {"smpi/lat-factor", "0:1"}, {"smpi/simulate-computation", "no"}};
}

std::string to_simgrid_xml(const Topology& topology) { return PlatformWriter(topology).write(); }

}  // namespace mpitwin::topology
