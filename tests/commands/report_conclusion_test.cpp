#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "commands/report_pages.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/labels.hpp"
#include "mpitwin/report/figures/series_charts.hpp"

namespace mpitwin::test {
namespace {

using Cells = std::map<std::string, std::string>;

/// Each claim that the CSV bears out is struck from the conclusion; no measure may be left.
class Conclusion : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_SIMGRID(); }

  void TearDown() override {
    std::smatch left;
    EXPECT_FALSE(std::regex_search(text_, left, std::regex("[0-9]( (ns|µs|ms|s|times)\\b|%)")))
        << text_;
  }

  void open(const std::string& kind) {
    const auto& [html, csv, output] = ReportPages::all().at(kind);
    const std::size_t start = html.find("<div class=\"conclusion");
    text_ = html.substr(start, html.find("</div>", start) - start);
    const std::vector<std::string_view> lines = lines_of(csv);
    const std::vector<std::string_view> heading = split(lines.front(), ',');
    for (std::size_t line = 1; line < lines.size(); ++line) {
      Cells& row = rows_.emplace_back();
      for (const std::string_view cell : split(lines[line], ','))
        row.emplace(heading.at(row.size()), cell);
    }
  }

  std::vector<Cells> rows(const Cells& wanted) const {
    std::vector<Cells> found = rows_;
    std::erase_if(found, [&](const Cells& row) { return !std::ranges::includes(row, wanted); });
    return found;
  }

  double number(const Cells& wanted, const std::string& column = "p50") const {
    return std::stod(rows(wanted).at(0).at(column));
  }

  void strike(const std::string& claim) {
    ASSERT_TRUE(contains(text_, claim));
    text_.replace(text_.find(claim), claim.size(), "…");
  }

  static std::string time(double seconds) { return report::value_text(seconds, "s"); }
  static std::string size(const Cells& row) { return format_bytes(std::stoul(row.at("bytes"))); }
  static double p50(const Cells& row) { return std::stod(row.at("p50")); }

 private:
  std::string text_;
  std::vector<Cells> rows_;
};

TEST_F(Conclusion, NamesEveryCollectiveAndTheSlowestFirst) {
  open("collectives");
  const std::vector<Cells> largest = rows({{"metric", "completion_time"}, {"bytes", "262144"}});
  ASSERT_EQ(largest.size(), 8);
  const std::string slowest = std::ranges::max(largest, {}, p50).at("variant");
  for (const Cells& row : largest) {
    const std::string& pattern = row.at("variant");
    strike(fmt::format(
        "<{}>collective ({}, 8 ranks): the median completion time is {} at 8 B and {} at 256 KiB.",
        pattern == slowest ? "p" : "li", pattern,
        time(number({{"metric", "completion_time"}, {"variant", pattern}, {"bytes", "8"}})),
        time(p50(row))));
  }
  strike("(barrier, 8 ranks): the median completion time is " +
         time(number({{"metric", "completion_time"}, {"variant", "barrier"}})));
}

TEST_F(Conclusion, ListsEveryResize) {
  open("elastic");
  const std::vector<Cells> moves = rows({{"metric", "redistribution_time"}});
  ASSERT_EQ(moves.size(), 5);
  for (const Cells& move : moves) {
    const std::string& step = move.at("level");
    const bool grows = step.front() < step.back();
    const std::vector<Cells> paid = rows({{"level", step}, {"metric", "break_even"}});
    const char* const saves = grows ? "time" : "node-seconds";
    strike(fmt::format(
        "from {} ranks by {} takes {}, and redistributing its 16 MiB takes {}; it {}.", step,
        move.at("variant"),
        time(number({{"level", step}, {"metric", grows ? "scale_out_time" : "scale_in_time"}})),
        time(p50(move)),
        paid.empty()
            ? fmt::format("never pays off in {}", saves)
            : fmt::format("pays off in {} after {} iterations", saves, std::ceil(p50(paid[0])))));
  }
  strike("The cost of a spawn is assumed: 50 ms, and 10 ms a process.");
}

TEST_F(Conclusion, GivesEveryImpactWithItsCaveatBesideIt) {
  open("congestion");
  const std::vector<Cells> impacts = rows({{"metric", "impact"}});
  ASSERT_EQ(impacts.size(), 3);
  for (const Cells& row : impacts) {
    strike(fmt::format(
        "{} takes {:.2f} times as long under load ({:.2f} to {:.2f} over 5 launches, whose mean is "
        "{:.2f}), and its p99 {:.2f} times.",
        row.at("variant"), p50(row), std::stod(row.at("min")), std::stod(row.at("max")),
        std::stod(row.at("mean")),
        number({{"metric", "impact_p99"}, {"variant", row.at("variant")}})));
  }
  strike("Note (congestion): this platform has no queues");
}

