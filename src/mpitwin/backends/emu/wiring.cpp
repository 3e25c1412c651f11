#include "mpitwin/backends/emu/wiring.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace mpitwin::emulation {
namespace {

constexpr std::string_view launcher_address = "10.0.255.254";
/// A shaper passes this much at once: two frames, so that a late timer loses no time.
constexpr int burst = 2 * mtu + 100;
/// A link without a rate has a shaper all the same, so that a control run does the same work.
constexpr double unreachable_rate = 1e12;

/// All devices have one hardware address, so no ARP is needed. Frames are never merged, so that
/// shapers see them one by one.
std::string veth_end(std::string_view device, std::string_view alias = "") {
  return fmt::format("name {} address 02:00:00:00:00:01 mtu {} gso_max_segs 1{}", device, mtu,
                     alias.empty() ? "" : fmt::format(" netns {}/net", node_directory(alias)));
}

std::string add_veth(const std::string& end, const std::string& other_end) {
  return fmt::format("link add {} type veth peer {}\n", end, other_end);
}

std::string bring_up(std::string_view device) {
  return fmt::format("link set dev {} arp off up\n", device);
}

std::string add_address(std::string_view address) {
  // MPI libraries connect only within a subnet, but the routes are our own.
  return fmt::format("address add {}/16 dev {} noprefixroute\n", address, uplink_device);
}

/// Nothing has the gateway's address. Naming one keeps to a single neighbour entry a link.
std::string add_route(std::string_view destination, std::string_view device,
                      std::string_view metrics = "") {
  return fmt::format("route add {} via 169.254.0.1 dev {} onlink{}\n", destination, device,
                     metrics);
}

/// TCP must not take a packet for lost that only waits in the slowest link's queue.
std::string patience_for(const Network& network) {
  constexpr double usual = 0.2;
  constexpr double longest = 60;
  double seconds = usual;
  for (const Node& node : network.nodes) {
    for (const double rate : {node.rate, node.backbone_rate}) {
      if (rate > 0) seconds = std::max(seconds, static_cast<double>(network.queue) / rate);
    }
  }
  return fmt::format(" rto_min {:.0f}ms", 1e3 * std::min(seconds, longest));
}

std::vector<int> children_of(const Network& network, int node) {
  std::vector<int> children;
  for (int child = 0; child < count_of(network.nodes); ++child) {
    if (network.nodes[at(child)].parent == node) children.push_back(child);
  }
  return children;
}

std::string routes_down(const Network& network, int node, const std::string& device) {
  if (network.nodes[at(node)].is_host()) return add_route(network.nodes[at(node)].address, device);
  std::string commands;
  for (const int child : children_of(network, node))
    commands += routes_down(network, child, device);
  return commands;
}

/// A token bucket over a bounded queue. Bare acknowledgements, the only packets under 64 bytes, go
/// first: behind data they would tie each direction's rate to the other's queue.
std::string shaper(std::string_view device, double rate, double delay, Bytes queue) {
  std::string commands;
  if (delay > 0) {
    commands = fmt::format("qdisc add dev {} root handle 9: netem delay {:.0f}us limit 100000\n",
                           device, delay * 1e6);
  }
  return commands +
         fmt::format(
             "qdisc add dev {0} {1} handle 1: tbf rate {2:.0f}bit burst {3} limit {4}\n"
             "qdisc add dev {0} parent 1:1 handle 2: htb default 2\n"
             "class add dev {0} parent 2: classid 2:1 htb {5} prio 0\n"
             "class add dev {0} parent 2: classid 2:2 htb {5} prio 1\n"
             "qdisc add dev {0} parent 2:2 bfifo limit {4}\n"
             "filter add dev {0} parent 2: protocol ip u32 match u16 0 0xffc0 at 2 flowid 2:1\n",
             device, delay > 0 ? "parent 9:1" : "root", 8 * (rate > 0 ? rate : unreachable_rate),
             burst, queue, "rate 100gbit burst 10m cburst 10m quantum 10000");
}

/// Sends a copy of each packet through the device `detour`, and then on its way.
std::string divert(std::string_view device, std::string_view direction, std::string_view detour) {
  return fmt::format(
      "qdisc add dev {0} clsact\n"
      "filter add dev {0} {1} protocol ip u32 match u32 0 0 "
      "action mirred egress redirect dev {2}\n",
      device, direction, detour);
}

std::string add_detour(std::string_view name) {
  return fmt::format("link add name {} mtu {} txqueuelen 10000 up type ifb\n", name, mtu);
}

}  // namespace

