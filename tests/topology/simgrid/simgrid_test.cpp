#include "mpitwin/base/random.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/reach.hpp"
#include "mpitwin/topology/write.hpp"
#include "topology/helpers.hpp"

namespace mpitwin::topology {
namespace {

using test::contains;

Topology from_xml(std::string_view body) { return parse(platform_text(body), "f"); }

std::string xml_hosts(std::string_view names) {
  std::string text;
  for (const auto name : words_of(names)) text += fmt::format("<host id='{}' speed='1Gf'/>", name);
  return text;
}

std::string xml_links(std::string_view names) {
  std::string text;
  int number = 0;
  for (const auto name : words_of(names))
    text += fmt::format("<link id='{0}' bandwidth='{1}GBps' latency='{1}us'/>", name, ++number);
  return text;
}

std::string xml_route(std::string_view from, std::string_view to, std::string_view links,
                      std::string_view more = "") {
  std::string text = fmt::format("<route src='{}' dst='{}' {}>", from, to, more);
  for (const auto name : words_of(links)) text += fmt::format("<link_ctn id='{}'/>", name);
  return text + "</route>";
}

Topology rewritten(const Topology& topology) { return parse(to_simgrid_xml(topology), "again"); }

TEST(SimGrid, TwoRacksAreTwoSwitchesUnderTheirZone) {
  const Topology racks = load(test::source_path("platforms/two_racks.xml"));
  EXPECT_EQ(outline(racks),
            "core(rack-0(node-0 node-1 node-2 node-3) rack-1(node-4 node-5 node-6 node-7))");
  EXPECT_EQ(links_between(racks, "node-1", "node-6"),
            "rack-0_link_1 rack-0-uplink rack-1-uplinkv rack-1_link_6v");
  EXPECT_EQ(uplink_of(racks, "rack-1").bandwidth, 25e6);
  EXPECT_TRUE(racks.is_tree());
  EXPECT_TRUE(racks.source_loads_in_simgrid);
  EXPECT_TRUE(racks.remarks.empty());
}

TEST(SimGrid, FindsTheRootOfRoutersAtUnequalDepths) {
  const Topology tree = from_xml(
      "<zone id='z' routing='Floyd'>" + xml_hosts("a b c d e") +
      "<router id='leaf'/><router id='pod'/><router id='core'/>" + xml_links("la lb lc ld le u v") +
      xml_route("a", "leaf", "la") + xml_route("b", "leaf", "lb") + xml_route("c", "pod", "lc") +
      xml_route("d", "core", "ld") + xml_route("e", "core", "le") + xml_route("leaf", "pod", "u") +
      xml_route("pod", "core", "v") + "</zone>");
  EXPECT_EQ(outline(tree), "core(d e pod(c leaf(a b)))");
  EXPECT_EQ(links_between(tree, "d", "a"), "ld v u la");
  EXPECT_EQ(outline(rewritten(tree)), outline(tree));
}

TEST(SimGrid, FindsTheSwitchesAndTheBackboneInATableOfRoutes) {
  const Topology tree = from_xml(
      "<zone id='z' routing='Full'>" + xml_hosts("a b c d e") + xml_links("la lb lc ld le u v bb") +
      xml_route("a", "b", "la lb") + xml_route("c", "d", "lc ld") +
      xml_route("a", "c", "la u bb v lc") + xml_route("a", "d", "la u bb v ld") +
      xml_route("b", "c", "lb u bb v lc") + xml_route("b", "d", "lb u bb v ld") +
      xml_route("a", "e", "la u bb le") + xml_route("b", "e", "lb u bb le") +
      xml_route("c", "e", "lc v bb le") + xml_route("d", "e", "ld v bb le") + "</zone>");
  EXPECT_TRUE(tree.is_tree());
  EXPECT_EQ(outline(tree), "z(e z-1(a b) z-2(c d))");
  EXPECT_EQ(links_between(tree, "d", "b"), "ld v bb u lb");
  expect_same_times(tree, rewritten(tree));
}

TEST(SimGrid, KeepsRoutesThatNoTreeGives) {
  const Topology mesh =
      from_xml("<zone id='z' routing='Full'>" + xml_hosts("a b c") + xml_links("ab ac bc cb") +
               xml_route("a", "b", "ab") + xml_route("a", "c", "ac") +
               xml_route("b", "c", "bc", "symmetrical='NO'") +
               xml_route("c", "b", "cb", "symmetrical='NO'") + "</zone>");
  EXPECT_FALSE(mesh.is_tree());
  EXPECT_EQ(outline(mesh), "z(a b c)");
  EXPECT_EQ(links_between(mesh, "c", "b"), "cb");
  expect_same_times(mesh, rewritten(mesh));
}

TEST(SimGrid, TwoHostsNeedOneLink) {
  const Topology pair = from_xml("<zone id='z' routing='Full'>" + xml_hosts("a b") +
                                 xml_links("l") + xml_route("a", "b", "l") + "</zone>");
  EXPECT_EQ(links_between(pair, "b", "a"), "l");
  EXPECT_EQ(pair.bandwidth(pair.route(0, 0)), 10e9) << "SimGrid's own loopback";
  expect_same_times(pair, rewritten(pair));
}

TEST(SimGrid, OneCableBetweenTwoRacksMakesThemSiblings) {
  const std::string rack =
      "<cluster id='{0}' prefix='{0}' suffix='' radical='0-1' speed='1Gf' bw='1GBps' lat='1us' "
      "bb_bw='2GBps' bb_lat='3us' limiter_link='1.5GBps' router_id='gate{0}'/>";
  const Topology racks =
      from_xml("<zone id='z' routing='Full'>" + fmt::format(fmt::runtime(rack), "a") +
               fmt::format(fmt::runtime(rack), "b") + xml_links("l") +
               "<zoneRoute src='a' dst='b' gw_src='gatea' gw_dst='gateb'><link_ctn "
               "id='l'/></zoneRoute></zone>");
  EXPECT_EQ(outline(racks), "z(a(a0 a1) b(b0 b1))");
  EXPECT_NEAR(racks.latency(racks.route(0, 3)), 9e-6, 1e-15);
  EXPECT_NEAR(racks.latency(racks.route(0, 1)), 5e-6, 1e-15);
  expect_same_times(racks, rewritten(racks));
  EXPECT_TRUE(rewritten(racks).is_tree());
}

TEST(SimGrid, RandomTreesReadBackWithTheirNamesValuesAndProps) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    Topology tree;
    const auto link = [&] {
      return tree.add_link({fmt::format("l<{}>", tree.links().size()), 1e6 + 1e9 * random.uniform(),
                            1e-5 * random.uniform(), static_cast<Sharing>(random.below(3))});
    };
    for (std::size_t count = 1 + random.below(6); count-- > 0;) {
      const int id = count_of(tree.switches());
      Switch added{.name = fmt::format("s \"{}\"", id), .props = {{"table", std::to_string(id)}}};
      if (id > 0) added.parent = static_cast<int>(random.below(at(id)));
      if (id > 0) added.uplinks = {link()};
      tree.add_switch(added);
      for (std::size_t hosts = 1 + random.below(3); hosts-- > 0;)
        tree.add_host(
            {.name = fmt::format("h&{}", tree.hosts().size()), .parent = id, .uplinks = {link()}});
    }
    tree.props["note"] = "a\nb";
    tree.config["smpi/os"] = "0:1e-6:0";
    tree.link(0).props["kind"] = "x";
    tree.latencies_assumed = true;

