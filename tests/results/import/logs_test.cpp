#include "results/import/logs.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "results/import/imported.hpp"

namespace mpitwin::importers {
namespace {

using sample::osu;
using test::contains;

results::Key with_variant(results::Key key, const std::string& variant) {
  key.variant = variant;
  return key;
}

TEST(TableEnd, AnotherProgramsNumbersAreNoRows) {
  for (const std::string& after :
       {std::string("\nAccounting\nNodes Cores\n4 512\n"), std::string("4 512\n"),
        std::string("7654321 512\n"), std::string("\n1048576 512\n"),
        std::string("JobID Hours\n----- -----\n1048576 1.25\n"),
        std::string("energy: per socket, in joules\n900001 17.25\n"),
        sample::perftest_rates("MB/sec")}) {
    const auto result = import_text(osu(" Latency") + after, "f");
    EXPECT_EQ(result.series.size(), 3) << after;
    EXPECT_EQ(micros(result, one_way(8)), 2) << after;
    EXPECT_TRUE(contains(warnings_of(result), "left out")) << after;
  }
  EXPECT_EQ(import_text(sample::imb + "a b c d e\n8192 1 2.00 3.00 4.00\n", "f").series.size(), 6);
  EXPECT_EQ(import_text("# OSU MPI Barrier Latency Test\n# Avg Latency(us)\n 2.25\n17\n", "f",
                        {.ranks = 4})
                .series.at(0)
                .launches.size(),
            1);
}

TEST(TableEnd, ABannerBetweenRowsIsNone) {
  const auto result =
      import_text(osu(" Latency") + "[n1:42] warning: no port\n1048576 99.00\n", "f");
  EXPECT_EQ(micros(result, one_way(MiB)), 99);
  EXPECT_EQ(warnings_of(result), "");
}

TEST(TableEnd, APlainTableHasOneToo) {
  const std::string table = "bytes,time_us\n8,2\n64,3\n";
  for (const std::string& text : {table + "bytes,MB/s\n8,4\n", table + "Nodes Cores\n4 512\n",
                                  table + "job,cores\n4,512\n", "Nodes Cores\n4 512\n" + table}) {
    const auto result = import_text(text, "f");
    EXPECT_EQ(result.series.size(), 2) << text;
    EXPECT_EQ(micros(result, one_way(8)), 2) << text;
    EXPECT_TRUE(contains(warnings_of(result), "another table")) << text;
  }
}

TEST(Heading, DecidesTheQuantityWhateverTheTitleSays) {
  const auto result =
      import_text(osu(" Latency") + "# Size   Bandwidth (MB/s)\n8  4.00\n524288  9000.00\n", "f");
  EXPECT_EQ(micros(result, one_way(524288)), 50);
  EXPECT_EQ(result.find({"osu", "untitled", "", 2, 524288, "bandwidth"})->merged().mean(), 9e9);
  EXPECT_TRUE(contains(warnings_of(result), "f:6: this table"));
}

TEST(Heading, ARateIsNeverATime) {
  for (const std::string rate : {"GiB/s", "msgs/s", "MB/sec", "Mbits/sec", "ops/s"}) {
    const std::string table = "bytes," + rate + "\n8,1.5\n";
    EXPECT_TRUE(contains(why_refused(table), "--column")) << rate;
    EXPECT_TRUE(contains(why_refused(table, {.column = "2"}), "holds rates")) << rate;
  }
}

TEST(Heading, OneWithoutATitleIsNotTheBenchmarkAbove) {
  const auto result = import_text(
      sample::imb + "#bytes #repetitions t[usec] Mbytes/sec\n64 1000 2.00 32.00\n", "f");
  EXPECT_EQ(micros(result, completion("alltoall", 16, 64)), 9);
  EXPECT_TRUE(contains(warnings_of(result), "without a title"));
}

TEST(Heading, ACountOfElementsIsNoSize) {
  EXPECT_EQ(micros(import_text("count,type,us\n16,double,3\n", "f"), one_way(128)), 3);
  EXPECT_TRUE(contains(why_refused("count,us\n16,3\n"), "counts elements"));
  EXPECT_TRUE(contains(why_refused("size (elements),us\n16,3\n"), "counts elements"));
  EXPECT_TRUE(
      contains(why_refused("count,type,us\n16,pixel,3\n"), "in.txt:2: the size of the type"));
  EXPECT_TRUE(contains(why_refused("iteration,us\n16,3\n"), "--size-column"));
  EXPECT_EQ(micros(import_text("n,us\n16,3\n", "f", {.size_column = "n"}), one_way(16)), 3);
  EXPECT_EQ(micros(import_text("window size,msg size,us\n64,16,3\n", "f"), one_way(16)), 3);
}

TEST(Heading, ATextCellMayHoldOtherSeparators) {
  for (const std::string text : {"size,us,remark\n8,1,x;y\n8,3,p|q\n9,5,a;1;2\n",
                                 "remark\tsize\tus\nx;y\t8\t1\np,q\t8\t3\nz\t9\t5\n",
                                 "size;us;remark\n8;1;x,y\n8;3;p|q\n9;5;z\n"}) {
    const auto result = import_text(text, "f");
    EXPECT_EQ(micros(result, one_way(8)), 2) << text;
    EXPECT_EQ(micros(result, one_way(9)), 5) << text;
  }
}

TEST(TwoJobs, ATableWithBothsRowsIsLeftOut) {
  const std::string mixed =
      "# OSU MPI Bandwidth Test v7.5\n# Size  Bandwidth (MB/s)\n8  4.00\n1048576  99.00\n16  "
      "8.00\n";
  const auto result = import_text(osu(" Latency") + mixed, "f");
  EXPECT_EQ(result.series.size(), 3);
  EXPECT_TRUE(contains(warnings_of(result), "f:10: left out the table under line 7"));
  EXPECT_TRUE(contains(why_refused(mixed), "two jobs wrote into one file"));
}

TEST(TwoJobs, LabelsTellTheirRowsApart) {
  const std::string latency = osu(" Latency");
  const std::string get = osu("_Get latency", "", 3);
  std::string text;
  for (std::size_t i = 0; i < 5; ++i)
    text += fmt::format("cn1: {}\ncn2: {}\n", lines_of(latency)[i], lines_of(get)[i]);
  const auto result = import_text(text + "cn2: 1048576 NaN\n", "f");
  EXPECT_EQ(micros(result, one_way(4096)), 4);
  EXPECT_EQ(micros(result, {"osu", "get_latency", "", 2, 4096, "time"}), 12);
  EXPECT_TRUE(contains(warnings_of(result), "f:11:"));
}

TEST(FailedRows, AreLeftOutWithAWarning) {
  const auto imb = import_text(
      "# Benchmarking Bcast\n# #processes = 4\n#bytes #repetitions t_min[usec] t_max[usec] "
      "t_avg[usec] defects\n16 100 1.00 3.00 2.00 0.00\n32 100 1.00 3.00 2.00 2.00\n",
      "f");
  EXPECT_EQ(micros(imb, completion("broadcast", 4, 16)), 3);
  EXPECT_EQ(micros(imb, completion("broadcast", 4, 32)), -1);
  EXPECT_TRUE(contains(warnings_of(imb), "f:5:"));
  const auto checked = import_text(
      "# OSU MPI Latency Test\n# Size Avg Latency(us) Validation\n8 2.00 Pass\n16 2.00 Fail\n",
      "f");
  EXPECT_EQ(checked.series.size(), 1);
  EXPECT_TRUE(contains(warnings_of(checked), "f:4:"));
  const auto table = import_text("bytes,us,status,errors\n8,2,ok,0\n8,9,FAILED,0\n8,9,ok,3\n", "f");
  EXPECT_EQ(micros(table, one_way(8)), 2);
  EXPECT_TRUE(contains(warnings_of(table), "f:4:"));
}

TEST(Stated, DeviceBuffersAreNeverThePlainRun) {
  const std::string device =
      osu("-CUDA Latency", "# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)\n", 6);
  const std::string host =
      osu("-CUDA Latency", "# Send Buffer on HOST (H) and Receive Buffer on HOST (H)\n");
  const auto result = import_text(device + host + osu("-ROCM Latency", "", 7), "f");
  EXPECT_EQ(micros(result, one_way(8)), 2);
  EXPECT_EQ(micros(result, with_variant(one_way(8), "device_to_host")), 12);
  EXPECT_EQ(micros(result, with_variant(one_way(8), "rocm")), 14);
  EXPECT_EQ(micros(import_text(device, "f"), one_way(8)), -1);
}

TEST(Stated, DatatypesAreToldApartWhereTheyDiffer) {
  const std::string ints = osu(" Reduce Latency", "# Datatype: MPI_INT.\n", 2);
  const auto result =
      import_text(ints + "# Datatype: MPI_CHAR.\n" + sample::osu_rows(), "f", {.ranks = 8});
  EXPECT_EQ(micros(result, rank_mean("reduce", 8, 8)), 2);
  EXPECT_EQ(micros(result, rank_mean("reduce+mpi_int", 8, 8)), 4);
  EXPECT_EQ(micros(import_text(ints, "f", {.ranks = 8}), rank_mean("reduce", 8, 8)), 4);
}

TEST(Stated, ADatatypeMayStandUnderTheHeading) {
  const auto result = import_text(
      "# OSU MPI Latency Test v7.2\n# Size  Latency (us)\n# Datatype: MPI_CHAR.\n4  1.00\n8  2.00\n"
      "# Datatype: MPI_FLOAT.\n4  3.00\n8  4.00\n",
      "f");
  EXPECT_EQ(micros(result, one_way(8)), 2);
  EXPECT_EQ(micros(result, with_variant(one_way(8), "mpi_float")), 4);
  EXPECT_EQ(warnings_of(result), "");
}

TEST(Stated, SoAreSynchronisationsNodesAndAlgorithmsInAnyFile) {
  const test::Scratch scratch;
  const auto puts = load_measurements(
      {scratch.write("a", osu("_Put Latency", "# Synchronization: MPI_Win_flush\n")),
       scratch.write("b", osu("_Put Latency", "# Synchronization: MPI_Win_fence\n", 5))});
  EXPECT_EQ(micros(puts, {"osu", "put_latency", "", 2, 8, "time"}), 2);
  EXPECT_EQ(micros(puts, {"osu", "put_latency+mpi_win_fence", "", 2, 8, "time"}), 10);

  const auto spread = import_text("srun -N 1 -n 8 osu_gather\n" + osu(" Gather Latency") +
                                      "srun -N8 -n8 osu_gather\n" + osu(" Gather Latency", "", 2),
                                  "f");
  EXPECT_EQ(micros(spread, rank_mean("gather+1_nodes", 8, 8)), 2);
  EXPECT_EQ(micros(spread, rank_mean("gather+8_nodes", 8, 8)), 4);

  const auto table = import_text(
      "collective,algorithm,np,bytes,us\nbcast,default,4,8,1\nbcast,chain,4,8,7\nbcast,default,4,8,"
      "3\n",
      "f");
  EXPECT_EQ(micros(table, completion("broadcast", 4, 8)), 2);
  EXPECT_EQ(micros(table, completion("broadcast+chain", 4, 8)), 7);
}

TEST(Stated, ACommandGivesTheRanksOfItsRunAlone) {
  const std::string run = osu(" Allgather Latency");
  for (const std::string command :
       {"+ mpirun -np 12 --map-by ppr:4:node ./osu_allgather -n 5",
        "$ mpiexec.hydra -n 12 -ppn 4 /x/osu_allgather",
        "srun --nodes=3 --ntasks-per-node=4 osu_allgather", "Running on 3 nodes with 12 ranks"}) {
    const auto result = import_text(fmt::format("{0}\n{1}{1}", command, run), "f", {.ranks = 64});
    EXPECT_EQ(result.series.size(), 3) << command;
    EXPECT_EQ(micros(result, rank_mean("allgather", 12, 8)), 2) << command;
    EXPECT_EQ(ranks_per_host(result, 12), 4) << command;
  }
  const auto loop =
      import_text("mpirun -np 2 osu_allgather\n" + run + "mpirun -np 32 osu_allgather\n" +
                      osu(" Allgather Latency", "", 9),
                  "f");
  EXPECT_EQ(micros(loop, rank_mean("allgather", 2, 8)), 2);
  EXPECT_EQ(micros(loop, rank_mean("allgather", 32, 8)), 18);
  for (const std::string& before :
       {"mpirun -np 2 osu_latency\n" + osu(" Latency"), std::string("mpirun -np 2 hostname\n"),
        std::string("mpirun -np 2 osu_allgather\nmpirun -np 4 osu_allgather\n")}) {
    EXPECT_TRUE(contains(why_refused(before + run), "--ranks")) << before;
  }
}

TEST(Stated, ManyPairsAreNoLonePingPong) {
  const auto result = import_text(
      "# Benchmarking PingPong\n# #processes = 16\n#bytes #repetitions t[usec] Mbytes/sec Msg/sec\n"
      "64 1000 4.00 128.00 2000000\n",
      "f");
  EXPECT_EQ(micros(result, {"imb", "p2p_pingpong", "", 16, 64, "time"}), 4);
  EXPECT_EQ(result.series.size(), 1);
}

TEST(Stated, OneNodeMeansOnNode) {
  const auto level_of = [](const std::string& name, const std::string& above = "") {
    return import_text(above + osu(" Latency"), name).series.at(0).key.level;
  };
  for (const std::string name : {"a_1nodes.out", "1node", "intraccx", "IntraNUMA", "intrasocket"})
    EXPECT_EQ(level_of(name), "on_node") << name;
  for (const std::string name : {"a_11nodes.out", "2nodes", "node1node2"})
    EXPECT_EQ(level_of(name), "") << name;
  EXPECT_EQ(level_of("f", "srun -N 1 -n 2 osu_latency\n"), "on_node");
  EXPECT_EQ(level_of("f", "available: 1 nodes (0)\n"), "");
}

TEST(Pooling, RunsThatDisagreeAreRefusedWithBothNamed) {
  const std::string quick = osu(" Latency");
  const std::string slow = osu(" Latency", "", 4);
  EXPECT_TRUE(contains(why_refused(quick + slow),
                       "in.txt:2 and in.txt:7 disagree on ping_pong one_way_time: at 8 B they give "
                       "2 us and 8 us"));
  const test::Scratch scratch;
  const std::vector files{scratch.write("quick", quick), scratch.write("slow", slow)};
  EXPECT_TRUE(contains(test::refusal([&] { load_measurements(files); }),
                       files[0] + ":2 and " + files[1] + ":2 disagree"));
  EXPECT_EQ(micros(load_measurements(files, {.pool = true}), one_way(8)), 5);
  EXPECT_TRUE(contains(warnings_of(load_measurements(files, {.level = "on_node"})), "disagree"));
  EXPECT_EQ(micros(import_text(quick + osu(" Latency", "", 1.25), "f"), one_way(8)), 2.25);
}

TEST(Pooling, ACollectivesLaunchesMayDifferMore) {
  const std::string run = osu(" Alltoall Latency");
  EXPECT_EQ(micros(import_text(run + osu(" Alltoall Latency", "", 2.5), "f", {.ranks = 8}),
                   rank_mean("alltoall", 8, 8)),
            3.5);
  EXPECT_TRUE(
      contains(why_refused(run + osu(" Alltoall Latency", "", 8), {.ranks = 8}), "disagree"));
}

class MessyLog {
 public:
  explicit MessyLog(std::uint64_t seed) : random_(seed) {}

