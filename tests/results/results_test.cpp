#include <cmath>

#include "mpitwin/base/files.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/results/stream.hpp"
#include "mpitwin/results/summary.hpp"
#include "support/files.hpp"

namespace mpitwin::results {
namespace {

using test::contains;

std::string version_1() { return read_file(test::source_path("tests/samples/result_v1.json")); }

std::string refusal_with(const std::string& old, const std::string& replacement) {
  std::string text = version_1();
  text.replace(text.find(old), old.size(), replacement);
  return test::refusal([&] { from_json(text, "r.json"); });
}

TEST(StoredResult, Version1OpensWhole) {
  const Result result = from_json(version_1(), "r.json");
  EXPECT_EQ(to_csv(summary_rows(result)),
            "kernel,variant,level,ranks,bytes,metric,unit,count,min,p50,p90,p99,max,mean,launches,"
            "p50_low,p50_high,basis,expected_error\n"
            "ping_pong,,off_node,2,8,one_way_time,s,5,2e-06,2e-06,3.6e-06,3.96e-06,4e-06,2.6e-06,2,"
            "2e-06,3e-06,,\n");
  EXPECT_EQ(result.provenance.settings.at("network/model"), "CM02");
  EXPECT_TRUE(std::isnan(result.tables.at(0).number_column("rank").at(1)));
  EXPECT_EQ(result.tables.at(0).launch, 1);
  EXPECT_EQ(result.notes.at(0).kind, Note::Kind::not_applicable);
  EXPECT_EQ(to_json(from_json(to_json(result), "again")), to_json(result));
}

TEST(StoredResult, Version2KeepsItsBasisInItself) {
  const Result result = load(test::source_path("tests/samples/result_v2.json"));
  const Series& series = result.series.at(0);
  EXPECT_EQ(series.grounds, (Grounds{Basis::assumed, "algorithm", 0.25}));
  EXPECT_EQ(series.loop, "osu");
  EXPECT_TRUE(to_csv({summary_row(series)}).ends_with(",assumed,0.25\n"));
  EXPECT_TRUE(contains(summary_text(result), "binomial"));
  EXPECT_TRUE(contains(summary_text(result), "assumed (algorithm), expected error 25%"));
  EXPECT_EQ(to_json(from_json(to_json(result), "again")), to_json(result));
}

TEST(StoredResult, DamageAndNewerVersionsAreNamed) {
  EXPECT_TRUE(contains(refusal_with("\"version\":1", "\"version\":99"), "newer mpitwin"));
  EXPECT_TRUE(contains(refusal_with("\"ranks\":2", "\"ranks\":-2"), "corrupt"));
  EXPECT_TRUE(contains(refusal_with("[660,3,6e-6]", "[660,3,6]"), "corrupt"));
  EXPECT_TRUE(contains(refusal_with("[0,null]", "[0]"), "differ in length"));
  const std::string whole = version_1();
  for (std::size_t length = 1; length < whole.size() - 1; length += 37) {
    EXPECT_TRUE(contains(test::refusal([&] { from_json(whole.substr(0, length), "r.json"); }),
                         "r.json: is cut off"));
  }
}

TEST(Result, LaunchesStayApart) {
  Result result = from_json(version_1(), "r.json");
  add_launch(result, result);
  EXPECT_EQ(result.series.at(0).launches.size(), 4U);
  EXPECT_EQ(result.tables.at(1).launch, 3);
  EXPECT_EQ(result.notes.size(), 1U);
}

TEST(Result, APartialOneNeverReplacesAnEarlierFile) {
  const test::Scratch scratch;
  EXPECT_EQ(partial_path(scratch.path("r.json")), scratch.path("r.json"));
  EXPECT_EQ(partial_path(scratch.write("r.json", "earlier")), scratch.path("r.partial.json"));
}

TEST(Stream, ASeriesThatComesTwiceIsPooledWithAWarning) {
  const auto part = [](Bytes bytes, double time) {
    return Result{
        .series = {{.key = {.bytes = bytes}, .launches = {stats::Histogram(std::vector{time})}}}};
  };
  stream::Assembly launch;
  launch.add(part(8, 1));
  launch.add(part(16, 2));
  EXPECT_TRUE(launch.result().notes.empty());
  launch.add(part(16, 4));

  const Result& result = launch.result();
  ASSERT_EQ(result.series.size(), 2U);
  EXPECT_EQ(result.series[0].merged().mean(), 1);
  EXPECT_EQ(result.series[1].merged().mean(), 3);
  EXPECT_EQ(result.series[1].launches.size(), 1U);
  EXPECT_EQ(result.notes.size(), 1U);
}

}  // namespace
}  // namespace mpitwin::results
