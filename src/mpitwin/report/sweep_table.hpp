#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/tabular.hpp"
#include "mpitwin/results/result.hpp"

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
  std::optional<double> expected_error;
  std::string algorithm;
  /// By `key=value`, what that edit made of its links.
  std::map<std::string, std::string> links;

  bool is_doubtful() const { return basis == "extrapolated" || basis == "assumed"; }
};

/// What a sweep's CSV does not tell lies beside it, as a result without series.
inline constexpr const char* sweep_origin_file = "origin.json";

struct SweepFailure {
  static constexpr const char* kernel = "sweep";
  static constexpr const char* name = "failures";
  /// "ranks=8 placement=block"
  std::string point;
  std::string reason;

  void columns(const auto& column) {
    column("point", point);
    column("reason", reason);
  }
};

/// For each varied key of the platform, the value that leaves it as it is; empty if none does.
struct UneditedValue {
  static constexpr const char* kernel = "sweep";
  static constexpr const char* name = "unedited";
  std::string key;
  std::string value;

  void columns(const auto& column) {
    column("key", key);
    column("value", value);
  }
};

struct SweepTable {
  /// As the user typed them.
  Row keys;
  std::vector<SweepRow> rows;
  /// The values of the points that failed.
  std::vector<Row> failed;
  std::optional<results::Result> origin;
};

/// Whether `path` is a sweep's directory or CSV file.
bool is_sweep(const std::string& path);
/// Reads the CSV that `mpitwin sweep` writes, or that of the directory `path`. Throws InputError.
SweepTable load_sweep(const std::string& path);

std::vector<std::vector<const SweepRow*>> rows_by_metric(const SweepTable& table);

using SweepField = std::string SweepRow::*;
/// A field tells series apart only if it does so within one point. Otherwise it is constant, or
/// follows the varied keys, as `ranks` may.
bool tells_apart(const std::vector<const SweepRow*>& rows, SweepField field);

}  // namespace mpitwin::report
