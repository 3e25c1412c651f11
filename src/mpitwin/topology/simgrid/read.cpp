#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/simgrid/reader.hpp"
#include "mpitwin/topology/simgrid/stored_mesh.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::topology {
namespace {

std::optional<Zone::Kind> zone_kind_named(const std::string& routing) {
  const std::string name = lower_case(routing);
  if (name == "full" || name == "none") return Zone::Kind::full;
  if (name == "floyd") return Zone::Kind::floyd;
  if (name == "dijkstra" || name == "dijkstracache") return Zone::Kind::dijkstra;
  if (name == "cluster") return Zone::Kind::star;
  return std::nullopt;
}

bool is_route(const Element& element) { return lower_case(element.tag).ends_with("route"); }

}  // namespace

Topology read_simgrid(std::string_view text, Findings& findings) {
  return SimGridReader(findings).read(parse_platform_document(text, findings));
}

Topology SimGridReader::read(const PlatformDocument& document) {
  std::size_t hosts = 0;
  count_hosts(document.platform, hosts);
  is_current_ = document.is_current;
  for (const Element& element : document.platform.children) {
    if (element.tag == "config") {
      for (const Element& prop : element.children)
        is_current_ &=
            add_option(topology_.config, prop["id"], prop["value"], prop.line, findings_);
    } else if (!zones_->zones.empty()) {
      findings_.stop(element.line,
                     fmt::format("disconnected roots: '{}' and '{}' need a zone around them, with "
                                 "a route between them",
                                 zones_->points.front().name, element["id"]));
    } else {
      read_member(element, none);
    }
  }
  if (topology_.hosts().empty()) findings_.stop(document.platform.line, "there is no host");
  add_default_loopbacks();

  topology_.props = zone(0).props;
  if (const auto assumed = topology_.props.extract(std::string(zone_names::assumed))) {
    topology_.bandwidths_assumed = assumed.mapped().find("bandwidths") != std::string::npos;
    topology_.latencies_assumed = assumed.mapped().find("latencies") != std::string::npos;
    findings_.remark(0, fmt::format("its links' {} were assumed, not measured", assumed.mapped()));
  }
  if (const auto stand_ins = topology_.props.extract(stand_ins_prop)) {
    std::erase_if(topology_.config, [listed = words_of(stand_ins.mapped())](const auto& option) {
      return std::ranges::count(listed, option.first + ':' + option.second) > 0;
    });
  }
  topology_.source_loads_in_simgrid = is_current_;
  adopt_zones(zones_, fabric_, node_of_host_, topology_, findings_);
  return with_stored_mesh(std::move(topology_), findings_);
}

void SimGridReader::read_zone(const Element& element, ZoneId outer) {
  const auto kind = zone_kind_named(element["routing"]);
  if (!kind) {
    findings_.stop(element.line, fmt::format("routing=\"{}\" is not supported: use Full, Floyd, "
                                             "Dijkstra, DijkstraCache, Cluster or None",
                                             element["routing"]));
  }
  const ZoneId id = add_zone(element, outer, *kind);
  for (const Element& child : element.children) {
    if (child.tag != "prop" && child.tag != "host_link" && !is_route(child)) read_member(child, id);
  }
  for (const Element& child : element.children) {
    if (child.tag == "host_link") read_host_link(child, id);
    if (is_route(child)) read_route(child, id);
  }
}

void SimGridReader::read_member(const Element& element, ZoneId id) {
  const std::string& tag = element.tag;
  if (tag == "zone" && element["id"] == zone_names::links) {
    for (const Element& link : element.children) read_member(link, id);
  } else if (tag == "zone") {
    read_zone(element, id);
  } else if (tag == "cluster") {
    read_cluster(element, id);
  } else if (tag == "host") {
    add_host(host_like(element), element.line, id);
  } else if (tag == "router") {
    add_point(element["id"], element.line, id);
  } else if (tag != "link" && zone(id).kind != Zone::Kind::star) {
    findings_.fatal(element.line, fmt::format("<{}> needs a zone with routing=\"Cluster\"", tag));
  } else if (tag == "cabinet") {
    read_cabinet(element, id);
  } else {
    const LinkId link =
        add_link({element["id"], bandwidth(element, "bandwidth"), latency(element, "latency"),
                  sharing(element, "sharing_policy", Sharing::shared), element.props()},
                 element.line);
    if (tag == "backbone") zone(id).backbone = link;
  }
}

void SimGridReader::read_host_link(const Element& element, ZoneId id) {
  const PointId point = point_named(element, "id");
  const auto up = hop_named(element["up"], "", element.line);
  const auto down = hop_named(element["down"], "", element.line);
  if (point == none || !up || !down) return;
  const Point& host = zones_->point(point);
  if (zone(id).kind != Zone::Kind::star || host.zone != id || host.host == none) {
    findings_.fatal(element.line,
                    "<host_link> is for a host of its zone, with routing=\"Cluster\"");
    return;
  }
  zone(id).spokes[host.position] = {{*up}, {*down}};
}

