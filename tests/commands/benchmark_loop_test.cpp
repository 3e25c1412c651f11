#include <fmt/core.h>

#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

std::string two_rank_broadcast(const std::string& platform, const std::string& loop) {
  return fmt::format(
      "platform = '{}'\nranks = 2\n[[kernel]]\nname = 'collective'\nloop = '{}'\n"
      "patterns = ['binomial_broadcast']\nsizes = [8]\nrepetitions = 4\n",
      platform, loop);
}

// The root of a small broadcast returns at once, and the other rank waits for the message.
TEST(BenchmarkLoop, TheMeanOverRanksCountsARootThatReturnsAtOnce) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const auto result =
      run_scenario(two_rank_broadcast(scratch.write("p.xml", plain_platform(2)), "osu"));
  const auto time = [&result](const char* metric) {
    return median_of(result, {"collective", "binomial_broadcast", "", 2, 8, metric});
  };
  EXPECT_NEAR(time("completion_time") / plain_time(8), 1, 0.01);
  EXPECT_NEAR(time("mean_rank_time") / plain_time(8), 0.5, 0.01);
  EXPECT_EQ(result.series.at(0).loop, "osu");
  EXPECT_TRUE(result.series.at(0).averages_only);
}

TEST(BenchmarkLoop, EachToolIsReplayedWithItsOwnStatistics) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const std::string platform = scratch.write("p.xml", plain_platform(2));
  const auto validate = [&](const std::string& text) {
    return mpitwin({"validate", scratch.write("tool.out", text), "--ranks", "2", "--platform",
                    platform, "--strict", "--tolerance", "2"});
  };
  const std::string osu = "# OSU MPI Broadcast Latency Test v7.4\n# Size  Avg Latency(us)\n";
  EXPECT_TRUE(exits(validate(osu + "8  10.00\n"), 0));
  EXPECT_TRUE(exits(validate(osu + "8  20.00\n"), 1));
  const std::string imb =
      "# Benchmarking Bcast\n# #processes = 2\n"
      "#bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]\n";
  EXPECT_TRUE(exits(validate(imb + "8 1000 0.01 20.00 10.00\n"), 0));
  EXPECT_TRUE(exits(validate(imb + "8 1000 0.01 20.00 20.00\n"), 1));
  EXPECT_TRUE(exits(validate(imb + "8 1000 0.01 10.00 10.00\n"), 1));
}

// A separate program timed these on the twin, between linear barriers and with sums that are free.
TEST(BenchmarkLoop, ATwinGivesBackTheMeansOverRanksThatWereTakenOnIt) {
  REQUIRE_SIMGRID();
  REQUIRE_PUBLIC_DATA();
  const Scratch scratch;
  const std::string data = data_path("measured/azure-hc44rs/");
  const std::string path = scratch.path("az.xml");
  ASSERT_TRUE(exits(mpitwin({"calibrate", data + "ping_pong.tsv", data + "loggp.out",
                             data + "both_ways.tsv", "--hosts", "16", "--out", path}),
                    0));
  topology::Topology platform = topology::load(path);
  platform.config["smpi/barrier"] = "ompi_basic_linear";
  platform.props.erase("mpitwin/twin/node");
  const std::string means = scratch.write("osu.out",
                                          "# OSU MPI Reduce Latency Test v7.4\n"
                                          "# Size  Avg Latency(us)\n"
                                          "8 1.81\n256 2.75\n8192 5.89\n262144 57.64\n");
  EXPECT_TRUE(exits(mpitwin({"validate", means, "--ranks", "16", "--strict", "--tolerance", "3",
                             "--platform", scratch.write("p.xml", to_simgrid_xml(platform))}),
                    0));
}

TEST(BenchmarkLoop, GatherScatterAndReduceScatterDeliverTheirPayloads) {
  const Scratch scratch;
  const std::string scenario = fmt::format(
      "platform = '{}'\n[[kernel]]\nname = 'collective'\nloop = 'imb'\nrepetitions = 2\n"
      "patterns = ['gather', 'scatter', 'reduce_scatter']\nsizes = [0, 7, 52, '70KiB']\n",
      scratch.write("p.xml", plain_platform(8)));
  for (const auto& [backend, program] :
       {std::pair{"sim", "mpitwin-smpi"}, {"mpi", "mpitwin-mpi"}}) {
    if (!has_program(program)) continue;
    for (const char* ranks : {"1", "4", "5"}) {
      EXPECT_EQ(run_scenario(scenario, {"--backend", backend, "--ranks", ranks}).series.size(),
                3U * 4 * 2)
          << backend << ranks;
    }
  }
}

}  // namespace
}  // namespace mpitwin::test
