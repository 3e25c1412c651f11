#include <filesystem>

#include "mpitwin/results/json.hpp"
#include "results/import/imported.hpp"

namespace mpitwin::importers {
namespace {

using test::contains;

TEST(Netgauge, ItsRttIsAlreadyHalved) {
  const auto result = import_text("#size\trtt\n8\t1.5\n8\t2.5\n", "f");
  EXPECT_EQ(micros(result, one_way(8)), 2);
  EXPECT_FALSE(result.series[0].averages_only);
  EXPECT_EQ(
      micros(import_text("#size\trtt\n8\t3\n", "mpi_bidirect.out"), one_way(8, "exchange_time")),
      3);
}

TEST(Netgauge, LoggpGivesOverheadsAndGap) {
  const auto result = import_text(
      "# size n PRTT(1,0,s) PRTT(n,0,s) PRTT(n,PRTT(1,0,s),s) L o_s o_r g G lsqu(g,G)\n"
      "1 11 4.0 9.0 47.0 2.0 0.3 0.4 -nan -nan -nan\n9 11 4.0 9.0 43.0 2.0 -0.1 0.4 0.5 0.1 -nan\n",
      "f");
  EXPECT_EQ(micros(result, one_way(1)), 2);
  EXPECT_EQ(micros(result, one_way(1, "gap")), 0.5);
  EXPECT_EQ(micros(result, one_way(1, "send_overhead")), 0.3);
  EXPECT_EQ(micros(result, one_way(1, "receive_overhead")), 0.4);
  EXPECT_EQ(micros(result, one_way(9, "send_overhead")), -1);
  EXPECT_TRUE(contains(warnings_of(result), "negative"));
}

TEST(Netgauge, ASummaryGivesItsMedians) {
  const auto result = import_text(
      "## Netgauge v2.4.6 - mode mpi - 2 processes\n## A  -  B  C  D  E  (F G) - H  I  J  K  (L M) "
      " -  N  O  P  Q\n"
      "8 - 0.10 0.30 0.20 0.90 (0.05 3) - 1.10 1.30 1.20 9.00 (0.40 2) - 7.11 49.23 53.33 58.18\n",
      "f");
  EXPECT_EQ(micros(result, one_way(8)), 1.2);
  EXPECT_EQ(micros(result, one_way(8, "send_overhead")), 0.2);
}

TEST(Netgauge, ARowOfRanksIsItsSlowestAndACutRowIsNone) {
  const std::string text =
      "#MessageSize Rank0Time(us) Rank1Time(us) Rank2Time(us) \n64 1.0 7.0 3.0 \n64 2.0 1.";
  EXPECT_TRUE(contains(why_refused(text), "--pattern"));
  EXPECT_EQ(micros(import_text(text, "pipelinedring_3_64.csv"), completion("ring", 3, 64)), 7);
  EXPECT_EQ(micros(import_text(text, "pipelinedring.csv", {.pattern = "Bcast"}),
                   completion("broadcast", 3, 64)),
            7);
}

TEST(SimgridCsv, ARoundTripIsASendAndTheRecvAfterIt) {
  const auto result = import_text(
      "MPI_Recv,8,0.5,9e-6\nMPI_Send,8,1.0,1e-6\nMPI_Recv,8,1.0,5e-6\nMPI_Send,8,2.0,7e-6\n", "f");
  EXPECT_EQ(micros(result, one_way(8)), 3);
  EXPECT_EQ(micros(result, one_way(8, "send_overhead")), 1);
  EXPECT_EQ(result.series.size(), 2);
  EXPECT_TRUE(contains(warnings_of(result), "f:1:"));
  EXPECT_TRUE(contains(warnings_of(result), "f:4:"));
}

TEST(SimgridCsv, ReceivesAloneAreOverheads) {
  EXPECT_EQ(micros(import_text("MPI_Recv,8,0.5,9e-6\n", "f"), one_way(8, "receive_overhead")), 9);
  EXPECT_EQ(import_text("MPI_Isend,8,0.5,9e-6\n", "a_Loopback.csv").series[0].key.level, "on_node");
}

TEST(Measurements, FilesBecomeLaunchesAndSamplesDisplaceAverages) {
  const test::Scratch scratch;
  const std::string samples = scratch.write("a", "bytes,time_us\n8,1\n8,3\n");
  const std::string averages = scratch.write("b", "bytes,avg_us\n8,9\n16,9\n");
  results::save(load_measurement(samples), scratch.path("stored.json"));
  for (const auto& files : {std::vector{samples, averages, scratch.path("stored.json")},
                            std::vector{averages, samples, samples}}) {
    const auto result = load_measurements(files);
    EXPECT_EQ(micros(result, one_way(8)), 2);
    EXPECT_EQ(result.find(one_way(8))->launches.size(), 2);
    EXPECT_EQ(micros(result, one_way(16)), 9);
  }
}

TEST(Measurements, EveryPublicFileIsReadWhole) {
  REQUIRE_PUBLIC_DATA();
  int files = 0;
  for (const std::string folder : {"measured", "osu", "imb", "netpipe"}) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(test::data_path(folder))) {
      if (!entry.is_regular_file()) continue;
      EXPECT_EQ(warnings_of(load_measurement(entry.path(), {.ranks = 64})), "") << entry.path();
      ++files;
    }
  }
  EXPECT_GT(files, 60);
  const auto azure = load_measurement(test::data_path("measured/azure-hc44rs/ping_pong.tsv"));
  EXPECT_EQ(azure.find(one_way(MiB))->merged().count(), 1000);
  EXPECT_NEAR(azure.find(one_way(MiB))->merged().median(), 98.95e-6, 0.5e-6);
}

}  // namespace
}  // namespace mpitwin::importers
