#include "mpitwin/importers/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"

namespace mpitwin::importers {
namespace {

constexpr auto nowhere = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t find_unquoted(std::string_view text, char wanted) {
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (text[i] == wanted && !quoted) return i;
  }
  return nowhere;
}

std::string_view unquoted(std::string_view cell) {
  const bool quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
  return quoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

/// `cell` as `parse_number` reads it, taking the other mark to group thousands.
std::optional<double> parse_with_mark(std::string_view cell, char mark) {
  const char grouping = mark == '.' ? ',' : '.';
  const std::size_t whole = std::min(cell.find(mark), cell.size());
  std::string plain;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    if (cell[i] != grouping) {
      plain += cell[i] == mark ? '.' : cell[i];
    } else if (i == 0 || i >= whole || (whole - i) % 4 != 0 || cell[0] == '0' ||
               cell.find(grouping) > 3) {
      return std::nullopt;
    }
  }
  return parse_number(plain);
}

char separator_of(std::string_view text) {
  for (const char separator : {';', '|'}) {
    if (find_unquoted(text, separator) != nowhere) return separator;
  }
  if (find_unquoted(text, ',') != nowhere) {
    // In "8 1,5" the comma belongs to a number.
    const auto words = words_of(text);
    const bool within_numbers = std::ranges::all_of(words, [](std::string_view word) {
      return word.find(',') == nowhere || (is_digit(word.back()) && is_quantity(word));
    });
    if (words.size() < 2 || !within_numbers || text.ends_with('s')) return ',';
  }
  return text.find('\t') != nowhere && text.find("  ") == nowhere ? '\t' : ' ';
}

/// "16 KiB" and "1.5 us" are one cell each.
std::vector<std::string_view> cells_between_spaces(std::string_view text) {
  std::vector<std::string_view> cells;
  for (const std::string_view word : words_of(text)) {
    if (!cells.empty() && is_digit(cells.back().back()) && !is_digit(word.back())) {
      const std::string_view both(cells.back().begin(), word.end());
      if (parse_bytes(both) || parse_seconds(both)) {
        cells.back() = both;
        continue;
      }
    }
    cells.push_back(word);
  }
  return cells;
}

}  // namespace

std::vector<std::string_view> cells_of(std::string_view text, char separator) {
  std::vector<std::string_view> cells;
  if (separator == ' ') {
    cells = cells_between_spaces(text);
  } else {
    for (std::size_t end = 0; end != nowhere; text.remove_prefix(end == nowhere ? 0 : end + 1)) {
      end = find_unquoted(text, separator);
      cells.push_back(trim(text.substr(0, end)));
    }
  }
  std::ranges::transform(cells, cells.begin(), unquoted);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  cells.erase(cells.begin(), std::ranges::find_if_not(cells, &std::string_view::empty));
  return cells;
}

std::string keywords_of(std::string_view text) {
  std::string keywords = " ";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (text.substr(i, 2) == "µ" || text.substr(i, 2) == "μ") {
      keywords += 'u';
      ++i;
    } else if (text.substr(i, 2) == "\x1b[") {  // a terminal's colour code
      i = std::min(text.find_first_not_of("0123456789;", i + 2), text.size());
    } else if (std::isalnum(byte) != 0) {
      keywords += static_cast<char>(std::tolower(byte));
    } else if (keywords.back() != ' ') {
      keywords += ' ';
    }
  }
  return keywords.back() == ' ' ? keywords : keywords + ' ';
}

bool mentions(std::string_view keywords, std::string_view phrase) {
  return keywords.find(fmt::format(" {} ", phrase)) != nowhere;
}

std::optional<int> count_after(std::string_view keywords, std::string_view phrase) {
  const std::size_t start = keywords.find(fmt::format(" {} ", phrase));
  if (start == nowhere) return std::nullopt;
  keywords.remove_prefix(start + phrase.size() + 2);
  const auto count = parse_integer(keywords.substr(0, keywords.find(' ')));
  if (!count || *count < 1 || *count > limits::ranks) return std::nullopt;
  return static_cast<int>(*count);
}

bool is_quantity(std::string_view cell) {
  if (parse_number(cell)) return true;
  if (cell.empty() || !(is_digit(cell[0]) || cell[0] == '-' || cell[0] == '.')) return false;
  return parse_with_mark(cell, '.') || parse_with_mark(cell, ',') || parse_bytes(cell) ||
         parse_seconds(cell);
}

Sheet::Sheet(std::string_view text, std::string file)
    : file_(std::move(file)),
      lines_(lines_of(text)),
      open_ended_(!text.ends_with('\n') && !text.ends_with('\r')) {}

Line Sheet::line(std::size_t index) const {
  const std::string_view text = trim(lines_[index]);
  const char separator = separator_of(text);
  Line line{index, text, cells_of(text, separator), separator};
  // A spreadsheet keeps a row that it did not split in its first column.
  if (line.cells.size() == 1) return {index, text, cells_of(line.cells.front(), ' '), ' '};
  // In "1024 time-out; see above" the separator is only punctuation.
  if (std::ranges::none_of(line.cells, is_quantity) &&
      is_quantity(text.substr(0, text.find(' ')))) {
    return {index, text, cells_of(text, ' '), ' '};
  }
  return line;
}

std::optional<double> Sheet::number(const Line& line, std::size_t column) const {
  if (column >= line.cells.size()) return std::nullopt;
  const std::string_view cell = line.cells[column];
  if (cell.find(',') == nowhere) {
    const auto plain = parse_number(cell);
    const bool may_be_grouped = line.separator != ',' && parse_with_mark(cell, ',');
    if (plain && (!may_be_grouped || cell.find('.') == nowhere || decimal_mark() != ',')) {
      return plain;
    }
    return parse_with_mark(cell, ',');
  }
  const auto grouped = parse_with_mark(cell, '.');
  const auto fractional = parse_with_mark(cell, ',');
  if (!grouped || !fractional) return grouped ? grouped : fractional;
  if (decimal_mark() != '?') return decimal_mark() == '.' ? grouped : fractional;
  throw InputError(where(line),
                   fmt::format("'{}' may mean {} or {}; save the file with decimal points and no "
                               "thousands separators",
                               cell, *grouped, *fractional));
}

/// The mark of the first row's cell that can be read in one way only; '?' if there is none.
char Sheet::decimal_mark() const {
  for (std::size_t index = 0; index < size() && !decimal_mark_; ++index) {
    const Line row = line(index);
    if (std::ranges::count_if(row.cells, is_quantity) < 2) continue;
    for (const std::string_view cell : row.cells) {
      const bool with_point = parse_with_mark(cell, '.').has_value();
      if (with_point != parse_with_mark(cell, ',').has_value()) {
        decimal_mark_ = with_point ? '.' : ',';
      }
    }
  }
  return *(decimal_mark_ = decimal_mark_.value_or('?'));
}

}  // namespace mpitwin::importers
