#include "mpitwin/plan/elastic/roster.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "mpitwin/base/error.hpp"

namespace mpitwin::plan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<int> launch_ranks(const std::vector<Process>& processes) {
  std::vector<int> ranks;
  ranks.reserve(processes.size());
  for (const Process& process : processes) ranks.push_back(process.launch_rank);
  return ranks;
}

TEST(Roster, WakesTheFirstParkedOrThoseOnTheNamedHosts) {
  const Roster start = launched({"a", "a", "b", "c.example.org", "b"}, 1, false);
  EXPECT_THAT(launch_ranks(after_waking(start, 2, {}).members), ElementsAre(0, 1, 2));
  const Roster named = after_waking(start, 3, {"C", "b", "b"});
  EXPECT_THAT(launch_ranks(named.members), ElementsAre(0, 3, 2, 4));
  EXPECT_THAT(launch_ranks(named.parked), ElementsAre(1));
  EXPECT_THROW(after_waking(start, 5, {}), InputError);
  EXPECT_THROW(after_waking(start, 2, {"a", "a"}), InputError);
}

TEST(Roster, AHostIsFreeOnlyWhenNoProcessIsLeftOnIt) {
  Roster roster = launched({"a", "b"}, 2, false);
  for (const char* host : {"b", "c", "c", "d"}) roster.members.push_back({host});
  const Roster next = after_leaving(roster, {1, 2, 3, 5});
  EXPECT_THAT(freed_hosts(roster, next), ElementsAre("d"));  // b keeps its parked rank
  EXPECT_THAT(launch_ranks(next.parked), ElementsAre(1));
  EXPECT_THAT(freed_hosts(next, after_leaving(next, {1})), ElementsAre("c"));
}

TEST(Roster, OnlyStandInsFreeTheirHostsByParking) {
  const Roster pool = after_waking(launched({"a", "b", "c"}, 2, false), 1, {});
  EXPECT_THAT(freed_hosts(pool, after_leaving(pool, {1, 2})), IsEmpty());
  const Roster played = after_waking(launched({"a", "b", "c"}, 2, true), 1, {});
  EXPECT_THAT(freed_hosts(played, after_leaving(played, {1, 2})), ElementsAre("c"));
}

TEST(Roster, SomeLaunchedRankMustStay) {
  Roster roster = launched({"a", "b"}, 2, false);
  roster.members.push_back({"c"});
  EXPECT_EQ(after_leaving(roster, {0, 0}).members.size(), 2U);
  EXPECT_THROW(after_leaving(roster, {0, 1}), InputError);
  EXPECT_THROW(after_leaving(roster, {3}), InputError);
}

TEST(Roster, HostsMatchWithOrWithoutTheirDomain) {
  EXPECT_TRUE(is_same_host("Node1.example.org", "node1"));
  EXPECT_FALSE(is_same_host("node1", "node10"));
  EXPECT_FALSE(is_same_host("node1.east", "node1.west"));
}

TEST(Roster, AnyHostNameSurvivesTheTrip) {
  Roster roster = launched({std::string(5000, 'x'), " a,b\n", "", "n%41"}, 2, true);
  roster.members.push_back({"spawned"});
  EXPECT_EQ(decode_roster(encode(roster)), roster);
}

}  // namespace
}  // namespace mpitwin::plan
