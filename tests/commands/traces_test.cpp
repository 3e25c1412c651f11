#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/base/files.hpp"
#include "mpitwin/results/breakdown.hpp"
#include "mpitwin/results/json.hpp"
#include "support/emulation.hpp"
#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

using results::rows_of;
using CommandWords = std::vector<std::string>;

CommandWords operator+(CommandWords first, const CommandWords& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Traces : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_SIMGRID();
    REQUIRE_MPI();
    REQUIRE_PROGRAM("mpicc");
  }

  /// Of a program of planted.c, recorded once for all tests.
  static std::string planted(const std::string& cause, int rounds = 1, int ranks = 4) {
    static const Scratch traces;
    std::string trace = traces.path(fmt::format("{}-{}-{}", cause, rounds, ranks));
    if (std::filesystem::exists(trace)) return trace;
    EXPECT_TRUE(exits(mpitwin({"record", "--ranks", std::to_string(ranks), "--out", trace, "--",
                               built_with("mpicc", "planted.c"), cause, std::to_string(rounds)}),
                      0));
    return trace;
  }

  process::Captured replay(const std::string& trace, const CommandWords& more = {}) const {
    return mpitwin(
        CommandWords{"replay", trace, "--platform", platform_, "--launches", "1", "--out", out_} +
        more);
  }
  process::Captured simulate(const CommandWords& more,
                             const CommandWords& planted_arguments) const {
    return mpitwin(CommandWords{"exec", "--platform", platform_, "--ranks", "4", "--launches", "1",
                                "--out", out_} +
                   more + CommandWords{"--", built_with("smpicc", "planted.c")} +
                   planted_arguments);
  }

  /// Those of the latest run, which must add up, as must every rank's and every call's times.
  results::CausesRow causes(const process::Captured& run) const {
    const double seconds = run_time_of(run);
    const results::Result result = results::load(out_);
    const results::CausesRow found = rows_of<results::CausesRow>(result).at(0);
    const double error = 1e-5 * seconds;
    EXPECT_NEAR(found.computing + found.imbalance + found.latency + found.bandwidth, seconds,
                error);
    for (const auto& rank : rows_of<results::RankTimeRow>(result))
      EXPECT_NEAR(rank.computing + rank.in_mpi(), seconds, error) << rank.rank;
    double by_call = found.computing;
    double by_time = 0;
    for (const auto& call : rows_of<results::CallTimeRow>(result)) by_call += call.in_mpi();
    for (const auto& row : rows_of<results::TimelineRow>(result))
      by_time += row.computing + row.in_mpi();
    EXPECT_NEAR(by_call, seconds, error);
    EXPECT_NEAR(by_time, seconds, error);
    return found;
  }

  template <class Row>
  std::vector<Row> rows() const {
    return rows_of<Row>(results::load(out_));
  }

  Scratch scratch_;
  std::string platform_ = scratch_.write("plain.xml", plain_platform(8));
  std::string out_ = scratch_.path("result.json");
};

TEST_F(Traces, NamesAPlantedImbalanceAndItsRank) {
  const std::string trace = planted("imbalance", 4);
  for (const bool is_replayed : {true, false}) {
    const process::Captured run = is_replayed ? replay(trace) : simulate({}, {"imbalance", "4"});
    const results::CausesRow found = causes(run);
    // The four ranks had to share this machine's cores, which must not show.
    EXPECT_NEAR(found.on_ideal_network(), 0.08, 0.012);
    EXPECT_NEAR(found.imbalance, 0.045, 0.01);
    EXPECT_NEAR(rows<results::RankTimeRow>().at(2).waiting, 0.06, 0.012);
    EXPECT_TRUE(contains(run.output + run.errors, "imbalance costs most"));
    EXPECT_TRUE(contains(run.output + run.errors, "rank 1 computes for"));
  }
  EXPECT_NEAR(
      run_time_of(replay(trace, {"--set", "compute_speed=4x"})) / run_time_of(replay(trace)), 0.25,
      0.01);
}

TEST_F(Traces, NamesAPlantedChainOfSmallMessages) {
  const process::Captured run = replay(planted("chain", 50), {"--no-compute"});
  EXPECT_NEAR(causes(run).latency, 200 * plain_time(0), 1e-6);
  EXPECT_TRUE(contains(run.output, "latency costs most"));
  EXPECT_EQ(rows<results::SizeTimeRow>().at(0).messages, 200U);
  // Each rank is in transfer for one hop in four, and waits for the other three.
  EXPECT_NEAR(rows<results::RankTimeRow>().at(0).transfer, 50 * plain_time(8), 1e-6);
  EXPECT_NEAR(rows<results::ToleranceRow>().at(2).added_latency, plain_time(8) / 10, 1e-8);
}

