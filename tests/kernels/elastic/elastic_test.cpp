#include <gtest/gtest.h>

#include "mpitwin/kernels/elastic/course.hpp"
#include "mpitwin/kernels/elastic/findings.hpp"

namespace mpitwin::kernels::elastic {
namespace {

/// The whole diffusion on one rank, without halos.
std::uint64_t serial_checksum(const Grid& grid, int iterations) {
  const std::uint64_t width = grid.columns;
  std::vector<double> cells(grid.rows * width);
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = Grid::initial(i);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const std::vector<double> old = cells;
    for (std::size_t i = 0; i < old.size(); ++i) {
      const double above = i >= width ? old[i - width] : 0;
      const double below = i + width < old.size() ? old[i + width] : 0;
      const double left = i % width > 0 ? old[i - 1] : 0;
      const double right = (i + 1) % width > 0 ? old[i + 1] : 0;
      cells[i] = (above + below + left + right + old[i]) * 0.2;
    }
  }
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) sum += Grid::fingerprint(i, cells[i]);
  return sum;
}

TEST(ElasticCourse, GivesTheAnswerOfASerialRun) {
  const int most = comm::size_of(MPI_COMM_WORLD);
  const std::vector schedule{(most + 2) / 3, most, most, 1, (most + 1) / 2, most, 1};
  for (const Bytes data : {Bytes{24}, Bytes{1000}, 40 * KiB}) {
    const Course course{{.grid = Grid::holding(data, most), .iterations = 2}, schedule};
    patterns::ElasticJob job(MPI_COMM_WORLD, {schedule.front(), patterns::RankSource::pool});
    const Passage passage = run_course(job, course, [](std::size_t) {});
    if (comm::rank_in(MPI_COMM_WORLD) != 0) continue;
    EXPECT_EQ(passage.checksum, serial_checksum(course.workload.grid, 14));
    EXPECT_NE(passage.checksum, serial_checksum(course.workload.grid, 13));
    for (std::size_t i = 0; i < schedule.size(); ++i) {
      EXPECT_EQ(passage.stages.at(i).ranks, schedule[i]);
    }
  }
}

TEST(ElasticFindings, FollowFromThePhases) {
  const Passage passage{
      .stages = {{2, 2, 40}, {4, 4, 30}, {2, 2, 40}, {3, 2, 50}},
      .resizes = {{.time = 5, .spawn_time = 4, .redistribution_time = 2},
                  {.time = 1, .redistribution_time = 2, .freed_hosts = {"c", "d"}},
                  {.time = 3}}};
  const results::Result found = elastic_findings({passage}, passage, 10, "spawn", 64);
  const auto median = [&found](const char* level, int ranks, const char* metric) {
    const results::Series* series = found.find({"elastic", "spawn", level, ranks, 64, metric});
    return series != nullptr ? series->merged().median() : -1;
  };
  EXPECT_EQ(median("2 to 4 to 2 to 3", 4, "total_time"), 173);
  EXPECT_EQ(median("2 to 4 to 2 to 3", 4, "node_seconds"), 2 * 40 + 4 * (7 + 30 + 3) + 2 * 93);
  EXPECT_EQ(median("2 to 4", 4, "merge_time"), 1);
  EXPECT_EQ(median("", 4, "iteration_time"), 3);
  EXPECT_EQ(median("2 to 4", 4, "break_even"), 7);  // 7 s, at 1 s an iteration
  EXPECT_EQ(median("4 to 2", 2, "break_even"), 3);  // 12 node-seconds, at 12 - 8 an iteration
  EXPECT_EQ(median("2 to 3", 3, "break_even"), -1);
  EXPECT_EQ(found.notes.size(), 1U);
}

}  // namespace
}  // namespace mpitwin::kernels::elastic
