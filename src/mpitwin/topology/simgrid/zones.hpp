#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "mpitwin/topology/shapes/shape.hpp"
#include "mpitwin/topology/simgrid/zones.hpp"

/// A SimGrid platform as SimGrid sees it: nested zones, each with its own way of routing.
namespace mpitwin::topology {

using PointId = int;
using ZoneId = int;

/// Where a route can end: a host, a router, or a zone as seen from the zone around it.
struct Point {
  std::string name;
  std::size_t line = 0;
  /// The zone that it lies in, and its position in that zone's `members`.
  ZoneId zone = none;
  int position = 0;
  HostId host = none;
  ZoneId inner = none;
};

/// A route between two members of a zone, from `entry` to `exit`: the members themselves, or
/// their gateways if they are zones.
struct Leg {
  PointId entry = none;
  PointId exit = none;
  Route links;
  std::size_t line = 0;
  /// It is the way back of a symmetrical route.
  bool is_mirror = false;
};

struct Zone {
  enum class Kind { full, floyd, dijkstra, star, shape };

  Kind kind = Kind::full;
  PointId point = none;
  Props props;
  std::vector<PointId> members;
  /// By the positions of their ends.
  std::map<std::pair<int, int>, Leg> legs;
  /// Dijkstra breaks ties by the order in which routes first name the members.
  std::map<int, int> mentions;
  std::map<std::pair<PointId, PointId>, Leg> bypasses;

  /// In a star: each host's links to the centre and back, by position, less the backbone.
  std::map<int, std::pair<Route, Route>> spokes;
  LinkId backbone = none;

  std::shared_ptr<Shape> shape;
  /// A shape's switches, over hosts that are already in the fabric.
  Fabric::Node top = none;
};

class Zones : public Routing {
 public:
  /// Throws InputError if there is no route.
  Route route(const Topology& topology, HostId from, HostId to) const override;
  /// Between two members of one zone.
  std::optional<Leg> leg(const Topology& topology, PointId from, PointId to) const;

  const Point& point(PointId id) const { return points[at(id)]; }
  const Zone& zone(ZoneId id) const { return zones[at(id)]; }
  /// `id`, and then the zones around it from the inside out.
  std::vector<PointId> nesting_of(PointId id) const;

  /// Zone 0 is the outermost, and a zone comes before those inside it.
  std::vector<Zone> zones;
  std::vector<Point> points;
  std::vector<PointId> point_of_host;
  /// Some hosts have no route between them.
  bool has_gaps = false;

 private:
  void append(Route& route, const Topology& topology, PointId from, PointId to, int depth) const;
  std::optional<Leg> shortest_leg(const Topology& topology, PointId from, PointId to) const;
  std::vector<int> shortest_path(ZoneId id, int from, int to) const;

  /// For a zone and a source in it, each member's predecessor on its shortest path.
  mutable std::map<std::pair<ZoneId, int>, std::vector<int>> predecessors_;
  mutable std::size_t cached_ = 0;
  mutable std::mutex cache_guard_;
};

/// Reports missing routes, and gives `topology` its hierarchy. Where a tree gives the same routes
/// as the zones it becomes one; otherwise the zones stay, as its routing. `fabric` holds the hosts,
/// as nodes `node_of_host`, and the shapes' switches.
void adopt_zones(std::shared_ptr<Zones> zones, const Fabric& fabric,
                 const std::vector<Fabric::Node>& node_of_host, Topology& topology,
                 Findings& findings);

/// The same links, the other way.
Route mirrored(const Route& route, const Topology& topology);

/// How `to_simgrid_xml` names what a tree needs beside its switches.
namespace zone_names {
inline constexpr std::string_view platform = "mpitwin:platform";
/// Holds only links: SimGrid's parser takes no zone after a link.
inline constexpr std::string_view links = "mpitwin:links";
inline constexpr std::string_view hub = ":hub";
inline constexpr std::string_view router = ":router";
inline constexpr std::string_view renamed = ":switch";
inline constexpr std::string_view assumed = "mpitwin/assumed";
}  // namespace zone_names

/// For each point, a host that is it or lies inside it, or `none`.
std::vector<HostId> sample_hosts(const Zones& zones);

/// Reports, zone by zone, the first pair that hosts would need a route between and that has none.
/// Returns whether there is any.
bool report_missing_routes(const Zones& zones, const Topology& topology, Findings& findings);

/// The zones whose routes differ from those of `tree`, which was built from them.
std::set<ZoneId> zones_unlike(const Topology& tree, const Zones& zones);

}  // namespace mpitwin::topology