TEST_F(Traces, NamesAPlantedBulkTransferAndItsLinks) {
  const process::Captured run = replay(planted("bulk", 3), {"--no-compute"});
  EXPECT_NEAR(causes(run).bandwidth, 0.012, 1e-6);
  EXPECT_TRUE(contains(run.output, "bandwidth costs most"));
  EXPECT_EQ(rows<results::CallTimeRow>().at(0).call, "MPI_Sendrecv");
  EXPECT_EQ(rows<results::BusyLinkRow>().size(), 8U);
  EXPECT_NEAR(rows<results::BusyLinkRow>().at(0).load, 0.012 / (3 * plain_time(4e6)), 1e-4);
  for (const auto& row : rows<results::TrafficRow>()) {
    EXPECT_EQ(row.to, (row.from + 1) % 4);
    EXPECT_EQ(row.bytes, 12'000'000U);
  }
  ASSERT_TRUE(exits(mpitwin({"report", out_, "--out", scratch_.path("report.html")}), 0));
  for (const char* part : {"bandwidth costs most", "Timeline", "Traffic between ranks", "busiest"})
    EXPECT_TRUE(contains(read_file(scratch_.path("report.html")), part));
  EXPECT_TRUE(contains(mpitwin({"show", out_}).output, "By MPI call"));
}

TEST_F(Traces, TolerancesHoldWhenTheNetworkIsEditedSo) {
  const std::string trace = source_path("tests/samples/trace_v1");
  const double usual = run_time_of(replay(trace));
  for (const results::ToleranceRow& row : rows<results::ToleranceRow>()) {
    for (const std::string& edit : {fmt::format("latency={}s", 10e-6 + row.added_latency / 2),
                                    fmt::format("bandwidth={}x", row.bandwidth_factor)}) {
      EXPECT_NEAR(run_time_of(replay(trace, {"--set", edit})) / usual - 1, row.slowdown,
                  row.slowdown / 5)
          << edit;
    }
  }
  const double ideal = causes(replay(trace)).on_ideal_network();
  EXPECT_NEAR(
      run_time_of(replay(trace, {"--set", "latency=1ns", "--set", "bandwidth=1e6x"})) / ideal, 1,
      0.01);
}

TEST_F(Traces, ThreadsComputeSideBySideAndPollingIsNoWork) {
  EXPECT_NEAR(run_time_of(replay(planted("threads", 1, 2))), 0.022, 0.01);
  EXPECT_NEAR(run_time_of(replay(planted("polling", 1, 2))), 0.02, 0.005);
  EXPECT_LT(rows<results::RankTimeRow>().at(0).computing, 0.005);
  EXPECT_LT(std::filesystem::file_size(planted("polling", 1, 2) + "/traces/0.evt"), 1000U);
}

TEST_F(Traces, RanksShareTheCoresThatThePlatformCounts) {
  const std::string trace = planted("imbalance", 4);
  const double computing = causes(replay(trace)).computing;
  std::string text = plain_platform(8);
  platform_ = scratch_.write("one_core.xml", text.insert(text.find("speed="), R"(core="1" )"));
  EXPECT_NEAR(run_time_of(replay(trace, {"--set", "ranks_per_host=4"})), 4 * computing, 0.003);
}

TEST_F(Traces, CallsOfTwoThreadsDoNotDeadlock) {
  const process::Captured run = replay(planted("overlapping", 1, 2), {"--no-compute"});
  EXPECT_GE(run_time_of(run), 0.999 * plain_time(4e6));
  EXPECT_TRUE(contains(run.errors, "overlapped those of another thread"));
}

