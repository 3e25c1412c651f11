#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/diagnose/paper_cluster.hpp"
#include "mpitwin/analysis/diagnose/diagnose.hpp"

namespace mpitwin::diagnose {
namespace {

using test::link_of;
using test::PaperCluster;
using test::rack_cluster;
using test::without_ratings;
using testing::ElementsAre;
using testing::IsEmpty;

/// The cluster as it should be, as it is, and without ratings.
std::vector<PaperCluster> described_in_every_way(const PaperCluster& cluster) {
  return {cluster, PaperCluster{cluster.real}, without_ratings(cluster)};
}

TEST(OneLink, HalfAsMuchLatencyAgainIsFoundAtEveryLevel) {
  for (const auto& [link, finding] :
       {std::pair{"h9", "slow host h9"}, {"r4", "slow uplink r4"}, {"p1", "slow uplink p1"}}) {
    PaperCluster cluster{rack_cluster({5, 7, 4, 6, 6, 3, 8, 5, 5}, 2e9, 3)};
    link_of(cluster.real, link).latency *= 1.5;
    for (const PaperCluster& described : described_in_every_way(cluster))
      EXPECT_THAT(described.findings(), ElementsAre(finding));
  }
}

TEST(OneLink, ItsDelayIsTheFindingsSize) {
  PaperCluster cluster{rack_cluster({6, 6, 6})};
  cluster.noise = 0;
  link_of(cluster.real, "r1").latency += 0.5e-6;
  const Finding finding = cluster.diagnosis().findings.at(0);
  EXPECT_NEAR(finding.measured, 4.5e-6, 0.02e-6);
  EXPECT_NEAR(finding.expected, 4.0e-6, 0.02e-6);
  EXPECT_THAT(cluster.findings(1, {.threshold = 1.5}), IsEmpty());
}

TEST(OneLink, RatingsTellTheDelayBetweenTwoRacks) {
  PaperCluster cluster{rack_cluster({6, 6})};
  link_of(cluster.real, "r1").latency *= 1.5;
  EXPECT_THAT(cluster.findings(), ElementsAre("slow uplink r0 or r1"));
  EXPECT_THAT(without_ratings(cluster).findings(), IsEmpty());
}

TEST(OneLink, AWideUplinkIsFoundInTheFileThatRecordsItsFault) {
  PaperCluster cluster{rack_cluster({8, 8, 8, 8}, 8e9)};
  link_of(cluster.real, "r2").bandwidth /= 1.5;
  for (const PaperCluster& described : described_in_every_way(cluster))
    EXPECT_THAT(described.findings(), ElementsAre("slow uplink r2"));
}

TEST(OneLink, AnotherFaultDoesNotHideANarrowUplink) {
  PaperCluster cluster{rack_cluster({8, 8, 8}, 3e9)};
  link_of(cluster.real, "r0").bandwidth /= 1.6;
  link_of(cluster.real, "r1").latency *= 2;
  for (const PaperCluster& described : described_in_every_way(cluster))
    EXPECT_THAT(described.findings(), ElementsAre("slow uplink r0", "slow uplink r1"));
}

TEST(OneLink, SiblingsShowWhetherUplinksGrowWithTheirRacks) {
  const std::vector racks{4, 12, 7, 9};
  topology::Topology alike = rack_cluster(racks, 3e9);
  topology::Topology grown = alike;
  for (int rack = 0; rack < count_of(racks); ++rack)
    link_of(grown, "r" + std::to_string(rack)).bandwidth = racks[at(rack)] * 0.5e9;
  for (const topology::Topology& design : {alike, grown}) {
    for (const std::string rack : {"r0", "r1"}) {
      PaperCluster cluster{design};
      link_of(cluster.real, rack).bandwidth /= 1.7;
      for (const PaperCluster& described : described_in_every_way(cluster))
        EXPECT_THAT(described.findings(), ElementsAre("slow uplink " + rack));
    }
  }
}

TEST(OneLink, AHostIsHeldToItsOwnRacksKind) {
  topology::Topology rated = rack_cluster({6, 6, 6});
  for (const char* host : {"h0", "h1", "h2", "h3", "h4", "h5"}) link_of(rated, host).bandwidth /= 4;
  for (const char* host : {"h2", "h9", "h15"}) link_of(rated, host).bandwidth /= 2;
  EXPECT_THAT(PaperCluster{rated}.findings(),
              ElementsAre("slow host h15", "slow host h2", "slow host h9"));
}

TEST(OneLink, AHostAmongSlowOnesIsNotMiscabled) {
  PaperCluster cluster{rack_cluster({3, 3, 3, 3})};
  for (const char* host : {"h4", "h5"}) link_of(cluster.real, host).bandwidth /= 2;
  EXPECT_THAT(cluster.findings(), testing::Each(testing::StartsWith("slow")));
}

}  // namespace
}  // namespace mpitwin::diagnose
