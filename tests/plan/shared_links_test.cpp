#include "mpitwin/plan/shared_links.hpp"

#include <gtest/gtest.h>

#include "mpitwin/topology/generate.hpp"

namespace mpitwin::plan {
namespace {

TEST(SharedLinks, OneSwitchHasNone) {
  EXPECT_FALSE(share_a_link(topology::flat(6), {0, 3}, {{1, 4}, {2, 5}}));
}

TEST(SharedLinks, BothSidesMustCrossTheSameUplink) {
  const topology::Topology racks = topology::racks(4, 4);
  EXPECT_FALSE(share_a_link(racks, {0, 1}, {{2, 4}}));
  EXPECT_FALSE(share_a_link(racks, {0, 4}, {{1, 2}, {5, 6}}));
  EXPECT_FALSE(share_a_link(racks, {0, 4}, {{8, 12}}));
  EXPECT_TRUE(share_a_link(racks, {0, 1, 4}, {{2, 3}, {8, 9, 5}}));
}

TEST(SharedLinks, RoutesThroughOtherHostsCountOnATorus) {
  const topology::Topology ring = topology::torus({12});
  EXPECT_FALSE(share_a_link(ring, {0, 2}, {{4, 6}}));
  EXPECT_TRUE(share_a_link(ring, {0, 1, 4}, {{2, 3}}));
}

}  // namespace
}  // namespace mpitwin::plan
