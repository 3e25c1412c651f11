// The pool, which every back end has. tests/spawning covers real spawns.
#include "mpitwin/patterns/elastic.hpp"

#include <gtest/gtest.h>

#include <ctime>
#include <stdexcept>

#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/team.hpp"
#include "mpitwin/patterns/redistribute.hpp"

namespace mpitwin::patterns {
namespace {

class ElasticPool : public testing::Test {
 protected:
  const int launched = comm::size_of(MPI_COMM_WORLD);
  const int launch_rank = comm::rank_in(MPI_COMM_WORLD);
  const ElasticOptions one_at_work{.initial_size = 1, .source = RankSource::pool};
};

TEST_F(ElasticPool, NewcomersFollowTheOldRanksAndTakePartInLaterGrowth) {
  const std::string greeting = std::string(3000, 'g') + '\0' + "end";
  ElasticJob job(MPI_COMM_WORLD, one_at_work);
  int arrivals = 0;
  while (const auto arrival = job.join()) {
    ++arrivals;
    EXPECT_EQ(arrival->previous_size, launch_rank);
    EXPECT_EQ(arrival->greeting, launch_rank == 0 ? "" : greeting);
    while (comm::size_of(job.comm()) < launched) {
      const Grown grown = job.scale_out({.greeting = greeting});
      EXPECT_EQ(grown.comm, job.comm());
      EXPECT_EQ(comm::rank_in(job.comm()), launch_rank);
    }
    job.finish();
  }
  EXPECT_EQ(arrivals, 1);
}

TEST_F(ElasticPool, RankZeroCanLeaveAndComeBackLast) {
  if (launched < 2) GTEST_SKIP();
  ElasticJob job(MPI_COMM_WORLD, {.source = RankSource::pool});
  job.join();
  const Shrunk shrunk = job.scale_in({0});
  EXPECT_EQ(shrunk.stays, launch_rank != 0);
  EXPECT_TRUE(shrunk.freed_hosts.empty());
  if (shrunk.stays) {
    job.scale_out({.hosts = {job.roster().parked.at(0).host}});
  } else {
    EXPECT_EQ(job.comm(), MPI_COMM_NULL);
    EXPECT_THROW(job.scale_out({}), std::logic_error);
    ASSERT_TRUE(job.join());
  }
  EXPECT_EQ(comm::rank_in(job.comm()), (launch_rank + launched - 1) % launched);
}

TEST_F(ElasticPool, ARefusedResizeLeavesTheJobAsItWas) {
  const int working = (launched + 1) / 2;
  ElasticJob job(MPI_COMM_WORLD, {.initial_size = working, .source = RankSource::pool});
  if (!job.join()) return;
  EXPECT_THROW(job.scale_out({.count = launched}), ResizeError);
  EXPECT_THROW(job.scale_out({.count = -1}), ResizeError);
  EXPECT_THROW(job.scale_out({.hosts = {"elsewhere"}}), ResizeError);
  EXPECT_THROW(job.scale_in({working}), ResizeError);
  EXPECT_THROW(job.scale_in(Layout::blocks(0, working).owners), ResizeError);
  job.scale_out({.count = 0});
  EXPECT_EQ(comm::Team(job.comm()).sum({1}).front(), working);
}

TEST_F(ElasticPool, IsChosenWhenRanksAreLeftParked) {
  EXPECT_THROW(ElasticJob(MPI_COMM_WORLD, {.initial_size = launched + 1}), InputError);
  if (launched < 2) GTEST_SKIP();
  ElasticJob job(MPI_COMM_WORLD, {.initial_size = 1});
  EXPECT_EQ(job.source(), RankSource::pool);
  EXPECT_EQ(job.join().has_value(), launch_rank == 0);
}

TEST_F(ElasticPool, ParkedRanksSleep) {
  if (comm::capabilities().simulated) GTEST_SKIP();
  constexpr double parked_for = 0.3;
  ElasticJob job(MPI_COMM_WORLD, one_at_work);
  const std::clock_t before = std::clock();
  if (job.join()) comm::pause(parked_for);
  EXPECT_LT(static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC, parked_for / 5);
}

TEST_F(ElasticPool, StandInsTakeTheTimeOfASpawnAndFreeTheirHosts) {
  if (!comm::capabilities().simulated || launched < 4) GTEST_SKIP();
  ElasticJob job(MPI_COMM_WORLD, {.initial_size = 2, .source = RankSource::spawn});
  while (const auto arrival = job.join()) {
    if (arrival->previous_size == 0) {
      EXPECT_NEAR(job.scale_out({.count = 2}).spawn_time, 0.04 + 2 * 0.01, 1e-3);
    }
    const std::string last_host = job.roster().members.at(3).host;
    const Shrunk shrunk = job.scale_in({1, 3});
    EXPECT_EQ(shrunk.freed_hosts, std::vector{last_host});
    if (shrunk.stays) job.finish();
  }
}

std::vector<std::uint64_t> own_indices(const Layout& layout, int rank) {
  std::vector<std::uint64_t> indices(layout.elements_of(rank));
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = layout.index_of(rank, i);
  return indices;
}

TEST_F(ElasticPool, DataGoesFromAnyLayoutToAnyOther) {
  constexpr std::uint64_t elements = 20'011;
  const std::vector layouts{Layout::blocks(elements, 1),
                            Layout::block_cyclic(elements, launched, 1),
                            Layout::blocks(elements, launched).without({launched > 1 ? 0 : 1}),
                            Layout::block_cyclic(elements, (launched + 1) / 2, 37)};
  for (const Layout& from : layouts) {
    for (const Layout& to : layouts) {
      EXPECT_EQ(redistribute(own_indices(from, launch_rank), from, to, MPI_COMM_WORLD),
                own_indices(to, launch_rank));
    }
  }
}

TEST_F(ElasticPool, DataThatDoesNotFitItsLayoutIsRefused) {
  const Layout all = Layout::blocks(100, launched);
  EXPECT_THROW(redistribute(std::vector<int>(101), all, all, MPI_COMM_WORLD),
               std::invalid_argument);
  EXPECT_THROW(redistribute(own_indices(all, launch_rank), all, Layout::blocks(100, launched + 1),
                            MPI_COMM_WORLD),
               std::invalid_argument);
}

}  // namespace
}  // namespace mpitwin::patterns
