// Plans that are played, and links that are shared quickly, held against SimGrid's every message.
#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "mpitwin/base/random.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/write.hpp"
#include "mpitwin/twin/twin.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

/// Sixteen hosts or more, of a shape and with values that follow from the seed.
class RandomCluster {
 public:
  struct Terms {
    bool is_twin = true;
    bool noise = false;
    bool queues = false;
    double burst = 0;
  };

  RandomCluster(int seed, const Terms& terms) : random_(at(seed)) {
    const topology::Hardware hardware{.link = {around(5e9), around(1e-6)}};
    const topology::LinkValues link = hardware.link;
    const std::array platforms{
        topology::flat(24, hardware),
        topology::racks(4, 6, hardware, {around(link.bandwidth), around(1e-6)}),
        topology::fat_tree({{6, 1}, {4, 2}}, hardware), topology::torus({4, 3, 2}, hardware),
        topology::dragonfly({2, 2, 3, 2}, hardware)};
    platform_ = platforms.at(at(seed) % platforms.size());
    twin_.burst = terms.burst;
    if (terms.queues) twin_.queues = {.drain_time = 5e-5, .flow_bytes = 65536};
    if (terms.is_twin) plant_twin(link, terms.noise);
    twin::write_twin(twin_, platform_);
    path_ = scratch_.write("cluster.xml", topology::to_simgrid_xml(platform_));
  }

  /// The top of a scenario.
  std::string job(int most_ranks_per_host) {
    const std::array placements{"block", "interleaved", "random"};
    const int each = 1 + static_cast<int>(random_.below(at(most_ranks_per_host)));
    return fmt::format("platform = '{}'\nranks = {}\nranks_per_host = {}\nplacement = '{}'\n",
                       path_, 7 + random_.below(18), each, placements.at(random_.below(3)));
  }
  const std::string& path() const { return path_; }

 private:
  double around(double value) { return value * std::exp(random_.uniform() - 0.5); }

  twin::Level level(const std::string& name, twin::RouteValues route, bool noise) {
    twin::Level made{.name = name, .reference = route, .sizes = {0, GiB}};
    const double send = around(0.15 * route.latency);
    const double receive = around(0.2 * route.latency);
    const double crossing = name == "on_node" ? 0 : around(0.05 * route.latency);
    for (const double bytes : {0, 65535, 65536, 1 << 20}) {
      const double transfer = bytes / route.bandwidth;
      const double buffered = bytes < 65536 ? 1 : 0;
      made.costs.push_back({bytes, route.latency + transfer, buffered * send, 0.9 * send,
                            buffered * receive, transfer, crossing + 0.03 * transfer});
    }
    if (!noise) return made;
    twin::NoiseBand& band = made.noise.emplace_back(twin::NoiseBand{.bytes = 1024});
    for (std::size_t i = 0; i < band.ratios.size(); ++i)
      band.ratios.at(i) = 1 - 0.08 * std::log(2 * (1.001 - band.probabilities.at(i)));
    band.of_host.assign(band.ratios.size(), 0.3);
    return made;
  }

  void plant_twin(topology::LinkValues link, bool noise) {
    const topology::LinkValues loopback = topology::assumed_loopback;
    twin_.levels = {level("switch", {2 * link.latency, link.bandwidth}, noise),
                    level("on_node", {loopback.latency, loopback.bandwidth}, noise)};
    twin_.largest_size = GiB;
    twin_.node = {.memory_bandwidth = around(30e9), .reduce_time = around(1e-10)};
    platform_.config["smpi/async-small-thresh"] = random_.below(2) == 0 ? "65536" : "4096";
    for (std::size_t i = 0; i <= static_cast<std::size_t>(twin::Collective::scatter); ++i) {
      const auto collective = static_cast<twin::Collective>(i);
      const std::vector<twin::Algorithm> known = algorithms_of(collective);
      const twin::Choice choice{known[random_.below(known.size())], random_.below(2) == 0};
      const twin::Stretch stretch = random_.below(3) == 0 ? twin::Stretch{2, 0.7} : twin::Stretch{};
      twin_.collectives[collective] = {twin::Measure::message, 4, 4, {{1, choice, stretch}}};
    }
  }

  Random random_;
  topology::Topology platform_;
  twin::Twin twin_;
  Scratch scratch_;
  std::string path_;
};