    const Topology again = rewritten(tree);
    ASSERT_EQ(outline(again), outline(tree)) << "seed " << seed;
    EXPECT_TRUE(again.is_tree() && again.source_loads_in_simgrid);
    EXPECT_EQ(again.props, tree.props);
    EXPECT_EQ(again.config.at("smpi/os"), "0:1e-6:0");
    EXPECT_EQ(again.link(0).props, tree.link(0).props);
    EXPECT_TRUE(again.latencies_assumed && !again.bandwidths_assumed);
    for (const Switch& each : tree.switches())
      EXPECT_EQ(again.switch_at(again.switch_named(each.name)).props, each.props);
    expect_same_times(tree, again);
  }
}

TEST(SimGrid, ShapesArePlainClustersUntilALinkIsEdited) {
  for (Topology shape :
       {fat_tree({{2, 1, 1}, {3, 2, 2}}), torus({3, 2}), dragonfly({2, 2, 2, 1, 3})}) {
    EXPECT_TRUE(contains(to_simgrid_xml(shape), "<cluster"));
    expect_same_times(shape, rewritten(shape));
    shape.link(shape.host(1).uplinks.front()).bandwidth /= 2;
    EXPECT_TRUE(contains(to_simgrid_xml(shape), "mpitwin/fabric/values"));
    expect_same_times(shape, rewritten(shape));
  }
}

