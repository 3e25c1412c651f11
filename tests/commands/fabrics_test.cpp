#include "support/fabrics.hpp"

#include <fmt/core.h>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/topology/edits.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

class Fabrics : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_SIMGRID(); }

  std::string file_of(const std::string& name, topology::Topology platform,
                      const std::vector<std::string>& edits = {}) const {
    topology::edit_platform(platform, edits);
    return scratch_.write(name, topology::to_simgrid_xml(platform));
  }

  /// Returns what calibration printed.
  std::string calibrate(const std::string& truth, const std::string& layout,
                        std::vector<std::string> options = {}) const {
    options.insert(options.end(), {"--platform", truth});
    results::save(
        run_scenario("[[kernel]]\nname = 'ping_pong'\nmeasure = 'all'\nrepetitions = 1\n"
                     "sizes = [8, '4KiB', '32KiB', '64KiB', '256KiB']\n"
                     "[[kernel]]\nname = 'p2p_model'\nmodels = ['piecewise']\nrefine = 0\n"
                     "spot_checks = 0\nrepetitions = 1\nsizes = [8, '4KiB', '256KiB', '1MiB']\n"
                     "[[kernel]]\nname = 'saturation'\nsizes = '128KiB'\nrepetitions = 1\n",
                     options),
        scratch_.path("measured.json"));
    const auto fit = mpitwin(
        {"calibrate", scratch_.path("measured.json"), "--topology", layout, "--out", twin_});
    EXPECT_TRUE(exits(fit, 0));
    return fit.output;
  }

  static results::Result patterns_on(const std::string& platform,
                                     std::vector<std::string> options = {}) {
    options.insert(options.end(), {"--platform", platform, "--launches", "1"});
    return run_scenario(
        "placement = 'random'\n[[kernel]]\nname = 'collective'\nrepetitions = 1\nwarm_up = 0\n"
        "patterns = ['dissemination', 'linear_alltoall', 'ring']\nsizes = [64, '128KiB']\n",
        options);
  }

  static void expect_alike(const results::Result& one, const results::Result& other,
                           double within) {
    ASSERT_EQ(other.series.size(), 6U);
    for (const results::Series& series : other.series) {
      EXPECT_NEAR(median_of(one, series.key) / series.merged().median(), 1, within)
          << results::describe(series.key);
    }
  }

  Scratch scratch_;
  std::string twin_ = scratch_.path("twin.xml");
};

TEST_F(Fabrics, OurOwnRoutesGiveWhatSimGridsZonesGive) {
  for (topology::Topology shape : {topology::fat_tree({{3, 1, 1}, {2, 2, 1}, {2, 2, 1}}),
                                   topology::dragonfly({2, 2, 2, 2}), topology::torus({4, 3})}) {
    const results::Result theirs = patterns_on(file_of("zone.xml", shape));
    shape.link(1).latency *= 1 + 1e-9;
    ASSERT_TRUE(contains(topology::to_simgrid_xml(shape), "mpitwin/fabric"));
    expect_alike(patterns_on(file_of("ours.xml", shape)), theirs, 0.002);
  }
}

TEST_F(Fabrics, ATwinFindsEachClassOfLinkThatTheTopologyHasWrong) {
  for (const auto& [shape, edits] :
       {std::pair(topology::fat_tree({{4, 1, 1}, {2, 2, 1}, {2, 2, 1}}),
                  std::vector<std::string>{"uplink1.bandwidth=1.5x", "uplink2.bandwidth=0.5x",
                                           "uplink2.latency=3us"}),
        {topology::dragonfly({3, 1, 3, 2}),
         {"global.bandwidth=1.5x", "global.latency=4us", "local.latency=0.3us"}},
        {topology::torus({5, 4}), {"dimension2.bandwidth=0.5x", "dimension1.latency=0.4us"}}}) {
    const std::string truth = file_of("truth.xml", shape, edits);
    const std::string summary = calibrate(truth, file_of("layout.xml", shape));
    SCOPED_TRACE(summary);
    EXPECT_TRUE(contains(summary, "routing is static: flows collide where"));
    expect_alike(patterns_on(twin_), patterns_on(truth), 0.05);
  }
}

