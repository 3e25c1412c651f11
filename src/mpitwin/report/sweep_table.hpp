#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/tabular.hpp"

namespace mpitwin::report {

/// One series of one point of a sweep.
struct SweepRow {
  /// Of the varied keys.
  Row values;
  std::string kernel;
  std::string metric;
  std::string unit;
  std::string variant;
  std::string level;
  std::string ranks;
  std::string size;
  double median = 0;
  std::optional<double> low;
  std::optional<double> high;
  std::string beyond_calibration;
};

struct SweepTable {
  Row keys;
  std::vector<SweepRow> rows;
  /// The values of the points that failed.
  std::vector<Row> failed;
};

/// Reads the CSV that `mpitwin sweep` writes, or that of the directory `path`. Throws InputError.
SweepTable load_sweep(const std::string& path);

}  // namespace mpitwin::report
