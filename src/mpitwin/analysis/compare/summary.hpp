#pragma once

#include <string>
#include <vector>

#include "mpitwin/analysis/compare/compare.hpp"
#include "mpitwin/base/tabular.hpp"

namespace mpitwin::compare {

/// What to call the two sides: "measured" and "simulated", unless both or neither are simulated.
struct SideNames {
  std::string measured;
  std::string simulated;
};
SideNames side_names(const Comparison& comparison);

/// "8 ranks", or nothing where the kernel or the level implies the count.
std::string ranks_text(const results::Key& key);

/// "ring, 8 ranks" or "ping_pong, off_node, one_way_time"
std::string describe_curve(const results::Key& key);

/// Its verdict, "CPU-bound" or "not judged".
std::string standing_of(const Pair& pair);

/// One line: "The twin holds: ...".
std::string headline(const Comparison& comparison);

/// The sentences behind it: errors, where it holds and where not, and what was left out.
std::vector<std::string> findings(const Comparison& comparison);

/// A heading and one row a series, as plain numbers.
std::vector<Row> csv_rows(const Comparison& comparison);

/// The same for people, for the pairs of one curve.
std::vector<Row> curve_rows(const Comparison& comparison, const std::vector<const Pair*>& curve);

/// The pairs, curve by curve.
std::vector<std::vector<const Pair*>> curves_of(const Comparison& comparison);

/// For a terminal: a table for each curve, the findings, and the headline last.
std::string summary_text(const Comparison& comparison);

}  // namespace mpitwin::compare
