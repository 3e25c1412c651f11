#pragma once

#include <string>
#include <vector>

#include "mpitwin/base/tabular.hpp"
#include "mpitwin/results/result.hpp"

namespace mpitwin::results {

/// "warning: KERNEL: ...", with its line end.
std::string note_line(const Note& note);

/// `value` with its series' unit, for people.
std::string format_value(double value, const std::string& unit);

/// By kernel, metric, variant, level, ranks and size.
std::vector<const Series*> in_key_order(const Result& result);

Row summary_heading();
/// As plain numbers. Averages have no quantiles, and a single launch has no interval: those cells
/// are empty.
Row summary_row(const Series& series);
/// The heading, then the series in key order.
std::vector<Row> summary_rows(const Result& result);

/// The same for a terminal, with where the numbers come from and the notes.
std::string summary_text(const Result& result);

}  // namespace mpitwin::results
