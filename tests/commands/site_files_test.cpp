#include <fmt/core.h>
#include <gtest/gtest.h>

#include "mpitwin/base/files.hpp"
#include "mpitwin/results/json.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

class SiteFiles : public testing::Test {
 protected:
  /// A ping-pong of 1 MB on hosts a, b and c, of which only the first two are joined.
  process::Captured run_on_pair(const std::string& ranks, const std::string& config = "",
                                const std::string& of_host = "", const std::string& of_link = "") {
    const std::string platform = fmt::format(
        "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>\n"
        "<platform version='4.1'><config>{}</config><zone id='z' routing='Full'>"
        "<host id='a' speed='1Gf' {}/><host id='b' speed='1Gf'/><host id='c' speed='1Gf'/>"
        "<link id='l' bandwidth='1MBps' latency='0s' {}/>"
        "<route src='a' dst='b'><link_ctn id='l'/></route></zone></platform>\n",
        config, of_host, of_link);
    return mpitwin(
        {"run",
         scratch.write("s.toml",
                       "[[kernel]]\nname = 'ping_pong'\nsizes = 1000000\nrepetitions = 3"),
         "--platform", scratch.write("p.xml", platform), "--ranks", ranks, "--out",
         scratch.path("r.json")});
  }

  double one_way_time() const {
    return results::load(scratch.path("r.json")).series.at(0).merged().median();
  }

  /// Six hosts in a matrix of bandwidths.
  std::string matrix(const std::string& name, int slow_host) const {
    std::string text = "GB/s,<n0>,<n1>,<n2>,<n3>,<n4>,<n5>\n";
    for (int from = 0; from < 6; ++from) {
      text += fmt::format("<n{}>", from);
      for (int to = 0; to < 6; ++to) text += from == slow_host || to == slow_host ? ",6" : ",12";
      text += '\n';
    }
    return scratch.write(name, text);
  }

  Scratch scratch;
};

TEST_F(SiteFiles, AMissingRouteStopsOnlyTheJobThatNeedsIt) {
  REQUIRE_SIMGRID();
  ASSERT_TRUE(exits(run_on_pair("2"), 0));
  EXPECT_NEAR(one_way_time(), 1, 0.01);
  const process::Captured all = run_on_pair("3");
  EXPECT_TRUE(exits(all, 2));
  EXPECT_TRUE(contains(all.errors, "p.xml: there is no route from 'a' to 'c'"));
}

TEST_F(SiteFiles, ALaterSimGridsTableOfFactorsTakesEffect) {
  REQUIRE_SIMGRID();
  ASSERT_TRUE(
      exits(run_on_pair("2", "<prop id='network/bandwidth-factor' value='9000:0.25;0:0.5'/>"), 0));
  EXPECT_NEAR(one_way_time(), 4, 0.04);
}

TEST_F(SiteFiles, AStateFileThatEndsARunIsNamed) {
  REQUIRE_SIMGRID();
  scratch.write("off.profile", "1.5 0\n");
  const std::string off = "state_file='off.profile'";
  EXPECT_TRUE(
      contains(run_on_pair("2", "", off).errors, "state_file turned host 'a' off at 1.5 s"));
  EXPECT_TRUE(
      contains(run_on_pair("2", "", "", off).errors, "state_file turned link 'l' off at 1.5 s"));
}

TEST_F(SiteFiles, DiagnoseComparesTwoTablesAndDrawsTheHeatMap) {
  const std::string before = matrix("before.csv", -1);
  EXPECT_TRUE(exits(mpitwin({"diagnose", before}), 0));
  const process::Captured now = mpitwin(
      {"diagnose", matrix("now.csv", 4), "--since", before, "--out", scratch.path("map.svg")});
  EXPECT_TRUE(exits(now, 1));
  EXPECT_EQ(now.output,
            "slow host <n4>: bandwidth 6 GB/s instead of 12 GB/s (2.00x); borne out by 5 "
            "pairs\nnew: slow host <n4>\n");
  const std::string picture = read_file(scratch.path("map.svg"));
  EXPECT_TRUE(contains(picture, "&#60;n1&#62; and &#60;n4&#62;: 6 GB/s"));
  EXPECT_TRUE(contains(picture, "<title>slow host &#60;n4&#62;"));
  EXPECT_TRUE(exits(mpitwin({"diagnose", before, "--out", scratch.path("map.png")}), 2));
}

}  // namespace
}  // namespace mpitwin::test
