#include "mpitwin/analysis/diagnose/tabulated.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <functional>

#include "mpitwin/base/random.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/read.hpp"
#include "support/files.hpp"

namespace mpitwin::diagnose {
namespace {

using Slowdown = std::function<double(int from, int to)>;

/// Three racks of interleaved hosts: 1 us and 10 GB/s within one, and 1.6 us and 9 GB/s between
/// two.
pair_tables::PairTable three_racks(const Slowdown& latency, const Slowdown& bandwidth,
                                   double noise = 0.03, std::uint64_t seed = 1) {
  constexpr int hosts = 18;
  pair_tables::PairTable table;
  Random random(seed);
  const auto jitter = [&] { return 1 + noise * (2 * random.uniform() - 1); };
  for (int from = 0; from < hosts; ++from) {
    table.hosts.push_back(fmt::format("n{}", from));
    for (int to = 0; to < hosts; ++to) {
      if (from == to) continue;
      const bool is_near = from % 3 == to % 3;
      if (latency)
        table.latencies.push_back(
            {from, to, (is_near ? 1e-6 : 1.6e-6) * latency(from, to) * jitter()});
      if (bandwidth)
        table.bandwidths.push_back(
            {from, to, (is_near ? 10e9 : 9e9) / bandwidth(from, to) * jitter()});
    }
  }
  return table;
}

Slowdown of_hosts(const std::vector<int>& slow) {
  return [slow](int from, int to) {
    return std::ranges::count(slow, from) + std::ranges::count(slow, to) > 0 ? 1.5 : 1;
  };
}

std::string headlines(const Diagnosis& diagnosis) {
  std::vector<std::string> all = transformed(diagnosis.findings, headline);
  std::ranges::sort(all);
  return join(all, ", ");
}

TEST(TabulatedDiagnosis, NamesASlowHostByEitherQuantityAndNoOther) {
  for (int host = 0; host < 18; host += 4) {
    const Slowdown slow = of_hosts({host});
    for (const auto& table : {three_racks(slow, {}), three_racks({}, slow),
                              three_racks(of_hosts({}), slow), three_racks(slow, slow)})
      EXPECT_EQ(headlines(diagnose(table)), fmt::format("slow host n{}", host));
  }
  for (const auto& table : {three_racks(of_hosts({4}), {}, 0), three_racks({}, of_hosts({4}), 0)}) {
    const Finding found = diagnose(table).findings.at(0);
    EXPECT_NEAR(found.measured / found.expected, 1.5, table.latencies.empty() ? 0.17 : 1e-6);
    EXPECT_TRUE(test::contains(found.evidence,
                               table.latencies.empty() ? "GB/s instead of" : "us instead of"));
  }
}

TEST(TabulatedDiagnosis, HostsOnEquallyNarrowLinksAreNoRack) {
  EXPECT_EQ(headlines(diagnose(three_racks({}, of_hosts({2, 7})))), "slow host n2, slow host n7");
  EXPECT_EQ(headlines(diagnose(three_racks(of_hosts({2, 5}), {}))), "slow host n2, slow host n5");
}

TEST(TabulatedDiagnosis, OneSlowDirectionCountsAndOneSlowRepeatDoesNot) {
  EXPECT_EQ(headlines(diagnose(three_racks({}, [](int from, int) { return from == 5 ? 2 : 1; }))),
            "slow host n5");
  pair_tables::PairTable table = three_racks(of_hosts({}), {});
  table.latencies.push_back({1, 2, 9e-6});
  EXPECT_EQ(headlines(diagnose(table)), "");
}

TEST(TabulatedDiagnosis, TakesItsNoiseFromLikePairs) {
  for (std::uint64_t seed = 0; seed < 10; ++seed)
    EXPECT_EQ(headlines(diagnose(three_racks(of_hosts({}), of_hosts({}), 0.2, seed))), "") << seed;
  const Diagnosis noisy = diagnose(three_racks({}, of_hosts({}), 0.2));
  EXPECT_TRUE(test::contains(join(noisy.remarks, "\n"), "the noise hides faults below"));
}

TEST(TabulatedDiagnosis, ATopologyNamesTheUplink) {
  const auto racks = topology::parse(
      "SwitchName=a Nodes=n[0,3,6,9,12,15]\nSwitchName=b Nodes=n[1,4,7,10,13,16]\n"
      "SwitchName=c Nodes=n[2,5,8,11,14,17]\nSwitchName=top Switches=a,b,c\n",
      "f");
  const Slowdown leaving_b = [](int from, int to) {
    return (from % 3 == 1) != (to % 3 == 1) ? 2 : 1;
  };
  EXPECT_EQ(headlines(diagnose(three_racks(of_hosts({}), leaving_b), racks)), "slow uplink b");
  EXPECT_EQ(headlines(diagnose(three_racks(of_hosts({}), of_hosts({})), racks)), "");
}

}  // namespace
}  // namespace mpitwin::diagnose
