#include "mpitwin/base/decorations.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <map>
#include <numeric>
#include <set>
#include <span>

#include "mpitwin/base/text.hpp"

namespace mpitwin {
namespace {

/// Such as a time stamp, pdsh's host, srun's rank and a second stamp.
constexpr int most_layers = 4;

std::string without_colours(std::string_view text) {
  std::string plain;
  for (std::size_t escape = 0; (escape = text.find('\x1b')) != text.npos;) {
    plain += text.substr(0, escape);
    text.remove_prefix(escape + 1);
    if (!text.starts_with('[') && !text.starts_with('(')) continue;
    text.remove_prefix(std::min(text.find_first_not_of("0123456789;:?", 1), text.size()));
    if (!text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0)
      text.remove_prefix(1);
  }
  return plain.append(text);
}

/// Open MPI tags each piece that a rank flushes, also in the middle of a line.
std::string without_inner_tags(std::string_view text) {
  std::string plain;
  bool is_tagged = false;
  constexpr std::string_view stream = "]<stdout>:";
  for (std::size_t end = 0; (end = text.find(stream)) != text.npos;) {
    const std::string_view before = text.substr(0, end);
    const bool is_inner = is_tagged && before.find_first_of("\r\n") == before.npos;
    const std::size_t bracket = before.rfind('[');
    plain += text.substr(0, is_inner && bracket != before.npos ? bracket : end + stream.size());
    text.remove_prefix(end + stream.size());
    is_tagged = true;
  }
  return plain.append(text);
}

/// In a shape, 9 is a digit, A a letter, H a character of a host's name, and * anything within
/// brackets but a space. Any other character stands for itself.
bool fits_shape(char kind, char c) {
  const auto byte = static_cast<unsigned char>(c);
  if (kind == '9') return std::isdigit(byte) != 0;
  if (kind == 'A') return std::isalpha(byte) != 0;
  if (kind == 'H') return std::isalnum(byte) != 0 || c == '-' || c == '.' || c == '_';
  return kind == '*' ? c != ']' && c != ' ' : c == kind;
}

/// Removes `shape` from the start of `text`, if it is there. A ~ repeats what stands before it.
bool take_shape(std::string_view& text, std::string_view shape) {
  std::size_t end = 0;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == '~') {
      while (end < text.size() && fits_shape(shape[i - 1], text[end])) ++end;
    } else if (end == text.size() || !fits_shape(shape[i], text[end++])) {
      return false;
    }
  }
  text.remove_prefix(end);
  return true;
}

bool take_any_shape(std::string_view& text, std::initializer_list<std::string_view> shapes) {
  return std::ranges::any_of(shapes, [&](auto shape) { return take_shape(text, shape); });
}

/// The one space after a prefix. Further ones are the program's own.
bool take_gap(std::string_view& text) { return text.empty() || take_any_shape(text, {" ", "\t"}); }

bool take_clock(std::string_view& text) {
  if (take_shape(text, "9999999999.9~")) return true;
  const bool has_weekday = take_shape(text, "AAA AAA ~9~ ");
  take_any_shape(text, {"9999-99-99T", "9999-99-99 ", "9999-99-99_", "9999/99/99 ", "AAA ~9~ "});
  if (!take_shape(text, "99:99:99")) return false;
  take_any_shape(text, {".9~", ",9~"});
  take_any_shape(text, {"Z", "+99:99", "-99:99", "+9999", "-9999", " +9999", " -9999"});
  if (has_weekday) take_any_shape(text, {" 9999", " A~ 9999", " AA A~ 9999"});
  return true;
}

std::string_view after_stamp(std::string_view line) {
  std::string_view rest = line;
  if (take_any_shape(rest, {"[9~.9~]", "[ ~9~.9~]"})) return take_gap(rest) ? rest : line;
  const bool is_bracketed = take_shape(rest, "[");
  if (!take_clock(rest) || (is_bracketed && !take_shape(rest, "]"))) return line;
  take_any_shape(rest, {":", " |"});
  return take_gap(rest) || rest.starts_with('[') || rest.starts_with('<') ? rest : line;
}

bool is_prose(std::string_view text) {
  const auto words = words_of(text);
  return !words.empty() && (words[0].starts_with('#') || std::ranges::none_of(words, [](auto word) {
                              return parse_number(word).has_value();
                            }));
}

/// Stamps on every line, or on a heading too, are no column of a table.
bool remove_stamps(std::vector<std::string_view>& lines) {
  bool is_everywhere = true;
  bool is_on_prose = false;
  bool follows_stamp = false;
  bool follows_prose = false;
  for (const std::string_view line : lines) {
    if (trim(line).empty()) continue;
    const std::string_view rest = after_stamp(line);
    const bool is_stamped = rest.size() < line.size();
    const bool has_prose = is_stamped && is_prose(rest);
    is_on_prose = is_on_prose || (has_prose && follows_stamp) || (is_stamped && follows_prose);
    is_everywhere = is_everywhere && is_stamped;
    follows_stamp = is_stamped;
    follows_prose = has_prose;
  }
  if (!is_everywhere && !is_on_prose) return false;
  std::ranges::transform(lines, lines.begin(), after_stamp);
  return true;
}