TEST_F(Fabrics, ARegularFabricsTwinIsSimGridsOwnZone) {
  const std::string truth = file_of("truth.xml", topology::fat_tree({{4, 1, 1}, {4, 2, 1}}));
  calibrate(truth, truth);
  EXPECT_TRUE(contains(read_file(twin_), "topology=\"FAT_TREE\""));
  EXPECT_FALSE(contains(read_file(twin_), "mpitwin/fabric"));
}

TEST_F(Fabrics, TellsAdaptiveRoutingFromStaticOnAGraphWithoutValues) {
  for (const int spines : {2, 4}) {
    const std::string layout = scratch_.write("layout.dot", leaves_and_spines(4, 4, spines));
    for (const std::string routing : {"static", "adaptive"}) {
      const std::string truth =
          file_of("truth.xml", topology::load(layout),
                  {"bandwidth=4GBps", "host.latency=2us", "routing=" + routing});
      const std::string summary = calibrate(truth, layout);
      SCOPED_TRACE(summary);
      EXPECT_EQ(topology::is_adaptive(topology::load(twin_)), routing == "adaptive");
      expect_alike(patterns_on(twin_), patterns_on(truth), 0.05);
    }
  }
}

TEST_F(Fabrics, StockSmpirunRunsATwinThatHasNoZoneOfItsOwn) {
  const std::string layout = scratch_.write("layout.dot", leaves_and_spines(2, 2, 2));
  calibrate(file_of("truth.xml", topology::load(layout), {"uplink.latency=3us"}), layout);
  scratch_.write("s.toml",
                 "[[kernel]]\nname = 'ping_pong'\nsizes = [8]\nrepetitions = 3\npair = [0, 3]");
  ASSERT_TRUE(
      exits(process::capture({{"env", "-C", scratch_.path(), "smpirun", "-np", "4", "-platform",
                               "twin.xml", program_path("mpitwin-smpi"), "s.toml", "stock.json"}}),
            0));
  EXPECT_NEAR(results::load(scratch_.path("stock.json")).series.at(0).merged().median(), 8e-6,
              0.1e-6);
}

TEST_F(Fabrics, ALoneHostDoesNotMakeItsUplinkNarrow) {
  const topology::Topology full =
      topology::racks(4, 8, {}, {8 * topology::assumed_link.bandwidth, 1e-6});
  const std::string truth = file_of("truth.xml", full);
  const std::string summary =
      calibrate(truth, scratch_.write("t.conf", topology::to_text(full, topology::Format::slurm)),
                {"--set", "hosts=node-[0-7,8-14,16]"});
  SCOPED_TRACE(summary);
  EXPECT_TRUE(contains(summary, "assumed; at least"));
  const topology::Topology twin = topology::load(twin_);
  for (int rack = 1; rack <= 4; ++rack)
    EXPECT_NEAR(twin.link(twin.switch_at(rack).uplinks.at(0)).bandwidth / 100e9, 1, 0.03) << rack;
  const auto basis_on = [this](const std::string& hosts) {
    return patterns_on(twin_, {"--set", "hosts=" + hosts}).series.at(0).grounds.value().basis;
  };
  EXPECT_EQ(basis_on("node-[0-3,8-11]"), results::Basis::interpolated) << "the bounds suffice";
  EXPECT_EQ(basis_on("node-[0-3,16-19]"), results::Basis::assumed);
  EXPECT_EQ(basis_on("node-[0-3,24-27]"), results::Basis::assumed);
}

