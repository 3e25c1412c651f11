// What must hold on a twin of any kind, whatever its values.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"
#include "mpitwin/twin/twin.hpp"
#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

struct TwinKind {
  const char* name = "";
  bool noisy = false;
  bool overheads = false;
  double burst = 0;
  bool queues = false;
  bool racks = false;
};

void PrintTo(const TwinKind& kind, std::ostream* out) { *out << kind.name; }  // NOLINT: gtest's

/// Four hosts with seeded values, and the closed form of their times.
class SeededTwin {
 public:
  SeededTwin(const TwinKind& kind, std::uint64_t seed) : kind_(kind) {
    Random random(seed);
    link_ = {(kind.burst > 0 ? 1e7 : 1e9) * (1 + 4 * random.uniform()),
             2e-6 * (1 + 4 * random.uniform())};
    platform_ = kind.racks ? topology::racks(2, 2, {.link = link_}, link_)
                           : topology::flat(4, {.link = link_});
    twin::Twin twin{.levels = {level(kind.racks ? "rack-0" : "switch", 0, 2)},
                    .burst = kind.burst,
                    .largest_size = GiB};
    if (kind.racks) twin.levels.push_back(level("core", 1, 4));
    if (kind.queues) twin.queues = {.drain_time = 1e-3};
    twin::write_twin(twin, platform_);
  }

  /// Between the first host and the last.
  double lone_time(double bytes) const { return rested_time(bytes, kind_.racks ? 4 : 2); }
  double ping_pong_time(double bytes) const { return std::max(lone_time(bytes), pace(bytes)); }
  double bandwidth() const { return link_.bandwidth; }

  std::string file(double bandwidth = 1, double latency = 1,
                   const topology::Props& config = {}) const {
    topology::Topology edited = platform_;
    for (int id = 0; id < count_of(edited.links()); ++id) {
      edited.link(id).bandwidth *= bandwidth;
      edited.link(id).latency *= latency;
    }
    edited.config = config;
    return scratch_.write("twin.xml", topology::to_simgrid_xml(edited));
  }

 private:
  double transfer(double bytes) const { return std::max(bytes - kind_.burst, 0.0) / bandwidth(); }
  double rested_time(double bytes, int hops) const {
    return hops * link_.latency + transfer(bytes);
  }
  double pace(double bytes) const { return kind_.burst > 0 ? bytes / bandwidth() / 2 : 0; }

  /// As a ping-pong would measure it.
  twin::Level level(const std::string& name, int height, int hops) const {
    twin::Level made{
        .name = name, .height = height, .reference = {hops * link_.latency, bandwidth()}};
    for (const double bytes : {0, 8, 4096, 16384, 20000, 40000, 65535, 65536, 1 << 20}) {
      const double call = kind_.overheads && bytes < 65536 ? hops * link_.latency / 5 : 0;
      made.costs.push_back({bytes, std::max(rested_time(bytes, hops), pace(bytes)), call, call,
                            call, transfer(bytes), 0});
    }
    if (!kind_.noisy) return made;
    twin::NoiseBand& band = made.noise.emplace_back();
    for (std::size_t i = 0; i < band.ratios.size(); ++i)
      band.ratios[i] = 0.95 + 0.1 * twin::NoiseBand::probabilities[i];
    return made;
  }

  TwinKind kind_;
  topology::LinkValues link_;
  topology::Topology platform_;
  Scratch scratch_;
};

results::Result run_on_twin(const std::string& platform, const std::string& kernels,
                            int ranks = 4) {
  return run_scenario(
      kernels, {"--platform", platform, "--ranks", std::to_string(ranks), "--launches", "1"});
}

constexpr const char* far_ping_pong =
    "[[kernel]]\nname = 'ping_pong'\npair = [0, 3]\nsizes = [8, 4096, 16384, '1MiB']\n"
    "repetitions = 31\n";

double far_time(const results::Result& result, Bytes bytes) {
  return median_of(result, {"ping_pong", "", "off_node", 2, bytes, "one_way_time"});
}

/// What tests/programs/lone_messages.c prints for hosts 0 and 3, and mpitwin-sim's exit.
process::Captured send_lone_messages(const std::string& platform,
                                     const std::string& setting = "smpi/wtime:0") {
  const Scratch scratch;
  return process::capture({{program_path("mpitwin-sim"), "--platform", platform, "--hostfile",
                            scratch.write("hosts", "node-0\nnode-3\n"), "--cfg", setting, "--",
                            built_with("smpicc", "lone_messages.c")}});
}
constexpr std::array lone_sizes{8.0, 4096.0, 16384.0, 30000.0, 4194304.0};

std::vector<double> printed_times(const process::Captured& run) {
  if (!run.exit.succeeded()) throw RunError(run.errors);
  std::vector<double> times;
  for (const std::string_view line : lines_of(trim(run.output)))
    times.push_back(parse_number(line).value_or(NAN));
  return times;
}