TEST_F(Traces, KeepsEveryMessageOfEveryModeUnderBothLibraries) {
  for (const std::string library : {"openmpi", "mpich"}) {
    if (!process::find_on_path("mpicc." + library)) continue;
    SCOPED_TRACE(library);
    const std::string trace = scratch_.path(library + ".otf2");
    const process::Captured recorded =
        mpitwin({"record", "--ranks", "4", "--launcher", "mpiexec." + library, "--out", trace, "--",
                 built_with("mpicc." + library, "every_call.c"), scratch_.path("written")});
    ASSERT_TRUE(exits(recorded, 0));
    if (process::find_on_path("otf2-print")) {
      EXPECT_TRUE(exits(process::capture({{"otf2-print", "--silent", "-Werror", trace}}), 0));
    }
    const process::Captured run = replay(trace);
    causes(run);
    for (const process::Captured& command : {recorded, run}) {
      EXPECT_TRUE(
          contains(command.errors, "take no time: 4 MPI_Barrier, 4 MPI_Intercomm_create\n"));
      EXPECT_TRUE(
          contains(command.errors, "4 MPI_File_close, 4 MPI_File_open, 4 MPI_File_write_at_all\n"));
    }
    // Making communicators and windows takes messages of a few bytes.
    Bytes large = 0;
    for (const auto& size : rows<results::SizeTimeRow>())
      large += size.bytes > 16 ? size.messages : 0;
    EXPECT_EQ(large, 4 * 8U);
    for (const auto& rank : rows<results::RankTimeRow>()) {
      EXPECT_GE(rank.bytes_sent, 8191U);
      EXPECT_LT(rank.bytes_sent, 8191U + 128);
    }
  }
}

TEST_F(Traces, RecordsFortransBindingsUnderBothLibraries) {
  REQUIRE_PROGRAM("gfortran");
  for (const auto& [library, source] :
       {std::pair<std::string, std::string>("openmpi", "modern.f90"),
        {"mpich", "modern.f90"},
        {"mpich", "user.f90"}}) {
    if (!process::find_on_path("mpif90." + library)) continue;
    ASSERT_TRUE(
        exits(mpitwin({"record", "--ranks", "2", "--launcher", "mpiexec." + library, "--out",
                       scratch_.path("trace"), "--", built_with("mpif90." + library, source)}),
              0));
    EXPECT_NEAR(run_time_of(replay(scratch_.path("trace"), {"--no-compute"})), plain_time(1e6),
                1e-6)
        << library << ' ' << source;
  }
}

TEST_F(Traces, RecordsOnTheEmulatedCluster) {
  REQUIRE_EMULATION();
  ASSERT_TRUE(exits(mpitwin({"record", "--backend", "emu", "--emu", "shaping=off", "--platform",
                             platform_, "--ranks", "2", "--out", scratch_.path("trace"), "--",
                             built_with("mpicc", "planted.c"), "bulk"}),
                    0));
  EXPECT_NEAR(run_time_of(replay(scratch_.path("trace"), {"--no-compute"})), plain_time(4e6), 1e-6);
}

TEST_F(Traces, AFailedRunLeavesAnEarlierTraceAlone) {
  const std::string trace = scratch_.path("trace");
  std::filesystem::copy(planted("chain", 50), trace, std::filesystem::copy_options::recursive);
  const CommandWords record{"record", "--ranks", "2", "--out", trace, "--"};
  EXPECT_TRUE(
      exits(mpitwin(record + CommandWords{built_with("mpicc", "planted.c"), "unfinished"}), 3));
  const process::Captured no_mpi = mpitwin(record + CommandWords{"true"});
  EXPECT_TRUE(exits(no_mpi, 3));
  EXPECT_TRUE(contains(no_mpi.errors, "rank 0 left no trace"));
  EXPECT_NEAR(run_time_of(replay(trace, {"--no-compute"})), 200 * plain_time(8), 1e-6);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(trace), {}), 3);

  scratch_.write("trace/traces/thesis.tex", "");
  EXPECT_TRUE(exits(mpitwin(record + CommandWords{"true"}), 2));
}

TEST_F(Traces, RefusesOtherRankCountsAndNamesRanksThatDeadlock) {
  const std::string trace = planted("head_on", 1, 2);
  EXPECT_TRUE(contains(replay(trace, {"--ranks", "4"}).errors, "the trace has 2 ranks"));
  const process::Captured stuck = replay(trace, {"--cfg", "smpi/send-is-detached-thresh:8"});
  EXPECT_TRUE(exits(stuck, 2));
  EXPECT_TRUE(contains(stuck.errors, "rank 0 in MPI_Send, event 7; rank 1 in MPI_Send"));
}

TEST_F(Traces, APersistentSendIsBufferedAndKeepsItsOrder) {
  EXPECT_TRUE(exits(simulate({"--no-compute"}, {"restart"}), 0));
  EXPECT_TRUE(
      exits(simulate({"--no-compute", "--cfg", "smpi/async-small-thresh:1024"}, {"restart"}), 0));
}

