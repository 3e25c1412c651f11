#include "mpitwin/base/fitting/least_squares.hpp"

#include <gtest/gtest.h>

namespace mpitwin::fitting {
namespace {

TEST(LeastSquares, RecoversAPlane) {
  LeastSquares squares;
  for (const double x : {1, 2, 5, 9}) squares.add({x, x * x}, 3 - 2 * x + 0.5 * x * x, x);
  const auto plane = squares.best();
  EXPECT_NEAR(plane.intercept, 3, 1e-9);
  EXPECT_NEAR(plane.slopes[0], -2, 1e-9);
  EXPECT_NEAR(plane.slopes[1], 0.5, 1e-9);
  EXPECT_NEAR(plane.squared_error, 0, 1e-9);
}

TEST(LeastSquares, WeighsPoints) {
  LeastSquares squares;
  squares.add({}, 1, 3);
  squares.add({}, 5, 1);
  EXPECT_DOUBLE_EQ(squares.best().intercept, 2);
  EXPECT_DOUBLE_EQ(squares.best().squared_error, 12);
  EXPECT_EQ(squares.best().slopes, LeastSquares::Terms{});
}

TEST(LeastSquares, RefitsTheRestWhenAPartWouldBeNegative) {
  LeastSquares squares;
  squares.add({1}, 1);
  squares.add({3}, 13);
  EXPECT_DOUBLE_EQ(squares.best().intercept, -5);
  const auto line = squares.best_without_negatives();
  EXPECT_EQ(line.intercept, 0);
  EXPECT_DOUBLE_EQ(line.slopes[0], 4);
  EXPECT_DOUBLE_EQ(line.squared_error, 10);
}

}  // namespace
}  // namespace mpitwin::fitting
