#include "mpitwin/results/tuning_summary.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mpitwin::results {
namespace {

std::string sizes_of(const TunedRuleRow& rule) {
  if (rule.collective == "barrier") return "";
  if (rule.first == rule.last) return format_bytes(rule.first);
  return format_bytes(rule.first) + (rule.last % 2 == 1 ? " to below " + format_bytes(rule.last + 1)
                                                        : " to " + format_bytes(rule.last));
}

}  // namespace

std::vector<Row> rules_listing(const Result& tuning) {
  std::vector<Row> rows;
  for (const TunedRuleRow& rule : rows_of<TunedRuleRow>(tuning)) {
    const std::string least = fmt::format("{:.2f}", rule.least_gain);
    const std::string most = fmt::format("{:.2f}", rule.most_gain);
    rows.push_back(
        {rule.collective, std::to_string(rule.ranks), sizes_of(rule), rule.algorithm, rule.replaces,
         least == most ? most + "x" : fmt::format("{} to {}x", least, most), rule.evidence});
  }
  if (!rows.empty()) {
    rows.insert(rows.begin(),
                {"collective", "ranks", "sizes", "algorithm", "in place of", "gain", "evidence"});
  }
  return rows;
}

std::string tuning_headline(const Result& tuning) {
  std::vector<TunedTimeRow> cells = rows_of<TunedTimeRow>(tuning);
  std::erase_if(cells, [](const TunedTimeRow& row) { return !row.is_chosen; });
  const auto tuned = std::ranges::count(cells, false, &TunedTimeRow::is_default);
  if (tuned == 0) {
    return fmt::format("The default stays in all {} cases: no safe algorithm is clearly faster.",
                       cells.size());
  }
  const TunedTimeRow& best = *std::ranges::max_element(cells, {}, &TunedTimeRow::gain);
  return fmt::format(
      "The rules change {} of {} cases. The largest gain is {:.2f} times ({}), for {}{} on {} "
      "ranks.",
      tuned, cells.size(), best.gain, best.measured > 0 ? "measured" : "predicted", best.collective,
      best.bytes > 0 ? " of " + format_bytes(best.bytes) : "", best.ranks);
}

std::string tuning_csv(const Result& tuning) {
  const auto unless_zero = [](double value) {
    return value > 0 ? fmt::format("{:.6g}", value) : "";
  };
  std::vector<Row> rows{{"collective", "ranks", "bytes", "algorithm", "default", "chosen", "safe",
                         "predicted", "measured", "gain", "needed_gain"}};
  for (const TunedTimeRow& row : rows_of<TunedTimeRow>(tuning)) {
    rows.push_back({row.collective, std::to_string(row.ranks), std::to_string(row.bytes),
                    row.algorithm, row.is_default ? "1" : "0", row.is_chosen ? "1" : "0",
                    row.is_safe ? "1" : "0", unless_zero(row.predicted), unless_zero(row.measured),
                    unless_zero(row.gain), unless_zero(row.needed_gain)});
  }
  return to_csv(rows);
}

}  // namespace mpitwin::results
