#include <fmt/core.h>
#include <gtest/gtest.h>

#include <set>

#include "mpitwin/analysis/diagnose/survey/survey.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/json.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

class PairLatency : public testing::Test {
 protected:
  results::Result measure(const std::string& top, const std::string& keys,
                          const std::vector<std::string>& arguments) const {
    results::Result result =
        run_scenario(top + "\n[[kernel]]\nname = 'pair_latency'\n" + keys, arguments);
    results::save(result, out);
    return result;
  }

  /// Three racks of four hosts: a1 to a4 under left, and so on.
  std::string three_racks() const {
    return scratch.write(
        "topology.conf",
        "SwitchName=left Nodes=a[1-4]\nSwitchName=middle Nodes=b[1-4]\n"
        "SwitchName=right Nodes=c[1-4]\nSwitchName=top Switches=left,middle,right\n");
  }

  static std::uint64_t samples_of(const results::Result& result, const std::string& metric,
                                  const std::string& level) {
    std::uint64_t count = 0;
    for (const results::Series& series : result.series) {
      if (series.key.metric == metric && series.key.level == level)
        count += series.merged().count();
    }
    return count;
  }

  Scratch scratch;
  std::string out = scratch.path("pairs.json");
};

TEST_F(PairLatency, CountsAddUpForEveryNumberOfRanks) {
  REQUIRE_SIMGRID();
  const std::string platform = scratch.write("plain.xml", plain_platform(17));
  for (std::uint64_t ranks = 1; ranks <= 33; ++ranks) {
    SCOPED_TRACE(ranks);
    const results::Result result =
        measure(fmt::format("ranks = {}\nranks_per_host = 2", ranks),
                "sizes = 8\nrepetitions = 3\ncheck_size = 60", {"--platform", platform});
    const std::uint64_t on_node = ranks / 2;
    for (const auto& [level, pairs] :
         {std::pair{"on_node", on_node}, {"off_node", ranks * (ranks - 1) / 2 - on_node}}) {
      EXPECT_EQ(samples_of(result, "one_way_time", level), 3 * pairs);
      EXPECT_EQ(samples_of(result, "one_sided_time", level), 6 * pairs);
      EXPECT_EQ(samples_of(result, "pair_minimum", level), pairs);
      EXPECT_EQ(samples_of(result, "one_sided_minimum", level), pairs);
    }
    EXPECT_EQ(samples_of(result, "timer_overhead", ""), 1000 * ranks);
  }
}

TEST_F(PairLatency, EverySampleTakesLatencyPlusSizeOverBandwidth) {
  REQUIRE_SIMGRID();
  const results::Result result =
      measure("", "", {"--platform", scratch.write("plain.xml", plain_platform(5))});
  for (const Bytes bytes : {Bytes{8}, MiB}) {
    const stats::Histogram all =
        result.find({"pair_latency", "mpi", "off_node", 5, bytes, "one_sided_time"})->merged();
    EXPECT_NEAR(all.min() / plain_time(static_cast<double>(bytes)), 1, 0.01);
    EXPECT_NEAR(all.max() / plain_time(static_cast<double>(bytes)), 1, 0.01);
  }
  const process::Captured matrix = mpitwin({"export", out, "--matrix", "--only", "bytes=1MiB"});
  EXPECT_EQ(lines_of(trim(matrix.output)).size(), 1 + 10);
  EXPECT_TRUE(contains(matrix.output, "\n1,4,1048576,0.001069,0.001069,"));
  EXPECT_EQ(mpitwin({"export", out, "--matrix", "--only", "bytes=1MiB", "--only", "level=off_node",
                     "--only", "ranks=5"})
                .output,
            matrix.output);
  EXPECT_TRUE(exits(mpitwin({"export", out, "--matrix", "--only", "level=on_node"}), 2));
}

TEST_F(PairLatency, MaxTimeCutsAPairShort) {
  REQUIRE_SIMGRID();
  const results::Result result =
      measure("", "sizes = '1MiB'\nrepetitions = 50\nmax_time = '1ms'",
              {"--platform", scratch.write("plain.xml", plain_platform(2))});
  EXPECT_EQ(samples_of(result, "one_way_time", "off_node"), 5);
}

TEST_F(PairLatency, HostsDifferByTheirWholeNames) {
  REQUIRE_SIMGRID();
  const std::string hosts = scratch.write("hosts", "cpu01\ngpu01\nr1n12\nr11n2\n");
  const results::Result result = measure("", "sizes = 8\nrepetitions = 1", {"--platform", hosts});
  EXPECT_EQ(samples_of(result, "one_way_time", "off_node"), 6);
  EXPECT_EQ(diagnose::surveys_in(result).at(0).hosts,
            (std::vector<std::string>{"cpu01", "gpu01", "r1n12", "r11n2"}));
}

TEST_F(PairLatency, TwoRoundsCoverEveryHostAndUplinkWhateverThePlacement) {
  REQUIRE_SIMGRID();
  const diagnose::Survey survey =
      diagnose::surveys_in(
          measure("placement = 'random'", "rounds = 2\nsizes = 8", {"--platform", three_racks()}))
          .at(0);
  ASSERT_EQ(survey.rounds.size(), 2);
  std::set<int> crossed;
  for (const diagnose::Round& round : survey.rounds) {
    for (const auto [a, b] : round.ranks) {
      for (const int element : survey.fabric->uplinks_between(a, b)) crossed.insert(element);
    }
  }
  EXPECT_EQ(crossed.size(), 12 + 3);
}

