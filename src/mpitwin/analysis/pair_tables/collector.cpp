#include "mpitwin/analysis/pair_tables/collector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/host_list.hpp"

namespace mpitwin::pair_tables {

std::string_view cell_of(const importers::Line& line, std::size_t column) {
  const std::size_t position = column - line.indent;
  return column >= line.indent && position < line.cells.size() ? line.cells[position] : "";
}

bool is_value(std::string_view cell) {
  static const std::vector<std::string_view> gaps =
      words_of("- -- --- x * nan -nan na n/a #n/a null none inf fail failed error timeout");
  return cell.empty() || importers::is_quantity(cell) ||
         std::ranges::count(gaps, lower_case(cell)) > 0;
}

int Collector::host(std::string_view name, const importers::Line& line) {
  if (const auto known = positions_.find(name); known != positions_.end()) return known->second;
  const std::string& added = table_.hosts.emplace_back(name);
  if (const auto fault = topology::fault_in_name(added))
    throw InputError(sheet_.where(line), *fault);
  if (count_of(table_.hosts) > most_hosts)
    throw InputError(sheet_.where(line),
                     fmt::format("a table of pairs has at most {} hosts", most_hosts));
  return positions_[added] = count_of(table_.hosts) - 1;
}

std::vector<Measure> Collector::measures(const std::vector<std::string>& headings,
                                         std::size_t first, std::size_t index, bool is_own) {
  constexpr std::size_t most_titles = 4;
  std::vector<std::string> titles;
  for (std::size_t above = index; above-- > 0 && index - above <= most_titles;)
    titles.emplace_back(sheet_.text(above));
  titles.push_back(std::filesystem::path(sheet_.file()).stem().string());
  const Location where = sheet_.where(index);
  std::vector<Measure> found = measures_of(headings, first, titles, options_, where);
  for (Measure& measure : found) {
    if (!measure.unit && is_own && !measure.is_bandwidth) measure.unit = 1;
    if (measure.unit) continue;
    measure.unit = measure.is_bandwidth ? 1e6 : 1e-6;
    if (std::exchange(table_.has_assumed_unit, true)) continue;
    table_.remarks.push_back(located(where,
                                     "values without a unit are shown as us or MB/s, on "
                                     "which no finding depends; --unit gives theirs"));
  }
  return found;
}

bool Collector::add(int from, int to, const importers::Line& line, const Measure& measure,
                    double bytes) {
  const std::string_view cell = cell_of(line, measure.column);
  if (from == to) return true;
  if (!importers::is_quantity(cell)) return false;
  const auto number = sheet_.number(line, measure.column - line.indent);
  if (number && *number <= 0) return false;
  const double value = number ? *number * measure.unit.value_or(0)
                              : (measure.is_bandwidth ? 0 : parse_seconds(cell).value_or(0));
  if (measure.is_bandwidth ? value < 1e-3 || value > 1e18 : value < 1e-15 || value > 1e9) {
    throw InputError(sheet_.where(line), fmt::format("'{:.60}' cannot be a message's {}", cell,
                                                     measure.is_bandwidth ? "bandwidth" : "time"));
  }
  (measure.is_bandwidth ? bandwidths_ : latencies_)[bytes].push_back(
      {from, to, measure.is_round_trip ? value / 2 : value});
  return true;
}

void Collector::note_failure(const importers::Line& line) {
  if (failures_++ == 0) first_failure_ = sheet_.where(line);
}

PairTable Collector::finish() && {
  if (latencies_.empty() && bandwidths_.empty())
    throw InputError({sheet_.file()}, "has no times between two hosts");
  if (failures_ > 0) {
    table_.remarks.push_back(located(
        first_failure_, fmt::format("a value is missing here, as after a failure, and is left out; "
                                    "rows like that: {}",
                                    failures_)));
  }
  if (latencies_.size() > 1 || bandwidths_.size() > 1)
    table_.remarks.emplace_back(
        "of several sizes, the least gives the latency and the greatest the bandwidth");
  if (bandwidths_.empty() && latencies_.size() > 1 && latencies_.rbegin()->first >= 64 * KiB) {
    const auto& [bytes, times] = *latencies_.rbegin();
    for (const auto& [from, to, seconds] : times)
      bandwidths_[bytes].push_back({from, to, bytes / seconds});
  }
  if (!latencies_.empty()) table_.latencies = std::move(latencies_.begin()->second);
  if (!bandwidths_.empty()) table_.bandwidths = std::move(bandwidths_.rbegin()->second);
  return std::move(table_);
}

PairTable read(std::string_view text, const std::string& file, const Options& options) {
  const importers::Sheet sheet(text, file);
  Collector collector(sheet, options);
  if (!read_headed_rows(collector) && !read_matrices(collector) && !read_bare_rows(collector)) {
    throw InputError({file},
                     "is neither a result nor a table of pairs: rows under a heading such as "
                     "src,dst,latency_us, or a matrix of three hosts or more");
  }
  return std::move(collector).finish();
}

}  // namespace mpitwin::pair_tables
