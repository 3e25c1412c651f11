#pragma once

#include <string>
#include <vector>

#include "mpitwin/report/figures/chart.hpp"
#include "mpitwin/report/sweep_table.hpp"

namespace mpitwin::report {

struct NamedChart {
  /// Letters, digits and underscores; different for each chart of a sweep.
  std::string file_stem;
  Chart chart;
};

/// A chart for each kernel, metric and size against the first varied key, with a line for each
/// variant and each value of the other keys.
std::vector<Chart> charts_of(const SweepTable& table);

/// Those of the sweep at `path`, as for `load_sweep`.
std::vector<NamedChart> sweep_charts(const std::string& path);

}  // namespace mpitwin::report
