// A loaded machine can only make an emulated run slower, so times are bounded from below.
// validation/emulated measures how close they come.
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <future>
#include <thread>

#include "mpitwin/base/files.hpp"
#include "mpitwin/emulation/network.hpp"
#include "mpitwin/process/child.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"
#include "support/emulation.hpp"
#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

class Emulated : public testing::Test {
 protected:
  static constexpr double rate = 25e6;

  void SetUp() override {
    REQUIRE_EMULATION();
    REQUIRE_PROGRAM("mpicc");
    use(racks_);
  }

  void use(const topology::Topology& cluster) {
    platform_ = scratch_.write("cluster.xml", topology::to_simgrid_xml(cluster));
  }

  std::vector<std::string> exec_line(const std::vector<std::string>& arguments) const {
    std::vector<std::string> words{"exec", "--backend", "emu", "--platform", platform_};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
  }

  /// Between the first host of each rack.
  results::Result ping_pong(const std::string& faults = "") const {
    return run_scenario("ranks = 2\nplacement = 'interleaved'\n" + faults +
                            "\n[[kernel]]\nname = 'ping_pong'\nsizes = [500000]\nrepetitions = 2",
                        {"--backend", "emu", "--platform", platform_});
  }

  /// The rate that no one-way time of `ping_pong` beats, less the shapers' burst.
  static double best_rate(const results::Result& result) {
    return 480'000 / median_of(result, {"ping_pong", "", "off_node", 2, 500'000, "one_way_time"});
  }

  /// How many processes inherited this test's directory as their TEST_MARK.
  int marked_processes() const {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
      std::ifstream environment(entry.path() / "environ");
      for (std::string variable; std::getline(environment, variable, '\0');)
        count += variable == "TEST_MARK=" + scratch_.path() ? 1 : 0;
    }
    return count;
  }

  Scratch scratch_;
  topology::Topology racks_ = topology::racks(2, 2, {.link = {rate, 1e-6}}, {rate, 1e-6});
  std::string platform_;
};

TEST_F(Emulated, MessagesCrossTheLinksOfTheirRouteAndNoOthers) {
  const results::Result result = ping_pong();
  EXPECT_LT(best_rate(result), rate * emulation::payload_share);
  EXPECT_EQ(result.provenance.hosts, (std::vector<std::string>{"node-0", "node-2"}));
  const results::Table& links = *result.tables_named("emulation", "links").at(0);
  ASSERT_EQ(links.rows(), 6U);
  for (std::size_t row = 0; row < links.rows(); ++row) {
    const std::string& from = links.text_column("from")[row];
    for (const char* direction : {"bytes_up", "bytes_down"}) {
      const double bytes = links.number_column(direction)[row];
      EXPECT_TRUE(from == "node-1" || from == "node-3" ? bytes == 0 : bytes > 1e6) << from;
    }
  }
}

TEST_F(Emulated, FaultsSlowAHostOrAnUplink) {
  EXPECT_LT(best_rate(ping_pong("[[fault]]\nhost = 'node-2'\nslowdown = 4")), rate / 4);
  EXPECT_LT(best_rate(ping_pong("[[fault]]\nuplink = 'rack-1'\nslowdown = 4")), rate / 4);
}

TEST_F(Emulated, ABackboneLimitsItsSwitch) {
  racks_.switch_at(0).backbone = racks_.add_link(
      {.name = "backbone", .bandwidth = rate / 4, .sharing = topology::Sharing::shared});
  use(racks_);
  EXPECT_LT(best_rate(ping_pong()), rate / 4);
}

TEST_F(Emulated, AFastPlatformIsSlowedByTheRecordedFactor) {
  use(topology::racks(2, 2));
  const results::Result result = ping_pong();
  const double factor = parse_number(result.provenance.settings.at("emu.slowdown")).value();
  EXPECT_GT(factor, 100);
  EXPECT_LT(best_rate(result), topology::assumed_link.bandwidth / factor);
}

TEST_F(Emulated, OnlyTheRanksSeeThePlatformSlowed) {
  use(topology::flat(2, {.link = {1e9, 1e-6}}));
  const std::string before = read_file(platform_);
  const process::Captured ran = mpitwin(exec_line(
      {"--ranks", "1", "--emu", "slowdown=100", "--", "cp", platform_, scratch_.path("seen.xml")}));
  ASSERT_TRUE(exits(ran, 0));
  const topology::Topology seen = topology::load(scratch_.path("seen.xml"));
  EXPECT_EQ(seen.bandwidth(seen.route(0, 1)), 1e7);
  EXPECT_EQ(read_file(platform_), before);
}

