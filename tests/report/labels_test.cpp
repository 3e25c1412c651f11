#include "mpitwin/report/figures/labels.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/heat_map.hpp"
#include "support/files.hpp"

namespace mpitwin::report {
namespace {

/// Long names of few words, which share much.
rc::Gen<std::string> similar_name() {
  const auto word = rc::gen::element<std::string>("frontier-compute-", "0", "1", "17", "…", " #1",
                                                  "节点", "WWWWWWWWWWWW", ".cluster.example.org");
  return rc::gen::map(rc::gen::container<std::vector<std::string>>(word),
                      [](const auto& words) { return join(words, ""); });
}

TEST(Labels, DifferentNamesStayDifferentAndFit) {
  EXPECT_TRUE(rc::check([] {
    const auto names =
        *rc::gen::scale(0.3, rc::gen::container<std::vector<std::string>>(similar_name()));
    const double pixels = *rc::gen::inRange(60, 300);
    const std::vector<std::string> labels = told_apart(names, pixels);
    RC_ASSERT(std::set(labels.begin(), labels.end()).size() ==
              std::set(names.begin(), names.end()).size());
    RC_ASSERT(widest(labels) <= pixels + 1e-6);
    for (const std::string& label : labels) RC_ASSERT(only_utf8(label) == label);
  }));
}

TEST(Labels, NamesThatPartInTheMiddleShowWhere) {
  const std::string start = "the-great-machine-of-the-institute-";
  const std::string end = ".cluster.computing-centre.example.org";
  const auto labels = told_apart({start + "n17" + end, start + "n18" + end, "login"}, 150);
  EXPECT_TRUE(labels[0].starts_with("…n17."));
  EXPECT_TRUE(labels[1].starts_with("…n18."));
  EXPECT_EQ(labels[2], "login");
}

TEST(Labels, WrappingLosesNothing) {
  EXPECT_TRUE(rc::check([] {
    const std::string text = *similar_name();
    const std::vector<std::string> lines = wrapped(text, 100);
    RC_ASSERT(join(lines, "") == text);
    RC_ASSERT(widest(lines) <= 100 + 1e-6);
  }));
}

TEST(HeatMap, EveryFramedHostCarriesItsWholeName) {
  for (const std::size_t count : {64U, 1000U}) {
    std::vector<std::string> hosts(count);
    for (std::size_t i = 0; i < count; ++i) hosts[i] = fmt::format("frontier-compute-{}", i);
    HeatMap map(hosts);
    for (std::size_t host = 5; host < 45; ++host) map.mark_hosts(host, host, "slow");
    map.mark_pair(1, count - 1, "slow");
    const std::string svg = map.to_svg("t");
    for (std::size_t host = 5; host < 45; ++host)
      EXPECT_TRUE(test::contains(svg, ">" + hosts[host] + "</text>"));
    EXPECT_TRUE(test::contains(svg, ">" + hosts.back() + "</text>"));
  }
}

}  // namespace
}  // namespace mpitwin::report