TEST_F(Conclusion, CallsNoMulticastTheQuickestThatAnotherBeats) {
  open("multicast");
  const auto quickest = [&](const std::string& bytes) {
    return p50(std::ranges::min(rows({{"metric", "completion_time"}, {"bytes", bytes}}), {}, p50));
  };
  const double least = quickest("4194304");
  strike(fmt::format(
      "takes {}, {:.2f} times the link&apos;s bound, and library (MPI_Bcast) takes {:.2f} times",
      time(least), least / number({{"metric", "link_bound"}, {"bytes", "4194304"}}),
      number({{"metric", "completion_time"}, {"variant", "library"}, {"bytes", "4194304"}}) /
          least));
  for (const std::string variant : {"library", "auto"}) {
    const auto lag = [&](const Cells& row) { return p50(row) / quickest(row.at("bytes")); };
    const Cells worst =
        std::ranges::max(rows({{"metric", "completion_time"}, {"variant", variant}}), {}, lag);
    if (lag(worst) < 1.005) continue;
    strike(fmt::format("takes {:.2f} times as long as the quickest: {} at {}", lag(worst),
                       time(p50(worst)), size(worst)));
    strike(fmt::format("takes {}.", time(quickest(worst.at("bytes")))));
  }
}

TEST_F(Conclusion, GivesASoundPairsTimeUnderAFinding) {
  open("many_hosts");
  const Cells large{{"metric", "one_way_time"}, {"bytes", "262144"}};
  const double sound = number(large, "min");
  EXPECT_NEAR(sound / plain_time(256 * KiB), 1, 0.002);
  strike("<p>One fault was found: slow host n7.");
  strike(fmt::format("A sound pair&apos;s one way time is {} at 8 B and {} at 256 KiB.",
                     time(number({{"metric", "one_way_time"}, {"bytes", "8"}}, "min")),
                     time(sound)));
  strike(time(number(large, "max")));
  strike(time(sound));
}

TEST_F(Conclusion, SetsEachPointOfASweepAgainstTheUneditedPlatform) {
  open("sweep");
  const std::vector<Cells> unedited = rows({{"uplink.bandwidth", "1x"}, {"status", "ok"}});
  for (const std::string edit : {"0.5x", "4x"}) {
    const std::vector<Cells> edited = rows({{"uplink.bandwidth", edit}, {"status", "ok"}});
    std::vector<double> factors;
    for (std::size_t i = 0; i < edited.size(); ++i)
      factors.push_back(p50(edited[i]) / p50(unedited.at(i)));
    const auto most = static_cast<std::size_t>(
        std::ranges::max_element(factors, {}, [](double f) { return std::abs(std::log(f)); }) -
        factors.begin());
    strike(fmt::format(
        "<{}>uplink.bandwidth={} ranks=8: collective, {}, 8 ranks, completion_time at {} is {}, "
        "{:.3g} times the {} on the unedited platform. Its 4 series range from {:.3g} to {:.3g} "
        "times.",
        edit == "0.5x" ? "p" : "li", edit, edited[most].at("variant"), size(edited[most]),
        time(p50(edited[most])), factors[most], time(p50(unedited[most])),
        std::ranges::min(factors), std::ranges::max(factors)));
  }
  strike("uplink.bandwidth=1x ranks=99 failed: 99 ranks are too many");
  strike("The sweep is simulated");
}

TEST_F(Conclusion, GivesAReplaysRunTimeAndTheBreakdownThatItPrinted) {
  open("replay");
  const std::string run_time = time(number({{"unit", "s"}}));
  strike(fmt::format("The program takes {} on 4 ranks", run_time));
  strike("the median run time is " + run_time);
  for (const std::string_view line : lines_of(ReportPages::all().at("replay").output)) {
    if (line.ends_with('.')) strike(report::with_micro_signs(std::string(line)));
  }
}

TEST_F(Conclusion, GivesTheLargestGainOfATuning) {
  open("tuning");
  const auto gain = [](const Cells& row) { return std::stod(row.at("gain")); };
  const Cells best = std::ranges::max(rows({{"chosen", "1"}}), {}, gain);
  strike(fmt::format(
      "The rules change {} of 2 cases. The largest gain is {:.2f} times (predicted), for broadcast "
      "of {}",
      rows({{"chosen", "1"}, {"default", "0"}}).size(), gain(best), size(best)));
}

TEST_F(Conclusion, CountsAValidationsSeriesAsItsCsvDoes) {
  open("validation");
  const std::vector<double> ratios = transformed(
      rows({{"judged", "yes"}}), [](const Cells& row) { return std::stod(row.at("p50_ratio")); });
  strike(fmt::format("The twin differs: {} of {} series are off by more than 10%",
                     rows({{"judged", "yes"}, {"verdict", "differs"}}).size(), ratios.size()));
  const std::vector<double> errors =
      transformed(ratios, [](double ratio) { return std::abs(ratio - 1); });
  const std::string summary =
      fmt::format("median error {:.1f}%, worst {:.1f} times too fast", 100 * stats::median(errors),
                  1 / std::ranges::min(ratios));
  strike(fmt::format("Over {} series: {}", ratios.size(), summary));
  strike(fmt::format("Never seen by the twin ({} series, {})", ratios.size(), summary));
  const auto is_near = [](double ratio) { return std::abs(ratio - 1) <= 0.1; };
  strike(fmt::format("{} within 10%.", std::ranges::count_if(ratios, is_near)));
  strike(fmt::format(
      "The p90 is within 10% in {} of {}.",
      std::ranges::count_if(rows({{"judged", "yes"}}), is_near,
                            [](const Cells& row) { return std::stod(row.at("p90_ratio")); }),
      ratios.size()));
}

}  // namespace
}  // namespace mpitwin::test
