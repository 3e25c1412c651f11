#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "mpitwin/analysis/infer/pair_times.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"
#include "support/commands.hpp"
#include "support/planted_tree.hpp"

namespace mpitwin::test {
namespace {

TEST(PlatformCommand, ChecksTheShippedPlatformsAndFindsErrors) {
  for (const auto& file : std::filesystem::directory_iterator(source_path("platforms")))
    EXPECT_TRUE(exits(mpitwin({"platform", "check", file.path()}), 0));
  const Scratch scratch;
  const std::string twice =
      scratch.write("t.conf", "SwitchName=a Nodes=n1\nSwitchName=a Nodes=n2\n");
  const auto checked = mpitwin({"platform", "check", twice});
  EXPECT_TRUE(exits(checked, 1));
  EXPECT_TRUE(contains(checked.output, "t.conf:2: error: 'a' is already defined"));
  EXPECT_TRUE(exits(mpitwin({"platform", "hosts", twice}), 2));
}

TEST(PlatformCommand, ConvertsAndSaysWhatIsLost) {
  const Scratch scratch;
  const auto to_slurm = mpitwin({"platform", "convert", source_path("platforms/two_racks.xml"),
                                 "--out", scratch.path("t.conf")});
  EXPECT_TRUE(contains(to_slurm.errors, "bandwidths and latencies are lost"));
  EXPECT_EQ(read_file(scratch.path("t.conf")),
            "SwitchName=rack-0 Nodes=node-[0-3]\nSwitchName=rack-1 "
            "Nodes=node-[4-7]\nSwitchName=core Switches=rack-[0-1]\n");
  ASSERT_TRUE(exits(mpitwin({"platform", "convert", scratch.path("t.conf"), "--bandwidth", "1GB/s",
                             "--latency", "3us", "--out", scratch.path("t.xml")}),
                    0));
  const auto route =
      mpitwin({"platform", "route", scratch.path("t.xml"), "node-0", "node-7", "--size", "100000"});
  EXPECT_TRUE(contains(route.output, "rack-1-uplink"));
  EXPECT_TRUE(contains(route.output, "100000 B: 112 us"));
  EXPECT_TRUE(exits(mpitwin({"platform", "route", scratch.path("t.xml"), "node-0", "node-9"}), 2));
}

TEST(PlatformCommand, ConvertReplacesOnlyTheValuesThatWereAssumed) {
  const Scratch scratch;
  const std::string mixed = scratch.write(
      "m.dot", R"(digraph { a -> top; b -> top [bandwidth="1GBps", latency="5us"] })");
  ASSERT_TRUE(exits(mpitwin({"platform", "convert", mixed, "--bandwidth", "50GBps", "--latency",
                             "2us", "--out", scratch.path("m.xml")}),
                    0));
  const topology::Topology read = topology::load(scratch.path("m.xml"));
  EXPECT_EQ(read.link(read.host(0).uplinks[0]).bandwidth, 50e9);
  EXPECT_EQ(read.bandwidth(read.route(0, 1)), 1e9);
  EXPECT_NEAR(read.latency(read.route(0, 1)), 7e-6, 1e-12);
}

TEST(PlatformCommand, RefusesListsThatTogetherPassTheLimit) {
  const Scratch scratch;
  for (const char* text :
       {"a[1-2]\nb[1-999999]", "SwitchName=a Nodes=a[1-2]\nSwitchName=b Nodes=b[1-999999]"}) {
    EXPECT_TRUE(contains(mpitwin({"platform", "hosts", scratch.write("f", text)}).errors,
                         "f:2: the lists name more than"));
  }
}

TEST(PlatformCommand, ChecksATwinsProps) {
  const Scratch scratch;
  topology::Topology twin = topology::load(source_path("tests/samples/twin_v1.xml"));
  const auto checked = [&] {
    return mpitwin({"platform", "check", scratch.write("t.xml", topology::to_simgrid_xml(twin))});
  };
  EXPECT_TRUE(exits(checked(), 0));
  twin.props["mpitwin/twin/sizes"] = "x";
  EXPECT_TRUE(contains(checked().output, "t.xml: error: the twin's prop 'mpitwin/twin/sizes'"));
  twin.props["mpitwin/twin"] = "99";
  EXPECT_TRUE(contains(checked().output, "newer release"));
  EXPECT_TRUE(exits(checked(), 1));
}

TEST(PlatformCommand, OddNamesSurviveSimGridAndTheTableOfPairs) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const std::string odd = scratch.write(
      "o.dot", R"(digraph { {"<script>" "a \"b\", 'c'" "=1&amp;" "5%20é"} -> "s>" })");
  const std::string result = scratch.path("r.json");
  results::save(run_scenario("[[kernel]]\nname = 'p2p_model'\nsizes = [8]\nrepetitions = 3",
                             {"--platform", odd}),
                result);
  for (const std::string& table : {scratch.path("t.csv"), scratch.path("t.txt")}) {
    ASSERT_TRUE(exits(mpitwin({"model", "export", result, "--out", table}), 0));
    EXPECT_EQ(infer::parse_pair_times(read_file(table), table).times.hosts(),
              (std::vector<std::string>{"<script>", "a \"b\", 'c'", "=1&amp;", "5%20é"}));
  }
  EXPECT_EQ(infer::parse_pair_times("Host A;Host B;Seconds\na;b;0,5\n", "f").times(0, 1), 0.5);
}

