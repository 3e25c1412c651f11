#include <fmt/core.h>

#include <limits>
#include <utility>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/simgrid/reader.hpp"

namespace mpitwin::topology {

std::vector<int> SimGridReader::radicals(const Element& element) {
  std::vector<int> numbers;
  for (const std::string_view range : split(element["radical"], ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    const auto first = parse_integer(ends.front());
    const auto last = parse_integer(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last)
      findings_.stop(element.line, fmt::format("'{}' in radical is not a range like 0-15", range));
    if (*last - *first >= limits::hosts - count_of(numbers) ||
        *last >= std::numeric_limits<int>::max())
      findings_.stop(element.line, fmt::format("radical names more than {} hosts", limits::hosts));
    for (auto number = *first; number <= *last; ++number)
      numbers.push_back(static_cast<int>(number));
  }
  return numbers;
}

void SimGridReader::count_hosts(const Element& element, std::size_t& count) {
  if (element.tag == "host") ++count;
  if (element.tag == "cluster" || element.tag == "cabinet") count += radicals(element).size();
  if (count > limits::hosts)
    findings_.stop(element.line, fmt::format("there are more than {} hosts", limits::hosts));
  for (const Element& child : element.children) count_hosts(child, count);
}

std::vector<SimGridReader::Numbered> SimGridReader::add_cluster_hosts(const Element& element,
                                                                      ZoneId id) {
  Host host = host_like(element);
  std::optional<Link> loopback;
  if (!element["loopback_bw"].empty()) {
    loopback = Link{.bandwidth = bandwidth(element, "loopback_bw"),
                    .latency = latency(element, "loopback_lat"),
                    .sharing = Sharing::fat_pipe};
  } else if (latency(element, "loopback_lat") > 0) {
    findings_.fatal(element.line, "loopback_lat without loopback_bw is a link of no bandwidth");
  }

  std::vector<Numbered> added;
  for (const int number : radicals(element)) {
    host.name = fmt::format("{}{}{}", element["prefix"], number, element["suffix"]);
    added.push_back({number, add_host(host, element.line, id)});
    if (!loopback) continue;
    loopback->name = fmt::format("{}_link_{}_loopback", element["id"], number);
    topology_.host(zones_->points.back().host).loopback = topology_.add_link(*loopback);
  }
  return added;
}

void SimGridReader::read_cluster(const Element& element, ZoneId outer) {
  const bool is_flat = element["topology"].empty() || element["topology"] == "FLAT";
  const ZoneId id = add_zone(element, outer, is_flat ? Zone::Kind::star : Zone::Kind::shape);
  Link cable{.bandwidth = bandwidth(element, "bw"),
             .latency = latency(element, "lat"),
             .sharing = sharing(element, "sharing_policy", Sharing::split_duplex)};
  if (cable.sharing == Sharing::fat_pipe) {
    findings_.remark(element.line, "SimGrid takes a cluster's FATPIPE as SHARED");
    cable.sharing = Sharing::shared;
  }
  if (is_flat)
    read_flat_cluster(element, id, cable);
  else
    read_shaped_cluster(element, id, cable);
}

void SimGridReader::read_flat_cluster(const Element& element, ZoneId id, const Link& cable) {
  if (!element["bb_bw"].empty()) {
    zone(id).backbone = add_link(
        {element["id"] + "_backbone", bandwidth(element, "bb_bw"), latency(element, "bb_lat"),
         sharing(element, "bb_sharing_policy", Sharing::shared)},
        element.line);
  } else if (latency(element, "bb_lat") > 0) {
    findings_.fatal(element.line, "bb_lat without bb_bw is a backbone of no bandwidth");
  }
  const double limit = element["limiter_link"].empty() ? 0 : bandwidth(element, "limiter_link");
  for (const auto [number, point] : add_cluster_hosts(element, id)) {
    Link link = cable;
    link.name = fmt::format("{}_link_{}", element["id"], number);
    Route up;
    if (limit > 0)
      up.push_back({topology_.add_link({link.name + "_limiter", limit, 0, Sharing::shared})});
    up.push_back({add_link(std::move(link), element.line)});
    zone(id).spokes[zones_->point(point).position] = {up, mirrored(up, topology_)};
  }
  add_point(element["router_id"].empty()
                ? element["prefix"] + element["id"] + "_router" + element["suffix"]
                : element["router_id"],
            element.line, id);
}

void SimGridReader::read_shaped_cluster(const Element& element, ZoneId id, const Link& cable) {
  std::shared_ptr<Shape> shape;
  try {
    shape = Shape::named({element["id"], element["prefix"], element["suffix"], element["radical"],
                          element["topology"], element["topo_parameters"]});
    shape->require_simgrid_routes();
  } catch (const InputError& error) {
    findings_.stop(element.line, error.what());
  }
  const HostId first = count_of(topology_.hosts());
  const std::size_t count = add_cluster_hosts(element, id).size();
  if (count != at(shape->host_count)) {
    findings_.stop(element.line,
                   fmt::format("topo_parameters=\"{}\" is {} hosts, but radical names {}",
                               element["topo_parameters"], shape->host_count, count));
  }
  if (!element["bb_bw"].empty())
    findings_.remark(element.line, "SimGrid ignores the backbone of a cluster that is not FLAT");
  zone(id).top = shape->build(topology_, fabric_, first,
                              {node_of_host_.begin() + first, node_of_host_.end()}, cable);
  if (!element["limiter_link"].empty())
    shape->add_limiters(topology_, bandwidth(element, "limiter_link"));
  zone(id).shape = std::move(shape);
}

void SimGridReader::read_cabinet(const Element& element, ZoneId id) {
  Link link{.bandwidth = bandwidth(element, "bw"), .latency = latency(element, "lat")};
  for (const Numbered added : add_cluster_hosts(element, id)) {
    const Point& point = zones_->point(added.point);
    link.name = "link_" + point.name;
    const Route up{{add_link(link, element.line)}};
    zone(id).spokes[point.position] = {up, mirrored(up, topology_)};
  }
}

}  // namespace mpitwin::topology
