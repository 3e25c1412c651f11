#include <fmt/core.h>

#include <utility>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/host_list.hpp"
#include "mpitwin/topology/simgrid/reader.hpp"

namespace mpitwin::topology {

double SimGridReader::measure(const Element& element, std::string_view attribute,
                              std::string_view text, Quantity quantity) {
  const auto pick = [quantity](const char* bandwidth, const char* latency, const char* speed) {
    if (quantity == Quantity::bandwidth) return bandwidth;
    return quantity == Quantity::latency ? latency : speed;
  };
  const auto quoted = [&] { return fmt::format("{}=\"{}\"", attribute, element[attribute]); };
  const auto parsed = parse_measure(text, quantity);
  if (!parsed) {
    findings_.fatal(element.line, fmt::format("{} is not {}", quoted(),
                                              pick("a bandwidth such as 10Gbps or 1.25GBps",
                                                   "a time such as 5us", "a speed such as 1Gf")));
    return 1;
  }
  if (parsed->value < 0 || (parsed->value == 0 && quantity != Quantity::latency)) {
    findings_.fatal(element.line, quoted() + (parsed->value < 0 ? " is negative" : " is zero"));
  } else if (!parsed->has_unit && parsed->value != 0) {
    findings_.repaired(element.line,
                       fmt::format("{} has no unit; it is taken as {}", quoted(),
                                   pick("bytes a second", "seconds", "flops a second")));
  }
  return parsed->value;
}

double SimGridReader::bandwidth(const Element& element, std::string_view attribute) {
  return measure(element, attribute, element[attribute], Quantity::bandwidth);
}

double SimGridReader::latency(const Element& element, std::string_view attribute) {
  if (element[attribute].empty()) return 0;
  return measure(element, attribute, element[attribute], Quantity::latency);
}

Sharing SimGridReader::sharing(const Element& element, std::string_view attribute,
                               Sharing otherwise) {
  const std::string& policy = element[attribute];
  if (policy == "SPLITDUPLEX" || policy == "FULLDUPLEX") return Sharing::split_duplex;
  if (policy == "SHARED") return Sharing::shared;
  if (policy == "FATPIPE") return Sharing::fat_pipe;
  if (!policy.empty()) {
    findings_.fatal(
        element.line,
        fmt::format("{}=\"{}\" is none of SHARED, SPLITDUPLEX and FATPIPE", attribute, policy));
  }
  return otherwise;
}

Host SimGridReader::host_like(const Element& element) {
  Host host{.name = element["id"], .props = element.props()};
  const auto cores = element["core"].empty() ? 1 : parse_count(element["core"], limits::ranks);
  if (cores)
    host.cores = *cores;
  else
    findings_.fatal(element.line, fmt::format("core=\"{}\" is not a count", element["core"]));
  if (cores == 1 && !element["core"].empty()) host.props[stated_core_prop] = "yes";

  const std::vector<std::string_view> speeds = split(element["speed"], ',');
  const double state = element["pstate"].empty() ? 0 : parse_number(element["pstate"]).value_or(-1);
  if (state < 0 || state >= count_of(speeds)) {
    findings_.fatal(element.line, fmt::format("pstate=\"{}\" has no speed", element["pstate"]));
    return host;
  }
  if (speeds.size() > 1)
    findings_.remark(element.line, "of several speeds, a converted or edited platform keeps one");
  host.speed = measure(element, "speed", speeds[static_cast<std::size_t>(state)], Quantity::speed);
  return host;
}

PointId SimGridReader::add_point(const std::string& name, std::size_t line, ZoneId id) {
  const PointId added = count_of(zones_->points);
  const auto [entry, is_new] = points_.emplace(name, added);
  if (!is_new) {
    findings_.fatal(line, fmt::format("'{}' is already the name of something on line {}", name,
                                      zones_->point(entry->second).line));
  }
  if (const auto fault = fault_in_name(name)) findings_.stop(line, *fault);
  zones_->points.push_back({name, line, id, id == none ? 0 : count_of(zone(id).members)});
  if (id != none) zone(id).members.push_back(added);
  return added;
}

PointId SimGridReader::add_host(Host host, std::size_t line, ZoneId id) {
  const PointId point = add_point(host.name, line, id);
  const HostId added = topology_.add_host(std::move(host));
  zones_->points.back().host = added;
  zones_->point_of_host.push_back(point);
  node_of_host_.push_back(fabric_.add_host(topology_, added, line));
  return point;
}

ZoneId SimGridReader::add_zone(const Element& element, ZoneId outer, Zone::Kind kind) {
  const PointId point = add_point(element["id"], element.line, outer);
  zones_->points.back().inner = count_of(zones_->zones);
  zones_->zones.push_back({.kind = kind, .point = point, .props = element.props()});
  return zones_->points.back().inner;
}

LinkId SimGridReader::add_link(Link link, std::size_t line) {
  if (const auto fault = fault_in_name(link.name)) findings_.stop(line, *fault);
  if (!links_.emplace(link.name, count_of(topology_.links())).second)
    findings_.fatal(line, fmt::format("there is already a link '{}'", link.name));
  return topology_.add_link(std::move(link));
}

PointId SimGridReader::point_named(const Element& element, std::string_view attribute) {
  const auto entry = points_.find(element[attribute]);
  if (entry != points_.end()) return entry->second;
  findings_.fatal(element.line, fmt::format("{}=\"{}\": no host, router or zone has this name",
                                            attribute, element[attribute]));
  return none;
}

std::optional<Hop> SimGridReader::hop_named(const std::string& name, const std::string& direction,
                                            std::size_t line) {
  const bool is_directed = direction == "UP" || direction == "DOWN";
  if (!is_directed && !direction.empty() && direction != "NONE")
    findings_.fatal(line, fmt::format("direction=\"{}\" is none of UP, DOWN and NONE", direction));

  if (const auto whole = links_.find(name); whole != links_.end()) {
    const bool is_split = topology_.link(whole->second).sharing == Sharing::split_duplex;
    if (is_split != is_directed) {
      findings_.fatal(line, fmt::format("the link '{}' is {}", name,
                                        is_split ? "SPLITDUPLEX and needs the direction UP or DOWN"
                                                 : "not SPLITDUPLEX, so it has no direction"));
    }
    return topology_.hop(whole->second, direction == "DOWN");
  }
  const auto halved = links_.find(name.substr(0, name.rfind('_')));
  if (halved != links_.end() && topology_.link(halved->second).sharing == Sharing::split_duplex &&
      (name.ends_with("_UP") || name.ends_with("_DOWN")))
    return Hop{halved->second, name.ends_with("_DOWN")};
  findings_.fatal(line, fmt::format("there is no link '{}'", name));
  return std::nullopt;
}

}  // namespace mpitwin::topology