  /// `clean`, `repeats` times, among other programs' output and under up to three decorations.
  std::string around(const std::string& clean, std::size_t repeats) {
    std::string text = neighbour();
    for (std::size_t run = 0; run < repeats; ++run) text += clean + neighbour();
    for (std::size_t layers = below(4); layers > 0; --layers) text = decorated(text);
    return text;
  }

  std::size_t below(std::size_t bound) { return random_() % bound; }

 private:
  std::string one_of(const std::vector<std::string>& texts) { return texts[below(texts.size())]; }

  std::string neighbour() {
    const std::size_t number = std::size_t{1} << below(24);
    return one_of({"", "\n", "srun: job 4711 queued and waiting for resources\n",
                   fmt::format("\nJob summary\nNNodes NCPUS\n{} 256\n", number),
                   fmt::format("Block   Write rate\n-----   ----------\n{}   811.25\n", number),
                   fmt::format("N NB P Q Time\n{} 192 4.00 8.00 95.10\n", number),
                   fmt::format("job,watts\n{},350.5\n", number),
                   "| Queue | Jobs | Hours |\n| batch | 12 | 3.5 |\n",
                   "\nreal\t0m4.210s\nuser\t0m0.031s\n"});
  }

  std::string decorated(const std::string& text) {
    const std::string form =
        one_of({"0: {1}", "  0: {1}", "[0] {1}", "[1,0]<stdout>:{1}", "x3c0s1b0n0 0: {1}",
                "cn07: {1}", "2031-05-06T07:08:{0:02}.250Z {1}", "[07:08:{0:02}] {1}",
                "May  6 07:08:{0:02} {1}", "\x1b[32m{1}\x1b[0m"});
    const std::string end = one_of({"\n", "\r\n"});
    std::string lines;
    for (const std::string_view line : lines_of(text))
      lines += fmt::format(fmt::runtime(form), below(60), line) + end;
    return lines;
  }

