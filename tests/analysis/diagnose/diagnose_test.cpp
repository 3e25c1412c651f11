#include "mpitwin/analysis/diagnose/diagnose.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "analysis/diagnose/paper_cluster.hpp"
#include "mpitwin/topology/generate.hpp"
#include "support/files.hpp"

namespace mpitwin::diagnose {
namespace {

using test::link_of;
using test::PaperCluster;
using test::rack_cluster;
using test::without_ratings;
using testing::AnyOf;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(Diagnose, LevelsAndContentionAreNoFault) {
  for (const double uplink : {0.3e9, 1e9, 8e9}) {
    for (const auto& racks : {std::vector{16}, {8, 8}, {2, 9, 1, 5, 12}, {3, 3, 3, 3, 3, 3, 3}}) {
      for (const int racks_a_pod : {0, 2}) {
        const PaperCluster cluster{rack_cluster(racks, uplink, racks_a_pod)};
        SCOPED_TRACE(testing::PrintToString(std::tuple(uplink, racks, racks_a_pod)));
        EXPECT_THAT(cluster.findings(), IsEmpty());
        EXPECT_THAT(without_ratings(cluster).findings(), IsEmpty());
      }
    }
  }
  EXPECT_THAT(PaperCluster{rack_cluster({8, 8}, 1e9)}.diagnosis().remarks,
              testing::Contains(testing::HasSubstr("contention")));
}

TEST(Diagnose, AnUplinkMayBeAsNarrowAsItsRackIsSmall) {
  const std::vector racks{8, 4, 8, 12, 5, 8};
  topology::Topology cluster = rack_cluster(racks);
  for (int rack = 0; rack < count_of(racks); ++rack)
    link_of(cluster, "r" + std::to_string(rack)).bandwidth = racks[at(rack)] * 1e9 / 8;
  PaperCluster unrated = without_ratings({cluster});
  EXPECT_THAT(PaperCluster{cluster}.findings(), IsEmpty());
  EXPECT_THAT(unrated.findings(), IsEmpty());
  link_of(unrated.real, "r2").bandwidth /= 1.5;
  EXPECT_THAT(unrated.findings(), ElementsAre("slow uplink r2"));
}

TEST(Diagnose, DistanceInATorusIsNoFault) {
  PaperCluster cluster{topology::torus({4, 5})};
  EXPECT_THAT(cluster.findings(), IsEmpty());
  cluster.tells_topology = false;
  EXPECT_THAT(cluster.findings(), IsEmpty());
}

TEST(Diagnose, NamesASlowHostWithItsSize) {
  PaperCluster cluster{rack_cluster({6, 6, 6}, 0.5e9)};
  link_of(cluster.real, "h7").bandwidth /= 1.5;
  const Diagnosis diagnosis = cluster.diagnosis();
  ASSERT_EQ(diagnosis.findings.size(), 1);
  const Finding& finding = diagnosis.findings.front();
  EXPECT_EQ(headline(finding), "slow host h7");
  EXPECT_EQ(finding.bytes, MiB);
  EXPECT_NEAR(finding.measured / finding.expected, 1.5, 0.06);
  EXPECT_NEAR(finding.expected, 2e-6 + MiB / 1e9, 0.04e-3);
}

TEST(Diagnose, TellsTwoSlowHostsFromTheirSwitch) {
  PaperCluster cluster{rack_cluster({4, 4, 4})};
  link_of(cluster.real, "h4").bandwidth /= 2;
  link_of(cluster.real, "h6").bandwidth /= 2;
  EXPECT_THAT(cluster.findings(), ElementsAre("slow host h4", "slow host h6"));
  link_of(cluster.real, "h5").bandwidth /= 2;
  link_of(cluster.real, "h7").bandwidth /= 2;
  EXPECT_THAT(cluster.findings(), ElementsAre("slow switch r1"));
}

TEST(Diagnose, FindsAFaultBehindAnother) {
  PaperCluster cluster{rack_cluster({5, 5, 5, 5}, 1e9)};
  link_of(cluster.real, "r2").bandwidth /= 4;
  link_of(cluster.real, "h11").latency *= 3;
  EXPECT_THAT(cluster.findings(), ElementsAre("slow host h11", "slow uplink r2"));
  EXPECT_THAT(without_ratings(cluster).findings(), ElementsAre("slow host h11", "slow uplink r2"));
}

TEST(Diagnose, FindsAnUplinkThatSlowsNoSinglePair) {
  PaperCluster cluster{rack_cluster({8, 8, 8, 8}, 4e9)};
  link_of(cluster.real, "r1").bandwidth /= 1.5;
  EXPECT_THAT(cluster.findings(), ElementsAre("slow uplink r1"));
  EXPECT_THAT(without_ratings(cluster).findings(), ElementsAre("slow uplink r1"));
}

TEST(Diagnose, NamesBothOfTwoUplinksThatCarryTheSamePairs) {
  for (const double uplink : {1e9, 4e9}) {
    PaperCluster cluster{rack_cluster({4, 4}, uplink)};
    link_of(cluster.real, "r1").bandwidth /= 2;
    EXPECT_THAT(cluster.findings(),
                ElementsAre(AnyOf("slow uplink r0 or r1", "slow uplink r1 or r0")));
  }
}

TEST(Diagnose, NamesOneSlowPairDespiteContention) {
  PaperCluster cluster{rack_cluster({12, 12, 12}, 2e9)};
  cluster.recheck = 64;
  cluster.disturb = [](Meeting pair, Bytes, Timing& timing) {
    if (pair == Meeting{3, 29}) timing = {1.5F * timing.median, 1.5F * timing.tail};
  };
  EXPECT_THAT(cluster.findings(), ElementsAre("slow pair h3 and h29"));
}

TEST(Diagnose, APassingDisturbanceIsNoFault) {
  PaperCluster cluster{rack_cluster({8, 8})};
  cluster.disturb = [readings = 0](Meeting pair, Bytes, Timing& timing) mutable {
    if (pair == Meeting{2, 3} && ++readings <= 4)
      timing.median *= 5;  // in its rounds, and once alone
  };
  EXPECT_THAT(cluster.findings(), IsEmpty());
}

TEST(Diagnose, NamesAnUplinkWithOneBadCableOfTwo) {
  PaperCluster cluster{rack_cluster({6, 6, 6})};
  cluster.disturb = [](Meeting pair, Bytes bytes, Timing& timing) {
    if (pair.first < 6 && pair.second >= 6 && (pair.first + pair.second) % 2 == 0 && bytes > 8)
      timing.median *= 2;
  };
  EXPECT_THAT(cluster.findings(), ElementsAre("slow uplink r0"));
}

TEST(Diagnose, NamesAHostWithAHeavyTail) {
  PaperCluster cluster{rack_cluster({8, 8})};
  cluster.disturb = [](Meeting pair, Bytes, Timing& timing) {
    if (pair.first == 9 || pair.second == 9) timing.tail *= 1.6F;
  };
  EXPECT_THAT(cluster.findings(), ElementsAre("heavy tail h9"));
}

TEST(Diagnose, SaysWhereAMiscabledHostReallyIs) {
  for (const int rounds : {1000, 4}) {
    PaperCluster cluster{rack_cluster({6, 6, 6, 6}), rack_cluster({6, 5, 7, 6})};
    cluster.rounds = rounds;
    const Diagnosis diagnosis = cluster.diagnosis();
    ASSERT_EQ(diagnosis.findings.size(), 1);
    EXPECT_TRUE(test::contains(describe(diagnosis.findings[0]),
                               "miscabled h11: it seems cabled to r2, not to r1"));
  }
}

TEST(Diagnose, LongMessagesShowTheCablingWhereShortOnesAreTooNoisy) {
  PaperCluster cluster{rack_cluster({6, 6, 6, 6}, 0.5e9), rack_cluster({6, 5, 7, 6}, 0.5e9)};
  cluster.disturb = [random = Random(1)](Meeting, Bytes bytes, Timing& timing) mutable {
    const auto noise = static_cast<float>(bytes == 8 ? 1 + 5 * random.uniform() : 1);
    timing = {noise * timing.median, noise * timing.tail};
  };
  EXPECT_THAT(cluster.findings(), ElementsAre("miscabled h11"));
}

TEST(Diagnose, ASampleOfRoundsIsEnough) {
  PaperCluster cluster{rack_cluster(std::vector(12, 16), 4e9, 4)};
  cluster.rounds = 2;
  link_of(cluster.real, "h100").bandwidth /= 1.5;
  link_of(cluster.real, "r9").bandwidth /= 2;
  EXPECT_THAT(cluster.findings(), ElementsAre("slow host h100", "slow uplink r9"));
}

TEST(Diagnose, GuessesTheSwitchesWithoutATopology) {
  PaperCluster cluster{rack_cluster({4, 9, 6, 6}, 1e9, 2)};
  cluster.tells_topology = false;
  EXPECT_THAT(cluster.findings(), IsEmpty());
  link_of(cluster.real, "h2").latency *= 6;
  link_of(cluster.real, "h20").bandwidth /= 2;
  EXPECT_THAT(cluster.findings(), ElementsAre("slow host h2", "slow host h20"));
}

TEST(Diagnose, BelievesARackRatedLowerButNotALoneHost) {
  topology::Topology rated = rack_cluster({6, 6, 6});
  for (const char* host : {"h0", "h1", "h2", "h3", "h4", "h5"}) link_of(rated, host).bandwidth /= 4;
  EXPECT_THAT(PaperCluster{rated}.findings(), IsEmpty());

  rated = rack_cluster({6, 6, 6});
  link_of(rated, "h9").bandwidth /= 2;
  EXPECT_THAT(PaperCluster{rated}.findings(), ElementsAre("slow host h9"));
  EXPECT_THAT(PaperCluster{rated}.findings(1, {.trust_topology = true}), IsEmpty());
}

TEST(Diagnose, LinksThatDifferByAFewPercentAreAlike) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    topology::Topology rated = rack_cluster({8, 8, 8, 8}, 1e9);
    Random random(seed);
    for (int id = 0; id < count_of(rated.links()); ++id) {
      rated.link(id).bandwidth *= 0.95 + 0.1 * random.uniform();
      rated.link(id).latency *= 0.95 + 0.1 * random.uniform();
    }
    EXPECT_THAT(PaperCluster{rated}.findings(seed), IsEmpty());
    link_of(rated, "h17").bandwidth /= 1.5;
    link_of(rated, "r0").bandwidth /= 2;
    EXPECT_THAT(PaperCluster{rated}.findings(seed), ElementsAre("slow host h17", "slow uplink r0"));
  }
}

}  // namespace
}  // namespace mpitwin::diagnose