TEST_F(PairLatency, DiagnoseNamesPlantedFaultsAndWhatChanged) {
  REQUIRE_SIMGRID();
  const std::string earlier = scratch.path("earlier.json");
  results::save(measure("", "", {"--platform", three_racks()}), earlier);
  const process::Captured healthy = mpitwin({"diagnose", earlier});
  EXPECT_TRUE(exits(healthy, 0));
  EXPECT_EQ(healthy.output, "");

  measure("[[fault]]\nhost = 'a3'\nslowdown = 1.5\n[[fault]]\nuplink = 'right'\nslowdown = 2", "",
          {"--platform", three_racks()});
  const process::Captured faulty = mpitwin({"diagnose", out, "--topology", three_racks()});
  EXPECT_TRUE(exits(faulty, 1));
  EXPECT_EQ(lines_of(trim(faulty.output)).size(), 2);
  EXPECT_TRUE(contains(faulty.output, "slow host a3: 1 MiB takes"));
  EXPECT_TRUE(contains(faulty.output, "slow uplink right: 1 MiB takes"));
  EXPECT_TRUE(contains(mpitwin({"diagnose", out, "--since", earlier}).output, "new: slow host a3"));
  EXPECT_TRUE(contains(mpitwin({"diagnose", out, "--json"}).output, R"("fault": "slow_uplink")"));
  EXPECT_TRUE(exits(mpitwin({"diagnose", out, "--threshold", "300"}), 0));
  EXPECT_TRUE(
      exits(mpitwin({"diagnose", out, "--topology", scratch.write("others", "x1\nx2\n")}), 2));
}

TEST_F(PairLatency, FlippedBitsAreCountedAndTracedToTheirHost) {
  REQUIRE_SIMGRID();
  const std::string scenario =
      scratch.write("s.toml", "[[kernel]]\nname = 'pair_latency'\nsizes = 8\ncheck_size = 600");
  ASSERT_TRUE(exits(mpitwin({"run", scenario, "--platform", three_racks(), "--out", out,
                             "--rank-program", program_path("../tests/bin/faulty_smpi")},
                            {{"PLANTED_FAULT", "corrupt_receive"}}),
                    0));
  EXPECT_EQ(mpitwin({"diagnose", out}).output,
            "corruption a2: payloads arrived damaged; wrong bits: 11, pairs: 11\n");
}

TEST_F(PairLatency, OpenShmemIsNotApplicableOnTheSimulator) {
  REQUIRE_SIMGRID();
  const results::Result result = measure("", "transport = 'shmem'", {"--platform", three_racks()});
  EXPECT_TRUE(result.series.empty());
  EXPECT_TRUE(contains(mpitwin({"show", out}).output, "SimGrid simulates MPI only"));
  EXPECT_TRUE(exits(mpitwin({"diagnose", out}), 2));
}

TEST_F(PairLatency, BothTransportsRunOnRealMpi) {
  REQUIRE_MPI();
  const std::string keys = "sizes = [0, '64KiB']\nrepetitions = 4\n";
  const results::Result result =
      measure("ranks = 3", keys + "[[kernel]]\nname = 'pair_latency'\ntransport = 'shmem'\n" + keys,
              {"--backend", "mpi"});
  const std::vector<diagnose::Survey> surveys = diagnose::surveys_in(result);
  EXPECT_EQ(samples_of(result, "one_way_time", "on_node"), surveys.size() * 3 * 2 * 4);
  EXPECT_TRUE(exits(mpitwin({"diagnose", out}), 0));
  if (!process::find_on_path("oshcc") || !result.provenance.mpi_library.starts_with("Open MPI")) {
    GTEST_SKIP() << "this MPI library has no OpenSHMEM";
  }
  ASSERT_EQ(surveys.size(), 2);
  EXPECT_EQ(surveys[1].transport, "shmem");
}

TEST_F(PairLatency, ExportWritesTheChosenDistribution) {
  results::save({.series = {{.key = {"k", "", "", 2, 8, "t"},
                             .launches = {stats::Histogram(std::vector{1.0, 1.5, 2.5, 5.0})}},
                            {.key = {"k", "", "", 2, 16, "t"},
                             .launches = {stats::Histogram(std::vector{7.0})}}}},
                out);
  EXPECT_EQ(mpitwin({"export", out, "--only", "bytes=8", "--linear", "--bins", "2"}).output,
            "low,high,count,pdf,cdf,ranks,bytes,kernel,variant,level,metric,unit\n"
            "1,3,3,0.375,0.75,2,8,k,,,t,s\n"
            "3,5,1,0.125,1,2,8,k,,,t,s\n");
  EXPECT_TRUE(exits(mpitwin({"export", out, "--summary", "--out", scratch.path("s.csv")}), 0));
  EXPECT_TRUE(contains(read_file(scratch.path("s.csv")), "\n4,2.5,"));
  for (const auto& wrong : {std::vector<std::string>{"--only", "size=8"},
                            {"--only", "bytes=9"},
                            {"--bins", "0"},
                            {"--from", "2", "--to", "1"},
                            {"--matrix"}}) {
    std::vector<std::string> arguments{"export", out};
    arguments.insert(arguments.end(), wrong.begin(), wrong.end());
    EXPECT_TRUE(exits(mpitwin(arguments), 2));
  }
}

}  // namespace
}  // namespace mpitwin::test
