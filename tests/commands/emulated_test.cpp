// validation/emulated measures how close the rates come on a quiet machine.
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <future>
#include <thread>

#include "mpitwin/backends/emu/network.hpp"
#include "mpitwin/backends/process/child.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"
#include "support/emulation.hpp"
#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

class Emulated : public testing::Test {
 protected:
  static constexpr double rate = 4e6;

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
  results::Result ping_pong(const std::string& faults = "",
                            const std::vector<std::string>& more = {}) const {
    std::vector<std::string> arguments{"--backend", "emu", "--platform", platform_};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return run_scenario(
        "ranks = 2\nplacement = 'interleaved'\n" + faults +
            "\n[[kernel]]\nname = 'ping_pong'\nsizes = [200000]\nrepetitions = 3\nwarm_up = 0",
        arguments);
  }

  /// Load only adds time, and little to links this slow. So no message may beat `link_rate`, less
  /// the shapers' burst, and in one of a few tries the quickest must come near it.
  static void expect_rate(const std::function<double()>& quickest_time, double bytes,
                          double link_rate) {
    constexpr double burst = 20'000;
    constexpr double slack = 1.25;
    const double payload_rate = link_rate * emulation::payload_share;
    double quickest = quickest_time();
    for (int attempt = 1; attempt < 5 && quickest > slack * bytes / payload_rate; ++attempt)
      quickest = std::min(quickest, quickest_time());
    EXPECT_GT(quickest, (bytes - burst) / payload_rate);
    EXPECT_LT(quickest, slack * bytes / payload_rate);
  }

  void expect_ping_pong_rate(double link_rate, const std::string& faults = "",
                             const std::vector<std::string>& more = {}) const {
    expect_rate([&] { return ping_pong(faults, more).series.at(0).merged().min(); }, 200'000,
                link_rate);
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
  EXPECT_EQ(result.provenance.hosts, (std::vector<std::string>{"node-0", "node-2"}));
  const results::Table& links = *result.tables_named("emulation", "links").at(0);
  ASSERT_EQ(links.rows(), 6U);
  for (std::size_t row = 0; row < links.rows(); ++row) {
    const std::string& from = links.text_column("from")[row];
    for (const char* direction : {"bytes_up", "bytes_down"}) {
      const double bytes = links.number_column(direction)[row];
      EXPECT_TRUE(from == "node-1" || from == "node-3" ? bytes == 0 : bytes > 6e5) << from;
    }
  }
}

TEST_F(Emulated, LinksCarryThePlatformsRate) { expect_ping_pong_rate(rate); }

/// Sharing the root's link, the first message would arrive with the second and be passed on later.
TEST_F(Emulated, AHostSendsItsMessagesInOrderWhateverCameBefore) {
  const auto broadcast = [&] {
    const results::Result result = run_scenario(
        "ranks = 4\n[[kernel]]\nname = 'collective'\npatterns = 'linear_alltoall'\n"
        "sizes = 60000\nrepetitions = 1\n[[kernel]]\nname = 'collective'\n"
        "patterns = 'binomial_broadcast'\nsizes = 60000\nrepetitions = 3",
        {"--backend", "emu", "--platform", platform_});
    return result.series.at(1).merged().min();
  };
  expect_rate(broadcast, 2 * 60'000 - 10'000, rate);
}

TEST_F(Emulated, LinksFollowAnEditOfThePlatform) {
  expect_ping_pong_rate(rate / 2, "", {"--set", "uplink.bandwidth=0.5x"});
}

TEST_F(Emulated, FaultsSlowAHostOrAnUplink) {
  expect_ping_pong_rate(rate / 2, "[[fault]]\nhost = 'node-2'\nslowdown = 2");
  expect_ping_pong_rate(rate / 3, "[[fault]]\nuplink = 'rack-1'\nslowdown = 3");
}

TEST_F(Emulated, ABackboneLimitsItsSwitch) {
  racks_.switch_at(0).backbone = racks_.add_link(
      {.name = "backbone", .bandwidth = rate / 2, .sharing = topology::Sharing::shared});
  use(racks_);
  expect_ping_pong_rate(rate / 2);
}

TEST_F(Emulated, AFastPlatformIsSlowedByTheRecordedFactor) {
  use(topology::racks(2, 2));
  const results::Result result = ping_pong();
  const double factor = parse_number(result.provenance.settings.at("emu.slowdown")).value();
  EXPECT_GT(factor, 100);
  EXPECT_GT(result.series.at(0).merged().min(),
            180'000 * factor / topology::assumed_link.bandwidth);
  // Five times slower still, a busy machine keeps up.
  expect_ping_pong_rate(topology::assumed_link.bandwidth / (5 * factor), "",
                        {"--emu", "slowdown=" + std::to_string(5 * factor)});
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
  const auto line = exec_line({"--ranks", "2", "--set", "bandwidth=0.25x", "--launcher",
                               "mpiexec.mpich", "--", built_with("mpicc.mpich"), "send"});
  expect_rate([&line] { return run_time_of(mpitwin(line)); }, 1e6, rate / 4);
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
