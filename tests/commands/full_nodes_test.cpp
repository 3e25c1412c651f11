// Twins of full nodes, held against simulations of every message.
#include <fmt/core.h>

#include "mpitwin/results/json.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"
#include "mpitwin/twin/twin.hpp"
#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

using twin::Algorithm;
using twin::Collective;
using LearntRows = std::vector<twin::LearntCollective::Row>;

class FullNodes : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_SIMGRID(); }

  /// A level whose calls take a quarter of its latency each.
  static twin::Level planted_level(const std::string& name, double latency, double bandwidth) {
    twin::Level level{.name = name, .reference = {latency, bandwidth}, .sizes = {0, GiB}};
    for (const double bytes : {0, 65535, 65536, 1 << 20}) {
      const double call = bytes < 65536 ? latency / 4 : 0;
      level.costs.push_back(
          {bytes, latency + bytes / bandwidth, call, call, call, bytes / bandwidth});
    }
    return level;
  }

  void plant(Collective collective, twin::Measure measure, const LearntRows& rows) {
    truth_.collectives[collective] = {measure, 4, 4, rows};
  }

  std::string truth(topology::Topology platform = topology::flat(128, {.link = link})) const {
    platform.config["smpi/async-small-thresh"] = "65536";
    twin::write_twin(truth_, platform);
    return scratch_.write("truth.xml", topology::to_simgrid_xml(platform));
  }

  static results::Result run_on(const std::string& platform, int nodes, int ranks_per_node,
                                const std::string& keys) {
    return run_scenario(
        fmt::format(
            "ranks = {}\nranks_per_host = {}\n[[kernel]]\nname = 'collective'\nrepetitions = 1\n{}",
            nodes * ranks_per_node, ranks_per_node, keys),
        {"--platform", platform});
  }

  std::string saved(const results::Result& result) {
    std::string path = scratch_.path(fmt::format("{}.json", ++files_));
    results::save(result, path);
    return path;
  }

  /// Fits `twin.xml` to the truth's point-to-point costs and to `keys` on 1, 2 and 4 nodes.
  std::string calibrate_on(const std::string& keys) {
    const std::string costs =
        "ranks = 16\nranks_per_host = 8\n[[kernel]]\nname = 'saturation'\n"
        "[[kernel]]\nname = 'ping_pong'\nlevel = 'on_node'\nmeasure = 'all'\nrepetitions = 3\n"
        "[[kernel]]\nname = 'ping_pong'\nlevel = 'off_node'\nmeasure = 'all'\nrepetitions = 3\n";
    std::vector<std::string> words{"calibrate",
                                   "--hosts",
                                   "128",
                                   "--out",
                                   scratch_.path("twin.xml"),
                                   saved(run_scenario(costs, {"--platform", truth()}))};
    for (const int nodes : {1, 2, 4}) words.push_back(saved(run_on(truth(), nodes, 4, keys)));
    const process::Captured fit = mpitwin(words);
    EXPECT_TRUE(exits(fit, 0));
    return fit.output;
  }

  static constexpr topology::LinkValues link{5e9, 1e-6};
  twin::Twin truth_{
      .levels = {planted_level("switch", 2e-6, 5e9), planted_level("on_node", 2e-7, 20e9)},
      .largest_size = GiB,
      .node = twin::Node{.memory_bandwidth = 30e9}};
  Scratch scratch_;
  int files_ = 0;
};

TEST_F(FullNodes, PlantedAlgorithmsAreNamedAndPredict32TimesTheNodes) {
  plant(Collective::allreduce, twin::Measure::message,
        {{1, twin::Choice{Algorithm::recursive_doubling, true}},
         {32 * KiB, twin::Choice{Algorithm::rabenseifner}}});
  plant(Collective::broadcast, twin::Measure::total,
        {{1, twin::Choice{Algorithm::binary}},
         {256 * KiB, twin::Choice{Algorithm::scatter_doubling, true}}});
  std::string sizes;
  for (Bytes bytes = 8; bytes <= MiB; bytes *= 2) sizes += fmt::format("{}, ", bytes);
  const std::string patterns = "patterns = ['allreduce', 'broadcast']\n";
  const std::string summary = calibrate_on(fmt::format("{}sizes = [{}]", patterns, sizes));
  std::string squeezed = summary;
  squeezed.erase(std::unique(squeezed.begin(), squeezed.end(),
                             [](char a, char b) { return a == ' ' && b == ' '; }),
                 squeezed.end());
  for (const char* line :
       {"copy 30 GB/s together (measured)",
        "allreduce 8 B to 16 KiB recursive_doubling through node leaders",
        "allreduce 32 KiB to 1 MiB rabenseifner", "broadcast 32 B to 128 KiB in all binary",
        "broadcast 256 KiB to 16 MiB in all scatter_doubling through node leaders"}) {
    EXPECT_TRUE(contains(squeezed, line));
  }

  const std::string asked = patterns + "sizes = [24, '3KiB', '768KiB']\n";
  const results::Result predicted = run_on(scratch_.path("twin.xml"), 128, 4, asked);
  for (const results::Series& series :
       run_on(truth(), 128, 4, asked + "method = 'messages'").series) {
    const results::Series& own = *predicted.find(series.key);
    EXPECT_NEAR(own.merged().median() / series.merged().median(), 1, 0.05) << describe(series.key);
    EXPECT_EQ(own.algorithm, series.algorithm);
    const results::Grounds grounds = own.grounds.value_or(results::Grounds{});
    EXPECT_EQ(grounds.basis, results::Basis::extrapolated);
    EXPECT_GT(grounds.expected_error.value_or(0), 0.05);
  }
}

TEST_F(FullNodes, AnEmptyCallInABenchmarksLoopTakesNoTime) {
  for (const int nodes : {3, 8, 13}) {
    const results::Result result =
        run_on(truth(), nodes, 32, "loop = 'imb'\npatterns = ['allreduce']\nsizes = [0]");
    EXPECT_NEAR(result.series.at(0).merged().max(), 0, 1e-15);
  }
}

TEST_F(FullNodes, ACorrectionCarriesWhatNoAlgorithmExplainsAndLinksStillAct) {
  plant(Collective::alltoall, twin::Measure::message,
        {{1, twin::Choice{Algorithm::pairwise}, {1.7, 1.4}}});
  const std::string keys = "patterns = 'alltoall'\nsizes = ";
  calibrate_on(keys + "['256KiB', '512KiB', '1MiB']");
  const std::string twin = scratch_.path("twin.xml");
  const auto time = [&](const std::string& platform, int nodes, int ranks_per_node,
                        const char* edit = "bandwidth=1x") {
    return run_scenario(fmt::format("ranks = {}\nranks_per_host = {}\n[[kernel]]\nname = "
                                    "'collective'\nrepetitions = 1\n{}'1MiB'",
                                    nodes * ranks_per_node, ranks_per_node, keys),
                        {"--platform", platform, "--set", edit})
        .series.at(0)
        .merged()
        .median();
  };
  EXPECT_NEAR(time(twin, 32, 4) / time(truth(), 32, 4), 1, 0.05);
  EXPECT_NEAR(time(twin, 8, 2) / time(truth(), 8, 2), 1, 0.05);
  EXPECT_NEAR(time(twin, 32, 4, "host.bandwidth=0.5x") / time(twin, 32, 4), 2, 0.1);
  EXPECT_DOUBLE_EQ(time(twin, 1, 4, "host.bandwidth=0.5x"), time(twin, 1, 4));
}

}  // namespace
}  // namespace mpitwin::test
