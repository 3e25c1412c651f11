#include "mpitwin/results/stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/crc.hpp>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::results::stream {
namespace {

// A line is "@mpitwin CHECKSUM WRITER NUMBER KIND =TEXT@@".
constexpr std::string_view line_start = "@mpitwin ";
constexpr std::string_view line_end = "@@";
constexpr std::size_t text_in_a_line = 180;
constexpr std::array<std::string_view, 5> kind_names{"phase", "part", "refused", "failed", "done"};
/// In place of the kind, which an event's last line names.
constexpr std::string_view goes_on = "+";

/// Printable ASCII, without what a shell's `read`, markup or the line itself would take for syntax.
std::string escaped_for_line(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c > ' ' && c <= '~' && std::string_view("%@\\<>&").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return escaped;
}

std::string with_checksum(std::string_view content) {
  boost::crc_32_type crc;
  crc.process_bytes(content.data(), content.size());
  return fmt::format("{:08x} {}", crc.checksum(), content);
}

/// The four fields after the checksum; none unless `line` holds them intact.
std::vector<std::string_view> intact_fields(std::string_view line) {
  const std::size_t start = line.rfind(line_start);
  if (start == line.npos) return {};
  line.remove_prefix(start + line_start.size());
  line = line.substr(0, line.find(line_end));
  const std::string_view content = line.substr(line.find(' ') + 1);
  return line == with_checksum(content) ? words_of(content) : std::vector<std::string_view>();
}

}  // namespace

std::string Writer::encode(Kind kind, std::string_view text) {
  const std::string escaped = escaped_for_line(text);
  std::string lines;
  for (std::size_t start = 0; start <= escaped.size(); start += text_in_a_line) {
    const bool is_last = start + text_in_a_line > escaped.size();
    const std::string content =
        with_checksum(fmt::format("{} {} {} ={}", identity_, next_++,
                                  is_last ? kind_names.at(static_cast<std::size_t>(kind)) : goes_on,
                                  std::string_view(escaped).substr(start, text_in_a_line)));
    for (int copy = 0; copy < copies_; ++copy)
      lines.append(line_start).append(content).append(line_end) += '\n';
  }
  return lines;
}

std::optional<Event> Reader::decode(std::string_view line) {
  const std::vector<std::string_view> fields = intact_fields(line);
  if (fields.size() != 4) {
    if (line.find(line_start) != line.npos || trim(line).ends_with(line_end)) return std::nullopt;
    return Event{Kind::other, std::string(line)};
  }
  if (identity_.empty()) identity_ = fields[0];
  const std::int64_t number = parse_integer(fields[1]).value_or(-1);
  if (fields[0] != identity_ || number < next_) return std::nullopt;
  has_gap_ = has_gap_ || number > next_;
  next_ = number + 1;
  text_ += fields[3].substr(1);
  if (fields[2] == goes_on) return std::nullopt;

  const std::string text = percent_decode(std::exchange(text_, {}));
  if (std::exchange(has_gap_, false)) {
    return Event{Kind::failed,
                 "the launcher lost some of rank 0's output; leave out its options that filter or "
                 "redirect output"};
  }
  return Event{static_cast<Kind>(std::ranges::find(kind_names, fields[2]) - kind_names.begin()),
               text};
}

void Assembly::add(Result part) {
  if (!part.provenance.backend.empty()) {
    result_.provenance = std::move(part.provenance);
    result_.scenario = std::move(part.scenario);
  }
  for (Series& series : part.series) {
    const auto [known, is_new] = place_of_series_.emplace(series.key, result_.series.size());
    if (is_new) {
      result_.series.push_back(std::move(series));
      continue;
    }
    if (result_.series[known->second].loop != series.loop) {
      throw InputError(describe(series.key) +
                       " is timed in two different loops; run them as separate scenarios");
    }
    result_.series[known->second].launches.front().merge(series.merged());
    result_.add_note({Note::Kind::warning, series.key.kernel,
                      "the scenario measures some series more than once, and their samples are "
                      "pooled; to keep them apart, run them as separate scenarios"});
  }
  for (Table& table : part.tables) result_.tables.push_back(std::move(table));
  for (Note& note : part.notes) result_.add_note(std::move(note));
}

}  // namespace mpitwin::results::stream
