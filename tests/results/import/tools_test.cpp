#include "results/import/imported.hpp"
#include "results/import/logs.hpp"

namespace mpitwin::importers {
namespace {

using test::contains;

double mean_of(const results::Result& result, const results::Key& key) {
  const results::Series* const series = result.find(key);
  return series == nullptr ? -1 : series->merged().mean();
}

TEST(Osu, PercentilesAreSeriesOfTheirOwn) {
  const auto result = import_text(
      "# OSU MPI Latency Test v7.5\n# Size  Avg Latency(us)  Validation  P50 Tail Lat(us)  P99 "
      "Tail "
      "Lat(us)\n8  2.00  Pass  1.75  6.00\n",
      "f");
  EXPECT_EQ(micros(result, one_way(8)), 2);
  EXPECT_EQ(micros(result, one_way(8, "one_way_time_p50")), 1.75);
  EXPECT_EQ(micros(result, one_way(8, "one_way_time_p99")), 6);
}

TEST(Osu, ADerivedTypeSendsItsTransmitSize) {
  const auto result = import_text(
      "# OSU MPI Latency Test v7.5\n# Size  Avg Latency(us)  Transmit Size\n4096  3.00  512\n",
      "f");
  EXPECT_EQ(micros(result, {"ping_pong", "derived_type", "", 2, 512, "one_way_time"}), 3);
  EXPECT_EQ(result.series.size(), 1);
}

TEST(Osu, ANonBlockingCollectiveHasItsCommunicationAndOverlap) {
  const auto result = import_text(
      "# OSU MPI Non-blocking Allreduce Latency Test v7.5\n# Overall = Coll. Init + Compute + "
      "MPI_Test + MPI_Wait\n\n# Size  Overall(us)  Compute(us)  Coll. Init(us)  MPI_Test(us)  "
      "MPI_Wait(us)  Pure Comm.(us)  Overlap(%)\n64  15.00  10.50  1.00  0.00  3.50  9.00  50.00\n",
      "f", {.ranks = 8});
  results::Key key{"osu", "non_blocking_allreduce_latency", "", 8, 64, "time"};
  EXPECT_EQ(micros(result, key), 15);
  key.metric = "communication_time";
  EXPECT_EQ(micros(result, key), 9);
  key.metric = "overlap";
  EXPECT_EQ(mean_of(result, key), 0.5);
}

TEST(Osu, APersistentCollectiveIsNotTheBlockingOne) {
  const std::string plain = sample::osu(" Allreduce Latency");
  const results::Key key{"osu", "allreduce_persistent_latency", "", 8, 8, "time"};
  EXPECT_EQ(
      micros(import_text(sample::osu(" Allreduce Persistent Latency"), "f", {.ranks = 8}), key), 2);
  EXPECT_EQ(micros(import_text("srun -n 8 osu_allreduce_persistent\n" + plain, "f"), key), 2);
  EXPECT_EQ(micros(import_text(plain, "osu_allreduce_persistent.out", {.ranks = 8}), key), 2);
}

TEST(Osu, ThePythonVersionsTitleCounts) {
  const std::string run = "# OMB Python MPI Bcast Test\n# Size (B)   Latency (us)\n16   7.00\n";
  EXPECT_TRUE(contains(why_refused(run), "--ranks"));
  EXPECT_EQ(micros(import_text(run, "f", {.ranks = 4}), rank_mean("broadcast", 4, 16)), 7);
}

TEST(Nccl, ReadsBothPlacementsWithItsRanksAndHosts) {
  const auto result = import_text(sample::nccl, "f");
  EXPECT_EQ(micros(result, {"nccl", "allreduce", "", 4, 4096, "time"}), 32);
  EXPECT_EQ(micros(result, {"nccl", "allreduce", "", 4, 4 * MiB, "in_place_time"}), 390);
  EXPECT_DOUBLE_EQ(mean_of(result, {"nccl", "allreduce", "", 4, 4 * MiB, "bus_bandwidth"}),
                   15.73e9);
  EXPECT_EQ(ranks_per_host(result, 4), 2);
  EXPECT_EQ(warnings_of(result), "");
}

TEST(Nccl, ItsRowsOrItsProgramTellTheCollective) {
  const auto variant_of = [](const std::string& text) {
    return import_text(text, "f").series.at(0).key.variant;
  };
  for (const auto& [row, collective] : std::vector<std::pair<std::string, std::string>>{
           {"4096 256 float sum -1 8.00 0.51 0.38 0 8.00 0.51 0.38 0", "reduce_scatter"},
           {"4096 256 float none -1 8.00 0.51 0.38 0 8.00 0.51 0.38 0", "allgather"},
           {"4096 256 float none -1 8.00 0.51 0.38 0 8.00 0.51 0.38 N/A", "alltoall"},
           {"4096 1024 float sum -1 8.00 0.51 0.51 0 8.00 0.51 0.51 N/A", "sendrecv"},
           {"4096 1024 float none 0 8.00 0.51 0.51 0 8.00 0.51 0.51 0", "broadcast"},
           {"4096 1024 float sum 0 8.00 0.51 0.51 0 8.00 0.51 0.51 0", "reduce"}}) {
    EXPECT_EQ(variant_of(sample::nccl_preamble + row + '\n'), collective);
  }
  const std::string rooted =
      sample::nccl_preamble + "4096 256 float none 0 8.00 0.51 0.38 0 8.00 0.51 0.38 0\n";
  EXPECT_TRUE(contains(why_refused(rooted), "--pattern gather or scatter"));
  EXPECT_EQ(variant_of("# Collective test starting: scatter_perf\n" + rooted), "scatter");
  EXPECT_EQ(variant_of("$ ./build/gather_perf -g 2\n" + rooted), "gather");
}

TEST(Nccl, KeepsTypesApartAndLeavesOutWrongPayloads) {
  const auto result = import_text(sample::nccl_preamble +
                                      "4096 1024 float sum -1 8.00 0.51 0.77 0 7.00 0.59 0.88 12\n"
                                      "4096 2048 half sum -1 9.00 0.46 0.68 0 9.00 0.46 0.68 0\n",
                                  "f");
  EXPECT_EQ(micros(result, {"nccl", "allreduce", "", 4, 4096, "time"}), 8);
  EXPECT_EQ(micros(result, {"nccl", "allreduce", "", 4, 4096, "in_place_time"}), -1);
  EXPECT_EQ(micros(result, {"nccl", "allreduce+half", "", 4, 4096, "time"}), 9);
  EXPECT_TRUE(contains(warnings_of(result), "failed validation"));
}

TEST(Nccl, AnOldVersionsFailureSpoilsItsTable) {
  const std::string run =
      "# nThread 1 nGpus 2\n# Rank 0 Pid 5 on a device 0\n# Rank 1 Pid 5 on a device 1\n"
      "# size count type redop time algbw busbw error time algbw busbw error\n"
      "4096 1024 float sum 8.00 0.51 0.51 2e-07 8.00 0.51 0.51 2e-07\n# Out of bounds values : ";
  EXPECT_EQ(micros(import_text(run + "0 OK\n", "f"), {"nccl", "allreduce", "", 2, 4096, "time"}),
            8);
  EXPECT_TRUE(contains(why_refused(run + "3 FAILED\n"), "which payloads were wrong"));
}

TEST(Perftest, ASendIsHalfARoundTripAndAReadAWholeOne) {
  const auto result = import_text(sample::perftest("Send Latency", sample::perftest_times) +
                                      sample::perftest("RDMA_Read Latency", sample::perftest_times),
                                  "f");
  EXPECT_EQ(micros(result, {"ping_pong", "rdma_send", "", 2, 2, "one_way_time"}), 0.97);
  EXPECT_EQ(micros(result, {"ping_pong", "rdma_send", "", 2, 2, "one_way_time_p50"}), 0.95);
  EXPECT_EQ(micros(result, {"ping_pong", "rdma_send", "", 2, 8192, "one_way_time_p99.9"}), 8);
  EXPECT_EQ(micros(result, {"perftest", "rdma_read", "", 2, 8192, "round_trip_time"}), 3.1);
  EXPECT_EQ(warnings_of(result), "");
}

TEST(Perftest, ItsMegabyteIsBinaryAndItsGigabitDecimal) {
  const std::string rates = sample::perftest_rates("Gb/sec");
  const auto result = import_text(
      sample::perftest("RDMA_Write BW", rates) + sample::perftest("RDMA_Write BW", rates, 4) +
          sample::perftest("Send Bidirectional BW", sample::perftest_rates("MB/sec")),
      "f");
  const auto rate_of = [&](const std::string& variant) {
    return mean_of(result, {"bandwidth", variant, "", 2, 65536, "bandwidth"});
  };
  EXPECT_EQ(rate_of("one_way+rdma_write"), 12e9);
  EXPECT_EQ(rate_of("one_way+rdma_write+number_of_qps_4"), 12e9);
  EXPECT_EQ(rate_of("both_ways+rdma_send"), 96.0 * 1048576);
}

TEST(Perftest, ATableWithoutItsTitleTakesItsColumnByName) {
  EXPECT_EQ(micros(import_text(sample::perftest_times, "f", {.column = "t_avg[usec]"}), one_way(2)),
            0.97);
}

TEST(GpcnetTables, GiveTimesRatesAndImpacts) {
  const auto result = import_text(sample::gpcnet, "f");
  const auto latency = [](const std::string& metric) {
    return results::Key{"gpcnet", "rr_two_sided_lat", "", 80, 8, metric};
  };
  EXPECT_EQ(micros(result, latency("isolated")), 1.5);
  EXPECT_EQ(micros(result, latency("loaded_p99")), 50);
  EXPECT_EQ(mean_of(result, latency("impact")), 4);
  EXPECT_EQ(mean_of(result, latency("impact_p99")), 20);
  EXPECT_EQ(
      mean_of(result, {"gpcnet", "rr_two_sided_bw_sync", "", 80, 131072, "isolated_bandwidth"}),
      2000.0 * 1048576);
  EXPECT_EQ(result.series.size(), 8);
  EXPECT_EQ(ranks_per_host(result, 80), 8);
}

TEST(Netpipe, BothWaysItsConsoleHasTheRateOfBoth) {
  const std::string row = "  9:   1.000 MB   100 times -->  160.000 Gbps  in  100.000 usecs\n";
  EXPECT_EQ(micros(import_text(row, "f"), one_way(1'000'000, "exchange_time")), 100);
  const auto pairs = import_text(
      "Bidirectional mode using 2 pairs of processes.\n"
      "  9:   1.000 MB   100 times -->  160.000 Gbps  in  200.000 usecs\n",
      "f");
  EXPECT_EQ(micros(pairs, {"netpipe", "", "", 4, 1'000'000, "exchange_time"}), 200);
}

TEST(Netpipe, BothWaysItsFileHasTheSizeOfBoth) {
  const std::string rows = "2 0.008 0.008 0.008 2.00\n2000 4.000 3.900 4.100 4.00\n";
  const results::Key key = one_way(1000, "exchange_time");
  EXPECT_TRUE(contains(why_refused(rows), "--metric exchange_time"));
  EXPECT_EQ(micros(import_text(rows, "np.bidir"), key), 4);
  EXPECT_EQ(micros(import_text(rows, "f", {.metric = "exchange_time"}), key), 4);
  EXPECT_EQ(micros(import_text(rows, "f", {.metric = "one_way_time"}), one_way(2000)), 4);
  EXPECT_EQ(
      micros(
          import_text("1994 3.988 3.9 4.1 4.00\n2000 4.000 3.9 4.1 4.00\n2006 4.012 3.9 4.1 4.00\n",
                      "f"),
          key),
      4);
}

}  // namespace
}  // namespace mpitwin::importers