TEST_F(Fabrics, TheHostsThatItNamesMakeATwinOfTheWhole) {
  const topology::Topology shape = topology::dragonfly({3, 2, 3, 2});
  const std::string layout = file_of("layout.xml", shape);
  const auto named = mpitwin({"platform", "allocation", layout});
  ASSERT_TRUE(exits(named, 0));
  const std::string hosts(trim(named.output));
  EXPECT_TRUE(exits(mpitwin({"platform", "allocation", layout, "--hosts", hosts}), 0));
  const auto too_few = mpitwin({"platform", "allocation", layout, "--hosts", "node-[0-5]"});
  EXPECT_TRUE(exits(too_few, 1));
  EXPECT_TRUE(contains(too_few.output, "undetermined: 0 of the 2 flows"));

  const std::string truth =
      file_of("truth.xml", shape, {"global.latency=3us", "local2.bandwidth=1.3x"});
  const std::string summary = calibrate(truth, layout, {"--set", "hosts=" + hosts});
  SCOPED_TRACE(summary);
  const results::Result predicted = patterns_on(twin_);
  expect_alike(predicted, patterns_on(truth), 0.05);
  EXPECT_EQ(predicted.series.at(0).grounds.value().reason, "hosts");
}

TEST_F(Fabrics, ASweepVariesRoutingAndFailuresAndAReportShowsTheLoads) {
  const std::string fabric = scratch_.write("f.dot", leaves_and_spines(2, 4, 4));
  const std::string shift =
      "[[kernel]]\nname = 'collective'\npatterns = ['linear_alltoall']\nsizes = "
      "'1MiB'\nrepetitions = 1";
  const auto run_with = [&](const std::string& routing) {
    return run_scenario(shift, {"--platform", fabric, "--set", "fail=s0", "--set", "spines=3",
                                "--set", "routing=" + routing});
  };
  // Sixteen messages leave a leaf, on the two uplinks that work.
  const results::Result fixed = run_with("static");
  EXPECT_NEAR(fixed.series.at(0).merged().median() / (8 * MiB / 12.5e9), 1, 0.15);
  EXPECT_TRUE(
      exits(mpitwin({"sweep", scratch_.write("s.toml", shift), "--platform", fabric, "--launches",
                     "1", "--vary", "routing=static,adaptive", "--vary", "fail=none,l0--s1",
                     "--vary", "hosts=h[0-3],h[0,1,4,5]", "--out", scratch_.path("sweep")}),
            0));
  results::save(fixed, scratch_.path("r.json"));
  ASSERT_TRUE(exits(mpitwin({"report", scratch_.path("r.json"), "--platform", fabric, "--out",
                             scratch_.path("r.html")}),
                    0));
  const std::string page = read_file(scratch_.path("r.html"));
  EXPECT_TRUE(contains(page, "l0 to s1"));
  EXPECT_TRUE(contains(page, "stroke-dasharray=\"4 3\""));
}

TEST(FabricImport, PingPongsAcrossSwitchesGiveTheUplinksLatency) {
  const Scratch scratch;
  const auto osu = [&scratch](const std::string& name, double latency) {
    return scratch.write(name, fmt::format("# OSU MPI Latency Test v7.4\n# Size Avg Latency(us)\n0 "
                                           "{0}\n8 {0}\n524288 {1}\n1048576 {2}\n",
                                           latency, latency + 50, latency + 100));
  };
  ASSERT_TRUE(exits(mpitwin({"calibrate", osu("sameswitch.out", 2), osu("diffswitch.out", 3),
                             "--topology", scratch.write("f.dot", leaves_and_spines(2, 2, 2)),
                             "--out", scratch.path("twin.xml")}),
                    0));
  const auto route =
      mpitwin({"platform", "route", scratch.path("twin.xml"), "h0", "h3", "--size", "8"});
  EXPECT_TRUE(contains(route.output, "l0--s1 (uplink1)"));
  EXPECT_TRUE(contains(route.output, "8 B: 3 us"));
  EXPECT_TRUE(contains(mpitwin({"platform", "route", scratch.path("twin.xml"), "h0", "h1"}).output,
                       "8 B: 2 us"));
}

}  // namespace
}  // namespace mpitwin::test
