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

/// "assumed (uplinks)"
std::string basis_text(const Grounds& grounds);
/// "basis: 4 fitted, 2 extrapolated (size)"; empty unless `result` was simulated on a twin.
std::string basis_summary(const Result& result);
/// Before an edit's `key=value`, this names the setting that says what its links became.
inline constexpr std::string_view edited_links_setting = "links after ";
/// Such as "uplink.bandwidth=2x is 48 GB/s, 2:1, assumed".
std::vector<std::string> edited_links(const Provenance& provenance);
/// The CSV cells `basis` and `expected_error`.
Row basis_cells(const std::optional<Grounds>& grounds);

/// By kernel, metric, variant, level, ranks and size.
std::vector<const Series*> in_key_order(const Result& result);

/// Those in which only the heading, the first row, holds anything.
void drop_empty_columns(std::vector<Row>& rows);

Row summary_heading();
/// As plain numbers. Averages have no quantiles, and a single launch has no interval: those cells
/// are empty.
Row summary_row(const Series& series);
/// The heading, then the series in key order.
std::vector<Row> summary_rows(const Result& result);

/// The same for a terminal, with where the numbers come from and the notes.
std::string summary_text(const Result& result);

}  // namespace mpitwin::results