class TwinLaws : public testing::TestWithParam<TwinKind> {
 protected:
  void SetUp() override { REQUIRE_SIMGRID(); }
  static double tolerance() { return GetParam().noisy ? 0.03 : 0.002; }
};

TEST_P(TwinLaws, ASeriesDoesNotDependOnTheKernelsBeforeIt) {
  const SeededTwin twin(GetParam(), 1);
  const std::string last = fmt::format(
      "[[kernel]]\nname = 'collective'\npatterns = ['broadcast']\nsizes = [16384]\n"
      "repetitions = {}\n",
      GetParam().noisy ? 41 : 1);
  const std::string before = "[[kernel]]\nname = 'ping_pong'\nsizes = [16384]\nrepetitions = 5\n";
  for (const int ranks : {2, 4}) {
    const results::Result alone = run_on_twin(twin.file(), last, ranks);
    const results::Series& series = alone.series.at(0);
    EXPECT_NEAR(median_of(run_on_twin(twin.file(), before + last, ranks), series.key) /
                    series.merged().median(),
                1, tolerance());
  }
}

TEST_P(TwinLaws, APingPongGivesTheMeasuredTimesBack) {
  const SeededTwin twin(GetParam(), 2);
  const results::Result result = run_on_twin(twin.file(), far_ping_pong);
  for (const Bytes bytes : {Bytes{8}, 4 * KiB, 16 * KiB, MiB}) {
    EXPECT_NEAR(far_time(result, bytes) / twin.ping_pong_time(static_cast<double>(bytes)), 1,
                tolerance())
        << bytes;
  }
}

TEST_P(TwinLaws, BetterLinksNeverSlowALoneMessageAndALargeOneFollowsBandwidth) {
  TwinKind kind = GetParam();
  kind.noisy = false;
  const SeededTwin twin(kind, 3);
  std::vector<double> before = printed_times(send_lone_messages(twin.file()));
  ASSERT_EQ(before.size(), lone_sizes.size());
  for (std::size_t i = 0; i < before.size(); ++i)
    EXPECT_NEAR(before[i] / twin.lone_time(lone_sizes[i]), 1, 0.002) << lone_sizes[i];

  Random random(4);
  double bandwidth = 1;
  double latency = 1;
  for (int step = 0; step < 4; ++step) {
    if (step % 2 == 0) bandwidth *= 1 + 2 * random.uniform();
    if (step % 2 == 1) latency *= random.uniform();
    const std::vector<double> times =
        printed_times(send_lone_messages(twin.file(bandwidth, latency)));
    for (std::size_t i = 0; i < times.size(); ++i) EXPECT_LE(times[i], before[i] + 2e-9) << step;
    const double wait = twin.lone_time(0);
    const double expected = wait * latency + (twin.lone_time(lone_sizes.back()) - wait) / bandwidth;
    EXPECT_NEAR(times.back() / expected, 1, 0.01);
    before = times;
  }
}

TEST_P(TwinLaws, NeutralOptionsChangeNothingAndLinkFactorsActAsEdits) {
  const SeededTwin twin(GetParam(), 5);
  const std::vector<double> plain = printed_times(send_lone_messages(twin.file()));
  const topology::Props neutral{{"network/latency-factor", "1"},
                                {"network/bandwidth-factor", "1"},
                                {"network/model", "SMPI"},
                                {"smpi/os", "0:0:0"}};
  EXPECT_EQ(printed_times(send_lone_messages(twin.file(1, 1, neutral))), plain);

  const std::vector<double> edited = printed_times(send_lone_messages(twin.file(0.5, 3)));
  const std::vector<double> scaled = printed_times(send_lone_messages(
      twin.file(1, 1, {{"network/latency-factor", "3"}}), "network/bandwidth-factor:0.5"));
  ASSERT_EQ(scaled.size(), plain.size());
  for (std::size_t i = 0; i < plain.size(); ++i) {
    EXPECT_NEAR(scaled[i] / edited[i], 1, 0.001);
    EXPECT_GT(scaled[i] / plain[i], 1.5);
  }
}

INSTANTIATE_TEST_SUITE_P(
    , TwinLaws,
    testing::Values(TwinKind{"Averages"}, TwinKind{.name = "Noisy", .noisy = true},
                    TwinKind{.name = "Overheads", .overheads = true},
                    TwinKind{.name = "Buckets", .overheads = true, .burst = 20000},
                    TwinKind{.name = "Queues", .queues = true},
                    TwinKind{.name = "Racks", .racks = true},
                    TwinKind{"All", true, true, 20000, true, true}),
    [](const auto& each) { return each.param.name; });

