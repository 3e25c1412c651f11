#pragma once

#include <map>
#include <string>
#include <string_view>

#include "mpitwin/backends/emu/network.hpp"

/// A network in the words of iproute2 and the kernel. Every link is a routed veth pair, since
/// queues do not fill behind a bridge. The launcher has a node of its own, with an unshaped link to
/// each host over which nothing is forwarded, so the platform's links carry MPI's messages alone.
namespace mpitwin::emulation {

/// Private to one cluster, and gone with it.
inline constexpr std::string_view state_directory = "/dev/shm/mpitwin";
inline constexpr std::string_view launcher_name = "mpitwin-launcher";
/// A node's end of the link to its parent.
inline constexpr std::string_view uplink_device = "eth0";

/// The parent's end of that link.
std::string downlink_device(int node);
/// Holds a node's namespaces and its temporary files.
std::string node_directory(std::string_view alias);

/// For `ip -batch` on the launcher's node, first: creates every link.
std::string cabling_commands(const Network& network);
/// For `ip -batch` on one node: its address and routes.
std::string routing_commands(const Network& network, int node);
/// For `tc -batch` on one node: a shaper on all that leaves it. Delay needs the kernel's netem.
std::string shaping_commands(const Network& network, int node, bool with_delay);
/// Values by their path below /proc/sys/net/ipv4, for every node.
std::map<std::string, std::string> kernel_settings(const Network& network, bool with_delay);
/// The cluster's /etc/hosts.
std::string hosts_file(const Network& network);

}  // namespace mpitwin::emulation