class PlayedPlans : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_SIMGRID(); }

  static constexpr const char* all_patterns =
      "[[kernel]]\nname = 'collective'\nsizes = [64, '16KiB', '256KiB']\nrepetitions = 1\n"
      "patterns = ['broadcast', 'reduce', 'allreduce', 'allgather', 'alltoall', 'barrier', "
      "'gather', 'scatter', 'reduce_scatter', 'binomial_broadcast', 'binary_broadcast', "
      "'linear_alltoall', 'dissemination', 'ring']\n";

  /// Notes by how much each time under `quick` departs from that under `exact`.
  void compare(const std::string& scenario, const char* quick = "method = 'plans'",
               const char* exact = "method = 'messages'", double probability = 0.5) {
    const results::Result ours = run_scenario(scenario + quick);
    const results::Result simgrids = run_scenario(scenario + exact);
    ASSERT_EQ(ours.series.size(), simgrids.series.size());
    for (const results::Series& series : simgrids.series) {
      const results::Series* const own = ours.find(series.key);
      ASSERT_NE(own, nullptr) << describe(series.key);
      EXPECT_EQ(own->algorithm, series.algorithm);
      const double truth = series.merged().quantile(probability);
      if (series.unit != "s" || truth == 0) continue;
      errors_.emplace(std::abs(own->merged().quantile(probability) / truth - 1),
                      fmt::format("{} {}\n{}", describe(series.key), series.algorithm,
                                  scenario.substr(0, scenario.find("[["))));
    }
  }

  /// All but one in a hundred are `within`. Where events of one instant compete, SimGrid's order of
  /// them is an accident, and its own time may move by `most` from one seed to the next.
  void expect_errors(double within, double most) {
    ASSERT_FALSE(errors_.empty());
    const auto beyond = std::distance(errors_.upper_bound(within), errors_.end());
    fmt::print("{} times, {} off by over {:g}%, the worst by {:.2f}%\n", errors_.size(), beyond,
               100 * within, 100 * errors_.rbegin()->first);
    const bool are_few = beyond <= (count_of(errors_) + 99) / 100;
    for (auto error = errors_.upper_bound(are_few ? most : within); error != errors_.end(); ++error)
      ADD_FAILURE() << 100 * error->first << "% off: " << error->second;
    errors_.clear();
  }
  void expect_within(double most) { expect_errors(most, most); }

  static bool has_note(const results::Result& result, const std::string& text) {
    return std::ranges::any_of(result.notes, [&text](const results::Note& note) {
      return note.text.find(text) != std::string::npos;
    });
  }

  /// More with MPITWIN_TRIALS, for docs/performance.md.
  static int trials(int usual) {
    const std::string wanted = environment_value("MPITWIN_TRIALS");
    return wanted.empty() ? usual : std::stoi(wanted);
  }

  std::multimap<double, std::string> errors_;
  Scratch scratch_;
};

TEST_F(PlayedPlans, CollectivesTakeSimGridsTimesOnPlainPlatforms) {
  for (int seed = 0; seed < trials(5); ++seed) {
    RandomCluster cluster(seed, {.is_twin = false});
    compare(cluster.job(3) + all_patterns);
  }
  expect_within(0.01);
}

TEST_F(PlayedPlans, CollectivesTakeSimGridsTimesOnTwins) {
  for (int seed = 0; seed < trials(5); ++seed) {
    RandomCluster cluster(seed, {});
    compare(cluster.job(1) + all_patterns);
  }
  expect_within(0.01);
}

TEST_F(PlayedPlans, CollectivesTakeSimGridsTimesOnFullNodes) {
  for (int seed = 0; seed < trials(5); ++seed) {
    RandomCluster cluster(100 + seed, {});
    compare(cluster.job(8) + all_patterns);
  }
  expect_errors(0.01, 0.05);
}

TEST_F(PlayedPlans, CollectivesTakeSimGridsTimesInQueues) {
  for (int seed = 0; seed < trials(5); ++seed) {
    RandomCluster cluster(200 + seed, {.queues = true});
    compare(cluster.job(1) + all_patterns);
  }
  expect_errors(0.01, 0.05);
}

