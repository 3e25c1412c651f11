#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "mpitwin/topology/simgrid/document.hpp"
#include "mpitwin/topology/simgrid/zones.hpp"

namespace mpitwin::topology {

/// Turns a platform's elements into hosts, links and zones, and checks their values on the way.
class SimGridReader {
 public:
  explicit SimGridReader(Findings& findings) : findings_(findings) {}
  Topology read(const PlatformDocument& document);

 private:
  // simgrid_read.cpp: zones, hosts, links and routes, each written out.
  void read_zone(const Element& element, ZoneId outer);
  void read_member(const Element& element, ZoneId id);
  void read_host_link(const Element& element, ZoneId id);
  void read_route(const Element& element, ZoneId id);
  void add_leg(const Element& element, ZoneId id, PointId from, PointId to, Leg leg);
  void add_default_loopbacks();

  // simgrid_read_cluster.cpp: many hosts in one element.
  void read_cluster(const Element& element, ZoneId outer);
  void read_flat_cluster(const Element& element, ZoneId id, const Link& cable);
  void read_shaped_cluster(const Element& element, ZoneId id, const Link& cable);
  void read_cabinet(const Element& element, ZoneId id);
  struct Numbered {
    int number = 0;
    PointId point = none;
  };
  std::vector<Numbered> add_cluster_hosts(const Element& element, ZoneId id);
  std::vector<int> radicals(const Element& element);
  /// Stops once `count`, with the hosts in `element`, passes the limit: before any is built.
  void count_hosts(const Element& element, std::size_t& count);

  // simgrid_read_names.cpp: values, and the names that must be unique or known.
  double measure(const Element& element, std::string_view attribute, std::string_view text,
                 Quantity quantity);
  double bandwidth(const Element& element, std::string_view attribute);
  double latency(const Element& element, std::string_view attribute);
  Sharing sharing(const Element& element, std::string_view attribute, Sharing otherwise);
  Host host_like(const Element& element);
  PointId add_point(const std::string& name, std::size_t line, ZoneId id);
  PointId add_host(Host host, std::size_t line, ZoneId id);
  ZoneId add_zone(const Element& element, ZoneId outer, Zone::Kind kind);
  LinkId add_link(Link link, std::size_t line);
  PointId point_named(const Element& element, std::string_view attribute);
  std::optional<Hop> hop_named(const std::string& name, const std::string& direction,
                               std::size_t line);

  Zone& zone(ZoneId id) { return zones_->zones[at(id)]; }

  Findings& findings_;
  Topology topology_;
  std::shared_ptr<Zones> zones_ = std::make_shared<Zones>();
  Fabric fabric_;
  std::vector<Fabric::Node> node_of_host_;
  std::unordered_map<std::string, PointId> points_;
  std::unordered_map<std::string, LinkId> links_;
  bool is_current_ = true;
};

}  // namespace mpitwin::topology
