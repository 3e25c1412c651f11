#include "mpitwin/analysis/calibrate/resizing.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "mpitwin/results/rows.hpp"
#include "mpitwin/twin/terms/resize_cost.hpp"

namespace mpitwin::calibrate {
namespace {

/// A run in which a spawn takes 100 ms and 20 ms a process, and a merge 5 ms.
Input planted_spawns(const std::string& backend, const std::string& source) {
  results::Result result{.provenance = {.backend = backend, .settings = {{"emu.cores", "2"}}}};
  for (const auto& [from, to] : {std::pair{2, 3}, {3, 7}, {1, 3}}) {
    const auto add = [&, level = fmt::format("{} to {}", from, to), ranks = to](const char* metric,
                                                                                double time) {
      const std::vector with_outlier{time, time, 30 * time};
      result.series.push_back(
          {{"elastic", source, level, ranks, MiB, metric}, "s", {stats::Histogram(with_outlier)}});
    };
    add("spawn_time", 0.1 + 0.02 * (to - from));
    add("merge_time", 0.005);
  }
  result.tables.push_back(
      results::table_of<results::PhaseRow>({{.cell_time = 2e-9}, {}, {}, {}, {.cell_time = 4e-9}}));
  return {"elastic.json", result};
}

Calibration learnt_from(const Input& input) {
  Calibration calibration;
  add_resize_costs({input}, calibration);
  twin::write_twin(calibration.twin, calibration.platform);
  return calibration;
}

TEST(Resizing, RecoversAPlantedCost) {
  const Calibration learnt = learnt_from(planted_spawns("emu", "spawn"));
  const auto cost = twin::read_spawn_cost(learnt.platform.props.at(twin::spawn_prop));
  EXPECT_NEAR(cost.spawn.of(2, 12), 0.3, 1e-6);
  EXPECT_NEAR(cost.merge.of(2, 12), 0.005, 1e-6);
  EXPECT_EQ(learnt.platform.props.at("mpitwin/compute"), "3e-09 2");
  EXPECT_EQ(learnt.twin.fitted.size(), 6U);
}

TEST(Resizing, NeitherAPoolNorASimulationTeachesTheCostOfASpawn) {
  EXPECT_FALSE(
      learnt_from(planted_spawns("mpi", "pool")).platform.props.contains(twin::spawn_prop));
  EXPECT_TRUE(learnt_from(planted_spawns("sim", "spawn")).platform.props.empty());
}

}  // namespace
}  // namespace mpitwin::calibrate