TEST(TwinOfASimulatedCluster, GivesItBack) {
  REQUIRE_SIMGRID();
  for (const TwinKind& kind : {TwinKind{.overheads = true}, TwinKind{.racks = true},
                               TwinKind{.overheads = true, .burst = 20000}}) {
    const SeededTwin truth(kind, 6);
    const Scratch scratch;
    ASSERT_TRUE(exits(mpitwin({"run", source_path("scenarios/calibration.toml"), "--platform",
                               truth.file(), "--launches", "1", "--set", "repetitions=9", "--set",
                               "saturation.sizes=1MiB", "--out", scratch.path("measured.json")}),
                      0));
    ASSERT_TRUE(exits(mpitwin({"calibrate", scratch.path("measured.json"), "--topology",
                               truth.file(), "--out", scratch.path("twin.xml")}),
                      0));
    const std::vector<double> times = printed_times(send_lone_messages(scratch.path("twin.xml")));
    for (std::size_t i = 0; i < lone_sizes.size(); ++i) {
      EXPECT_NEAR(times.at(i) / truth.lone_time(lone_sizes[i]), 1, 0.05)
          << lone_sizes[i] << " B, burst " << kind.burst << ", racks " << kind.racks;
    }
  }
}

TEST(TwinLaunches, DifferAsTheMeasuredOnesDidAndLeaveTheVerdictAlone) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  topology::Topology platform = topology::load(SeededTwin({.noisy = true}, 10).file());
  twin::Twin twin = twin::read_terms(platform);
  for (int i = 1; i < 16; ++i) twin.levels[0].noise[0].of_launch.push_back(0.5 + i / 16.0);
  twin::write_twin(twin, platform);
  const std::string file = scratch.write("uneven.xml", topology::to_simgrid_xml(platform));
  const std::string scenario = "[[kernel]]\nname = 'ping_pong'\nsizes = [8]\nrepetitions = 31\n";
  const std::vector<double> medians =
      run_scenario(scenario, {"--platform", file, "--ranks", "2", "--launches", "3"})
          .series.at(0)
          .launch_medians();
  const std::array paces{1.0, 0.75, 1.25};
  for (std::size_t i = 0; i < paces.size(); ++i)
    EXPECT_NEAR(medians.at(i) / twin.levels[0].cost(8).time, paces[i], 0.02) << i;

  ASSERT_TRUE(exits(mpitwin({"run", scratch.write("scenario.toml", scenario), "--platform",
                             SeededTwin({}, 10).file(), "--ranks", "2", "--launches", "3", "--out",
                             scratch.path("even.json")}),
                    0));
  EXPECT_TRUE(exits(mpitwin({"validate", scratch.path("even.json"), "--platform", file}), 0));
}

TEST(TwinOptions, ThoseThatWouldBeIgnoredOrSwitchItOffAreRefused) {
  REQUIRE_SIMGRID();
  const SeededTwin twin({.queues = true}, 7);
  for (const std::string setting :
       {"network/model:LV08", "host/model:ptask_L07", "network/optim:Full", "smpi/lat-factor:0:2",
        "smpi/bw-factor:0:0.5", "smpi/os:0:1e-5:0", "smpi/ois:0:1e-3:0", "smpi/or:0:1e-5:0",
        "network/bandwidth-factor:0"}) {
    const process::Captured run = send_lone_messages(twin.file(), setting);
    EXPECT_TRUE(exits(run, 2)) << setting;
    EXPECT_TRUE(contains(run.errors, setting.substr(0, setting.find(':'))));
  }
}

TEST(TwinOverheads, AReceiveFromARankThatHasEndedCostsWhatItsLevelSays) {
  REQUIRE_SIMGRID();
  const SeededTwin twin({.overheads = true, .racks = true}, 8);
  const Scratch scratch;
  const std::vector<double> times = printed_times(process::capture(
      {{program_path("mpitwin-sim"), "--platform", twin.file(), "--hostfile",
        scratch.write("hosts", "node-0\nnode-1\nnode-3\n"), "--cfg", "smpi/async-small-thresh:1024",
        "--", built_with("smpicc", "ended_senders.c")}}));
  // A fifth of the latency of two links, and of four.
  const double far = twin.lone_time(0) / 5;
  ASSERT_EQ(times.size(), 4U);
  EXPECT_NEAR(times[0], far / 2, 2e-9);
  EXPECT_NEAR(times[1], far, 2e-9);
  EXPECT_NEAR(times[2] + times[3], 1.5 * far, 4e-9);
}

TEST(StockSmpirun, AProgramComputesOnAWrittenPlatform) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  scratch.write("twin.xml", read_file(SeededTwin({}, 9).file()));
  std::filesystem::copy(built_with("smpicc", "busy.c"), scratch.path("busy"));
  const std::vector<double> times = printed_times(process::capture(
      {{"env", "-C", scratch.path(), "smpirun", "-np", "1", "-platform", "twin.xml", "./busy"}}));
  EXPECT_NEAR(times.at(0), 0.03, 0.011);
}

}  // namespace
}  // namespace mpitwin::test
