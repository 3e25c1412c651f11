#include "mpitwin/comm/team.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "mpitwin/base/index.hpp"
#include "mpitwin/comm/communicator.hpp"

namespace mpitwin::comm {
namespace {

TEST(Team, GathersInTeamOrder) {
  std::vector<int> backwards(at(size_of(MPI_COMM_WORLD)));
  std::iota(backwards.rbegin(), backwards.rend(), 0);
  const Team team(MPI_COMM_WORLD, backwards);
  EXPECT_EQ(team.gather(std::vector{rank_in(MPI_COMM_WORLD)}),
            team.leads() ? backwards : std::vector<int>{});
  team.barrier();
}

TEST(Team, BroadcastsAnyLength) {
  const Team team(MPI_COMM_WORLD);
  for (const std::size_t length : {0U, 1U, 504U, 505U, 200000U}) {
    std::string bytes(length, ' ');
    std::iota(bytes.begin(), bytes.end(), 0);
    EXPECT_EQ(team.broadcast(team.leads() ? bytes : "other"), bytes);
  }
}

TEST(Team, CombinesEveryMember) {
  const Team team(MPI_COMM_WORLD);
  const double n = team.size();
  const double mine = team.index();
  EXPECT_EQ(team.sum({mine, 1}), (std::vector{n * (n - 1) / 2, n}));
  EXPECT_EQ(team.max({mine, -mine}), (std::vector{n - 1, 0.0}));
  EXPECT_FALSE(team.all(team.index() != team.size() - 1));
}

TEST(Team, InstantMeetingsKeepTheirOutcomesApart) {
  Team team(MPI_COMM_WORLD);
  team.meet_instantly_if_possible();
  team.barrier();
  const double began = MPI_Wtime();
  for (const double term : {1.0, 2.0, 3.0}) EXPECT_EQ(team.sum({term}).at(0), term * team.size());
  if (team.meets_instantly()) {
    EXPECT_NEAR(MPI_Wtime(), began, 1e-3);
  }
}

TEST(Team, SharesTheLeadersValue) {
  const Team team(MPI_COMM_WORLD);
  const auto shared = team.share<std::size_t>(team.leads() ? "four" : "",
                                              [](const std::string& text) { return text.size(); });
  EXPECT_EQ(*shared, 4U);
}

}  // namespace
}  // namespace mpitwin::comm