TEST_F(PlayedPlans, MulticastsTakeSimGridsTimes) {
  for (int seed = 0; seed < trials(5); ++seed) {
    RandomCluster cluster(300 + seed, {.is_twin = seed % 3 > 0});
    compare(cluster.job(2) +
            fmt::format("[[fault]]\nhost = 'node-1'\n[[kernel]]\nname = 'multicast'\nsizes = [8, "
                        "'8KiB', '256KiB']\nrepetitions = 1\nroot = 3\n{}",
                        seed % 2 == 0 ? "members = 6\n" : ""));
  }
  expect_within(0.01);
}

TEST_F(PlayedPlans, ABenchmarksLoopAndTokenBucketsAgree) {
  const char* const kernel =
      "[[kernel]]\nname = 'collective'\npatterns = ['broadcast', 'allreduce', 'dissemination']\n"
      "sizes = [64, '32KiB']\nrepetitions = 10\n";
  for (int seed = 0; seed < trials(2); ++seed) {
    RandomCluster looping(400 + seed, {});
    compare(looping.job(1) + kernel + "loop = 'osu'\n");
    RandomCluster shaped(400 + seed, {.burst = 16384});
    compare(shaped.job(1) + kernel);
  }
  expect_errors(0.01, 0.05);
}

TEST_F(PlayedPlans, NoiseGivesTheSameMedianAndTail) {
  for (const auto& [probability, most] : {std::pair{0.5, 0.02}, {0.99, 0.1}}) {
    for (int seed = 0; seed < trials(2); ++seed) {
      RandomCluster cluster(500 + seed, {.noise = true});
      compare(cluster.job(2) +
                  "[[kernel]]\nname = 'collective'\nsizes = [1024]\nrepetitions = 500\n"
                  "patterns = ['allreduce', 'binomial_broadcast', 'dissemination']\n",
              "method = 'plans'", "method = 'messages'", probability);
    }
    expect_within(most);
  }
}

TEST_F(PlayedPlans, QuickSharingTakesSimGridsTimes) {
  for (int seed = 0; seed < trials(3); ++seed) {
    RandomCluster cluster(601 + seed, {.is_twin = seed > 0, .queues = seed == 2});
    compare(fmt::format("platform = '{}'\n[[kernel]]\nname = 'pair_latency'\nrounds = 6\n"
                        "recheck = 0\ncheck_size = 0\n",
                        cluster.path()),
            "sharing = 'quick'", "sharing = 'exact'");
    compare(fmt::format("platform = '{}'\n[[kernel]]\nname = 'congestion'\nmode = 'isolated'\n"
                        "rings = 2\nrepetitions = 2\nsamples = 1\n",
                        cluster.path()),
            "sharing = 'quick'", "sharing = 'exact'");
  }
  expect_errors(0.01, 0.05);
}

TEST_F(PlayedPlans, ASampleStandsForTheWholeAndSaysSo) {
  for (const bool noise : {false, true}) {
    RandomCluster cluster(1, {.noise = noise});
    const std::string scenario = fmt::format(
        "platform = '{}'\nranks_per_host = 16\n[[kernel]]\nname = 'collective'\nrepetitions = 1\n"
        "patterns = ['ring', 'linear_alltoall']\nsizes = ['128KiB']\n",
        cluster.path());
    compare(scenario, "max_messages = 1000", "max_messages = 1000000");
    EXPECT_TRUE(has_note(run_scenario(scenario + "max_messages = 1000"), "ring has more than"));
  }
  expect_within(0.1);
}

TEST_F(PlayedPlans, RepetitionsKeepToTheirBudgetUnlessTheyAreGiven) {
  RandomCluster cluster(0, {.noise = true});
  const auto with = [&](const char* keys) {
    return run_scenario(fmt::format(
        "platform = '{}'\nranks_per_host = 2\n[[kernel]]\nname = 'collective'\npatterns = 'ring'\n"
        "sizes = 4800\nprecision = 1e-6\nrepetition_budget = {}\n{}",
        cluster.path(), 48 * 48 * 7, keys));
  };
  const results::Result budgeted = with("");
  EXPECT_EQ(budgeted.series.at(0).merged().count(), 7U);
  EXPECT_TRUE(has_note(budgeted, "'repetition_budget' ended them"));
  EXPECT_EQ(with("repetitions = 12").series.at(0).merged().count(), 12U);
  EXPECT_EQ(with("min_repetitions = 9").series.at(0).merged().count(), 9U);
}

