#pragma once

#include <map>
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
  std::string basis;
  std::string expected_error;
  std::string algorithm;
  /// By `key=value`, what that edit made of its links.
  std::map<std::string, std::string> links;

  bool is_doubtful() const { return basis == "extrapolated" || basis == "assumed"; }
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
