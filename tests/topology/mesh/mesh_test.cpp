#include "mpitwin/topology/mesh/mesh.hpp"

#include <map>
#include <set>

#include "mpitwin/topology/edits.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/reach.hpp"
#include "mpitwin/topology/write.hpp"
#include "support/fabrics.hpp"
#include "topology/helpers.hpp"

namespace mpitwin::topology {
namespace {

using test::contains;

Topology edited(Topology platform, const std::vector<std::string>& edits) {
  edit_platform(platform, edits);
  return platform;
}

Topology spined(int leaves, int hosts, int spines, int cables = 1) {
  return parse(test::leaves_and_spines(leaves, hosts, spines, cables), "f");
}

/// How many cables' worth of traffic the busiest link has if each host sends to one `shift` on.
double load_of_shift(const Topology& platform, int shift) {
  const int hosts = count_of(platform.hosts());
  std::map<Hop, int> flows;
  double most = 0;
  for (HostId from = 0; from < hosts; ++from) {
    for (const Hop hop : platform.route(from, (from + shift) % hosts)) {
      const Link& link = platform.link(hop.link);
      if (link.sharing != Sharing::fat_pipe)
        most = std::max(most, ++flows[hop] * assumed_link.bandwidth / link.bandwidth);
    }
  }
  return most;
}

std::map<std::string, int> cables_by_tier(const Topology& platform) {
  std::map<std::string, int> counts;
  for (const Wiring::Cable& cable : wiring_of(platform).cables) ++counts[cable.tier];
  return counts;
}

std::string every_route(const Topology& platform) {
  std::string text;
  for (const Host& from : platform.hosts()) {
    for (const Host& to : platform.hosts()) {
      if (&from != &to) text += links_between(platform, from.name, to.name) + '\n';
    }
  }
  return text;
}

TEST(Mesh, AGraphsRoutesLetEveryShiftPassANonBlockingFatTree) {
  for (const Topology& fabric : {spined(4, 4, 4), spined(3, 6, 6)}) {
    for (int shift = 1; shift < count_of(fabric.hosts()); ++shift)
      EXPECT_EQ(load_of_shift(fabric, shift), 1) << shift;
  }
  EXPECT_EQ(load_of_shift(spined(4, 4, 2, 2), 4), 1) << "parallel cables";
  EXPECT_EQ(load_of_shift(spined(4, 4, 2), 4), 2);
  EXPECT_EQ(links_between(spined(4, 4, 2), "h0", "h7"), "h0--l0 l0--s1 l1--s1v h7--l1v");
}

TEST(Mesh, TellsTheTiersOfEachKindOfNetwork) {
  using Counts = std::map<std::string, int>;
  EXPECT_EQ(cables_by_tier(fat_tree({{2, 1, 1}, {2, 2, 1}, {3, 2, 1}})),
            (Counts{{"host", 12}, {"uplink1", 12}, {"uplink2", 12}}));
  EXPECT_EQ(cables_by_tier(dragonfly({3, 2, 3, 1})),
            (Counts{{"host", 18}, {"local1", 18}, {"local2", 9}, {"global", 3}}));
  EXPECT_EQ(cables_by_tier(torus({3, 4})), (Counts{{"dimension1", 12}, {"dimension2", 12}}));
  const Topology drawn = parse(test::small_dragonfly(), "f");
  EXPECT_EQ(cables_by_tier(drawn), (Counts{{"host", 18}, {"local1", 9}, {"global", 3}}));
  EXPECT_EQ(links_between(drawn, "a0x", "b2y"), "a0x--a0 a0--a1 a1--b0 b2--b0v b2y--b2v");
}

TEST(Mesh, HostsThatAreCabledToEachOtherPassMessagesOn) {
  const Topology ring = parse("graph { node [type=0] a -- b -- c -- d -- e -- a }", "f");
  EXPECT_EQ(links_between(ring, "a", "c"), "a--b b--c");
  EXPECT_EQ(links_between(ring, "a", "d"), "e--av d--ev");
}

TEST(Mesh, AdaptiveRoutesShareTheSumAndLeaveALoneMessageAlone) {
  for (const Topology& fixed :
       {fat_tree({{4, 1, 1}, {4, 2, 1}}), spined(4, 4, 2), torus({4, 3}), dragonfly({3, 2, 3, 1})})
    expect_same_times(fixed, edited(fixed, {"routing=adaptive"}));
  // Three uplinks for four hosts: two flows collide, or all four get three quarters.
  const Topology fixed = spined(3, 4, 3);
  EXPECT_EQ(load_of_shift(fixed, 4), 2);
  EXPECT_DOUBLE_EQ(load_of_shift(edited(fixed, {"routing=adaptive"}), 4), 4.0 / 3);
  EXPECT_DOUBLE_EQ(load_of_shift(edited(fixed, {"routing=adaptive", "uplink.bandwidth=0.5x"}), 4),
                   8.0 / 3);
  EXPECT_DOUBLE_EQ(load_of_shift(edited(fixed, {"routing=adaptive", "fail=s2"}), 4), 2);
  EXPECT_EQ(every_route(edited(fixed, {"routing=adaptive", "routing=static"})), every_route(fixed));
}

TEST(Mesh, RailsAddUpUnlessRoutingIsStatic) {
  const Topology rails =
      parse("digraph { {a b} -> {l1 l2}; {c d} -> {m1 m2}; {l1 m1} -> s1; {l2 m2} -> s2 }", "f");
  EXPECT_EQ(wiring_of(rails).switches.size(), 6U);
  EXPECT_EQ(rails.bandwidth(rails.route(0, 3)), 2 * assumed_link.bandwidth);
  const Topology fixed = edited(rails, {"routing=static"});
  EXPECT_EQ(links_between(fixed, "a", "c"), "a--l1 l1--s1 m1--s1v c--m1v");
  EXPECT_EQ(links_between(fixed, "a", "d"), "a--l2 l2--s2 m2--s2v d--m2v");
}

TEST(Mesh, RoutesGoRoundWhatHasFailedAndNoOtherRouteMoves) {
  const Topology whole = torus({5, 5});
  const Topology broken = edited(whole, {"fail=node-1--node-0"});
  EXPECT_EQ(broken.route(0, 1).size(), 3U);
  EXPECT_EQ(broken.route(5, 7), whole.route(5, 7));

  const Topology fat = edited(fat_tree({{4, 1, 1}, {2, 4, 1}}), {"fail=fat_tree.0"});
  EXPECT_EQ(load_of_shift(fat, 4), 2);
  EXPECT_EQ(uplink_of(fat, "fat_tree-level1-0").bandwidth, 3 * assumed_link.bandwidth);

  const Topology cut_off = edited(spined(3, 2, 2), {"fail=l1"});
  EXPECT_NO_THROW(require_routes(cut_off, {"h0", "h5"}));
  EXPECT_TRUE(contains(test::refusal([&] {
                         require_routes(cut_off, {"h0", "h2"});
                       }),
                       "no route from 'h2'"));
  EXPECT_TRUE(
      contains(test::refusal([&] { edited(cut_off, {"fail=l0--s7"}); }), "nearest is 'l0--s0'"));
  EXPECT_TRUE(contains(test::refusal([] { edited(racks(2, 2), {"fail=core"}); }), "one path"));
}

TEST(Mesh, AResizedShapeIsTheOneThatWouldHaveBeenGenerated) {
  const Topology fat = fat_tree({{2, 1, 1}, {2, 2, 1}, {2, 2, 1}});
  for (const auto& [asked, expected] :
       {std::pair(edited(fat, {"pods=3"}), fat_tree({{2, 1, 1}, {2, 2, 1}, {3, 2, 1}})),
        {edited(fat, {"racks=6", "hosts_per_rack=3"}), fat_tree({{3, 1, 1}, {2, 2, 1}, {3, 2, 1}})},
        {edited(fat, {"spines=2"}), fat_tree({{2, 1, 1}, {2, 2, 1}, {2, 1, 1}})},
        {edited(dragonfly({2, 2, 3, 1}), {"groups=3"}), dragonfly({3, 2, 3, 1})},
        {edited(torus({3, 3}), {"dimensions=4x2x2"}), torus({4, 2, 2})}})
    EXPECT_EQ(to_simgrid_xml(asked), to_simgrid_xml(expected));
  const Topology tapered = edited(fat, {"uplink2.bandwidth=0.25x", "pods=4"});
  EXPECT_EQ(tapered.bandwidth(tapered.route(0, 15)), assumed_link.bandwidth / 4);
  EXPECT_EQ(tapered.bandwidth(tapered.route(12, 15)), assumed_link.bandwidth);
}

TEST(Mesh, ADragonflyTakesMoreGroupsThanSimGridsOwn) {
  const Topology large = edited(dragonfly({2, 2, 2, 1}), {"groups=7"});
  ASSERT_EQ(large.hosts().size(), 28U);
  const Wiring wiring = wiring_of(large);
  for (HostId to = 4; to < 28; ++to) {
    Wiring::Node here = 3;
    for (const Hop hop : large.route(3, to)) {
      const Wiring::Cable& cable = wiring.cables.at(at(hop.link));
      ASSERT_EQ(hop.down ? cable.to : cable.from, here) << to;
      here = hop.down ? cable.from : cable.to;
    }
    EXPECT_EQ(here, to);
  }
}

TEST(Mesh, AResizedGraphIsTheOneThatWouldHaveBeenWritten) {
  const Topology small = spined(2, 2, 2);
  EXPECT_EQ(every_route(edited(small, {"racks=4"})), every_route(spined(4, 2, 2)));
  EXPECT_EQ(every_route(edited(small, {"spines=3"})), every_route(spined(2, 2, 3)));
  EXPECT_EQ(every_route(edited(spined(4, 2, 3), {"racks=2", "spines=2"})), every_route(small));
  EXPECT_EQ(outline(edited(small, {"hosts_per_rack=3"})), "s0+1(l0(h0 h1 h4) l1(h2 h3 h5))");
  const Topology tree =
      parse("digraph { {a1 a2} -> l1; a3 -> l2; {l1 l2} -> p1; a4 -> p2; {p1 p2} -> top }", "f");
  EXPECT_EQ(outline(edited(tree, {"pods=3"})),
            "top(p1(l1(a1 a2) l2(a3)) p2(a4) p3(l3(a5 a6) l4(a7)))");
}

TEST(StoredMesh, ComesBackFromXmlWithItsRoutesAndValues) {
  const Topology fat = fat_tree({{2, 1, 1}, {2, 2, 2}, {2, 2, 1}});
  for (const Topology& stored :
       {edited(fat, {"uplink2.latency=3us", "host.bandwidth=2x"}),
        edited(fat, {"routing=adaptive", "fail=fat_tree.1"}), edited(fat, {"racks=3"}),
        edited(torus({3, 4}), {"dimension2.bandwidth=0.5x", "fail=node-0--node-1"}),
        edited(dragonfly({2, 2, 2, 2}), {"groups=3", "global.latency=4x"}), spined(3, 2, 2, 2),
        edited(parse(test::small_dragonfly(), "f"), {"routing=adaptive"}),
        parse("graph { node [type=0] \"a;,%\" -- b -- c -- d -- \"a;,%\" }", "f"),
        parse("digraph { x; y; z; w; {x z} -> l; {w y} -> m; {l m} -> {s t} }", "f")}) {
    const std::string xml = to_simgrid_xml(stored);
    ASSERT_EQ(errors_in(xml), "");
    const Topology again = parse(xml, "f");
    EXPECT_EQ(outline(again), outline(stored));
    EXPECT_EQ(every_route(again), every_route(stored));
    EXPECT_EQ(again.props, stored.props);
    expect_same_times(again, stored);
  }
}

TEST(StoredMesh, RefusesCorruptPropsAndEditsToItsStandIn) {
  const std::string xml = to_simgrid_xml(spined(2, 2, 2));
  const auto errors_with = [&xml](const std::string& before, const std::string& after) {
    return errors_in(std::string(xml).replace(xml.find(before), before.size(), after));
  };
  EXPECT_TRUE(contains(errors_with("200Gbps", "300Gbps"), "only stand in for the cables"));
  EXPECT_TRUE(
      contains(errors_with("0,4,host", "0,44,host"), "'mpitwin/fabric/cables' cannot hold '44'"));
  EXPECT_TRUE(contains(errors_with("h1,", "h0,"), "must name each host once"));
  EXPECT_TRUE(contains(errors_with("\"8 ", "\"7 "), "too few cables"));
  EXPECT_TRUE(contains(errors_with("fabric\" value=\"1", "fabric\" value=\"2"), "newer release"));
}

TEST(StoredMesh, TheSampleOpens) {
  const Topology sample = load(test::source_path("tests/samples/fabric_v1.xml"));
  EXPECT_TRUE(is_adaptive(sample));
  EXPECT_EQ(outline(sample), "s0+2(l0(h0 h1) l1(h2 h3))");
  EXPECT_EQ(uplink_of(sample, "l0").bandwidth, 2 * assumed_link.bandwidth);
  EXPECT_EQ(uplink_of(sample, "l1").bandwidth, 3 * assumed_link.bandwidth);
}

}  // namespace
}  // namespace mpitwin::topology