void SimGridReader::read_route(const Element& element, ZoneId id) {
  const bool has_gateways = element.tag.ends_with("oneRoute");
  const PointId from = point_named(element, "src");
  const PointId to = point_named(element, "dst");
  Leg leg{has_gateways ? point_named(element, "gw_src") : from,
          has_gateways ? point_named(element, "gw_dst") : to};
  leg.line = element.line;
  for (const Element& child : element.children) {
    if (const auto hop = hop_named(child["id"], child["direction"], child.line))
      leg.links.push_back(*hop);
  }
  if (element.children.empty()) findings_.fatal(element.line, "this route has no link");
  if (std::min({from, to, leg.entry, leg.exit}) == none || leg.links.empty()) return;

  const bool is_bypass = element.tag.starts_with("bypass");
  for (const auto& [end, gateway] : {std::pair{from, leg.entry}, std::pair{to, leg.exit}}) {
    const std::vector<PointId> around = zones_->nesting_of(gateway);
    std::string fault;
    if (zones_->point(end).zone != id && !is_bypass)
      fault = "is not directly inside the zone of this route";
    else if (zones_->point(gateway).inner != none || std::ranges::count(around, end) == 0)
      fault = "needs a <zoneRoute>, with a host or router inside it as its gateway";
    if (fault.empty()) continue;
    findings_.fatal(element.line, fmt::format("'{}' {}", zones_->point(end).name, fault));
    return;
  }
  if (is_bypass)
    zone(id).bypasses[{from, to}] = std::move(leg);
  else
    add_leg(element, id, from, to, std::move(leg));
}

void SimGridReader::add_leg(const Element& element, ZoneId id, PointId from, PointId to, Leg leg) {
  const std::string symmetry = lower_case(element["symmetrical"]);
  if (!symmetry.empty() && symmetry != "yes" && symmetry != "no")
    findings_.fatal(element.line, "symmetrical is YES or NO");
  if (from != to && zone(id).kind == Zone::Kind::star) {
    findings_.fatal(element.line, "a zone with routing=\"Cluster\" takes <host_link>, not routes");
    return;
  }
  const auto declare = [&](const Point& source, const Point& destination, Leg added) {
    Zone& routed = zone(id);
    routed.mentions.emplace(source.position, count_of(routed.mentions));
    routed.mentions.emplace(destination.position, count_of(routed.mentions));
    const auto [entry, is_new] =
        routed.legs.emplace(std::pair{source.position, destination.position}, std::move(added));
    if (!is_new) {
      findings_.fatal(element.line,
                      fmt::format("line {} already gives the route from '{}' to '{}' (routes go "
                                  "both ways unless symmetrical=\"NO\")",
                                  entry->second.line, source.name, destination.name));
    }
    return is_new;
  };
  const bool finds_paths =
      zone(id).kind == Zone::Kind::floyd || zone(id).kind == Zone::Kind::dijkstra;
  if (from == to && finds_paths && symmetry != "no") {
    is_current_ = false;
    findings_.repaired(element.line,
                       "SimGrid aborts on a route to itself here, unless it has "
                       "symmetrical=\"NO\"; it gets a rewritten file");
  }
  const Point& source = zones_->point(from);
  if (from == to && source.host != none && leg.links.size() == 1)
    topology_.host(source.host).loopback = leg.links.front().link;
  if (declare(source, zones_->point(to), leg) && from != to && symmetry != "no") {
    declare(zones_->point(to), source,
            {leg.exit, leg.entry, mirrored(leg.links, topology_), leg.line, true});
  }
}

/// SimGrid gives one to each host of a zone with routes that has no route to itself.
void SimGridReader::add_default_loopbacks() {
  const auto option = [this](const std::string& name, Quantity quantity, double otherwise) {
    const auto set = topology_.config.find(name);
    if (set == topology_.config.end()) return otherwise;
    return parse_measure(set->second, quantity).value_or(Measure{otherwise}).value;
  };
  LinkId loopback = none;
  for (const PointId id : zones_->point_of_host) {
    const Point& point = zones_->point(id);
    const Zone& around = zone(point.zone);
    if (around.kind == Zone::Kind::star || around.kind == Zone::Kind::shape ||
        around.legs.contains({point.position, point.position}))
      continue;
    if (loopback == none) {
      loopback = topology_.add_link(
          {"mpitwin:loopback", option("network/loopback-bw", Quantity::bandwidth, 10e9),
           option("network/loopback-lat", Quantity::latency, 0), Sharing::fat_pipe});
    }
    topology_.host(point.host).loopback = loopback;
  }
}

}  // namespace mpitwin::topology
