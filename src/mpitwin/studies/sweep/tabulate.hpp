#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/tabular.hpp"
#include "mpitwin/results/result.hpp"
#include "mpitwin/studies/sweep/grid.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::sweep {

struct Finished {
  /// One for each axis.
  std::vector<std::string> values;
  /// Absent if the point failed.
  std::optional<results::Result> result;
  /// What the point's platform was calibrated on, if it is a twin.
  const twin::Twin* twin = nullptr;
};

/// A heading, then one row for each series of each point; docs/sweeps.md describes the columns.
std::vector<Row> tidy_rows(const std::vector<Axis>& axes, const std::vector<Finished>& points);

/// The keys whose values moved no median by more than its spread over launches.
std::vector<std::string> idle_keys(const std::vector<Axis>& axes,
                                   const std::vector<Finished>& points);

/// The first value of a platform's key that leaves `platform` as it is; empty if none does.
std::string unedited_value(const Axis& axis, const topology::Topology& platform);

/// A result without series: the provenance that all finished points share, their edited links,
/// and warnings: their own, of weak bases, and of algorithms that differ between them.
results::Result common_origin(const std::vector<Finished>& points);

/// Whether `key` lies outside what `twin` was calibrated on: "size", "ranks", both, or empty.
std::string beyond_calibration(const results::Key& key, const twin::Twin& twin);

}  // namespace mpitwin::sweep
