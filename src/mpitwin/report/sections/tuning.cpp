#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/tuning_summary.hpp"

namespace mpitwin::report {
namespace {

using results::TunedTimeRow;
using TunedRows = std::vector<TunedTimeRow>;

constexpr std::size_t most_rank_counts_drawn = 6;

/// "chain" of "chain_x2_8KiB".
std::string family_of(const std::string& algorithm) {
  const std::size_t digit = algorithm.find_first_of("0123456789");
  return digit == std::string::npos ? algorithm : algorithm.substr(0, algorithm.rfind('_', digit));
}

Point time_point(const TunedTimeRow& row, double seconds) {
  return {.x = static_cast<double>(row.bytes),
          .y = seconds,
          .marked = row.is_chosen && !row.is_default,
          .note = row.algorithm + (row.is_safe ? "" : ", not safe for every program")};
}

/// Each algorithm has one line, for the best of its segments and fan-outs at each size.
Chart algorithms_chart(const std::string& title, const TunedRows& rows) {
  Chart chart{title, size_axis(), {.label = "predicted time", .unit = "s", .logarithmic = true}};
  chart.marked_means = "chosen in place of the default";
  std::map<std::string, std::map<Bytes, const TunedTimeRow*>> families;
  Line usual{"default", {}, Line::Style::dashed, Line::grey};
  Line measured{"measured", {}, Line::Style::dots, Line::grey};
  const auto precedence = [](const TunedTimeRow& row) {
    return std::pair(!row.is_chosen || row.is_default, row.predicted);
  };
  for (const TunedTimeRow& row : rows) {
    const TunedTimeRow*& shown = families[family_of(row.algorithm)][row.bytes];
    if (shown == nullptr || precedence(row) < precedence(*shown)) shown = &row;
    if (row.is_default) usual.points.push_back(time_point(row, row.predicted));
    if (row.measured > 0 && (row.is_default || row.is_chosen))
      measured.points.push_back(time_point(row, row.measured));
  }
  for (const auto& [family, by_size] : families) {
    Line& line = chart.lines.emplace_back(Line{family});
    for (const auto& [bytes, row] : by_size)
      line.points.push_back(time_point(*row, row->predicted));
  }
  chart.lines.push_back(std::move(usual));
  if (!measured.points.empty()) chart.lines.push_back(std::move(measured));
  return chart;
}

Chart gain_chart(const std::string& title, const TunedRows& rows) {
  Chart chart{
      title + ": gain", size_axis(), {.label = "gain over the default", .unit = "x", .include = 1}};
  chart.lines = {{"under the rules"},
                 {"best predicted, safe or not", {}, Line::Style::dashed},
                 {"needed for a rule", {}, Line::Style::dashed, Line::grey, false}};
  std::map<Bytes, double> usual;
  std::map<Bytes, const TunedTimeRow*> best;
  for (const TunedTimeRow& row : rows) {
    if (row.is_default) usual[row.bytes] = row.predicted;
    const TunedTimeRow*& quickest = best[row.bytes];
    if (quickest == nullptr || row.predicted < quickest->predicted) quickest = &row;
    if (!row.is_chosen) continue;
    const auto bytes = static_cast<double>(row.bytes);
    chart.lines[0].points.push_back({.x = bytes, .y = row.gain, .note = row.algorithm});
    chart.lines[2].points.push_back({bytes, row.needed_gain});
  }
  for (const auto& [bytes, row] : best) {
    if (row->predicted <= 0) continue;
    chart.lines[1].points.push_back({.x = static_cast<double>(bytes),
                                     .y = usual[bytes] / row->predicted,
                                     .note = row->algorithm});
  }
  return chart;
}

Row barrier_row(const TunedTimeRow& row) {
  return {std::to_string(row.ranks), row.algorithm, value_text(row.predicted, "s"),
          row.measured > 0 ? value_text(row.measured, "s") : "",
          row.is_default  ? "default"
          : row.is_chosen ? "chosen"
                          : ""};
}

}  // namespace

void add_tuning(Page& page, const results::Result& result, const std::string& suffix) {
  const TunedRows rows = results::rows_of<TunedTimeRow>(result);
  if (rows.empty()) return;
  page.conclude(results::tuning_headline(result));
  for (const results::Note& note : result.notes) {
    if (note.kernel == results::tuning_kernel && note.kind == results::Note::Kind::remark)
      page.conclude(note.text);
  }
  if (std::vector<Row> rules = results::rules_listing(result); !rules.empty()) {
    page.sections.push_back({.title = "Rules" + suffix,
                             .paragraphs = {"Other sizes and rank counts keep the default."},
                             .listings = {{"Rules", std::move(rules)}}});
  }

  std::set<int> counts;
  for (const TunedTimeRow& row : rows) counts.insert(row.ranks);
  const auto drawn = spaced_out(std::vector(counts.begin(), counts.end()), most_rank_counts_drawn);
  std::map<std::pair<std::string, int>, TunedRows> curves;
  Listing barriers{"barrier", {{"ranks", "algorithm", "predicted", "measured", "role"}}};
  for (const TunedTimeRow& row : rows) {
    if (row.bytes == 0) {
      barriers.rows.push_back(barrier_row(row));
    } else if (std::ranges::count(drawn, row.ranks) > 0) {
      curves[{row.collective, row.ranks}].push_back(row);
    }
  }
  Section section{"Algorithms" + suffix,
                  {"Each algorithm is drawn with its best segment and fan-out at each size."}};
  if (drawn.size() < counts.size())
    section.paragraphs.push_back(
        fmt::format("{} of {} rank counts are drawn.", drawn.size(), counts.size()));
  for (const auto& [call, own] : curves) {
    const std::string title = fmt::format("{}, {} ranks", call.first, call.second);
    section.add_side_by_side(algorithms_chart(title, own), gain_chart(title, own));
  }
  if (barriers.rows.size() > 1) section.listings.push_back(std::move(barriers));
  page.sections.push_back(std::move(section));
}

}  // namespace mpitwin::report
