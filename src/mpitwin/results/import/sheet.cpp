#include "mpitwin/results/import/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <utility>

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

/// The micro sign, the Greek letter and its capital; a narrow space that does not break, and the
/// byte-order mark of a file that was appended.
constexpr std::array<std::pair<std::string_view, char>, 5> plain_spellings{
    {{"\u00B5", 'u'}, {"\u03BC", 'u'}, {"\u039C", 'u'}, {"\u202F", ' '}, {"\uFEFF", ' '}}};

/// Removes the first character from `text`.
char take_plain_character(std::string_view& text) {
  const auto* const known = std::ranges::find_if(
      plain_spellings, [text](const auto& entry) { return text.starts_with(entry.first); });
  const char plain = known == plain_spellings.end() ? text.front() : known->second;
  text.remove_prefix(known == plain_spellings.end() ? 1 : known->first.size());
  return plain;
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

bool has_two_quantities(const Line& line) {
  const auto first = std::ranges::find_if(line.cells, is_quantity);
  return first != line.cells.end() && std::any_of(first + 1, line.cells.end(), is_quantity);
}

}  // namespace

Line cut_line(std::size_t index, std::string_view text, char separator) {
  Line line{index, text, {}, separator};
  std::vector<std::string_view>& cells = line.cells;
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
  const auto first = std::ranges::find_if_not(cells, &std::string_view::empty);
  line.indent = static_cast<std::size_t>(first - cells.begin());
  cells.erase(cells.begin(), first);
  return line;
}

std::string keywords_of(std::string_view text) {
  std::string keywords = " ";
  while (!text.empty()) {
    // Other characters stay in their word: dropping an unknown one would make "µs" seconds.
    const auto byte = static_cast<unsigned char>(take_plain_character(text));
    if (std::isalnum(byte) != 0 || byte >= 0x80)
      keywords += static_cast<char>(std::tolower(byte));
    else if (keywords.back() != ' ')
      keywords += ' ';
  }
  return keywords.back() == ' ' ? keywords : keywords + ' ';
}

bool mentions(std::string_view keywords, std::string_view phrase) {
  for (std::size_t start = 0; (start = keywords.find(phrase, start + 1)) != nowhere;) {
    if (keywords[start - 1] == ' ' && keywords.substr(start + phrase.size()).starts_with(' '))
      return true;
  }
  return false;
}

std::optional<int> count_after(std::string_view keywords, std::string_view phrase) {
  const std::size_t start = keywords.find(fmt::format(" {} ", phrase));
  if (start == nowhere) return std::nullopt;
  keywords.remove_prefix(start + phrase.size() + 2);
  return parse_count(keywords.substr(0, keywords.find(' ')), limits::ranks);
}

bool mentions_any(std::string_view keywords, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return mentions(keywords, phrase); });
}

std::optional<double> time_unit_in(std::string_view keywords) {
  static const std::map<std::string_view, double> prefixes{
      {"", 1},     {"m", 1e-3},     {"milli", 1e-3}, {"u", 1e-6},
      {"n", 1e-9}, {"micro", 1e-6}, {"nano", 1e-9}};
  for (const std::string_view word : words_of(keywords)) {
    for (const std::string_view ending : {"s", "sec", "secs", "second", "seconds"}) {
      if (!word.ends_with(ending)) continue;
      const auto prefix = prefixes.find(word.substr(0, word.size() - ending.size()));
      if (prefix != prefixes.end()) return prefix->second;
    }
  }
  return std::nullopt;
}

std::string excerpt(std::string_view text) {
  std::string shown;
  for (const char c : text.substr(0, 200)) {
    const char printable = c == '\t' ? ' ' : (c >= ' ' && c <= '~' ? c : '?');
    if (printable != ' ' || !shown.ends_with(' ')) shown += printable;
  }
  return shown.size() > 60 ? shown.substr(0, 57) + "..." : shown;
}

bool is_quantity(std::string_view cell) {
  if (parse_number(cell)) return true;
  if (cell.empty() || !(is_digit(cell[0]) || cell[0] == '-' || cell[0] == '.')) return false;
  return parse_with_mark(cell, '.') || parse_with_mark(cell, ',') || parse_bytes(cell) ||
         parse_seconds(cell);
}

Sheet::Sheet(std::string_view text, std::string file)
    : file_(std::move(file)), plain_(undecorate(text)), lines_(lines_of(plain_.text)) {}

Line Sheet::line(std::size_t index) const {
  std::string_view text = trim(this->text(index));
  if (std::ranges::count(text, '"') == 2) text = unquoted(text);
  Line line = cut_line(index, text, separator_of(text));
  // In "8,1.5,cold; first run" the semicolon is a cell's text.
  for (const char other : {'|', ',', '\t'}) {
    if (line.separator == ' ' || has_two_quantities(line)) break;
    if (Line recut = cut_line(index, text, other); has_two_quantities(recut))
      line = std::move(recut);
  }
  if (line.separator == '\t') line.indent += this->text(index).find_first_not_of('\t');
  // A spreadsheet keeps a row that it did not split in its first column.
  if (line.cells.size() == 1) {
    line = cut_line(index, line.cells.front(), ' ');
    line.text = text;
  } else if (std::ranges::none_of(line.cells, is_quantity) &&
             is_quantity(text.substr(0, text.find(' ')))) {
    // In "1024 time-out; see above" the separator is only punctuation.
    line = cut_line(index, text, ' ');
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
    if (!has_two_quantities(row)) continue;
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
