#include "mpitwin/backends/emu/wiring.hpp"

#include "clusters.hpp"
#include "mpitwin/backends/emu/counters.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/base/text.hpp"
#include "support/files.hpp"

namespace mpitwin::emulation {
namespace {

/// Where the routes of `node` send a packet for `address`.
int next_node(const Network& network, int node, const std::string& address) {
  const std::string commands = routing_commands(network, node);
  for (const std::string_view line : lines_of(commands)) {
    const auto words = words_of(line);
    if (words[0] == "route" && words[2] == address)
      return static_cast<int>(parse_integer(words[6].substr(std::size("port") - 1)).value());
  }
  return network.nodes.at(at(node)).parent;
}

topology::Topology random_tree(Random& random) {
  topology::Topology tree;
  const auto link = [&tree] {
    return std::vector{tree.add_link({"link" + std::to_string(tree.links().size()), 1e6, 0})};
  };
  const auto any_switch = [&] { return static_cast<int>(random.below(tree.switches().size())); };
  tree.add_switch({.name = "root"});
  for (int i = 0; i < 5; ++i) tree.add_switch({"s" + std::to_string(i), any_switch(), link()});
  for (int i = 0; i < 8; ++i) tree.add_host({"h" + std::to_string(i), any_switch(), link()});
  return tree;
}

TEST(Wiring, PacketsCrossAsManyLinksAsThePlatformsRoute) {
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const topology::Topology tree = random_tree(random);
    const Network network = plan_on_two_cores(tree).network;
    for (int from = 0; from < 8; ++from) {
      for (int to = 0; to < 8; ++to) {
        if (from == to) continue;
        const int goal = position_of(network, tree.host(to).name);
        int node = position_of(network, tree.host(from).name);
        for (std::size_t hop = 0; hop < tree.route(from, to).size(); ++hop)
          node = next_node(network, node, network.nodes[at(goal)].address);
        EXPECT_EQ(node, goal);
      }
    }
  }
}

TEST(Wiring, BothEndsOfALinkAreShaped) {
  const Network network = plan_on_two_cores(racks_at(25e6)).network;
  const int rack = position_of(network, "rack-1");
  const std::string shaper = " root handle 1: tbf rate 100000000bit";
  EXPECT_TRUE(test::contains(shaping_commands(network, rack, true), "eth0" + shaper));
  EXPECT_TRUE(test::contains(shaping_commands(network, 0, true), downlink_device(rack) + shaper));
}

TEST(Wiring, DelayIsAddedOnlyWhereTheKernelCan) {
  const Network network = plan_on_two_cores(racks_at(25e6, 4, 50e-6)).network;
  EXPECT_TRUE(test::contains(shaping_commands(network, 0, true), "netem delay 50us"));
  EXPECT_FALSE(test::contains(shaping_commands(network, 0, false), "netem"));
}

TEST(LinkCounters, AreThoseOfTheNamedDevice) {
  const char* const devices =
      "Inter-|   Receive |  Transmit\n"
      "port10: 1 2 3 4 5 6 7 8 999 10 0 0 0 0 0 0\n"
      " port1:12345678901 2 3 4 5 6 7 8 5000000000 10 0 0 0 0 0 0\n";
  EXPECT_EQ(bytes_sent(devices, "port1"), 5'000'000'000U);
  EXPECT_THROW(bytes_sent(devices, "eth0"), std::runtime_error);

  const char* const queues =
      "qdisc bfifo 8026: dev port1 parent 2:2 limit 2Mb\n"
      " Sent 90 bytes 1 pkt (dropped 3, overlimits 0 requeues 0) \n"
      "qdisc bfifo 8027: dev port2 parent 2:2 limit 2Mb\n"
      " Sent 90 bytes 1 pkt (dropped 631, overlimits 5 requeues 0) \n";
  EXPECT_EQ(packets_dropped(queues, "port2"), 631U);
  EXPECT_EQ(packets_dropped(queues, "eth0"), 0U);

  EXPECT_EQ(segments_retransmitted("Ip: Forwarding DefaultTTL\nIp: 1 255\n"
                                   "Tcp: InSegs OutSegs RetransSegs InErrs\nTcp: 80 90 7 0\n"),
            7U);
}

TEST(Wiring, NoPacketIsResentWhileItCanOnlyBeWaiting) {
  Network network = plan_on_two_cores(racks_at(2e6)).network;
  network.queue = 4'000'000;
  // The uplinks are the slowest links, at half a host's rate.
  EXPECT_TRUE(
      test::contains(routing_commands(network, position_of(network, "node-0")), "rto_min 4000ms"));
  EXPECT_EQ(kernel_settings(network, false).at("tcp_early_retrans"), "0");
  network.window = network.queue;
  EXPECT_NE(kernel_settings(network, false).at("tcp_early_retrans"), "0");
}

TEST(Wiring, AReceiveWindowOutlastsTheWaitInAFullQueue) {
  for (const Bytes queue : {128 * KiB, 64 * MiB}) {
    const std::string limits =
        kernel_settings({.nodes = {{}}, .queue = queue}, false).at("tcp_rmem");
    // The kernel may keep half of a buffer for itself.
    EXPECT_GT(std::stoul(limits) / 2, queue);
  }
}

}  // namespace
}  // namespace mpitwin::emulation
