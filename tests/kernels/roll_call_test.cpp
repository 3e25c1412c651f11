#include "mpitwin/kernels/roll_call.hpp"

#include <gmock/gmock.h>

#include "mpitwin/kernels/seat.hpp"
#include "mpitwin/kernels/work.hpp"

namespace mpitwin::kernels {
namespace {

using testing::HasSubstr;
using Names = std::vector<std::string>;

topology::Topology platform_of(const Names& names) {
  topology::Topology platform;
  for (const std::string& name : names) platform.add_host({.name = name});
  return platform;
}

TEST(RollCall, AllowsForDomainsAndCase) {
  const RollCall call{3, {"a", "a", "b.site.org"}};
  EXPECT_EQ(call.check_hosts({"A.site.org", "A.site.org", "b"}, nullptr), "");
}

TEST(RollCall, GivesBothListsOfRanksThatAreElsewhere) {
  const RollCall call{4, {"a", "a", "b", "b"}, true};
  EXPECT_THAT(call.check_hosts({"a", "b", "a", "b"}, nullptr),
              HasSubstr("rank 1\n  planned: a (0-1), b (2-3)\n"
                        "  found:   a (0), b (1), a (2), b (3)"));
  for (const Names& found : {Names{"x", "x", "x", "x"}, {"b", "b", "a", "a"}, {"x", "y", "z", "z"}})
    EXPECT_NE(call.check_hosts(found, nullptr), "") << found[0];
}

TEST(RollCall, TakesAnotherNameOnlyFromALauncherThatKnewThePlan) {
  RollCall call{2, {"n0", "n1"}, true};
  const topology::Topology platform = platform_of({"n0", "n1", "n2"});
  EXPECT_EQ(call.check_hosts({"x", "y"}, &platform), "");
  EXPECT_EQ(call.as_known_to(platform, {"x", "n1.org"}), (Names{"n0", "n1.org"}));
  EXPECT_NE(call.check_hosts({"n0", "n2"}, &platform), "");
  call.takes_aliases = false;
  EXPECT_NE(call.check_hosts({"x", "y"}, &platform), "");
}

TEST(RollCall, CountsTheWorld) {
  EXPECT_EQ(RollCall{4}.check_size(4, "MPICH"), "");
  EXPECT_THAT(RollCall{4}.check_size(1, "MPICH"), HasSubstr("does not belong to MPICH"));
  EXPECT_THAT(RollCall{4}.check_size(8, "MPICH"), HasSubstr("4 ranks were asked for but 8 met"));
}

TEST(RollCall, AWholeMachineFitsOnACommandLine) {
  RollCall call{.ranks = 40'001, .hosts = {"it's, odd"}, .takes_aliases = true};
  for (int rank = 0; rank < 40'000; ++rank) call.hosts.push_back("nid" + std::to_string(rank / 2));
  const Names words = call.to_words();
  for (const std::string& word : words) EXPECT_LT(word.size(), 128U * 1024);
  const RollCall back = RollCall::from_words(words);
  EXPECT_EQ(back.ranks, call.ranks);
  EXPECT_EQ(back.hosts, call.hosts);
  EXPECT_TRUE(back.takes_aliases);
}

TEST(Seat, NamesEachKindOfPair) {
  const Seat first = Seat::unpack("0/0/0/0/0/1/1");
  for (const auto& [other, kind] : {std::pair{"64/0/0/0/0/1/1", "two threads of one core"},
                                    {"1/1/0/0/0/1/1", "share an L3 cache"},
                                    {"8/8/1/0/0/1/1", "different L3 caches"},
                                    {"16/16/2/1/0/1/1", "different NUMA domains"},
                                    {"32/32/4/2/1/1/1", "different sockets"},
                                    {"0-7/0-7/0/0/0/8/8", "may move"}}) {
    EXPECT_THAT(kind_of_pair(first, Seat::unpack(other)), HasSubstr(kind));
  }
}

TEST(Work, TakesItsRepetitionsOrItsTimeLimit) {
  Work work = round_trips(3, 1'000'000, {stats::StoppingRule::exactly(997), 2});
  const Pace pace{.latency = 1e-3, .bandwidth = 1e9};
  EXPECT_NEAR(work.seconds(pace), 3 * 1000 * 4e-3, 0.01);
  work.repetitions.rule.max_time = 1;
  EXPECT_NEAR(work.seconds(pace), 3, 0.05);
}

}  // namespace
}  // namespace mpitwin::kernels
