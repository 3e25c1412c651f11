#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/write.hpp"
#include "topology/helpers.hpp"

namespace mpitwin::topology {
namespace {

using test::contains;

int hops(const Topology& topology, std::string_view a, std::string_view b) {
  return count_of(topology.route(topology.host_named(a), topology.host_named(b)));
}

TEST(Slurm, TwinRailsMergeAndAStrayHostStaysUnderItsFirstLeaf) {
  const std::string rails =
      "SwitchName=a0 Nodes=g[1-2]\nSwitchName=a1 Nodes=g[1-2]\nSwitchName=b0 Nodes=g[3-4]\n"
      "SwitchName=b1 Nodes=g[3-4]\nSwitchName=top Switches=a[0-1],b[0-1]\n";
  EXPECT_EQ(errors_in(rails), "");
  EXPECT_EQ(outline(parse(rails, "f")), "top(a0+1(g1 g2) b0+1(g3 g4))");
  EXPECT_EQ(uplink_of(parse(rails, "f"), "g3").bandwidth, 2 * assumed_link.bandwidth);

  const std::string slip =
      "SwitchName=a Nodes=n[1-3]\nSwitchName=b Nodes=n[3-5]\nSwitchName=top Switches=a,b\n";
  EXPECT_EQ(outline(parse(slip, "f")), "top(a(n1 n2 n3) b(n4 n5))");
  EXPECT_TRUE(contains(errors_in(slip), "f:2: the host 'n3' is under two leaves, 'a' and 'b'"));
}

TEST(Slurm, ScontrolsAggregatedBlocksAreTheLevelsOfBlockSizes) {
  std::string blocks;
  for (int block = 0; block < 6; ++block)
    blocks += fmt::format("BlockName=k{0} BlockIndex={0} Nodes=r{0}n[1-3] BlockSize=3\n", block);
  const Topology shown = parse(blocks +
                                   "AggregatedBlock=k[0-1] Nodes=r[0-1]n[1-3] BlockSize=6\n"
                                   "AggregatedBlock=k[0-3] Nodes=r[0-3]n[1-3] BlockSize=12\n"
                                   "AggregatedBlock=k[2-3] Nodes=r[2-3]n[1-3] BlockSize=6\n"
                                   "AggregatedBlock=k[4-5] Nodes=r[4-5]n[1-3] BlockSize=6\n"
                                   "AggregatedBlock=k[4-5] Nodes=r[4-5]n[1-3] BlockSize=12\n",
                               "f");
  EXPECT_EQ(outline(shown), outline(parse(blocks + "BlockSizes=3,6,12", "f")));
  EXPECT_EQ(hops(shown, "r0n1", "r1n1"), 4);
  EXPECT_EQ(hops(shown, "r0n1", "r2n1"), 6);
  EXPECT_EQ(hops(shown, "r0n1", "r4n1"), 8);
}

TEST(Slurm, ARingIsRoutedTheShorterWayRound) {
  const Topology rings =
      parse("RingName=p Nodes=n[1-6] RingSize=6\nRingName=q Nodes=m2,m1,m3\n", "f");
  EXPECT_EQ(outline(rings), "root(p(n1 n2 n3 n4 n5 n6) q(m1 m2 m3))");
  EXPECT_EQ(hops(rings, "n1", "n4"), 3);
  EXPECT_EQ(hops(rings, "n6", "n1"), 1);
  EXPECT_EQ(hops(rings, "n1", "m2"), 2);
  EXPECT_EQ(hops(rings, "n3", "m1"), 5);
  expect_same_times(rings, parse(to_simgrid_xml(rings), "f"));
  EXPECT_TRUE(contains(errors_in("RingName=p Nodes=a,b\nRingName=q Nodes=b"), "f:2: the host 'b'"));
  EXPECT_TRUE(
      contains(errors_in("RingName=p Nodes=a\nSwitchName=s Nodes=b"), "f:2: a file of rings"));
}

TEST(Slurm, ATorusHasTheRoutesOfAGeneratedOne) {
  expect_same_times(parse("TorusName=t Dims=4x3x2 Nodes=node-[0-23]\n"
                          "  TorusName=t PlacementDims=2x1x1(2) Anchors=12\n",
                          "f"),
                    torus({4, 3, 2}));
  EXPECT_TRUE(contains(errors_in("TorusName=t Dims=2x1x1 Nodes=n[1-3]"), "no room for 'n3'"));
  EXPECT_TRUE(contains(errors_in("TorusName=t Dims=2x2 Nodes=n1"), "as x, y and z"));
  EXPECT_TRUE(contains(errors_in("TorusName=t Dims=999x999x999"), "more than 1000000"));
}

constexpr std::string_view yaml_blocks = R"(- topology: racks
  block:
    block_sizes:
      - 2
      - 4
    blocks:
      - block: a
        nodes: n[1-2]
      - {block: b, nodes: [n3, n4]}
      - block: c
        nodes: "n[5-6]"
)";

TEST(SlurmYaml, ReadsTheClustersDefaultAndSaysSo) {
  const Topology tree = parse(std::string(yaml_blocks) + R"(- topology: wires  # Nodes=all
  cluster_default: true
  tree:
    switches:
      - switch: core
        children: e[1-2]
      - switch: e1
        nodes: n[1-2]
      - switch: e2
        nodes: n3
)",
                              "f");
  EXPECT_EQ(outline(tree), "core(e1(n1 n2) e2(n3))");
  EXPECT_TRUE(contains(join(tree.remarks, "\n"), "f:12: of 2 topologies, 'wires' is read"));
}

