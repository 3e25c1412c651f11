// Rank 0 runs the tests. Every other process, launched or spawned, follows its orders.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "mpitwin/base/text.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/spawn.hpp"
#include "mpitwin/comm/team.hpp"
#include "mpitwin/patterns/elastic.hpp"

namespace mpitwin::patterns {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

enum Order : int { order_grow, order_shrink, order_report, order_finish };

int given(MPI_Comm comm, int order = 0) {
  return comm::Team(comm).broadcast(std::vector{order}).at(0);
}

/// Each member's process id and arguments, on rank 0.
std::vector<std::string> reports(MPI_Comm comm) {
  std::vector<std::string> words = comm::own_command();
  words.front() = std::to_string(getpid());
  return comm::Team(comm).gather_text(join(words, "|"));
}

void follow(ElasticJob& job) {
  while (job.comm() != MPI_COMM_NULL || job.join()) {
    try {
      const int order = given(job.comm());
      if (order == order_grow) job.scale_out({});
      if (order == order_shrink) job.scale_in({});
      if (order == order_report) reports(job.comm());
      if (order == order_finish) job.finish();
    } catch (const ResizeError&) {  // rank 0 checks it
    }
  }
}

class LedJob {
 public:
  explicit LedJob(ElasticOptions options = {}) : job_(launch(), std::move(options)) { job_.join(); }
  ~LedJob() { given(job_.comm(), order_finish); }

  Grown grow(const Growth& growth) {
    given(job_.comm(), order_grow);
    return job_.scale_out(growth);
  }
  Shrunk shrink(const std::vector<int>& leaving) {
    given(job_.comm(), order_shrink);
    return job_.scale_in(leaving);
  }
  std::vector<std::string> members() {
    given(job_.comm(), order_report);
    return reports(job_.comm());
  }
  const plan::Roster& roster() const { return job_.roster(); }

 private:
  static MPI_Comm launch() {
    given(MPI_COMM_WORLD, 1);
    return MPI_COMM_WORLD;
  }

  ElasticJob job_;
};

std::filesystem::path directory_of(const std::string& member) {
  return "/proc/" + member.substr(0, member.find('|'));
}

/// A process that has exited has no program, even before its launcher has reaped it.
bool is_alive(const std::string& member) {
  std::error_code gone;
  return std::filesystem::exists(directory_of(member) / "exe", gone);
}

bool exits(const std::string& member) {
  for (int tries = 0; tries < 3000 && is_alive(member); ++tries) comm::pause(0.01);
  return !is_alive(member);
}

auto open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

TEST(Spawning, OldRanksKeepTheirNumbersAndNewOnesGetTheArguments) {
  LedJob job({.command = {comm::own_command().front(), "two words", "--flag"}});
  const auto before = job.members();
  const Grown grown = job.grow({.count = 2, .hosts = {2, comm::host_name()}});
  EXPECT_GT(grown.spawn_time, 0);
  EXPECT_GT(grown.merge_time, 0);
  job.grow({});
  const auto after = job.members();
  ASSERT_EQ(after.size(), 5U);
  EXPECT_EQ(std::vector(after.begin(), after.begin() + 2), before);
  EXPECT_THAT(after[2], testing::EndsWith("|two words|--flag"));
  EXPECT_EQ(job.roster().members[4].host, comm::host_name());
}

TEST(Spawning, ALeaverExitsWhileThoseSpawnedWithItStay) {
  LedJob job;
  job.grow({.count = 3});
  const auto all = job.members();
  EXPECT_TRUE(job.shrink({1, 2, 4}).freed_hosts.empty());
  EXPECT_TRUE(exits(all[2]));
  EXPECT_TRUE(exits(all[4]));
  EXPECT_TRUE(is_alive(all[1]));  // launched, so parked
  job.grow({});
  EXPECT_THAT(job.members(), testing::ElementsAre(all[0], all[3], testing::_));
}

TEST(Spawning, AFailedSpawnLeavesTheJobAtItsOldSize) {
  {
    LedJob job({.command = {"/no/such/program"}});
    EXPECT_THAT([&] { job.grow({}); }, ThrowsMessage<ResizeError>(HasSubstr("/no/such/program")));
    EXPECT_EQ(job.members().size(), 2U);
  }
  LedJob job;
  EXPECT_THAT([&] { job.grow({.hosts = {"elsewhere"}}); },
              ThrowsMessage<ResizeError>(HasSubstr("elsewhere")));
  job.grow({});
  EXPECT_THAT([&] { job.shrink({0, 1}); }, ThrowsMessage<ResizeError>(HasSubstr("must stay")));
  EXPECT_EQ(job.members().size(), 3U);
}

TEST(Spawning, MoreRanksThanSlotsAreRefused) {
  const char* oversubscribe = "OMPI_MCA_rmaps_base_oversubscribe";
  setenv(oversubscribe, "0", 1);
  if (const auto slots = comm::spawn_support().slots) {
    LedJob job;
    EXPECT_THAT([&] { job.grow({.count = *slots}); },
                ThrowsMessage<ResizeError>(HasSubstr("slots")));
    EXPECT_EQ(job.members().size(), 2U);
  }
  setenv(oversubscribe, "1", 1);
}

TEST(Spawning, CyclesLeaveNoProcessAndNoDescriptor) {
  LedJob job;
  const auto cycle = [&job] {
    job.grow({.count = 2});
    const auto all = job.members();
    job.shrink({2, 3});
    EXPECT_TRUE(exits(all[2]) && exits(all[3]));
    job.members();  // lets the library notice the closed connections
    return open_descriptors();
  };
  const auto at_first = cycle();
  for (int i = 0; i < 4; ++i) cycle();
  EXPECT_LE(cycle(), at_first + 2);
}

/// How many copies of this program run on the emulated host whose namespace is `host`.
int ranks_on(const std::filesystem::path& host) {
  const auto link = [](const std::filesystem::path& path) {
    std::error_code gone;
    return std::filesystem::read_symlink(path, gone);
  };
  int count = 0;
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    const bool is_rank = link(process.path() / "exe") == link("/proc/self/exe");
    if (is_rank && link(process.path() / "ns/uts") == host) ++count;
  }
  return count;
}