TEST(PairTable, RefusesANameOrTimeThatCannotBe) {
  const auto why_refused = [](const std::string& row) {
    return refusal([&] { infer::parse_pair_times("host_a,host_b,seconds\n" + row, "f"); });
  };
  EXPECT_TRUE(contains(why_refused("a\x01,b,1"), "f:2: the name 'a?'"));
  EXPECT_TRUE(contains(why_refused("a,b,1e308"), "f:2: '1e308'"));
}

TEST(PlatformCommand, GeneratesEachKind) {
  const Scratch scratch;
  const std::string out = scratch.path("p.xml");
  for (std::vector<std::string> kind : {std::vector<std::string>{"flat", "--hosts", "12"},
                                        {"racks", "--racks", "3"},
                                        {"fat-tree", "--children", "4,3"},
                                        {"torus", "--dimensions", "4x3"},
                                        {"dragonfly", "--groups", "1", "--routers", "3"}}) {
    kind.insert(kind.begin(), {"platform", "generate"});
    kind.insert(kind.end(), {"--out", out});
    ASSERT_TRUE(exits(mpitwin(kind), 0));
    EXPECT_TRUE(mpitwin({"platform", "hosts", out}).output.ends_with("node-10\nnode-11\n"))
        << kind[2];
  }
}

TEST(PlatformCommand, DrawsNamesAsTextAndLargeClustersBriefly) {
  const Scratch scratch;
  const auto drawn = [&](const std::string& text) {
    EXPECT_TRUE(exits(
        mpitwin({"platform", "draw", scratch.write("in", text), "--out", scratch.path("p.svg")}),
        0));
    return read_file(scratch.path("p.svg"));
  };
  const std::string odd = drawn(R"(digraph { {"<script>" b} -> "x&y" })");
  EXPECT_FALSE(contains(odd, "<script>"));
  EXPECT_TRUE(contains(odd, "x&#38;y"));
  EXPECT_TRUE(contains(drawn(topology::to_text(topology::racks(500, 4), topology::Format::slurm)),
                       "497 more"));
}

std::string simgrid_zone(const std::string& routing, const std::string& body) {
  return fmt::format(
      "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM "
      "'https://simgrid.org/simgrid.dtd'>\n<platform version='4.1'><zone id='z' "
      "routing='{}'>{}</zone></platform>",
      routing, body);
}

/// SimGrid itself times every pair; each must be the latency of our route, there and back.
void expect_simgrid_routes_alike(const std::string& path, const topology::Topology& ours) {
  const results::Result result = run_scenario(
      "[[kernel]]\nname = 'pair_latency'\nsizes = [1]\nrepetitions = 3", {"--platform", path});
  const infer::PairTimes times = infer::parse_pair_times(results::to_json(result), "").times;
  ASSERT_EQ(times.hosts().size(), ours.hosts().size());
  for (int a = 0; a < times.size(); ++a) {
    for (int b = 0; b < a; ++b) {
      const double expected = topology::kind_of_route(ours, ours.host_named(times.hosts()[at(a)]),
                                                      ours.host_named(times.hosts()[at(b)]))
                                  .latency;
      ASSERT_NEAR(times(a, b), expected, 0.005 * expected)
          << times.hosts()[at(a)] << " with " << times.hosts()[at(b)];
    }
  }
}

