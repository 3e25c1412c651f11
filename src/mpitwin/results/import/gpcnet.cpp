#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/formats.hpp"

/// The boxed tables of GPCNeT's network_test and network_load_test.
namespace mpitwin::importers {
namespace {

/// What the table under this title holds; empty if `keywords` are no title.
std::string gpcnet_metric(const std::string& keywords) {
  if (mentions(keywords, "key results")) return metric::impact;
  if (keywords.starts_with(" isolated ") && keywords.ends_with(" tests ")) return metric::isolated;
  return keywords.starts_with(" network tests running with ") ? metric::loaded : "";
}

/// The average and the percentiles, by their distance from the last cell: the row that heads the
/// impact factors has no name.
using GpcnetColumns = std::vector<std::pair<std::size_t, std::string>>;

GpcnetColumns gpcnet_columns(const Line& heading) {
  GpcnetColumns columns;
  for (std::size_t column = 0; column < heading.cells.size(); ++column) {
    const std::string name = keywords_of(heading.cells[column]);
    const std::size_t from_end = heading.cells.size() - column;
    if (name == " avg ") columns.emplace_back(from_end, "");
    if (name == " 99 ") columns.emplace_back(from_end, "_p99");
    if (name == " 99 9 ") columns.emplace_back(from_end, "_p99.9");
  }
  return columns;
}

/// "| RR Two-sided Lat (8 B) | 1.9 | 2.8 | usec |", or "| Multiple Allreduce (8 B) | 1.1X | 2.0X |"
void read_gpcnet_row(Reading& reading, Line line, const GpcnetColumns& columns, results::Key key) {
  const std::string_view name = line.cells.front();
  const std::size_t bracket = name.rfind('(');
  const std::string unit_name = keywords_of(line.cells.back());
  const bool is_ratio = key.metric == metric::impact;
  const bool is_rate = unit_name == " mib s rank ";
  const double unit = is_ratio ? 1 : is_rate ? MiB : unit_name == " usec " ? 1e-6 : 0;
  const auto bytes = parse_bytes(trim(name.substr(bracket + 1, name.rfind(')') - bracket - 1)));
  for (std::string_view& cell : line.cells) {
    if (is_ratio && (cell.ends_with('X') || cell.ends_with('x'))) cell.remove_suffix(1);
  }
  const bool is_whole = std::ranges::all_of(columns, [&](const auto& column) {
    return column.first < line.cells.size() &&
           is_quantity(line.cells[line.cells.size() - column.first]);
  });
  if (unit == 0 || !bytes || !is_whole ||
      (reading.sheet().ends_within(line) && !line.text.ends_with('|')))
    return reading.leave_out(line, "it is no measurement");

  key.variant = label_unless("", name.substr(0, bracket));
  const std::string metric = is_rate ? key.metric + "_bandwidth" : key.metric;
  for (const auto& [from_end, suffix] : columns) {
    key.metric = metric + suffix;
    reading.add_average(key, *bytes, reading.value_at(line, line.cells.size() - from_end, unit),
                        is_ratio  ? "1"
                        : is_rate ? "B/s"
                                  : "s");
  }
}

}  // namespace

bool starts_gpcnet(std::string_view keywords) {
  return (keywords.starts_with(" network tests v") ||
          keywords.starts_with(" networkload tests v")) &&
         words_of(keywords).size() <= 5;
}

void read_gpcnet(Reading& reading, const Section& section) {
  const Sheet& sheet = reading.sheet();
  // The load test runs even its isolated tests on a part of the job.
  const bool has_congestors = keywords_of(sheet.text(section.begin)).starts_with(" networkload ");
  Job job = section.job;
  results::Key key;
  GpcnetColumns columns;
  for (std::size_t index = section.begin + 1; index < section.end; ++index) {
    const Line line = sheet.line(index);
    const std::string keywords = keywords_of(line.text);
    if (keywords.starts_with(" test with ")) {
      job = {.ranks = count_after(keywords, "test with"), .hosts = count_after(keywords, "ranks")};
    } else if (const std::string metric = gpcnet_metric(keywords); !metric.empty()) {
      reading.begin_run(index, {}, {{"program", has_congestors ? "load_test" : ""}});
      key = reading.of_job("gpcnet", "test", metric, job, sheet.where(line));
      columns.clear();
    } else if (key.metric.empty() || line.separator == ' ' || line.cells.size() < 2) {
      continue;
    } else if (columns.empty()) {
      columns = gpcnet_columns(line);
    } else if (line.cells.front().ends_with("B)")) {
      read_gpcnet_row(reading, line, columns, key);
    }
  }
  if (key.metric.empty()) reading.leave_out(sheet.line(section.begin), "no table follows it");
}

}  // namespace mpitwin::importers