TEST_F(Traces, ReadsEZTrace) {
  const process::Captured run = replay(source_path("tests/samples/eztrace"), {"--no-compute"});
  EXPECT_NEAR(run_time_of(run) /
                  run_time_of(replay(source_path("tests/samples/trace_v1"), {"--no-compute"})),
              1, 1e-3);
  EXPECT_TRUE(contains(run.errors, "receives name no sender"));
}

TEST_F(Traces, ANeighbourSlowsOnlyWhatSharesItsLinks) {
  platform_ = source_path("platforms/two_racks.xml");
  const std::string trace = planted("bulk", 1, 2);
  const auto slowdown = [this](const process::Captured& run) {
    causes(run);
    EXPECT_TRUE(contains(run.output, "slowdown "));
    return median_of(results::load(out_), {.kernel = "exec", .ranks = 2, .metric = "impact"});
  };
  const CommandWords across{"--no-compute", "--set", "hosts=[node-0,node-4]", "--set"};
  // One more flow each way takes half of the uplinks.
  const CommandWords twin_job = across + CommandWords{"neighbour=" + trace, "--set"};
  EXPECT_NEAR(slowdown(replay(trace, twin_job + CommandWords{"neighbour_hosts=node-[1,5]"})), 2,
              0.02);
  EXPECT_NEAR(slowdown(replay(trace, twin_job + CommandWords{"neighbour_hosts=[node-1,node-2]"})),
              1, 1e-6);
  for (const char* congestor :
       {"alltoall", "incast", "put_incast", "get_broadcast", "broadcast", "allreduce"})
    EXPECT_GT(
        slowdown(replay(trace, across + CommandWords{fmt::format("neighbour={}", congestor)})), 1.2)
        << congestor;

  const process::Captured program = simulate(
      {"--no-compute", "--set", "placement=interleaved", "--set", "neighbour=alltoall"}, {"bulk"});
  EXPECT_GT(run_time_of(program), 1.5 * 8e6 / 25e6);
  EXPECT_TRUE(exits(replay(trace, twin_job + CommandWords{"neighbour_hosts=node-[0-1]"}), 2));
  EXPECT_TRUE(exits(replay(trace, {"--set", "neighbour=nobody"}), 2));
}

TEST_F(Traces, ATwinGivesBasisAndExpectedError) {
  platform_ = scratch_.path("twin.xml");
  ASSERT_TRUE(exits(
      mpitwin({"calibrate", source_path("validation/emulated/recorded/calibration.json"),
               "--topology", source_path("validation/emulated/topology.conf"), "--out", platform_}),
      0));
  causes(replay(planted("chain", 50), {"--no-compute"}));
  const results::Grounds grounds = results::load(out_).series.at(0).grounds.value();
  EXPECT_EQ(grounds.basis, results::Basis::interpolated);
  EXPECT_GT(grounds.expected_error.value_or(0), 0.03);

  // A twin holds a message back until the one before it has arrived, and that is no latency.
  const results::CausesRow train = causes(simulate({"--no-compute"}, {"train", "5"}));
  EXPECT_GT(train.bandwidth, 0.9 * train.seconds);
}

TEST_F(Traces, SweepsATraceOrAProgramAndResumes) {
  const CommandWords sweep{"sweep",  "--platform",        platform_, "--ranks",
                           "4",      "--launches",        "1",       "--no-compute",
                           "--vary", "bandwidth=0.5x,1x", "--out",   scratch_.path("sweep")};
  for (const CommandWords& subject :
       {CommandWords{planted("bulk", 3)},
        CommandWords{"--", built_with("smpicc", "planted.c"), "bulk", "3"}}) {
    const process::Captured swept = mpitwin(sweep + subject);
    ASSERT_TRUE(exits(swept, 0));
    EXPECT_FALSE(contains(swept.errors, "kept from an earlier run"));
    EXPECT_TRUE(contains(swept.output, "+99.5%       1x")) << "the unedited point, not the first";
    EXPECT_TRUE(contains(read_file(scratch_.path("sweep/sweep.csv")), "0.5x,ok,,exec"));
    EXPECT_TRUE(contains(mpitwin(sweep + subject).errors, "2 of 2 points are kept"));
  }
  EXPECT_FALSE(contains(
      mpitwin(sweep + CommandWords{"--set", "compute_speed=2x", planted("bulk", 3)}).errors,
      "kept"));
}

}  // namespace
}  // namespace mpitwin::test