TEST_F(PlayedPlans, MoreRanksThanSimGridStartsTakeTheirClosedFormOnce) {
  const results::Result result =
      run_scenario(fmt::format("platform = '{}'\n[[kernel]]\nname = 'collective'\npatterns = "
                               "'dissemination'\nsizes = 1000\n",
                               scratch_.write("p.xml", plain_platform(32768))));
  EXPECT_NEAR(result.series.at(0).merged().median() / plain_time(1000), 15, 1e-6);
  EXPECT_TRUE(has_note(result, "repetitions are alike"));
}

TEST_F(PlayedPlans, LaunchesAndSeriesSideBySideGiveTheSameBytesAsInTurn) {
  RandomCluster cluster(1, {.noise = true});
  const std::string scenario = scratch_.write(
      "s.toml",
      fmt::format("platform = '{}'\nranks = 40\nranks_per_host = 2\nlaunches = 3\n"
                  "placement = 'random'\n[[kernel]]\nname = 'collective'\nsizes = [8, 4096]\n"
                  "repetitions = 2\n[[kernel]]\nname = 'ping_pong'\nsizes = 8\n",
                  cluster.path()));
  const auto csv_of = [&](std::vector<std::string> words) {
    words.insert(words.end(),
                 {program_path("mpitwin"), "run", scenario, "--out", scratch_.path("r.json")});
    EXPECT_TRUE(exits(process::capture({words}), 0));
    return mpitwin({"show", scratch_.path("r.json"), "--csv"}).output;
  };
  const std::string side_by_side = csv_of({});
  EXPECT_TRUE(contains(side_by_side, "linear_alltoall"));
  EXPECT_EQ(csv_of({"taskset", "-c", std::to_string(sched_getcpu())}), side_by_side);
}

TEST_F(PlayedPlans, WhatOnlySimGridCanFollowIsLeftToIt) {
  std::string text = plain_platform(40);
  text.insert(text.find("<cluster"),
              "<config><prop id='network/crosstraffic' value='1'/></config>");
  const std::string scenario =
      fmt::format("platform = '{}'\n[[kernel]]\nname = 'collective'\npatterns = 'barrier'\n",
                  scratch_.write("p.xml", text));
  EXPECT_FALSE(has_note(run_scenario(scenario), "played from plans"));
  const process::Captured refused =
      mpitwin({"run", scratch_.write("s.toml", scenario + "method = 'plans'"), "--out",
               scratch_.path("r.json")});
  EXPECT_TRUE(exits(refused, 2));
  EXPECT_TRUE(contains(refused.errors, "s.toml:5"));
  EXPECT_TRUE(contains(refused.errors, "the option network/crosstraffic"));
}

TEST_F(PlayedPlans, ARunThatCannotFitIsRefusedAtOnce) {
  const process::Captured refused = mpitwin(
      {"run",
       scratch_.write("s.toml",
                      fmt::format("platform = '{}'\nranks_per_host = 7500\n[[kernel]]\nname = "
                                  "'collective'\npatterns = 'linear_alltoall'\n"
                                  "max_messages = 1000000000\n",
                                  scratch_.write("p.xml", plain_platform(4)))),
       "--out", scratch_.path("r.json")});
  EXPECT_TRUE(exits(refused, 2));
  EXPECT_TRUE(contains(refused.errors, "a lower 'max_messages'"));
}

TEST_F(PlayedPlans, AnInterruptKeepsTheFinishedSeries) {
  RandomCluster cluster(0, {.noise = true});
  const std::string scenario = scratch_.write(
      "s.toml",
      fmt::format("platform = '{}'\nranks_per_host = 2\n[[kernel]]\nname = 'collective'\n"
                  "patterns = 'barrier'\nrepetitions = 1\n[[kernel]]\nname = 'collective'\n"
                  "patterns = 'ring'\nrepetitions = 1000000\n",
                  cluster.path()));
  const process::Captured run =
      process::capture({{"timeout", "--preserve-status", "-s", "INT", "2", program_path("mpitwin"),
                         "run", scenario, "--out", scratch_.path("r.json")}});
  EXPECT_TRUE(exits(run, 3));
  EXPECT_TRUE(contains(run.errors, "Simulating 48 ranks, which will take about"));
  EXPECT_TRUE(contains(run.errors, "interrupted (in collective: ring"));
  EXPECT_EQ(results::load(scratch_.path("r.json")).series.size(), 1U);
}

}  // namespace
}  // namespace mpitwin::test