TEST(SlurmYaml, AFlatDefaultGivesWayToOneThatListsHosts) {
  const std::string flat = "---\n- topology: all\n  cluster_default: true\n  flat: true\n";
  EXPECT_EQ(outline(parse(flat + std::string(yaml_blocks), "f")),
            "root(block4-0(a(n1 n2) b(n3 n4)) block4-1(c(n5 n6)))");
  EXPECT_TRUE(contains(errors_in(flat), "a flat one names no host"));
}

TEST(SlurmYaml, PutsRegionsAtTheirPlaces) {
  const Topology regions = parse(R"(- topology: t
  torus3d:
    toruses:
      - name: cube
        dims: {x: 6, y: 4, z: 1}
        regions:
          - {anchor: {x: 0, y: 0, z: 0}, dims: {x: 2, y: 1, z: 1}, nodes: "a[1-2]"}
          - {anchor: {x: 3, y: 1, z: 0}, dims: {x: 1, y: 2, z: 1}, nodes: "b[1-2]"}
        placements:
          - dims: {x: 2, y: 1, z: 1}
)",
                                 "f");
  EXPECT_EQ(outline(regions), "cube(a1 a2 b1 b2)");
  EXPECT_EQ(hops(regions, "a1", "b2"), 3 + 2);
  EXPECT_EQ(hops(regions, "a2", "b1"), 2 + 1);
  EXPECT_EQ(
      hops(parse("- topology: t\n  ring:\n    rings:\n      - ring: r\n        nodes: n[1-5]", "f"),
           "n1", "n4"),
      2);
}

TEST(SlurmYaml, NamesEachFaultAndItsLine) {
  const std::string start = "- topology: t\n  tree:\n    switches:\n      - switch: s\n";
  EXPECT_TRUE(contains(errors_in(start + "        node: a\n"),
                       "f:5: there is no key 'node' here; the nearest is 'nodes'"));
  EXPECT_TRUE(contains(errors_in(start + "        children: x\n"), "f:4: the switch 'x' is never"));
  EXPECT_TRUE(contains(errors_in(start + "        nodes: [a\n"), "this is not YAML"));
  EXPECT_TRUE(contains(errors_in(start + "        nodes: " + std::string(5000, '[')), "not YAML"));
  EXPECT_TRUE(contains(errors_in(start + std::string(5 << 20, '\n')), "limit is 4 MiB"));
  std::string repeated = start + "        nodes: &many " + std::string(2000, 'a') + "\n";
  for (int copy = 0; copy < 50; ++copy) repeated += "      - nodes: *many\n";
  EXPECT_TRUE(contains(errors_in(repeated), "aliases repeat too much"));
}

}  // namespace
}  // namespace mpitwin::topology
