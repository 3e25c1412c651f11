#pragma once

#include <compare>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "mpitwin/base/index.hpp"
#include "mpitwin/topology/topology.hpp"

namespace mpitwin::topology {

/// Positions in a topology's hosts, switches and links.
using HostId = int;
using SwitchId = int;
using LinkId = int;
inline constexpr int none = -1;

/// SimGrid's `<prop>` elements.
using Props = std::map<std::string, std::string>;

enum class Sharing {
  /// Each direction has the whole bandwidth. SimGrid calls the halves NAME_UP and NAME_DOWN.
  split_duplex,
  /// Both directions share it.
  shared,
  /// Every flow gets all of it.
  fat_pipe
};

struct Link {
  std::string name;
  double bandwidth = 0;
  double latency = 0;
  Sharing sharing = Sharing::split_duplex;
  Props props;
};

struct Host {
  std::string name;
  SwitchId parent = none;
  /// What joins it to `parent`; see Topology::is_tree.
  std::vector<LinkId> uplinks;
  /// Carries messages between its own ranks; several hosts may name the same fat pipe. Without
  /// one, such messages go to the switch and back.
  LinkId loopback = none;
  int cores = 1;
  /// Flops a second.
  double speed = 1e9;
  Props props;
};

struct Switch {
  std::string name;
  /// `none` for the root.
  SwitchId parent = none;
  /// What joins it to `parent`; see Topology::is_tree. Of two racks with a single cable between
  /// them, one has none.
  std::vector<LinkId> uplinks;
  /// Crossed by every message that passes through the switch.
  LinkId backbone = none;
  Props props;
};

/// One link of a route. `down` tells the halves of a split-duplex link apart, and is false for
/// other links, so two routes compete exactly where they have equal hops.
struct Hop {
  LinkId link = none;
  bool down = false;

  auto operator<=>(const Hop&) const = default;
};
using Route = std::vector<Hop>;

class Topology;
struct Shape;

/// How messages travel in a network that is not a tree.
class Routing {
 public:
  virtual ~Routing() = default;
  virtual Route route(const Topology& topology, HostId from, HostId to) const = 0;
  /// The fat tree, torus or dragonfly that the whole network is, if it is one.
  virtual const Shape* shape() const { return nullptr; }
};

/// A cluster: hosts under one tree of switches, and the links that messages cross.
class Topology {
 public:
  /// Switch 0 is the root, and a parent is added before its children. Names are unique within
  /// hosts, switches and links.
  SwitchId add_switch(Switch added);
  HostId add_host(Host added);
  LinkId add_link(Link added);

  /// In the platform's own order.
  const std::vector<Host>& hosts() const { return hosts_; }
  const std::vector<Switch>& switches() const { return switches_; }
  const std::vector<Link>& links() const { return links_; }

  /// Everything but names and parents may be edited.
  Host& host(HostId id) { return hosts_[at(id)]; }
  Switch& switch_at(SwitchId id) { return switches_[at(id)]; }
  Link& link(LinkId id) { return links_[at(id)]; }
  const Host& host(HostId id) const { return hosts_[at(id)]; }
  const Switch& switch_at(SwitchId id) const { return switches_[at(id)]; }
  const Link& link(LinkId id) const { return links_[at(id)]; }

  /// By its exact name or else, in any letter case, by the short form of a qualified name or the
  /// qualified form of a short one, provided that only one host fits.
  std::optional<HostId> find_host(std::string_view name) const;
  bool has_hosts(const std::vector<std::string>& names) const;
  std::optional<SwitchId> find_switch(std::string_view name) const;
  /// Throw InputError with the nearest name.
  HostId host_named(std::string_view name) const;
  SwitchId switch_named(std::string_view name) const;

  /// In a tree, messages follow the parents and cross all of a host's or switch's `uplinks`, of
  /// which there is nearly always one. Otherwise `routing` decides, the switches only group the
  /// hosts, and `uplinks` are parallel ways out; `as_tree` in reshape.hpp adds those up.
  bool is_tree() const { return routing == nullptr; }

  /// The links that SimGrid would use, in order.
  Route route(HostId from, HostId to) const;
  Hop hop(LinkId id, bool down) const {
    return {id, down && link(id).sharing == Sharing::split_duplex};
  }
  double latency(const Route& route) const;
  /// Of the narrowest link; infinite for an empty route.
  double bandwidth(const Route& route) const;

  /// SimGrid's options, under today's names.
  Props config;
  /// Those of the outermost zone.
  Props props;
  /// The file gave no such values, so the links hold stand-ins.
  bool bandwidths_assumed = false;
  bool latencies_assumed = false;
  /// The file that this was read from can go to SimGrid as it is. If not, and after any edit,
  /// SimGrid gets `to_simgrid_xml`.
  bool source_loads_in_simgrid = false;
  /// What reading the file repaired, assumed or lost, for the user.
  std::vector<std::string> remarks;
  std::shared_ptr<const Routing> routing;

 private:
  Route tree_route(HostId from, HostId to) const;

  std::vector<Host> hosts_;
  std::vector<Switch> switches_;
  std::vector<Link> links_;
  /// By the first label of the name, in lower case.
  std::unordered_multimap<std::string, HostId> hosts_by_label_;
};

/// What a topology says about the way between two hosts, averaged over both directions. Pairs
/// under one switch with the same kind of route are expected to behave alike.
struct RouteKind {
  int links = 0;
  double latency = 0;
  /// Of the narrowest link.
  double seconds_per_byte = 0;

  bool operator==(const RouteKind&) const = default;
};

RouteKind kind_of_route(const Topology& platform, HostId a, HostId b);

/// The larger relative difference of the two values, and 1 more for each further link.
double difference(const RouteKind& a, const RouteKind& b);

}  // namespace mpitwin::topology
