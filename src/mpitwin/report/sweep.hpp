#pragma once

#include <string>
#include <vector>

#include "mpitwin/report/figures/chart.hpp"

namespace mpitwin::report {

struct NamedChart {
  /// Letters, digits and underscores; different for each chart of a sweep.
  std::string file_stem;
  Chart chart;
};

/// Whether `path` is a sweep's directory or CSV file.
bool is_sweep(const std::string& path);

/// A chart for each kernel, metric and size against the first varied key, with a line for each
/// variant and each value of the other keys. `path` is as for `is_sweep`. Throws InputError.
std::vector<NamedChart> sweep_charts(const std::string& path);

}  // namespace mpitwin::report
