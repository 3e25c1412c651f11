#include "mpitwin/backends/launch/progress.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <vector>

#include "mpitwin/backends/launch/side_by_side.hpp"

namespace mpitwin::launch {
namespace {

TEST(Progress, TellsWhatIsLeftByThePaceSoFar) {
  EXPECT_EQ(progress_line(0.25, 10, "ring"), "25%, about 30 s left; ring");
  EXPECT_EQ(progress_line(0.02, 10, "ring"), "2%, about 8 min left; ring");
  EXPECT_EQ(progress_line(1.2, 10, "ring"), "10 s so far, more than expected; ring");
  EXPECT_EQ(progress_line(0.25, 0.1, "ring"), "ring");
  EXPECT_EQ(progress_line(0, 10, "ring"), "ring");

  std::string told;
  Progress progress([&told](const std::string& line) { told = line; }, 10, 2, 3000);
  progress.advance(3);
  EXPECT_EQ(told, "50%, about 50 min left; start-up");
}

TEST(SideBySide, DoesEachOnceAndPassesOnTheFirstFailure) {
  std::vector<std::atomic<int>> calls(100);
  side_by_side(10, 4, [&calls](int tens) {
    side_by_side(10, 4, [&](int ones) { ++calls.at(static_cast<unsigned>(10 * tens + ones)); });
  });
  for (const std::atomic<int>& count : calls) EXPECT_EQ(count, 1);

  const auto fail = [](int i) {
    if (i == 3) throw std::domain_error("first");
    if (i > 3) throw std::runtime_error("later");
  };
  EXPECT_THROW(side_by_side(8, 4, fail), std::domain_error);
}

}  // namespace
}  // namespace mpitwin::launch