TEST(SimGrid, TranslatesAnOlderFile) {
  const std::string old =
      "<?xml version='1.0'?>\n<platform version='3'>\n<config>\n"
      "<prop id='smpi/async_small_thres' value='65536'/>\n"
      "<prop id='smpi/bw-factor' value='0:0.5;4e+05:1e-1'/>\n"
      "<prop id='network/sender_gap' value='1'/></config>\n"
      "<AS id='a' routing='Full'><cluster id='c' prefix='n' suffix='' radical='1,3-4' power='2Gf' "
      "bw='1E8' lat='2us'/></AS></platform>";
  const Topology cluster = parse(old, "f");
  EXPECT_EQ(outline(cluster), "c(n1 n3 n4)");
  EXPECT_EQ(cluster.host(0).speed, 2e9);
  EXPECT_EQ(cluster.config,
            (Props{{"smpi/async-small-thresh", "65536"}, {"smpi/bw-factor", "0:0.5;400000:1e-1"}}));
  EXPECT_FALSE(cluster.source_loads_in_simgrid);
  EXPECT_TRUE(contains(errors_in(old), "f:6: SimGrid 3.32 has no option 'network/sender_gap'"));
  EXPECT_TRUE(contains(errors_in(old), "f:7: bw=\"1E8\" has no unit"));
}

TEST(SimGrid, SpellsOptionsAsEveryVersionTakesThem) {
  const Topology cluster = parse(
      "<?xml version='1.0'?><platform version='4.1'><config>"
      "<prop id='precision/timing' value='1e-9'/><prop id='host/model' value='compound'/>"
      "<prop id='network/latency-factor' value='0:2;99:3'/><prop id='smpi/bw-factor' value='0.5'/>"
      "</config><cluster id='c' prefix='n' suffix='' radical='0-1' speed='1Gf' bw='1GBps' "
      "lat='2us'/></platform>",
      "f");
  EXPECT_EQ(cluster.config, (Props{{"surf/precision", "1e-9"},
                                   {"smpi/lat-factor", "0:2;99:3"},
                                   {"network/bandwidth-factor", "0.5"}}));
}

TEST(SimGrid, ShortestPathsMustLeadBothWays) {
  const auto one_way = [](const char* from, const char* to, const char* link) {
    return xml_route(from, to, link, "symmetrical='NO'");
  };
  for (const char* routing : {"Floyd", "Dijkstra"}) {
    const std::string chain = fmt::format("<zone id='z' routing='{}'>", routing) +
                              xml_hosts("a b c") + xml_links("l m n") + one_way("a", "b", "l") +
                              one_way("b", "c", "m");
    EXPECT_TRUE(contains(errors_in(platform_text(chain + "</zone>")), "no route from 'b' to 'a'"));
    EXPECT_EQ(links_between(from_xml(chain + one_way("c", "a", "n") + "</zone>"), "b", "a"), "m n");
  }
}

