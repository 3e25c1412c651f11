#pragma once

#include <string>
#include <vector>

namespace mpitwin {

using Row = std::vector<std::string>;

/// RFC 4180 text. Cells that a spreadsheet would run as formulas get a leading apostrophe.
std::string to_csv(const std::vector<Row>& rows);

/// Columns lined up for a terminal under a heading row, numbers to the right.
std::string to_aligned_text(const std::vector<Row>& rows);

}  // namespace mpitwin
