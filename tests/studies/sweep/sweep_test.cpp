#include <gmock/gmock.h>

#include "mpitwin/backends/launch/platform_edits.hpp"
#include "mpitwin/studies/sweep/execute.hpp"
#include "mpitwin/studies/sweep/tabulate.hpp"
#include "mpitwin/topology/generate.hpp"
#include "support/files.hpp"

namespace mpitwin::sweep {
namespace {

using launch::edit_platform;
using testing::ElementsAre;

TEST(Grid, ListsInBracketsAreOneValue) {
  EXPECT_THAT(combinations(parse_axes({"ranks=2, 4", "sizes=[8,16],1KiB"})),
              ElementsAre(ElementsAre("2", "[8,16]"), ElementsAre("2", "1KiB"),
                          ElementsAre("4", "[8,16]"), ElementsAre("4", "1KiB")));
}

TEST(Grid, MistakesAreNamed) {
  const auto refusal = [](const std::vector<std::string>& texts) {
    return test::refusal([&] { parse_axes(texts); });
  };
  EXPECT_TRUE(test::contains(refusal({"ranks"}), "expected key=a,b,c"));
  EXPECT_TRUE(test::contains(refusal({"ranks=1,,2"}), "empty"));
  EXPECT_TRUE(test::contains(refusal({"ranks=1", "ranks=2"}), "varied twice"));
}

TEST(PlatformEdits, ChangeOneLevelOnly) {
  topology::Topology platform = topology::racks(2, 2, {.link = {1e9, 1e-6}}, {4e9, 2e-6});
  edit_platform(platform, "platform.uplink.bandwidth", "0.125x");
  edit_platform(platform, "host_latency", "3us");
  EXPECT_DOUBLE_EQ(platform.bandwidth(platform.route(0, 1)), 1e9);
  EXPECT_DOUBLE_EQ(platform.bandwidth(platform.route(0, 2)), 5e8);
  EXPECT_DOUBLE_EQ(platform.latency(platform.route(0, 2)), 10e-6);

  edit_platform(platform, "racks", "5");
  edit_platform(platform, "hosts_per_rack", "3");
  EXPECT_EQ(platform.hosts().size(), 15U);
  EXPECT_TRUE(test::contains(
      test::refusal([&] { edit_platform(platform, "uplink.bandwidth", "10"); }), "10Gbps"));
  EXPECT_TRUE(
      test::contains(test::refusal([&] { edit_platform(platform, "uplink2.latency", "1us"); }),
                     "no 'uplink2' links"));
}

TEST(Tabulate, FindsTheKeyThatChangedNothing) {
  const std::vector<Axis> axes = parse_axes({"matters=1,2", "idle=1,2"});
  std::vector<Finished> points;
  for (const auto& values : combinations(axes)) {
    const stats::Histogram times(std::vector{std::stod(values[0])});
    points.push_back({values, results::Result{.series = {{.launches = {times}}}}});
  }
  EXPECT_THAT(idle_keys(axes, points), ElementsAre("idle"));
}

TEST(Tabulate, KeepsWhatPointsShareAndSaysWhereTheyWarned) {
  const auto point = [](const std::string& slowdown, std::vector<results::Note> notes) {
    return Finished{
        {slowdown},
        results::Result{.provenance = {.settings = {{"same", "1"}, {"slowdown", slowdown}}},
                        .notes = std::move(notes)}};
  };
  const results::Note always{results::Note::Kind::warning, "", "always"};
  const results::Note once{results::Note::Kind::warning, "", "once"};
  const results::Result origin =
      common_origin({point("1", {always}), {{"2"}}, point("4", {always, once})});
  EXPECT_THAT(origin.provenance.settings, ElementsAre(testing::Pair("same", "1")));
  ASSERT_EQ(origin.notes.size(), 2U);
  EXPECT_EQ(origin.notes[0], always);
  EXPECT_EQ(origin.notes[1].text, "once (1 of 2 points, the first at 4)");
}

TEST(Tabulate, WarnsWherePointsRanDifferentAlgorithms) {
  const auto point = [](const std::string& racks, const std::string& algorithm) {
    return Finished{
        {racks},
        results::Result{.series = {{.key = {"collective", "sum"}, .algorithm = algorithm}}}};
  };
  EXPECT_TRUE(common_origin({point("2", "ring"), point("4", "ring")}).notes.empty());
  EXPECT_THAT(
      common_origin({point("2", "ring"), point("4", "tree")}).notes.at(0).text,
      testing::HasSubstr("sum changes its algorithm between points (ring at 2; tree at 4)"));
}

TEST(Tabulate, MarksWhatWasNotCalibrated) {
  const twin::Twin twin{.smallest_size = 8, .largest_size = MiB, .most_ranks = 16};
  EXPECT_EQ(beyond_calibration({.ranks = 16, .bytes = MiB}, twin), "");
  EXPECT_EQ(beyond_calibration({.ranks = 17, .bytes = 2 * MiB}, twin), "size ranks");
}

TEST(SlurmArray, PendingPointsBecomeRanges) {
  EXPECT_EQ(array_ranges({0, 1, 2, 5, 7, 8}), "0-2,5,7-8");
}

}  // namespace
}  // namespace mpitwin::sweep
