#include "results/import/imported.hpp"

namespace mpitwin::importers {
namespace {

using test::contains;

const std::string osu_latency =
    "# OSU MPI Latency Test v7.4\n# Datatype: MPI_CHAR.\n# Size       Avg Latency(us)\n"
    "1                       1.25\n2                       1.50\n1024                  642.53\n";

TEST(Osu, LatenciesStayAverages) {
  const auto result = import_text(osu_latency, "f");
  ASSERT_EQ(result.series.size(), 3);
  EXPECT_EQ(micros(result, one_way(1024)), 642.53);
  EXPECT_TRUE(result.series[0].averages_only);
  EXPECT_EQ(result.series[0].merged().count(), 1);
}

TEST(Osu, OnlyTheTitleTellsAOneSidedTestFromPingPong) {
  const auto result = import_text(
      "# OSU MPI_Get latency Test v5.8\n# Window creation: MPI_Win_allocate\n"
      "# Size          Latency (us)\n8   3.50\n",
      "f");
  EXPECT_EQ(micros(result, {"osu", "get_latency", "", 2, 8, "time"}), 3.5);
  EXPECT_EQ(result.series.size(), 1);
}

TEST(Osu, ATitleInColourIsStillATitle) {
  const auto result = import_text(
      "\x1b[1;32m# OSU MPI Bandwidth Test v5.8\x1b[0m\n# Size  Bandwidth (MB/s)\n8  2.50\n", "f");
  EXPECT_EQ(result.series.at(0).unit, "B/s");
  EXPECT_EQ(result.series.at(0).merged().mean(), 2.5e6);
}

TEST(Osu, EachRunIsALaunchAndBannersAreNoRows) {
  const auto result =
      import_text("srun: job 77 queued\n" + osu_latency +
                      "[n1:42] warning: no port\n2 more processes have sent help\n" + osu_latency,
                  "f");
  EXPECT_EQ(result.series.size(), 3);
  EXPECT_EQ(result.find(one_way(2))->launches.size(), 2);
}

TEST(Osu, ALastLineIsLeftOutOnlyIfItIsCut) {
  for (std::size_t lost = 1; lost <= 7; ++lost) {
    const auto result = import_text(osu_latency.substr(0, osu_latency.size() - lost), "f");
    EXPECT_EQ(micros(result, one_way(1024)), lost == 1 ? 642.53 : -1) << lost;
    EXPECT_EQ(warnings_of(result).empty(), lost == 1) << lost;
  }
}

TEST(Osu, ACollectiveNeedsItsRankCountFromSomewhere) {
  const std::string run =
      "# OSU MPI Allreduce Latency Test v5.9\n# Size  Avg Latency(us)\n4  9.00\n";
  EXPECT_TRUE(contains(why_refused(run), "--ranks"));
  EXPECT_EQ(micros(import_text(run, "f", {.ranks = 6}), rank_mean("allreduce", 6, 4)), 9);
  EXPECT_EQ(micros(import_text(run, "a_12processes.out"), rank_mean("allreduce", 12, 4)), 9);
  const auto announced = import_text("== Nodes = 4\n== Processes = 32\n" + run, "f", {.ranks = 6});
  EXPECT_EQ(micros(announced, rank_mean("allreduce", 32, 4)), 9);
  EXPECT_EQ(ranks_per_host(announced, 32), 8);
}

TEST(Osu, CompletionIsTheSlowestRankWhereTheFileHasIt) {
  const auto result = import_text(
      "# OSU MPI Broadcast Latency Test v7.0\n# Size  Avg Latency(us)  Min Latency(us)  Max "
      "Latency(us)  Iterations\n"
      "8  5.00  1.00  9.00  1000\n\n# OSU MPI Barrier Latency Test v7.0\n# Avg Latency(us)\n   "
      "2.25\n",
      "f", {.ranks = 4});
  EXPECT_EQ(micros(result, completion("broadcast", 4, 8)), 9);
  EXPECT_EQ(micros(result, {"collective", "broadcast", "", 4, 8, "mean_rank_time"}), 5);
  EXPECT_EQ(micros(result, rank_mean("barrier", 4, 0)), 2.25);
  EXPECT_EQ(result.find(completion("barrier", 4, 0)), nullptr);
  EXPECT_EQ(result.series.at(0).loop, "osu");
}

TEST(Osu, AMeanOverRanksThatFormat1StoredIsKnownForOne) {
  const auto result = load_measurement(test::source_path("tests/samples/result_v1_osu.json"));
  EXPECT_EQ(micros(result, rank_mean("reduce", 4, 8)), 2);
  EXPECT_EQ(result.find(completion("reduce", 4, 8)), nullptr);
  EXPECT_EQ(micros(result, completion("allreduce", 4, 8)), 2);
  for (const results::Series& series : result.series) EXPECT_EQ(series.loop, "osu");
}

TEST(Osu, ABannerWithAVersionNamesTheLibrary) {
  const auto library_of = [](const std::string& banner) {
    return import_text(banner + osu_latency, "f").provenance.mpi_library;
  };
  EXPECT_EQ(library_of("MPI VERSION : CRAY MPICH version 8.1.25\r\n"), "CRAY MPICH version 8.1.25");
  EXPECT_EQ(library_of("Open MPI v4.1.4\n"), "Open MPI v4.1.4");
  EXPECT_EQ(library_of("MVAPICH2 was not found\n"), "");
}

TEST(Metric, ATableMayHoldTheSendTimesToALateReceiver) {
  const std::string metric = "late_receiver_send_time";
  EXPECT_EQ(micros(import_text("bytes,us\n8,3\n", "f", {.metric = metric}), one_way(8, metric)), 3);
}

const std::string imb_runs = R"(#---------------------------------------------------
# Benchmarking PingPong
# #processes = 2
# ( 6 additional processes waiting in MPI_Barrier)
       #bytes #repetitions      t[usec]   Mbytes/sec
            8         1000         1.60         5.00
      4194304 time-out.; Time limit (secs_per_sample * msg_sizes_list_len) is over
# Benchmarking Bcast
# #processes = 4
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
            8         1000         1.00         3.00         2.00
      8388608 out-of-mem.; needed X=   1.001 GB; use flag "-mem X"
# Benchmarking Barrier
# #processes = 8
 #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
         1000         4.00         6.00         5.00
# Benchmarking Multi-PingPong
# ( 4 groups of 2 processes each running simultaneous )
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]   Mbytes/sec
            8         1000         7.00         8.00         7.50         1.00
# All processes entering MPI_Finalize
)";