  std::mt19937_64 random_;
};

std::map<std::string, double> means_of(const results::Result& result) {
  std::map<std::string, double> means;
  for (const results::Series& series : result.series)
    means[describe(series.key) + ' ' + series.unit] = static_cast<float>(series.merged().mean());
  return means;
}

TEST(MessyLogs, ReadAsTheCleanOnesDo) {
  const std::vector<std::string> cleans{
      osu(" Latency"),
      "mpirun -np 8 osu_bcast\n" + osu(" Broadcast Latency"),
      sample::imb,
      sample::nccl,
      sample::perftest("Send Latency", sample::perftest_times),
      sample::perftest("RDMA_Write BW", sample::perftest_rates("Gb/sec")),
      sample::gpcnet,
      sample::netpipe_console,
      "#size\trtt\n8\t1.5\n8\t2.5\n64\t3.5\n",
      "bytes,time_us\n8,1.5\n8,1.75\n4096,3.5\n",
      "bytes  time_us\n8  1.5\n4096  3.5\n"};
  const auto expected = transformed(
      cleans, [](const std::string& clean) { return means_of(import_text(clean, "f")); });
  for (std::uint64_t seed = 0; seed < 550; ++seed) {
    MessyLog mess(seed);
    const std::string& clean = cleans[seed % cleans.size()];
    const std::size_t repeats = 1 + mess.below(3);
    const std::string text = mess.around(clean, repeats);
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, text));
    const results::Result result = import_text(text, "f");
    ASSERT_EQ(means_of(result), expected[seed % cleans.size()]);
    for (const results::Series& series : result.series) ASSERT_EQ(series.launches.size(), repeats);
  }
}

}  // namespace
}  // namespace mpitwin::importers
