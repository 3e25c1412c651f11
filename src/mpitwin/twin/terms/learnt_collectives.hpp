#pragma once

#include <optional>
#include <vector>

#include "mpitwin/twin/collective_rules.hpp"

/// The term for the library's collectives as they were measured. analysis/calibrate/collectives
/// fits it.
namespace mpitwin::twin {

/// Factors on the time of all that a collective does within nodes, and between them.
struct Stretch {
  double within = 1;
  double between = 1;

  bool operator==(const Stretch&) const = default;
};

/// What the measurements of one collective say.
struct LearntCollective {
  /// It holds from its size up to the next one's.
  struct Row {
    /// By `measure`.
    double size = 0;
    /// Empty where the library's default explains the times.
    std::optional<Choice> choice;
    /// What the algorithm leaves unexplained.
    Stretch correction;
    /// Standard deviations of a time's logarithm: where it was measured, and what each doubling of
    /// the job beyond that adds.
    double error = 0;
    double drift = 0;

    bool operator==(const Row&) const = default;
  };

  Measure measure = Measure::message;
  int most_nodes = 0;
  int most_ranks_per_node = 0;
  /// By ascending size; at least one.
  std::vector<Row> rows;

  /// Between two rows of one algorithm the correction is interpolated.
  Row row_for(const Demand& demand) const;
  bool operator==(const LearntCollective&) const = default;
};

}  // namespace mpitwin::twin
