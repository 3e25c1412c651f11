#include "mpitwin/results/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::results {
namespace {

using Format = std::function<std::string(double)>;

/// count, min, p50, p90, p99, max, mean, launches, and the median's interval over launches.
void append_statistics(Row& row, const Series& series, const Format& format) {
  const stats::Histogram all = series.merged();
  row.push_back(std::to_string(all.count()));
  for (const double probability : {0.0, 0.5, 0.9, 0.99, 1.0}) {
    row.push_back(series.averages_only ? "" : format(all.quantile(probability)));
  }
  row.insert(row.end(), {format(all.mean()), std::to_string(series.launches.size()), "", ""});
  if (series.launches.size() < 2) return;
  const stats::Interval interval = stats::median_interval(series.launch_medians());
  row[row.size() - 2] = format(interval.low);
  row[row.size() - 1] = format(interval.high);
}

std::string origin_of(const Provenance& provenance) {
  if (provenance.backend == "import") return "Imported measurements";
  const std::set<std::string> hosts(provenance.hosts.begin(), provenance.hosts.end());
  const char* const kind = provenance.backend == "sim"   ? "Simulated"
                           : provenance.backend == "emu" ? "Emulated"
                                                         : "Real";
  return fmt::format("{}: {} ranks on {} host{}, {}", kind, provenance.hosts.size(), hosts.size(),
                     hosts.size() == 1 ? "" : "s",
                     provenance.mpi_library.substr(0, provenance.mpi_library.find(',')));
}

}  // namespace

std::string note_line(const Note& note) {
  const char* const kind = note.kind == Note::Kind::warning          ? "warning"
                           : note.kind == Note::Kind::not_applicable ? "not applicable"
                                                                     : "note";
  return fmt::format("{}: {}{}\n", kind, note.kernel.empty() ? "" : note.kernel + ": ", note.text);
}

std::string format_value(double value, const std::string& unit) {
  if (unit == "s") return format_seconds(value);
  if (unit == "B/s") return format_rate(value);
  if (unit == "B") return format_bytes(static_cast<Bytes>(std::min(value, 0x1p62)));
  return unit == "1" ? fmt::format("{:.4g}", value) : fmt::format("{:.4g} {}", value, unit);
}

std::string basis_text(const Grounds& grounds) {
  std::string text = name_of(grounds.basis);
  if (!grounds.reason.empty()) text += fmt::format(" ({})", grounds.reason);
  if (grounds.expected_error)
    text += fmt::format(", expected error {:.0f}%", 100 * *grounds.expected_error);
  return text;
}

std::string basis_summary(const Result& result) {
  std::map<std::pair<Basis, std::string>, int> counts;
  for (const Series& series : result.series) {
    if (series.grounds) ++counts[{series.grounds->basis, series.grounds->reason}];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts)
    parts.push_back(fmt::format("{} {}", count, basis_text({kind.first, kind.second})));
  return parts.empty() ? "" : "basis: " + join(parts, ", ");
}

std::vector<std::string> edited_links(const Provenance& provenance) {
  std::vector<std::string> lines;
  for (const auto& [name, values] : provenance.settings) {
    if (name.starts_with(edited_links_setting))
      lines.push_back(fmt::format("{} is {}", name.substr(edited_links_setting.size()), values));
  }
  return lines;
}

Row basis_cells(const std::optional<Grounds>& grounds) {
  if (!grounds) return {"", ""};
  return {name_of(grounds->basis),
          grounds->expected_error ? fmt::format("{:.3g}", *grounds->expected_error) : ""};
}

std::vector<const Series*> in_key_order(const Result& result) {
  auto sorted = transformed(result.series, [](const Series& series) { return &series; });
  std::ranges::stable_sort(sorted, {}, [](const Series* series) {
    const Key& key = series->key;
    return std::tie(key.kernel, key.metric, key.variant, key.level, key.ranks, key.bytes);
  });
  return sorted;
}

void drop_empty_columns(std::vector<Row>& rows) {
  for (std::size_t column = rows.front().size(); column-- > 0;) {
    const auto is_empty = [column](const Row& row) { return row[column].empty(); };
    if (!std::all_of(rows.begin() + 1, rows.end(), is_empty)) continue;
    for (Row& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
  }
}

Row summary_heading() {
  return {"kernel",   "variant", "level",    "ranks", "bytes",         "metric", "unit",
          "count",    "min",     "p50",      "p90",   "p99",           "max",    "mean",
          "launches", "p50_low", "p50_high", "basis", "expected_error"};
}

Row summary_row(const Series& series) {
  const Key& key = series.key;
  Row row{key.kernel, key.variant, key.level, std::to_string(key.ranks), std::to_string(key.bytes),
          key.metric, series.unit};
  append_statistics(row, series, [](double value) { return fmt::format("{:.9g}", value); });
  for (std::string& cell : basis_cells(series.grounds)) row.push_back(std::move(cell));
  return row;
}

std::vector<Row> summary_rows(const Result& result) {
  std::vector<Row> rows{summary_heading()};
  for (const Series* series : in_key_order(result)) rows.push_back(summary_row(*series));
  return rows;
}

std::string summary_text(const Result& result) {
  std::string text = origin_of(result.provenance) + '\n';
  for (const std::string& line : edited_links(result.provenance)) text += line + '\n';
  if (!result.is_complete()) text += "PARTIAL: " + result.failure + '\n';

  const std::vector<const Series*> sorted = in_key_order(result);
  for (auto next = sorted.begin(); next != sorted.end();) {
    const Key& first = (*next)->key;
    std::vector<Row> rows{{"variant", "level", "ranks", "size", "count", "min", "p50", "p90", "p99",
                           "max", "mean", "launches", "p50 low", "p50 high", "algorithm", "basis"}};
    for (; next != sorted.end() && (*next)->key.kernel == first.kernel &&
           (*next)->key.metric == first.metric;
         ++next) {
      const Series& series = **next;
      rows.push_back({series.key.variant, series.key.level, std::to_string(series.key.ranks),
                      format_bytes(series.key.bytes)});
      append_statistics(rows.back(), series,
                        [&series](double value) { return format_value(value, series.unit); });
      rows.back().insert(rows.back().end(),
                         {series.algorithm, series.grounds ? basis_text(*series.grounds) : ""});
    }
    drop_empty_columns(rows);
    text += fmt::format("\n{}: {}\n{}", first.kernel, first.metric, to_aligned_text(rows));
  }

  if (!result.notes.empty()) text += '\n';
  for (const Note& note : result.notes) text += note_line(note);
  return text;
}

}  // namespace mpitwin::results
