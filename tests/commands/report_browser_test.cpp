#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "commands/report_pages.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/heat_map.hpp"
#include "mpitwin/report/figures/topology_drawing.hpp"
#include "mpitwin/report/page.hpp"
#include "mpitwin/topology/read.hpp"

namespace mpitwin::test {
namespace {

/// Reads a page as a user would, and leaves in its place what went wrong.
const char* const reader_script = "tests/commands/report_reader.js";

std::string read_in_chromium(const std::string& html) {
  const Scratch scratch;
  const std::string page = scratch.write(
      "page.html", html + "<script>" + read_file(source_path(reader_script)) + "</script>");
  std::vector<std::string> arguments{"chromium",
                                     "--headless",
                                     "--disable-gpu",
                                     "--disable-quic",
                                     "--no-first-run",
                                     "--disable-background-networking",
                                     "--disable-component-update",
                                     "--disable-sync",
                                     "--host-resolver-rules=MAP * ~NOTFOUND",
                                     "--window-size=1200,700",
                                     "--user-data-dir=" + scratch.path("profile"),
                                     "--enable-logging=stderr",
                                     "--virtual-time-budget=5000",
                                     "--dump-dom",
                                     "file://" + page};
  if (geteuid() == 0) arguments.emplace_back("--no-sandbox");
  const process::Captured browser = process::capture({arguments}, 300);
  EXPECT_TRUE(exits(browser, 0));
  EXPECT_FALSE(contains(browser.errors, "CONSOLE"));
  const std::size_t start = browser.output.find("<body>");
  return browser.output.substr(start == std::string::npos ? 0 : start, 4000);
}

/// Figures with such names, sizes and ranges as users may have.
class RandomFigures {
 public:
  report::Figure next() {
    const std::string title = name(0, name_form());
    const int kind = below(8);
    return {title, kind == 0 ? heat_map(title) : kind == 1 ? hierarchy(title) : chart(title)};
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  std::string name_form() {
    constexpr std::array words{"n",    "frontier-compute-",   "WORKER_MM", "allreduce",
                               "-ib0", ".cluster.example.org"};
    std::string form = "{}";
    for (int count = below(7); count > 0; --count)
      form.insert(below(2) == 0 ? 0 : form.size(), words.at(at(below(count_of(words)))));
    return form;
  }
  static std::string name(int number, const std::string& form) {
    return fmt::format(fmt::runtime(form), number);
  }
  std::vector<std::string> names(int count) {
    const std::string form = name_form();
    std::vector<std::string> all(at(count));
    for (int i = 0; i < count; ++i) all[at(i)] = name(i, form);
    return all;
  }

  /// An axis, and `count` ascending values on it.
  std::pair<report::Axis, std::vector<double>> axis(int count) {
    constexpr std::array units{"", "s", "B", "B/s", "%", "x"};
    report::Axis made{names(1)[0], units.at(at(below(count_of(units)))), below(2) == 0};
    const double least = std::pow(10, below(90) / 10.0 - (made.unit == "s" ? 8 : 0));
    const double span = std::pow(10, std::pow(2, below(9) - 6));
    std::vector<double> values(at(count));
    for (int i = 0; i < count; ++i) values[at(i)] = least * std::pow(span, 1.0 * i / count);
    if (below(4) == 0) made.ticks = values;
    if (below(4) == 0) {
      made = {.label = made.label, .categories = names(count)};
      std::iota(values.begin(), values.end(), 0);
    }
    return {made, values};
  }

  std::string chart(const std::string& title) {
    const int count = 1 + below(below(4) == 0 ? 70 : 8);
    const auto [x, xs] = axis(count);
    const auto [y, ys] = axis(count);
    report::Chart made{title, x, y, {}, {{ys[0], "tolerance"}, {ys[0] * 1.01, "bound"}}};
    made.width = below(4) == 0 ? 1140 : 560;
    for (const std::string& line_name : names(1 + below(4))) {
      report::Line line{line_name, {}, static_cast<report::Line::Style>(below(3))};
      for (std::size_t i = 0; i < xs.size(); ++i) line.points.push_back({xs[i], ys[i]});
      made.lines.push_back(line);
    }
    return to_svg(made);
  }

  std::string heat_map(const std::string& title) {
    const int count = 2 + below(below(2) == 0 ? 12 : 600);
    report::HeatMap map(names(count));
    for (int host = 1; host < count; ++host) map.add(0, at(host), 1e-6 * host);
    for (int marks = below(40); marks > 0; --marks) {
      const std::size_t host = at(below(count));
      map.mark_hosts(host, host, "slow");
    }
    return map.to_svg(title);
  }

  std::string hierarchy(const std::string& title) {
    const std::vector<std::string> racks = names(2 + below(6));
    const std::vector<std::string> hosts = names(2 * count_of(racks));
    std::string file = "SwitchName=top Switches=r" + join(racks, ",r") + '\n';
    for (std::size_t i = 0; i < racks.size(); ++i)
      file +=
          fmt::format("SwitchName=r{} Nodes=h{},h{}\n", racks[i], hosts[2 * i], hosts[2 * i + 1]);
    return report::draw_topology(topology::load(scratch_.write("topology.conf", file)), title);
  }

  Scratch scratch_;
  std::mt19937 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

class ReportInBrowser : public testing::Test {
  void SetUp() override {
    REQUIRE_SIMGRID();
    if (!process::find_on_path("chromium")) GTEST_SKIP() << "chromium is not installed";
  }
};

TEST_F(ReportInBrowser, EveryKindOfPageHoversSavesAndAsksTheNetworkForNothing) {
  for (const auto& [kind, page] : ReportPages::all()) {
    const std::string seen = read_in_chromium(page.html);
    EXPECT_TRUE(contains(seen, "<body>faults: none;")) << kind;
    if (kind == "many_hosts") {
      EXPECT_TRUE(contains(seen, "cell: n2 and n7: about 20"));
    }
  }
}

TEST_F(ReportInBrowser, NoTextOverlapsAnotherOrEqualsItsNeighbourInRandomFigures) {
  RandomFigures random;
  report::Section section{"figures"};
  std::generate_n(std::back_inserter(section.figures), 120, [&random] { return random.next(); });
  EXPECT_TRUE(contains(read_in_chromium(report::to_html({.title = "t", .sections = {section}})),
                       "<body>faults: none;"));
}

TEST_F(ReportInBrowser, TheReaderFindsPlantedFaults) {
  const std::string svg = R"(<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40">)"
                          R"(<text x="5" y="20">one</text><text x="9" y="24">two</text>)"
                          R"(<text x="70" y="20">too long</text></svg>)";
  const std::string seen = read_in_chromium(
      report::to_html({.title = "t", .sections = {{.title = "s", .figures = {{"f", svg}}}}}));
  EXPECT_TRUE(contains(seen, "one overlaps two"));
  EXPECT_TRUE(contains(seen, "too long is cut off"));
}

int occurrences(std::string_view text, std::string_view part) {
  int count = 0;
  for (auto next = text.find(part); next != text.npos; next = text.find(part, next + 1)) ++count;
  return count;
}

TEST(SavedFigures, RenderWithLibrsvg) {
  REQUIRE_SIMGRID();
  if (!process::find_on_path("rsvg-convert")) GTEST_SKIP() << "rsvg-convert is not installed";
  const Scratch scratch;
  for (const auto& [kind, page] : ReportPages::all()) {
    const std::size_t start = page.html.find("<svg");
    const std::string svg = page.html.substr(start, page.html.find("</svg>") + 6 - start);
    const auto drawn =
        process::capture({{"rsvg-convert", "--format=svg", scratch.write("figure.svg", svg)}}, 60);
    ASSERT_TRUE(exits(drawn, 0)) << kind;
    EXPECT_EQ(drawn.errors, "");
    // It turns each text into a path.
    EXPECT_GE(occurrences(drawn.output, "<path"),
              occurrences(svg, "<text") + occurrences(svg, "fill=\"none\""));
    EXPECT_EQ(drawn.output.find("<image") == std::string::npos, kind != "many_hosts");
  }
}

}  // namespace
}  // namespace mpitwin::test