// tests/commands runs this one on an emulated cluster.
TEST(Spawning, AFreedHostHasNoRankLeftAndCanBeUsedAgain) {
  if (std::getenv("MPITWIN_TEST_EMULATED") == nullptr) GTEST_SKIP() << "needs hosts n0 to n3";
  LedJob job({.spare_hosts = {"n2", "n3"}});
  job.grow({.count = 3, .hosts = {"n3", "n2", "n3"}});
  const auto all = job.members();
  const auto n3 = std::filesystem::read_symlink(directory_of(all[2]) / "ns/uts");
  EXPECT_EQ(ranks_on(n3), 2);

  EXPECT_TRUE(job.shrink({1, 2}).freed_hosts.empty());  // n1 keeps its parked rank
  EXPECT_THAT(job.shrink({2}).freed_hosts, testing::ElementsAre("n3"));
  EXPECT_TRUE(exits(all[2]) && exits(all[4]));
  EXPECT_EQ(ranks_on(n3), 0);

  job.grow({.hosts = {"n3"}});
  EXPECT_EQ(ranks_on(n3), 1);
}

int run_spawning_tests(int& argc, char** argv) {
  if (comm::was_spawned()) {
    ElasticJob job(MPI_COMM_WORLD, {});
    follow(job);
    return 0;
  }
  if (const std::string obstacle = comm::spawn_support().obstacle; !obstacle.empty()) {
    std::printf("skipped: %s\n", obstacle.c_str());
    return 0;
  }
  if (comm::rank_in(MPI_COMM_WORLD) == 0) {
    testing::InitGoogleTest(&argc, argv);
    const int status = RUN_ALL_TESTS();
    given(MPI_COMM_WORLD, 0);
    return status;
  }
  while (given(MPI_COMM_WORLD) != 0) {
    ElasticJob job(MPI_COMM_WORLD, {});
    job.join();
    follow(job);
  }
  return 0;
}

}  // namespace
}  // namespace mpitwin::patterns

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int status = mpitwin::patterns::run_spawning_tests(argc, argv);
  MPI_Finalize();
  return status;
}