TEST(SimGrid, AMissingRouteMattersOnlyToHostsThatNeedIt) {
  for (const char* routing : {"Full", "Floyd", "Dijkstra"}) {
    const Topology read = from_xml(fmt::format("<zone id='z' routing='{}'>", routing) +
                                   xml_hosts("a b c d e") + xml_links("l m") +
                                   xml_route("a", "b", "l") + xml_route("c", "d", "m") + "</zone>");
    for (const Topology& gapped : {read, parse(to_simgrid_xml(read), "f")}) {
      const auto why_refused = [&gapped](const std::vector<std::string>& hosts) {
        return test::refusal([&] { require_routes(gapped, hosts); });
      };
      EXPECT_EQ(links_between(gapped, "c", "d"), "m");
      EXPECT_EQ(why_refused({"a", "b", "a"}), "(accepted)");
      EXPECT_EQ(why_refused({"d", "c"}), "(accepted)");
      EXPECT_EQ(why_refused({"a", "e"}), "there is no route from 'a' to 'e'");
      EXPECT_TRUE(contains(why_refused({"a", "b", "c", "d"}), "there is no route"));
    }
  }
}

TEST(SimGrid, ALaterVersionsTableOfFactorsIsTranslatedAndOtherValuesAreChecked) {
  const auto with_option = [](const char* name, const char* value) {
    return platform_text(fmt::format(
        "<config><prop id='{}' value='{}'/></config><zone id='z' routing='Full'>{}</zone>", name,
        value, xml_hosts("a")));
  };
  EXPECT_EQ(parse(with_option("network/bandwidth-factor", "0:0.5;4096:0.8"), "f").config,
            (Props{{"smpi/bw-factor", "0:0.5;4096:0.8"}}));
  EXPECT_TRUE(contains(errors_in(with_option("network/latency-factor", "0:2")),
                       "'network/latency-factor' is renamed to 'smpi/lat-factor'"));
  EXPECT_EQ(errors_in(with_option("network/latency-factor", "2")), "");
  EXPECT_TRUE(contains(errors_in(with_option("network/TCP-gamma", "4MiB")),
                       "f:4: the option 'network/TCP-gamma' takes a plain number"));
}

TEST(SimGrid, NamesEachFaultAndItsLine) {
  const auto in_zone = [](const std::string& body) {
    return errors_in(
        platform_text("<zone id='z' routing='Full'>" + xml_hosts("a b") + "\n" + body + "</zone>"));
  };
  const std::string both =
      in_zone("<link id='l' bandwidth='-1GBps'/>\n<link id='m' bandwidth='1Gb'/>");
  EXPECT_TRUE(contains(both, "f:5: bandwidth=\"-1GBps\" is negative"));
  EXPECT_TRUE(contains(both, "f:6: bandwidth=\"1Gb\" is not a bandwidth"));
  EXPECT_TRUE(contains(in_zone(""), "no route from 'a' to 'b'"));
  EXPECT_TRUE(contains(in_zone(xml_links("l") + xml_route("a", "b", "l", "symmetrical='NO'")),
                       "no route from 'b' to 'a'"));
  EXPECT_TRUE(contains(in_zone(xml_route("a", "b", "l")), "f:5: there is no link 'l'"));
  EXPECT_TRUE(contains(in_zone(xml_hosts("a")), "f:5: 'a' is already the name"));
  EXPECT_TRUE(contains(in_zone("<link id='l' bandwith='1GBps'/>"), "nearest is 'bandwidth'"));
  EXPECT_TRUE(contains(in_zone("<link"), "f:5: this is not XML"));

  const auto cluster = [](std::string_view id, std::string_view rest) {
    return fmt::format(
        "<cluster id='{0}' prefix='{0}' suffix='' speed='1Gf' bw='1GBps' lat='1us' {1}/>", id,
        rest);
  };
  EXPECT_TRUE(contains(errors_in(platform_text(cluster("a", "radical='0-99999999999'"))),
                       "more than 1000000"));
  EXPECT_TRUE(contains(errors_in(platform_text(cluster("a", "radical='0-9'") + "\n" +
                                               cluster("b", "radical='1-999999'"))),
                       "f:5: there are more than 1000000 hosts"));
  EXPECT_TRUE(
      contains(errors_in(platform_text(cluster(
                   "a", "radical='0-4' topology='FAT_TREE' topo_parameters='2;2,2;1,2;1,1'"))),
               "is 4 hosts, but radical names 5"));
  EXPECT_TRUE(contains(
      errors_in(platform_text(cluster("a", "radical='0'") + "\n" + cluster("b", "radical='0'"))),
      "f:5: disconnected roots"));
}

}  // namespace
}  // namespace mpitwin::topology