struct LineLabel {
  enum Kind { none, tag, rank, bracket, host_and_rank, host } kind = none;
  std::string_view name;
  std::string_view rest;
};

LineLabel label_of(std::string_view line) {
  std::string_view rest = line;
  const auto found = [&](LineLabel::Kind kind) {
    const std::string_view name = trim(line.substr(0, line.size() - rest.size()));
    const bool is_closed = take_gap(rest) || kind == LineLabel::tag || name.ends_with("]:");
    return is_closed ? LineLabel{kind, name, rest} : LineLabel{};
  };
  while (take_shape(rest, "[*~]")) {
  }
  if (take_shape(rest, "<stdA~>:")) return found(LineLabel::tag);
  rest = line;
  if (take_any_shape(rest, {"[*~]:", "[*~]", "[ ~9~]"})) return found(LineLabel::bracket);
  if (take_any_shape(rest, {"9~:", " ~9~:"})) return found(LineLabel::rank);
  if (take_shape(rest, "H~ ~9~:")) return found(LineLabel::host_and_rank);
  return take_shape(rest, "H~:") ? found(LineLabel::host) : LineLabel{};
}

/// Calls `visit` with each longest run of `order` whose lines are empty or have labels of one kind.
void for_each_stretch(const std::vector<std::string_view>& lines, std::span<std::size_t> order,
                      const auto& kind_of, const auto& visit) {
  for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    const LineLabel::Kind kind = kind_of(order[end++]);
    if (kind == LineLabel::none) continue;
    while (end < order.size() && (trim(lines[order[end]]).empty() || kind_of(order[end]) == kind))
      ++end;
    visit(order.subspan(begin, end - begin));
  }
}

/// A launcher repeats its label from line to line, which a key, a counter or a port does not.
std::set<std::string_view> launchers_labels(const std::vector<std::string_view>& lines,
                                            std::span<std::size_t> order) {
  std::set<std::string_view> names;
  const auto kind_of = [&](std::size_t index) { return label_of(lines[index]).kind; };
  for_each_stretch(lines, order, kind_of, [&](std::span<std::size_t> stretch) {
    const LineLabel::Kind kind = kind_of(stretch.front());
    std::map<std::string_view, int> counts;
    bool repeats = kind == LineLabel::tag;
    for (const std::size_t index : stretch) {
      const LineLabel label = label_of(lines[index]);
      const bool is_assignment = kind == LineLabel::host && parse_number(trim(label.rest));
      if (!label.name.empty() && !is_assignment && ++counts[label.name] > 1) repeats = true;
    }
    for (const auto& [name, count] : counts) {
      if (count > 1 || (repeats && kind != LineLabel::host)) names.insert(name);
    }
  });
  return names;
}

bool remove_labels(std::vector<std::string_view>& lines, std::span<std::size_t> order) {
  const std::set<std::string_view> names = launchers_labels(lines, order);
  if (names.empty()) return false;
  const auto kind_of = [&](std::size_t index) {
    const LineLabel label = label_of(lines[index]);
    return names.contains(label.name) ? label.kind : LineLabel::none;
  };
  for_each_stretch(lines, order, kind_of, [&](std::span<std::size_t> stretch) {
    std::map<std::string_view, std::size_t> writers;
    std::vector<std::vector<std::size_t>> written;
    std::size_t writer = 0;
    for (const std::size_t index : stretch) {
      if (const LineLabel label = label_of(lines[index]); label.kind != LineLabel::none) {
        writer = writers.try_emplace(label.name, writers.size()).first->second;
        lines[index] = label.rest;
      }
      written.resize(writers.size());
      written[writer].push_back(index);
    }
    auto next = stretch.begin();
    for (const auto& indices : written) next = std::ranges::copy(indices, next).out;
  });
  return true;
}

}  // namespace

Undecorated undecorate(std::string_view text) {
  std::string colourless = without_colours(text);
  boost::replace_all(colourless, "\u00A0", " ");  // as a web page or a mail client copies it
  colourless = without_inner_tags(colourless);
  std::vector<std::string_view> lines = lines_of(colourless);
  Undecorated plain{.order = std::vector<std::size_t>(lines.size())};
  std::iota(plain.order.begin(), plain.order.end(), 0);
  for (int layer = 0; layer < most_layers; ++layer) {
    if (!remove_stamps(lines) && !remove_labels(lines, plain.order)) break;
  }
  plain.text.reserve(colourless.size() + 1);
  for (const std::string_view line : lines) plain.text.append(line).push_back('\n');
  // Readers tell a cut-off last line by its missing end.
  if (!lines.empty() && !lines.back().empty() && !colourless.ends_with('\n') &&
      !colourless.ends_with('\r')) {
    plain.text.pop_back();
  }
  return plain;
}

}  // namespace mpitwin