TEST(Imb, ReadsEachBenchmarkWithItsRanks) {
  const auto result = import_text(imb_runs, "f");
  EXPECT_EQ(micros(result, one_way(8)), 1.6);
  EXPECT_EQ(micros(result, completion("broadcast", 4, 8)), 3);
  EXPECT_EQ(micros(result, completion("barrier", 8, 0)), 6);
  EXPECT_EQ(micros(result, {"imb", "multi_pingpong+4_groups", "", 2, 8, "time"}), 8);
  EXPECT_EQ(micros(result, one_way(4194304)), -1);
  EXPECT_TRUE(contains(warnings_of(result), "f:7: left out '4194304 time-out"));
  EXPECT_TRUE(contains(warnings_of(result), "f:12: left out '8388608 out-of-mem"));
}

TEST(Imb, SharesAJobsOutputWithOsu) {
  const auto result = import_text(osu_latency + imb_runs, "f");
  EXPECT_EQ(micros(result, one_way(2)), 1.5);
  EXPECT_EQ(micros(result, one_way(8)), 1.6);
}

TEST(Netpipe, IsToldByItsRateAgreeingWithItsTime) {
  const auto result =
      import_text("   1 0.381470   0.00002000\n1024 312.500000   0.00002500\n", "f");
  EXPECT_EQ(micros(result, one_way(1024)), 25);
  EXPECT_TRUE(result.series[0].averages_only);
  EXPECT_TRUE(contains(why_refused("1 7.0 0.00002\n1024 9.0 0.000025\n"), "--column"));
}

TEST(Netpipe, TakesFurtherDigitsOfAShortTimeFromTheRate) {
  EXPECT_NEAR(micros(import_text("1 31.267191 0.00000024\n", "f"), one_way(1)), 0.244, 0.0001);
}

TEST(Netpipe, ReadsTheConsoleAndFiveColumns) {
  EXPECT_EQ(micros(import_text("Now starting the main loop\n  0:  64 bytes  3620 times -->  24.41 "
                               "Mbps in  20.00 usec\n",
                               "f"),
                   one_way(64)),
            20);
  EXPECT_EQ(micros(import_text("1000 4.000 3.900 4.100 2.00\n", "f"), one_way(1000)), 2);
}

}  // namespace
}  // namespace mpitwin::importers
