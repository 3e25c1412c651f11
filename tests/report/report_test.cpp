#include "mpitwin/report/report.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <limits>

#include "mpitwin/base/index.hpp"
#include "mpitwin/report/figures/chart.hpp"
#include "mpitwin/report/figures/heat_map.hpp"
#include "mpitwin/report/figures/png.hpp"
#include "mpitwin/report/figures/scale.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sweep.hpp"
#include "mpitwin/results/json.hpp"
#include "support/files.hpp"

namespace mpitwin::report {
namespace {

using test::contains;

const std::string hostile = "</svg><script>alert(\"x\")</script>{{title}}&";

results::Series series_of(const results::Key& key, const std::vector<double>& launch_values,
                          const std::string& unit = "s") {
  results::Series series{key, unit};
  for (const double value : launch_values) {
    stats::Histogram& launch = series.launches.emplace_back();
    for (const double factor : {0.9, 1.0, 1.1}) launch.add(factor * value, 10);
  }
  return series;
}

std::string page_of(std::vector<results::Series> series, std::vector<results::Table> tables = {}) {
  return to_html({.results = {{"r", {.series = std::move(series), .tables = std::move(tables)}}}});
}

std::vector<std::string> tick_labels(const Axis& axis, const std::vector<double>& values) {
  std::vector<std::string> labels;
  for (const double tick : Scale(axis, values, 0, 400).ticks(80, [](double) { return 40; }))
    labels.push_back(label_on(axis, tick));
  return labels;
}

TEST(Scale, TicksAreRoundAndCarryUnits) {
  using Labels = std::vector<std::string>;
  EXPECT_EQ(tick_labels(size_axis(), {1, 1 << 20}),
            (Labels{"1 B", "32 B", "1 KiB", "32 KiB", "1 MiB"}));
  EXPECT_EQ(tick_labels({"", "s", true}, {1e-6, 1e-3}),
            (Labels{"1 µs", "10 µs", "100 µs", "1 ms"}));
  EXPECT_EQ(tick_labels({"", "%"}, {-0.1, 0.2}), (Labels{"-10%", "0%", "10%", "20%"}));
  EXPECT_EQ(tick_labels({"", "s"}, {-2e-3, 2e-3}),
            (Labels{"-2 ms", "-1 ms", "0 s", "1 ms", "2 ms"}));
  EXPECT_EQ(tick_labels({"", "B"}, {0, 3e6}), (Labels{"0 B", "1 MiB", "2 MiB"}));
}

TEST(Chart, DrawsNoNumberThatIsNone) {
  const double infinity = std::numeric_limits<double>::infinity();
  for (const bool logarithmic : {false, true}) {
    for (const std::vector<Point>& points : std::vector<std::vector<Point>>{
             {},
             {{0, 0}},
             {{1, 5}, {1, 5}},
             {{1, 1, 0, 2}, {2, infinity}, {3, infinity - infinity}, {1e300, 1e-300}}}) {
      const std::string svg =
          to_svg({"t", {"x", "B", logarithmic}, {"y", "s", logarithmic}, {{"a", points}}});
      EXPECT_FALSE(contains(svg, "nan"));
      EXPECT_FALSE(contains(svg, "inf"));
    }
  }
}

TEST(Chart, APointShowsItsValuesOnHover) {
  const std::string svg =
      to_svg({"t", size_axis(), {"y", "s"}, {{"ring", {{1024, 2e-6, 1e-6, 3e-6}}}}});
  EXPECT_TRUE(contains(svg, "<title>ring, 1 KiB: 2 µs (1 µs to 3 µs)</title>"));
}

TEST(Chart, SaysWhatALogarithmicAxisHides) {
  EXPECT_TRUE(
      contains(to_svg({"t", size_axis(), {"y", "s", true}, {{"a", {{0, 1}, {8, 0}, {16, 1}}}}}),
               "cannot show: 2"));
}

TEST(Page, BadNewsComesFirst) {
  Page page;
  page.conclude("sound", Page::Tone::good);
  page.conclude("faulty", Page::Tone::bad);
  page.conclude("worse", Page::Tone::bad);
  EXPECT_EQ(page.headline, "faulty");
  EXPECT_EQ(page.conclusions, (std::vector<std::string>{"sound", "worse"}));
}

TEST(Page, GivesTheWorstCasesFirstAndSaysHowManyItLeavesOut) {
  std::vector<Page::Case> cases(20);
  for (int i = 0; i < 20; ++i) cases[at(i)] = {1.0 * i, fmt::format("case {}", i)};
  Page page;
  page.conclude_worst_first(cases, "cases");
  EXPECT_EQ(page.headline, "case 19");
  ASSERT_EQ(page.conclusions.size(), 12);
  EXPECT_EQ(page.conclusions[10], "case 8");
  EXPECT_TRUE(contains(page.conclusions[11], "the worst 12 of 20 cases"));
}

TEST(Page, SpellsAMicrosecondOneWayButQuotesUsersAsTheyTyped) {
  const std::string page = to_html(
      {.results = {{"r", {.failure = "after 3 us, 2 users left", .scenario = "pause = '5 us'"}}}});
  EXPECT_TRUE(contains(page, "after 3 µs, 2 users left"));
  EXPECT_TRUE(contains(page, "5 us"));
  EXPECT_EQ(value_text(11184808, "B"), "10.7 MiB");
}

TEST(Chart, AHistogramsBarsAddUpAndATailStartsAtAll) {
  const std::vector<NamedSamples> both{{"a", series_of({}, {1e-6}).merged()},
                                       {"b", series_of({}, {5e-5}).merged()}};
  for (const Line& line : histogram_chart("t", {}, both).lines) {
    double share = 0;
    for (const Point& point : line.points) share += point.y;
    EXPECT_NEAR(share, 1, 1e-9);
  }
  const Line tail = tail_chart("t", {}, both).lines[0];
  EXPECT_EQ(tail.points[0].y, 1);
  EXPECT_NEAR(tail.points[2].y, 1.0 / 3, 1e-9);
}

TEST(HeatMap, OneSlowPairAmongAThousandHostsStaysVisible) {
  std::vector<std::string> hosts(1024);
  for (std::size_t i = 0; i < hosts.size(); ++i) hosts[i] = fmt::format("node-{}", i);
  HeatMap map(hosts);
  map.add(700, 3, 77e-6);
  for (std::size_t a = 0; a < hosts.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) map.add(a, b, 1e-6);
  }
  const std::string svg = map.to_svg("t");
  EXPECT_TRUE(contains(svg, ">77 µs<"));
  EXPECT_LT(svg.size(), 250'000);
}

TEST(Png, HoldsItsPaletteAndEndsAsTheStandardSays) {
  const std::string png = square_png(2, std::string{0, 1, 1, 0}, {{1, 2, 3}, {4, 5, 6}});
  EXPECT_TRUE(contains(png, "PLTE\x01\x02\x03\x04\x05\x06"));
  EXPECT_TRUE(png.ends_with("IEND\xAE\x42\x60\x82"));
  EXPECT_EQ(base64("fooba") + base64("f"), "Zm9vYmE=Zg==");
}

TEST(Report, UsersTextStaysText) {
  const results::Result result{
      .failure = hostile,
      .provenance = {.backend = "mpi",
                     .command = {hostile},
                     .hosts = {hostile},
                     .settings = {{hostile, hostile}}},
      .scenario = hostile,
      .series = {series_of({hostile, hostile, hostile, 2, 8, hostile}, {1}, hostile),
                 series_of({hostile, hostile, hostile, 2, 16, hostile}, {1}, hostile)},
      .notes = {{results::Note::Kind::warning, hostile, hostile}}};
  HeatMap small({hostile, "b"});
  small.add(0, 1, 1);
  small.mark_pair(0, 1, hostile);
  for (const std::string& page :
       {to_html({.title = hostile, .results = {{hostile, result}}}),
        to_html({.comparison = compare::compare(result, result)}), small.to_svg(hostile),
        HeatMap(std::vector(40, hostile)).to_svg("t")}) {
    EXPECT_FALSE(contains(page, "<script>alert"));
    EXPECT_FALSE(contains(page, "alert(\""));
    EXPECT_TRUE(contains(page, "{{title}}"));
  }
}

TEST(Report, AWarningIsConcludedOnce) {
  const results::Result result{
      .provenance = {.backend = "mpi"},
      .series = {series_of({"ping_pong", "", "", 2, 8, "one_way_time"}, {1})},
      .notes = {{results::Note::Kind::warning, "", "too hot"}}};
  const std::string page =
      to_html({.comparison = compare::compare(result, result), .sources = {{"fit", result}}});
  EXPECT_TRUE(contains(page, "<li>Warning: too hot"));
  EXPECT_FALSE(contains(page, "Warning (fit)"));
  EXPECT_TRUE(
      contains(to_html({.results = {{"r", {.failure = "x"}}}, .sources = {{"fit", result}}}),
               "<li>Warning (fit): too hot"));
}

TEST(Report, NamesTheMulticastCrossover) {
  const auto time = [](const std::string& variant, Bytes bytes, double seconds) {
    return series_of(
        {"multicast", variant, "", 8, bytes, variant.empty() ? "link_bound" : "completion_time"},
        {seconds});
  };
  const std::string page =
      page_of({time("library", 8, 1), time("ring", 8, 2), time("auto", 8, 0.9),
               time("library", MiB, 60), time("ring", MiB, 12), time("", MiB, 10)});
  EXPECT_TRUE(contains(page, "auto from 8 B, then ring from 1 MiB"));
  EXPECT_TRUE(contains(page, "At no size is auto beaten."));
  EXPECT_TRUE(contains(page, "1.20 times the link"));
  EXPECT_TRUE(contains(page, "library (MPI_Bcast) takes 5.00 times as long"));
}

TEST(Report, GivesTheWorstCongestionImpactWithItsInterval) {
  const std::string page =
      page_of({series_of({"congestion", "allreduce", "", 8, 8, "impact"}, {1.5}, "1"),
               series_of({"congestion", "ring_latency", "", 8, 8, "impact"}, {3, 4, 6}, "1")});
  EXPECT_TRUE(contains(page,
                       "<p>Congestion: ring_latency takes 4.00 times as long under load (2.70 to "
                       "6.60 over 3 launches, whose mean is 4.33)"));
  EXPECT_TRUE(contains(page, "<li>Congestion: allreduce takes 1.50 times"));
}

TEST(Report, DrawsEachPhaseOfAResize) {
  const results::Table timeline{
      "elastic",
      "timeline",
      0,
      {{"start", {0, 2}}, {"duration", {2, 0.5}}, {"ranks", {2, 5}}, {"hosts", {2, 5}}},
      {{"phase", {"iterate", "scale_out"}}}};
  EXPECT_TRUE(contains(page_of({}, {timeline}), "growing, 2 s: 5; lasts 500 ms, on 5 hosts"));
}

const std::string sweep_heading =
    "set_ranks,placement,status,beyond_calibration,kernel,variant,level,ranks,bytes,metric,unit,"
    "p50,p50_low,p50_high\r\n";

TEST(SweepCharts, ALineFollowsItsSeriesAsTheRanksChange) {
  const test::Scratch scratch;
  scratch.write("sweep.csv",
                sweep_heading +
                    "64,block,ok,ranks,collective,ring,,64,8,completion_time,s,4e-6,3e-6,5e-6\r\n"
                    "4,block,ok,,collective,ring,,4,8,completion_time,s,1e-6,,\r\n"
                    "4,block,ok,,collective,ring,,4,1024,completion_time,s,2e-6,,\r\n"
                    "4,\"a,\"\"b\",ok,,collective,ring,,4,8,completion_time,s,3e-6,,\r\n"
                    "64,random,failed,,,,,,,,,,,\r\n");
  const std::vector<NamedChart> charts = sweep_charts(scratch.path());
  ASSERT_EQ(charts.size(), 2);
  EXPECT_EQ(charts[0].file_stem, "collective_completion_time_8_B");
  const std::vector<Line>& lines = charts[0].chart.lines;
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines[1].name, "ring, placement a,\"b");
  ASSERT_EQ(lines[0].points.size(), 2);
  EXPECT_TRUE(lines[0].points[1].x == 64 && lines[0].points[1].marked &&
              lines[0].points[1].high == 5e-6);
  const std::string page = to_html({.sweeps = {scratch.path("sweep.csv")}});
  EXPECT_TRUE(contains(page, "ranks=4 placement=block: collective, ring, 4 ranks"));
  EXPECT_TRUE(contains(page, "is 1 µs, 0.25 times the 4 µs at ranks=64 placement=block."));
  EXPECT_TRUE(contains(page, "ranks=64 placement=random failed"));
  EXPECT_FALSE(contains(page, "set_ranks"));
}

TEST(SweepCharts, NoLineJoinsTwoAlgorithms) {
  const test::Scratch scratch;
  scratch.write("sweep.csv",
                "racks,status,beyond_calibration,kernel,variant,level,ranks,bytes,metric,unit,p50,"
                "p50_low,p50_high,algorithm,links,basis,expected_error\n"
                "1,ok,,collective,sum,,4,8,time,s,1,,,ring,,interpolated,\n"
                "2,ok,,collective,sum,,8,8,time,s,2,,,ring,,assumed,\n"
                "3,ok,,collective,sum,,12,8,time,s,36,,,linear,,assumed,\n");
  const Chart chart = sweep_charts(scratch.path()).at(0).chart;
  ASSERT_EQ(chart.lines.size(), 2);
  EXPECT_EQ(chart.lines[1].name, "sum, algorithm linear");
  EXPECT_FALSE(chart.lines[0].points.at(0).marked);
  EXPECT_TRUE(chart.lines[0].points.at(1).marked);
  EXPECT_EQ(chart.marked_means, "assumed");
  const std::string page = to_html({.sweeps = {scratch.path()}});
  EXPECT_TRUE(contains(page, "36 times the 1 s at racks=1. The algorithm changed too"));
  EXPECT_TRUE(contains(page, "different algorithms for sum"));
}

TEST(Report, RingsWhatATwinAssumed) {
  results::Result result = results::load(test::source_path("tests/samples/result_v2.json"));
  const auto page = [&result] { return to_html({.results = {{"r.json", result}}}); };
  EXPECT_TRUE(contains(page(), "extrapolated or assumed"));
  EXPECT_TRUE(contains(page(), "assumed (algorithm), expected error 25%"));
  result.series.at(0).grounds = results::Grounds{};
  EXPECT_FALSE(contains(page(), "extrapolated or assumed"));
}

TEST(SweepCharts, NamesAreDrawnAsTyped) {
  const test::Scratch scratch;
  scratch.write("sweep.csv", "Rack-A." + sweep_heading + "1,'=b,ok,,collective,,,4,8,time,s,1,,");
  const Chart chart = sweep_charts(scratch.path()).at(0).chart;
  EXPECT_EQ(chart.x.label, "Rack-A.set_ranks");
  EXPECT_EQ(chart.lines.at(0).name, "placement =b");
}

TEST(SweepCharts, ABadRowIsRefusedWithItsLine) {
  const test::Scratch scratch;
  for (const std::string row : {"4,block,ok,,collective", "Total,,,,,,,,,,,1,,",
                                "4,block,ok,,collective,ring,,four,8,time,s,1,,",
                                "4,block,ok,,collective,ring,,4,8,time,s,fast,,"}) {
    const std::string path = scratch.write("sweep.csv", sweep_heading + row);
    EXPECT_TRUE(contains(test::refusal([&] { sweep_charts(path); }), "sweep.csv:2:"));
  }
}

}  // namespace
}  // namespace mpitwin::report