TEST_F(Emulated, ALibraryThatBypassesTheLinksFailsTheRun) {
  // This rank program reports messages between two hosts, but only simulates them.
  const std::string script = scratch_.write("bypass", R"(#!/bin/sh
[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ] || exit 0
exec "$SIM" --platform "$PLATFORM" --hostfile "$HOSTS" -- "$SMPI" "$@")");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  REQUIRE_SIMGRID();
  const process::Captured ran = mpitwin(
      {"run", scratch_.write("s.toml", "ranks = 2\n[[kernel]]\nname = 'ping_pong'\nsizes = [1000]"),
       "--backend", "emu", "--platform", platform_, "--rank-program", script, "--out",
       scratch_.path("r.json")},
      {{"SIM", program_path("mpitwin-sim")},
       {"SMPI", program_path("mpitwin-smpi")},
       {"PLATFORM", scratch_.write("plain.xml", plain_platform(2))},
       {"HOSTS", scratch_.write("hosts", "n0\nn1\n")}});
  EXPECT_TRUE(exits(ran, 3));
  EXPECT_TRUE(contains(ran.errors, "bypassed the emulated links"));
}

TEST_F(Emulated, MpichUsesTheLinksToo) {
  REQUIRE_PROGRAM("mpicc.mpich");
  const process::Captured ran = mpitwin(exec_line(
      {"--ranks", "2", "--launcher", "mpiexec.mpich", "--", built_with("mpicc.mpich"), "send"}));
  EXPECT_GT(run_time_of(ran), 980'000 / rate);
}

TEST_F(Emulated, RanksShareASessionSoThatTheyCanYieldToEachOther) {
  for (const char* launcher : {"mpiexec", "mpiexec.mpich"}) {
    if (!process::find_on_path(launcher)) continue;
    // The sixth field is the session, and 0 is that of the cluster itself.
    const process::Captured ran = mpitwin(exec_line({"--ranks", "2", "--launcher", launcher, "--",
                                                     "cut", "-d", " ", "-f6", "/proc/self/stat"}));
    EXPECT_TRUE(ran.output.starts_with("0\n0\n")) << launcher << ": " << ran.output << ran.errors;
  }
}

TEST_F(Emulated, TwoRunAtOnceAndHostsKeepTheirNames) {
  const topology::Host model = racks_.host(3);
  for (const char* name : {"n1.example.org", "it's $(odd)"}) {
    const auto link = racks_.add_link({.name = name, .bandwidth = rate});
    racks_.add_host({.name = name, .parent = model.parent, .uplinks = {link}});
  }
  use(racks_);
  const auto line = exec_line({"--set", "ranks_per_host=2", "--", built_with("mpicc"), "place"});
  auto other = std::async(std::launch::async, [&line] { return mpitwin(line); });
  for (const process::Captured& ran : {mpitwin(line), other.get()}) {
    EXPECT_TRUE(exits(ran, 0));
    for (const char* place :
         {"rank 1 on <node-0>", "rank 8 on <n1.example.org>", "rank 11 on <it's $(odd)>"})
      EXPECT_TRUE(contains(ran.output, place));
  }
}

TEST_F(Emulated, KillNineLeavesNothing) {
  std::vector<std::string> line = exec_line({"--", built_with("mpicc"), "deadlock"});
  line.insert(line.begin(), program_path("mpitwin"));
  std::filesystem::create_directory(scratch_.path("tmp"));
  const process::Child child(
      {line, {{"TEST_MARK", scratch_.path()}, {"TMPDIR", scratch_.path("tmp")}}});
  char first = 0;
  ASSERT_EQ(read(child.output(), &first, 1), 1);  // the ranks are up
  EXPECT_GT(marked_processes(), 4);
  child.signal(SIGKILL);
  for (int wait = 0; wait < 1000 && marked_processes() > 0; ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(marked_processes(), 0);
  EXPECT_TRUE(std::filesystem::is_empty(scratch_.path("tmp")));
}

TEST_F(Emulated, WithoutUserNamespacesItSaysHowToGetThem) {
  // The limit is that of a namespace of the test's own.
  std::vector<std::string> line = exec_line({"--", "true"});
  line.insert(line.begin(), {"unshare", "--user", "--map-root-user", "sh", "-c",
                             R"(echo 0 >/proc/sys/user/max_user_namespaces && exec "$0" "$@")",
                             program_path("mpitwin")});
  const process::Captured ran = process::capture({line});
  EXPECT_TRUE(exits(ran, 2));
  EXPECT_TRUE(contains(ran.errors, "sysctl user.max_user_namespaces"));
}

}  // namespace
}  // namespace mpitwin::test
