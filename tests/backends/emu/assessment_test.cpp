#include "mpitwin/backends/emu/assessment.hpp"

#include "clusters.hpp"
#include "mpitwin/backends/emu/counters.hpp"
#include "support/files.hpp"

namespace mpitwin::emulation {
namespace {

std::string notes_on(const Plan& plan, const Report& report) {
  std::string text;
  for (const results::Note& note : assess(plan, report)) text += note.text + '\n';
  return text;
}

TEST(Assessment, AFaithfulRunNeedsNoNote) {
  const Report report{.samples = 100, .starved_samples = 5, .peak_rate = 200e6};
  EXPECT_EQ(notes_on(plan_on_two_cores(racks_at(25e6)), report), "");
}

TEST(Assessment, NamesEachKindOfLimit) {
  const Plan plan = plan_on_two_cores(racks_at(25e6));
  EXPECT_TRUE(test::contains(notes_on(plan, {.samples = 100, .starved_samples = 30}), "CPU-bound"));
  EXPECT_TRUE(test::contains(notes_on(plan, {.peak_rate = 300e6}), "CPU-bound"));
  EXPECT_TRUE(test::contains(notes_on(plan, {.down = {{.drops = 1}}}), "overflowed"));

  const Plan slowed = plan_on_two_cores(racks_at(12.5e9));
  EXPECT_TRUE(test::contains(notes_on(slowed, {}), "factor of 500"));
  EXPECT_TRUE(test::contains(notes_on(slowed, {}), "netem"));
  EXPECT_FALSE(test::contains(notes_on(slowed, {.has_netem = true}), "netem"));
  EXPECT_EQ(recorded_settings(slowed, {}).at("emu.slowdown"), "500");
}

TEST(Assessment, PollingIsNotStarvation) {
  // Eight ranks on two cores, for a second.
  EXPECT_FALSE(is_starved({.running = 2e9, .waiting = 6e9, .turns = 500'000}, 1, 2));
  EXPECT_TRUE(is_starved({.running = 2e9, .waiting = 6e9, .turns = 600}, 1, 2)) << "they compute";
  EXPECT_TRUE(is_starved({.running = 1e9, .waiting = 7e9, .turns = 250'000}, 1, 2)) << "others do";
  EXPECT_FALSE(is_starved({.running = 1e9, .waiting = 3e9, .turns = 60'000, .idle = 1e9}, 1, 2))
      << "they all sleep half of the time";
}

TEST(Assessment, OnlySamplesBetweenHostsImplyTraffic) {
  const auto ping_pong = [](const char* level, Bytes bytes) {
    return results::Series{.key = {"ping_pong", "", level, 2, bytes, "one_way_time"},
                           .launches = {stats::Histogram(std::vector{1e-3, 2e-3, 3e-3})}};
  };
  results::Result launch{.provenance = {.hosts = {"a", "a", "b"}},
                         .series = {ping_pong("off_node", 1000), ping_pong("on_node", 77)}};
  EXPECT_EQ(bytes_implied(launch), 3000U);
  launch.provenance.hosts = {"a", "a"};
  EXPECT_EQ(bytes_implied(launch), 0U);
}

}  // namespace
}  // namespace mpitwin::emulation
