#include <fmt/core.h>

#include <array>

#include "mpitwin/base/files.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

double planted_median(double bytes) { return (bytes < 16384 ? 2e-6 : 9e-6) + bytes / 4e9; }

/// A twin of 200 samples a size, spread evenly from 0.8 to 1.2 times the median, with overheads.
class PlantedTwin : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_SIMGRID();
    results::Result measured;
    for (Bytes bytes = 1; bytes <= MiB; bytes *= 2) {
      const double median = planted_median(static_cast<double>(bytes));
      stats::Histogram samples;
      for (int i = 0; i <= 200; ++i) samples.add(median * (0.8 + 0.002 * i));
      measured.series.push_back({key(bytes), "s", {samples}});
      const stats::Histogram overhead(std::vector{bytes < 16384 ? median / 5 : median});
      measured.series.push_back({key(bytes, "send_overhead"), "s", {overhead}});
      measured.series.push_back({key(bytes, "receive_overhead"), "s", {overhead}});
    }
    results::save(measured, scratch.path("measured.json"));
    ASSERT_TRUE(exits(
        mpitwin({"calibrate", scratch.path("measured.json"), "--hosts", "4", "--out", twin}), 0));
  }

  static results::Key key(Bytes bytes, const std::string& metric = "one_way_time") {
    return {"ping_pong", "", "off_node", 2, bytes, metric};
  }

  static std::string ping_pong(int repetitions) {
    return fmt::format(
        "ranks = 2\n[[kernel]]\nname = 'ping_pong'\nsizes = [{}]\nrepetitions = {}\n",
        "1, 8, 3000, 8192, 16384, 100000", repetitions);
  }
  static constexpr std::array<Bytes, 6> sizes{1, 8, 3000, 8192, 16384, 100000};

  Scratch scratch;
  std::string twin = scratch.path("twin.xml");
};

TEST_F(PlantedTwin, ReproducesTheMeasuredDistribution) {
  const results::Result result = run_scenario(ping_pong(1000), {"--platform", twin});
  for (const Bytes bytes : sizes) {
    ASSERT_NE(result.find(key(bytes)), nullptr);
    const stats::Histogram times = result.find(key(bytes))->merged();
    for (const double p : {0.1, 0.5, 0.9}) {
      EXPECT_NEAR(times.quantile(p) / planted_median(static_cast<double>(bytes)), 0.8 + 0.4 * p,
                  0.025)
          << bytes << " B at " << p;
    }
  }
}

TEST_F(PlantedTwin, TheSeedDecidesTheSamples) {
  const auto samples = [&](const std::string& seed) {
    return run_scenario(ping_pong(20), {"--platform", twin, "--seed", seed}).find(key(8))->merged();
  };
  EXPECT_EQ(samples("1"), samples("1"));
  EXPECT_NE(samples("1"), samples("2"));
}

TEST_F(PlantedTwin, StockSmpirunGivesTheMedians) {
  scratch.write("scenario.toml", ping_pong(3));
  // smpirun cannot take a path with spaces, such as the scratch directory's.
  ASSERT_TRUE(exits(
      process::capture({{"env", "-C", scratch.path(), "smpirun", "-np", "2", "-platform",
                         "twin.xml", program_path("mpitwin-smpi"), "scenario.toml", "stock.json"}}),
      0));
  const results::Result result = results::load(scratch.path("stock.json"));
  for (const Bytes bytes : sizes) {
    EXPECT_NEAR(median_of(result, key(bytes)) / planted_median(static_cast<double>(bytes)), 1, 0.01)
        << bytes;
  }
}

TEST_F(PlantedTwin, ReductionsDoNotQueueAtOneRoot) {
  ASSERT_TRUE(exits(mpitwin({"calibrate", scratch.path("measured.json"), "--hosts", "16",
                             "--no-noise", "--out", twin}),
                    0));
  const results::Result result = run_scenario(
      "[[kernel]]\nname = 'collective'\npatterns = ['reduce', 'allreduce']\nsizes = ['1MiB']\n",
      {"--platform", twin, "--ranks", "16"});
  ASSERT_EQ(result.series.size(), 2U);
  for (const results::Series& series : result.series) {
    // A binomial tree has 4 rounds. Halving and doubling move 15/16 of the vector twice, in 8.
    constexpr double reducing = MiB / 10e9;  // as assumed
    const double expected = series.key.variant == "reduce"
                                ? 4 * (planted_median(MiB) + reducing)
                                : 8 * planted_median(MiB * 15.0 / 64) + reducing * 15 / 16;
    EXPECT_NEAR(series.merged().quantile(0.5) / expected, 1, 0.05) << series.key.variant;
  }
}