TEST(PlatformCommand, SimGridRoutesWhatWeWriteAsWeDo) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  Random random(3);
  const topology::Hardware slow{.link = {1e10, 1e-5}};
  topology::Topology edited = topology::torus({3, 3}, slow);
  edited.link(2).latency *= 3;
  for (const topology::Topology& cluster :
       {planted_tree(random), topology::fat_tree({{2, 1, 1}, {3, 2, 2}, {2, 2, 1}}, slow),
        topology::torus({4, 3, 2}, slow), topology::dragonfly({2, 3, 3, 1}, slow), edited})
    expect_simgrid_routes_alike(scratch.write("p.xml", topology::to_simgrid_xml(cluster)), cluster);
}

TEST(PlatformCommand, SimGridBreaksTiesInAMeshAsWeDo) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  std::string hosts;
  std::string links;
  std::string routes;
  for (int step = 0; step < 12; ++step) {
    const int host = step * 5 % 12;
    hosts += fmt::format("<host id='h{}' speed='1Gf'/>", host);
    for (const int stride : {1, 4}) {
      links += fmt::format("<link id='l{}-{}' bandwidth='10GBps' latency='{}us'/>", step, stride,
                           10 + host * stride);
      routes += fmt::format("<route src='h{0}' dst='h{2}'><link_ctn id='l{0}-{1}'/></route>", step,
                            stride, (step + stride) % 12);
    }
  }
  const std::string mesh = hosts + links + routes;
  for (const char* routing : {"Floyd", "Dijkstra"}) {
    const std::string path = scratch.write("p.xml", simgrid_zone(routing, mesh));
    ASSERT_TRUE(topology::load(path).source_loads_in_simgrid);
    expect_simgrid_routes_alike(path, topology::load(path));
  }
}

TEST(PlatformCommand, WhatSimGridWouldAbortOnIsRewrittenForIt) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const auto rack = [](const char* id, const char* more) {
    return fmt::format(
        "<cluster id='{0}' prefix='{0}' suffix='' radical='0-1' speed='1Gf' bw='10GBps' lat='10us' "
        "router_id='g{0}' {1}/>",
        id, more);
  };
  const std::string racks =
      rack("a", "bb_bw='20GBps' bb_lat='3us'") + rack("b", "limiter_link='15GBps'");
  const std::string link = "<link id='l' bandwidth='10GBps' latency='7us'/>";
  const std::string route =
      "<zoneRoute src='a' dst='b' gw_src='ga' gw_dst='gb'><link_ctn id='l'/></zoneRoute>";
  for (const std::string& body : {link + racks, racks + "<link id='l' bandwidth='10GBps'/>"}) {
    const std::string path = scratch.write("p.xml", simgrid_zone("Full", body + route));
    EXPECT_TRUE(exits(mpitwin({"platform", "check", path}), 1));
    expect_simgrid_routes_alike(path, topology::load(path));
  }
}

TEST(PlatformCommand, PublicFilesRun) {
  REQUIRE_SIMGRID();
  REQUIRE_PUBLIC_DATA();
  const Scratch scratch;
  for (const char* directory : {"slurm", "ibnetdiscover", "simgrid"}) {
    for (const auto& file : std::filesystem::directory_iterator(data_path(directory))) {
      if (file.path().stem() == "no_root_host_listed_twice") continue;
      ASSERT_TRUE(
          exits(mpitwin({"platform", "convert", file.path(), "--out", scratch.path("p.xml")}), 0));
      const results::Result result = run_scenario(
          "ranks = 4\nplacement = 'interleaved'\n[[kernel]]\nname = 'ping_pong'\nsizes = "
          "[8]\nrepetitions = 3",
          {"--platform", scratch.path("p.xml")});
      EXPECT_GT(result.series.at(0).merged().median(), 1e-6) << file;
    }
  }
}

}  // namespace
}  // namespace mpitwin::test
