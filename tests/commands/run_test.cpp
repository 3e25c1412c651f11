#include <fmt/core.h>

#include "mpitwin/base/files.hpp"
#include "mpitwin/results/json.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

class RunCommand : public testing::Test {
 protected:
  /// The kernels' tables follow the platform's line, so `kernels` may begin with top-level keys.
  std::string scenario(const std::string& kernels) const {
    return fmt::format("platform = \"{}\"\n{}\n", scratch.write("plain.xml", plain_platform(8)),
                       kernels);
  }
  process::Captured run(const std::string& kernels, std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.begin(),
                     {"run", scratch.write("s.toml", scenario(kernels)), "--out", out});
    return mpitwin(arguments);
  }

  Scratch scratch;
  std::string out = scratch.path("result.json");
  std::string all_collectives =
      "[[kernel]]\nname = \"collective\"\nsizes = [0, 7, \"70KiB\"]\nrepetitions = 2\n";
};

TEST_F(RunCommand, SimulatedPingPongIsLatencyPlusSizeOverBandwidth) {
  REQUIRE_SIMGRID();
  const auto result = run_scenario(scenario(R"([[kernel]]
    name = "ping_pong"
    sizes = [8, "16KiB", "1MiB"]
    pair = [5, 2]
    measure = "all")"));
  for (const Bytes bytes : {Bytes{8}, 16 * KiB, MiB}) {
    const double expected = plain_time(static_cast<double>(bytes));
    for (const char* metric : {"one_way_time", "exchange_time"}) {
      EXPECT_NEAR(median_of(result, {"ping_pong", "", "off_node", 2, bytes, metric}) / expected, 1,
                  0.002)
          << metric;
    }
  }
  EXPECT_NEAR(median_of(result, {"ping_pong", "", "off_node", 2, MiB, "gap"}) / plain_time(MiB), 1,
              0.002);
  EXPECT_LT(median_of(result, {"ping_pong", "", "off_node", 2, 8, "late_receiver_send_time"}),
            1e-6);
  EXPECT_GT(median_of(result, {"ping_pong", "", "off_node", 2, MiB, "late_receiver_send_time"}),
            3e-3);
}

TEST_F(RunCommand, SpelledOutCollectivesTakeTheirTextbookTimes) {
  REQUIRE_SIMGRID();
  const auto result = run_scenario(
      scenario("[[kernel]]\nname = \"collective\"\nsizes = \"1MiB\"\nrepetitions = 3"));
  for (const auto& [pattern, expected] :
       {std::pair{"binomial_broadcast", 3 * plain_time(MiB)},
        {"binary_broadcast", 2 * plain_time(2 * MiB) + plain_time(MiB)},
        {"linear_alltoall", plain_time(7 * MiB)},
        {"dissemination", 3 * plain_time(MiB)},
        {"ring", 8 * plain_time(MiB / 8.0)}}) {
    EXPECT_NEAR(
        median_of(result, {"collective", pattern, "", 8, MiB, "completion_time"}) / expected, 1,
        0.002)
        << pattern;
  }
}

TEST_F(RunCommand, EveryPatternVerifiesAtAnyRankCount) {
  for (const char* backend : {"sim", "mpi"}) {
    if (!has_program(backend == std::string("sim") ? "mpitwin-smpi" : "mpitwin-mpi")) continue;
    for (const char* ranks : {"1", "2", "4", "7"}) {
      const auto result =
          run_scenario(scenario(all_collectives), {"--backend", backend, "--ranks", ranks});
      EXPECT_EQ(result.series.size(), 10U * 3 + 1) << backend << ranks;
      EXPECT_EQ(result.series.at(0).merged().count(), 2U);
    }
  }
}

TEST_F(RunCommand, AHostFileGivesItsSlots) {
  REQUIRE_MPI();
  const std::string hosts = scratch.write("hosts", "localhost slots=3\n");
  const std::string kernel = "[[kernel]]\nname = 'ping_pong'\nsizes = 8\nrepetitions = 2";
  EXPECT_TRUE(exits(run(kernel, {"--backend", "mpi", "--hostfile", hosts, "--ranks", "3"}), 0));
  EXPECT_EQ(results::load(out).provenance.hosts.size(), 3U);
  EXPECT_TRUE(exits(run(kernel, {"--backend", "mpi", "--hostfile", hosts, "--ranks", "4"}), 2));
}

TEST_F(RunCommand, AHostsNameNeverReachesALauncherAsItsSyntax) {
  REQUIRE_MPI();
  for (const std::string name : {"a slots=4", "a:4", "#a", "-a", "=a", "it's"}) {
    const process::Captured refused =
        run(fmt::format("hosts = [\"{}\"]\n[[kernel]]\nname = 'ping_pong'", name),
            {"--backend", "mpi", "--launcher", "false"});
    EXPECT_TRUE(exits(refused, 2));
    EXPECT_TRUE(contains(refused.errors, name + "' cannot be the name of a real machine"));
  }
}

TEST_F(RunCommand, MaxTimeEndsASeriesBeforeItsCount) {
  REQUIRE_SIMGRID();
  for (const char* kernel : {"ping_pong", "collective", "saturation", "elastic"}) {
    const auto result = run_scenario(scenario(fmt::format(
        "ranks = 2\n[[kernel]]\nname = '{}'\nsizes = 64\nrepetitions = 20\nmax_time = '1ns'",
        kernel)));
    const results::Series& series = result.series.front();
    EXPECT_LT(series.merged().count(), 20U) << results::describe(series.key);
  }
}

TEST_F(RunCommand, NoCommandReplacesItsOwnInput) {
  const std::string times = scratch.write("times.csv", "size,us\n8,1\n1024,2\n");
  const std::string hosts = scratch.write("hosts", "a\nb\n");
  const std::string toml = scratch.write("s.toml", "[[kernel]]\nname = 'ping_pong'");
  for (const std::vector<std::string>& words : std::vector<std::vector<std::string>>{
           {"run", toml, "--out", toml},
           {"run", toml, "--platform", hosts, "--out", hosts},
           {"exec", "--out", times, "--", times},
           {"report", times, "--out", scratch.path("./times.csv")},
           {"export", times, "--out", times},
           {"calibrate", times, "--out", times},
           {"calibrate", times, "--topology", hosts, "--out", hosts},
           {"validate", times, times, "--html", times},
           {"platform", "draw", hosts, "--out", hosts},
           {"model", "export", times, "--out", times},
           {"model", "infer", times, "--topology", hosts, "--out", hosts}}) {
    const process::Captured refused = mpitwin(words);
    EXPECT_TRUE(exits(refused, 2));
    EXPECT_TRUE(contains(refused.errors, "is an input too")) << words.front();
  }
}

TEST_F(RunCommand, TheSameSeedGivesTheSameCsvOverSeveralLaunches) {
  REQUIRE_SIMGRID();
  const auto csv = [&] {
    EXPECT_TRUE(exits(run(all_collectives, {"--launches", "2", "--set", "placement=random"}), 0));
    return mpitwin({"show", out, "--csv"}).output;
  };
  EXPECT_EQ(csv(), csv());
  EXPECT_EQ(results::load(out).series.at(0).launches.size(), 2U);
}

TEST_F(RunCommand, AFaultSlowsItsLinkByItsFactor) {
  REQUIRE_SIMGRID();
  const auto result =
      run_scenario(scenario("[[fault]]\nhost = \"n1\"\nslowdown = 4\n[[kernel]]\nname = "
                            "\"ping_pong\"\nsizes = \"1MiB\""));
  EXPECT_NEAR(result.series.at(0).merged().median() / plain_time(4 * MiB), 1, 0.002);
}

TEST_F(RunCommand, SharedBuffersChangeNoSimulatedTime) {
  REQUIRE_SIMGRID();
  const std::string small = scenario(
      "[[kernel]]\nname = \"collective\"\npatterns = [\"broadcast\", \"allreduce\"]\nrepetitions = "
      "2\n");
  const auto apart = run_scenario(small + "sizes = [8, \"256KiB\"]");
  const auto folded = run_scenario(small + "sizes = [8, \"256KiB\", \"17MiB\"]");
  for (const results::Note& note : apart.notes) EXPECT_FALSE(contains(note.text, "not verified"));
  EXPECT_TRUE(contains(folded.notes.at(0).text, "not verified"));
  for (const results::Series& series : apart.series) {
    EXPECT_NEAR(median_of(folded, series.key) / series.merged().median(), 1, 1e-6);
  }
}

TEST_F(RunCommand, BadInputIsRefusedAndLeavesTheEarlierResult) {
  REQUIRE_SIMGRID();
  write_file(out, "earlier");
  for (const auto& [kernels, message] :
       {std::pair{"[[kernel]]\nname = \"ping_pong\"\nsize = 8",
                  "s.toml:4: unknown key 'size'; did you mean 'sizes'?"},
        {"[[kernel]]\nname = \"pingpong\"",
         "s.toml:3: unknown kernel 'pingpong'; did you mean 'ping_pong'?"},
        {"ranks = 9\n[[kernel]]\nname = \"ping_pong\"", "9 ranks are too many"},
        {"ranks_per_host = 4000\n[[kernel]]\nname = \"ping_pong\"", "simulator's limit of 30000"},
        {"ranks_per_host = 8\n[[kernel]]\nname = \"collective\"\nsizes = \"1GiB\"\nmethod = "
         "\"messages\"",
         "of memory"},
        {"[[fault]]\nhost = \"n11\"\n[[kernel]]\nname = \"ping_pong\"", "s.toml:2"}}) {
    const process::Captured refused = run(kernels);
    EXPECT_TRUE(exits(refused, 2));
    EXPECT_TRUE(contains(refused.errors, message));
  }
  EXPECT_EQ(read_file(out), "earlier");
}

TEST_F(RunCommand, MoreMemoryThanTheMachineHasIsRefused) {
  REQUIRE_MPI();
  const process::Captured refused = run("[[kernel]]\nname = \"collective\"\nsizes = \"1GiB\"",
                                        {"--backend", "mpi", "--ranks", "32"});
  EXPECT_TRUE(exits(refused, 2));
  EXPECT_TRUE(contains(refused.errors, "32 ranks need 64 GiB of memory each"));
}

TEST_F(RunCommand, TheRankProgramRunsUnderStockSmpirun) {
  REQUIRE_SIMGRID();
  // smpirun splits its arguments at spaces, so these are relative to the scratch directory.
  scratch.write("s.toml", scenario("[[kernel]]\nname = \"ping_pong\""));
  EXPECT_TRUE(exits(process::capture({{"env", "-C", scratch.path(), "smpirun", "-np", "2",
                                       "-platform", "plain.xml", program_path("mpitwin-smpi"),
                                       "s.toml", "result.json", "sizes=8,16"}}),
                    0));
  EXPECT_EQ(results::load(out).series.size(), 2U);
  EXPECT_TRUE(results::load(out).is_complete());
}

}  // namespace
}  // namespace mpitwin::test
