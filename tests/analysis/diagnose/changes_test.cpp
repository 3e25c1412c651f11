#include "mpitwin/analysis/diagnose/changes.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/diagnose/paper_cluster.hpp"

namespace mpitwin::diagnose {
namespace {

using test::link_of;
using test::PaperCluster;
using test::rack_cluster;
using testing::IsEmpty;

TEST(Changes, TellNewGoneAndWorseFaults) {
  PaperCluster before{rack_cluster({6, 6, 6})};
  link_of(before.real, "h1").bandwidth /= 2;
  link_of(before.real, "h8").bandwidth /= 2;
  PaperCluster now{rack_cluster({6, 6, 5})};
  link_of(now.real, "h8").bandwidth /= 4;
  link_of(now.real, "h14").bandwidth /= 2;
  std::vector<std::string> lines;
  for (const Change& change : changes_since(before.diagnosis(), now.diagnosis()))
    lines.push_back(change.kind + " " + change.subject);
  EXPECT_THAT(lines, testing::UnorderedElementsAre("worse slow host h8", "new slow host h14",
                                                   "gone slow host h1", "missing h17"));
}

TEST(Changes, ShowALevelThatSlowedAsAWhole) {
  PaperCluster cluster{rack_cluster({8})};
  const Diagnosis before = cluster.diagnosis();
  EXPECT_THAT(changes_since(before, before), IsEmpty());
  cluster.disturb = [](Meeting, Bytes bytes, Timing& timing) {
    timing.median *= bytes == 8 ? 1.5F : 1;
  };
  const Diagnosis now = cluster.diagnosis();
  EXPECT_TRUE(is_healthy(now, {}));
  EXPECT_FALSE(is_healthy(now, changes_since(before, now)));
}

}  // namespace
}  // namespace mpitwin::diagnose
