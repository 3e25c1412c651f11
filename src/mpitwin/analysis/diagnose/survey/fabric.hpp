#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/index.hpp"
#include "mpitwin/plan/pairs/rounds.hpp"
#include "mpitwin/topology/topology.hpp"

namespace mpitwin::diagnose {

using plan::Meeting;
using topology::none;

/// What a topology says of a link. Zero stands for "not stated".
struct Rating {
  double latency = 0;
  /// Seconds a byte: unlike a bandwidth, it is zero where nothing limits.
  double byte_time = 0;

  auto operator<=>(const Rating&) const = default;
};

/// A host or a switch.
struct Element {
  std::string name;
  int parent = none;
  /// In the whole topology, of which the job may use a part.
  int depth = 0;
  Rating uplink;
  /// Crossed by all that passes through a switch.
  Rating backbone;
  /// The hosts that were found cabled to a switch against the topology, less those that it lacks.
  int strays = 0;
};

/// For each element whose uplink some flows cross, how many do.
using Crossings = std::map<int, int>;

/// The tree that joins a job's hosts. Its elements are the hosts, in the job's order, and then the
/// switches, parents first. A switch that has only one of them below it cannot be told from that
/// one's link, and is left out.
struct Fabric {
  int hosts = 0;
  std::vector<Element> elements;
  /// The length of the route between two hosts. Set only if the network is no tree, where pairs
  /// under one switch can lie at different distances.
  std::function<int(int, int)> links_between;
  /// From the times, for want of a topology.
  bool is_guessed = false;

  int size() const { return count_of(elements); }
  int root() const { return hosts; }
  bool is_host(int element) const { return element < hosts; }
  const Element& operator[](int element) const { return elements[at(element)]; }
  int parent(int element) const { return (*this)[element].parent; }

  int common_switch(int a, int b) const;
  /// The elements whose uplinks a message between two hosts crosses.
  std::vector<int> uplinks_between(int a, int b) const;
  Crossings crossings(const std::vector<Meeting>& flows) const;
  /// Of all the links between two hosts, in a row.
  Rating route_rating(Meeting pair) const;
  /// The element directly below `top` that `host` is, or lies under.
  int branch(int top, int host) const;
  bool is_under(int host, int element) const;
  /// The other one of exactly two siblings, or `none`.
  int only_sibling(int element) const;
  /// The same below the root, where both uplinks carry the very same pairs.
  int twin_of(int element) const;

  /// For each element, those directly below it.
  std::vector<std::vector<int>> children() const;
  /// For each element, the hosts that it is or has below it, each switch's together.
  std::vector<std::vector<int>> hosts_under() const;

  /// For each element, a number that it shares with those that lie as deep and have as many levels
  /// below them: racks with racks, and not with the pods beside them.
  std::vector<int> places() const;

  /// For each element, how many of the job's hosts the topology puts below it.
  std::vector<double> planned_hosts() const;

  void forget_ratings();
};

/// The part of `topology` that joins `hosts`. Throws InputError if it lacks one of them.
Fabric fabric_of(const topology::Topology& topology, const std::vector<std::string>& hosts);

/// The same, or nothing if there is no topology or it lacks a host.
std::optional<Fabric> fabric_if_known(const std::optional<topology::Topology>& topology,
                                      const std::vector<std::string>& hosts);

}  // namespace mpitwin::diagnose