std::string downlink_device(int node) { return fmt::format("port{}", node); }

std::string node_directory(std::string_view alias) {
  return fmt::format("{}/nodes/{}", state_directory, alias);
}

std::string cabling_commands(const Network& network) {
  std::string commands =
      "link set dev lo up\n" + add_veth(veth_end(uplink_device), veth_end("unused")) +
      bring_up(uplink_device) + bring_up("unused") + add_address(launcher_address);
  for (int id = 1; id < count_of(network.nodes); ++id) {
    const Node& node = network.nodes[at(id)];
    const std::string port = downlink_device(id);
    commands += add_veth(veth_end(uplink_device, node.alias),
                         veth_end(port, network.nodes[at(node.parent)].alias));
    if (!node.is_host()) continue;
    commands += add_veth(veth_end(port), veth_end("control", node.alias)) + bring_up(port) +
                add_route(node.address, port);
  }
  return commands;
}

std::string routing_commands(const Network& network, int node) {
  const Node& self = network.nodes[at(node)];
  std::string commands = "link set dev lo up\n";
  if (self.is_host()) {
    commands += add_address(self.address) + add_detour("card") + bring_up("control") +
                add_route(launcher_address, "control");
  }
  if (self.parent != topology::none)
    commands +=
        bring_up(uplink_device) + add_route("default", uplink_device, patience_for(network));
  for (const int child : children_of(network, node)) {
    const std::string port = downlink_device(child);
    commands += bring_up(port) + routes_down(network, child, port);
  }
  if (self.backbone_rate > 0) commands += add_detour("backbone");
  return commands;
}

std::string shaping_commands(const Network& network, int node, bool with_delay) {
  const Node& self = network.nodes[at(node)];
  std::string commands;
  if (self.backbone_rate > 0) commands = shaper("backbone", self.backbone_rate, 0, network.queue);
  const auto add_port = [&](std::string_view device, const Node& link) {
    commands += shaper(device, link.rate, with_delay ? link.delay : 0, network.queue);
    if (self.backbone_rate > 0) commands += divert(device, "ingress", "backbone");
  };
  if (self.parent != topology::none) add_port(uplink_device, self);
  // TCP limits how much of a socket's data its own host may queue, by the round trips that it has
  // seen, so that earlier traffic would decide which of two messages leaves first. Copies belong to
  // no socket.
  if (self.is_host()) commands += divert(uplink_device, "egress", "card");
  for (const int child : children_of(network, node))
    add_port(downlink_device(child), network.nodes[at(child)]);
  return commands;
}

std::map<std::string, std::string> kernel_settings(const Network& network, bool with_delay) {
  const Bytes window = window_of(network, with_delay);
  // TCP discards a segment whose acknowledgement is more than a receive window out of date. While
  // one waits in a queue, the other direction may move on by as much as that queue holds.
  const Bytes receive_buffer = 2 * (network.queue + window);
  // A probe for a lost tail goes after two usual round trips, which a filling queue outlasts.
  const auto hosts = static_cast<Bytes>(std::ranges::count_if(network.nodes, &Node::is_host));
  const bool expects_losses = hosts * window > network.queue;
  return {{"ip_forward", "1"},
          {"ip_default_ttl", "255"},
          {"conf/all/rp_filter", "0"},
          {"conf/default/rp_filter", "0"},
          // Every kernel has Reno, and it keeps no estimate of the rate from message to message.
          {"tcp_congestion_control", "reno"},
          {"tcp_slow_start_after_idle", "0"},
          {"tcp_no_metrics_save", "1"},
          {"tcp_early_retrans", expects_losses ? "3" : "0"},
          {"tcp_wmem", fmt::format("{0} {0} {0}", window)},
          {"tcp_rmem", fmt::format("{0} {0} {0}", receive_buffer)}};
}

std::string hosts_file(const Network& network) {
  std::string text = fmt::format("127.0.0.1 localhost\n{} {}\n", launcher_address, launcher_name);
  for (const Node& node : network.nodes) {
    if (node.is_host()) text += fmt::format("{} {}\n", node.address, node.alias);
  }
  return text;
}

}  // namespace mpitwin::emulation
