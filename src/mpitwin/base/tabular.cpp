#include "mpitwin/base/tabular.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "mpitwin/base/text.hpp"

namespace mpitwin {
namespace {

bool starts_with_any(std::string_view text, std::string_view characters) {
  return !text.empty() && characters.find(text.front()) != std::string_view::npos;
}

std::string csv_cell(std::string cell) {
  if (starts_with_any(cell, "=+-@\t\r") && !parse_number(cell)) cell.insert(0, "'");
  if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::string to_csv(const std::vector<Row>& rows) {
  std::string text;
  for (Row row : rows) {
    std::ranges::transform(row, row.begin(), csv_cell);
    text += join(row, ",") + '\n';
  }
  return text;
}

std::string to_aligned_text(const std::vector<Row>& rows) {
  struct Layout {
    std::size_t width = 0;
    bool numeric = true;
  };
  std::vector<Layout> columns;
  for (const Row& row : rows) {
    columns.resize(std::max(columns.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      columns[i].width = std::max(columns[i].width, row[i].size());
      const bool is_word = !row[i].empty() && !starts_with_any(row[i], "0123456789+-[");
      if (is_word && &row != rows.data()) columns[i].numeric = false;
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += columns[i].numeric ? fmt::format("{:>{}}  ", row[i], columns[i].width)
                                 : fmt::format("{:<{}}  ", row[i], columns[i].width);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace mpitwin
