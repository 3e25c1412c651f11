#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/topology.hpp"

/// Real MPI over real TCP and shaped links, in namespaces of this machine.
namespace mpitwin::emulation {

/// What a platform file does not say about an emulated cluster.
struct Settings {
  /// Divides every rate and multiplies every latency. Left out, it is what the CPUs need.
  std::optional<double> slowdown;
  /// Off for a control run: the same hosts and routes, and no rate on any link.
  bool shaping = true;
  /// What may wait for each direction of a link before packets are dropped.
  Bytes queue = 2 * MiB;
  /// What one connection may have in flight. Flows with equal windows share a queue equally and
  /// rarely overflow it, as on a fabric with credits. 0 lets it follow from the latency.
  Bytes window = 0;
};

/// From `key=value` words. Throws InputError.
Settings parse_settings(const std::vector<std::string>& assignments);

inline constexpr int most_hosts = 128;
/// A platform of up to this many hosts is built whole, so that ranks can be spawned on any of them
/// and its slowdown does not depend on the job.
inline constexpr int most_hosts_built_whole = 32;

/// Jumbo frames take a quarter of the CPU time of standard ones.
inline constexpr int mtu = 9000;
/// The part of a link's rate that is left beside the Ethernet, IP and TCP headers.
inline constexpr double payload_share = (mtu - 52.0) / (mtu + 14.0);

/// A host or a switch, with the link to its parent. Each gets a network namespace.
struct Node {
  std::string name;
  /// What launchers call it: its name, unless that is no valid host name.
  std::string alias;
  /// Empty for a switch.
  std::string address;
  /// A position in Network::nodes, before this node's own.
  int parent = topology::none;
  /// Of the link, in each direction. A rate of 0 sets no limit.
  double rate = 0;
  double delay = 0;
  /// Shared by all that passes through a switch.
  double backbone_rate = 0;

  bool is_host() const { return !address.empty(); }
};

struct Network {
  /// The root switch is first.
  std::vector<Node> nodes;
  /// As in Settings.
  Bytes queue = 0;
  Bytes window = 0;
};

struct Plan {
  Network network;
  /// By this factor the network is slower than the platform.
  double slowdown = 1;
  /// What the CPUs can carry, summed over the hosts that send.
  double capacity = 0;
  /// Where the network differs from the platform, a sentence each.
  std::vector<std::string> omissions;
};

/// The network for a job on `hosts` of `platform`, on a machine with `cores`. Throws InputError.
Plan plan_network(const topology::Topology& platform, const std::vector<std::string>& hosts,
                  const Settings& settings, int cores);

/// Whether an MPI launcher can reach a host by this name. One that it cannot gets an alias.
bool launchers_accept(const std::string& name);

/// The window asked for, or else one that the delays do not make a bottleneck.
Bytes window_of(const Network& network, bool with_delay);

}  // namespace mpitwin::emulation