TEST_F(PlantedTwin, ReductionsOfEmptyAndUnevenVectorsPassTheirPayloadCheck) {
  ASSERT_TRUE(exits(
      mpitwin({"calibrate", scratch.path("measured.json"), "--hosts", "33", "--out", twin}), 0));
  for (const char* ranks : {"3", "7", "17", "33"}) {
    const results::Result result = run_scenario(
        "[[kernel]]\nname = 'collective'\npatterns = ['reduce', 'allreduce']\n"
        "sizes = [0, 1, 33, 4099, 70001]\nrepetitions = 1\n",
        {"--platform", twin, "--ranks", ranks, "--launches", "1"});
    EXPECT_EQ(result.series.size(), 10U) << ranks;
  }
}

TEST_F(PlantedTwin, AFaultSlowsIt) {
  const std::string scenario = ping_pong(300) + "[[fault]]\nhost = 'node-1'\nslowdown = 4\n";
  EXPECT_NEAR(
      median_of(run_scenario(scenario, {"--platform", twin}), key(100000)) / (9e-6 + 1e5 / 1e9), 1,
      0.04);
}

TEST_F(PlantedTwin, ANewerFormatIsRefused) {
  topology::Topology platform = topology::load(twin);
  platform.props["mpitwin/twin"] = "99";
  const auto run = mpitwin({"run", scratch.write("scenario.toml", ping_pong(1)), "--out",
                            scratch.path("out.json"), "--platform",
                            scratch.write("newer.xml", topology::to_simgrid_xml(platform))});
  EXPECT_TRUE(exits(run, 2));
  EXPECT_TRUE(contains(run.errors, "format version 99"));
}

/// The twin is given the hierarchy and none of the links' values.
void expect_alltoall_is_predicted(const topology::Topology& truth) {
  const Scratch scratch;
  const std::string platform = scratch.write("truth.xml", topology::to_simgrid_xml(truth));
  const std::string hierarchy =
      scratch.write("topology.conf", topology::to_text(truth, topology::Format::slurm));
  ASSERT_TRUE(exits(mpitwin({"run", source_path("scenarios/calibration.toml"), "--platform",
                             platform, "--set", "repetitions=1", "--set", "saturation.sizes=1MiB",
                             "--out", scratch.path("measured.json")}),
                    0));
  ASSERT_TRUE(exits(mpitwin({"calibrate", scratch.path("measured.json"), "--topology", hierarchy,
                             "--out", scratch.path("twin.xml")}),
                    0));

  const std::string alltoall =
      "[[kernel]]\nname = 'collective'\npatterns = ['alltoall', 'linear_alltoall']\n"
      "sizes = [8, '4KiB', '128KiB']\nrepetitions = 1\n";
  const results::Result predicted =
      run_scenario(alltoall, {"--platform", scratch.path("twin.xml")});
  const results::Result actual = run_scenario(alltoall, {"--platform", platform});
  ASSERT_EQ(actual.series.size(), 6U);
  for (const results::Series& series : actual.series) {
    EXPECT_NEAR(median_of(predicted, series.key) / series.merged().median(), 1, 0.05)
        << results::describe(series.key);
  }
}

TEST(CalibrateCommand, PredictsAnOversubscribedAlltoall) {
  REQUIRE_SIMGRID();
  expect_alltoall_is_predicted(topology::racks(2, 8, {.link = {1e9, 2e-6}}, {2e9, 5e-6}));
}

TEST(CalibrateCommand, PredictsAnAlltoallOverHalfDuplexLinks) {
  REQUIRE_SIMGRID();
  topology::Topology truth = topology::racks(3, 4, {.link = {1e9, 2e-6}}, {1e9, 1e-6});
  for (int id = 0; id < count_of(truth.links()); ++id)
    truth.link(id).sharing = topology::Sharing::shared;
  expect_alltoall_is_predicted(truth);
}

TEST(CalibrateCommand, ARefusalLeavesTheEarlierTwin) {
  const Scratch scratch;
  const std::string twin = scratch.write("twin.xml", "earlier");
  const std::string table = scratch.write("times.csv", "size,duration\n8,1e-6\n1048576,1e-3\n");
  EXPECT_TRUE(exits(mpitwin({"calibrate", table, "--hosts", "1", "--out", twin}), 2));
  EXPECT_TRUE(exits(mpitwin({"calibrate", scratch.path("absent"), "--out", twin}), 2));
  EXPECT_EQ(read_file(twin), "earlier");
  EXPECT_TRUE(exits(mpitwin({"calibrate", table, "--hosts", "3", "--out", twin}), 0));
  EXPECT_EQ(topology::load(twin).hosts().size(), 3U);
}

}  // namespace
}  // namespace mpitwin::test
