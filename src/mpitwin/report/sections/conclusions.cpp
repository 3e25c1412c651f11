#include "mpitwin/report/sections/conclusions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::report {

std::string caveat_on(const std::vector<const results::Series*>& series) {
  const results::Grounds* weakest = nullptr;
  for (const results::Series* each : series) {
    if (each == nullptr || !each->grounds) continue;
    const results::Grounds& own = *each->grounds;
    if (weakest == nullptr ||
        std::tie(own.basis, own.expected_error) > std::tie(weakest->basis, weakest->expected_error))
      weakest = &own;
  }
  return weakest == nullptr ? "" : fmt::format(" Basis: {}.", results::basis_text(*weakest));
}

Page::Case case_of_curve(const std::string& name,
                         const std::vector<const results::Series*>& curve) {
  const auto value_at = [](const results::Series* series) {
    const std::string value = value_text(series->merged().median(), series->unit);
    const bool is_sizeless = series->key.bytes == 0 && series->key.metric != metric::one_way_time;
    return is_sizeless ? value : fmt::format("{} at {}", value, format_bytes(series->key.bytes));
  };
  const results::Series& last = *curve.back();
  const results::Key& key = last.key;
  const double median = last.merged().median();
  std::string text = fmt::format(
      "{}{}: the {} {} is {}", key.kernel, name == key.kernel ? "" : fmt::format(" ({})", name),
      last.averages_only ? "average" : "median", value_axis(last).label, value_at(curve.front()));
  if (curve.size() > 1) text += " and " + value_at(&last);
  if (key.metric == metric::one_way_time && key.bytes >= 64 * KiB && median > 0)
    text += ", which is " + format_rate(static_cast<double>(key.bytes) / median);
  return {last.unit == "B/s" ? -median : median, text + '.' + caveat_on({curve.front(), &last})};
}

void conclude_chosen_notes(Page& page, const results::Result& result, const std::string& name,
                           const std::function<bool(const results::Note&)>& is_chosen) {
  using Kind = results::Note::Kind;
  std::vector<Page::Case> caveats;
  for (const results::Note& note : result.notes) {
    const auto says_it = [&note](const std::string& said) { return said.ends_with(note.text); };
    if (!is_chosen(note) || std::ranges::any_of(page.conclusions, says_it)) continue;
    const char* const kind = note.kind == Kind::warning  ? "Warning"
                             : note.kind == Kind::remark ? "Note"
                                                         : "Not applicable";
    caveats.push_back(
        {note.kind == Kind::warning ? 1.0 : 0.0,
         fmt::format("{} ({}): {}", kind, note.kernel.empty() ? name : note.kernel, note.text)});
  }
  page.conclude_worst_first(caveats, "notes");
}

void conclude_notes(Page& page, const results::Result& result, const std::string& kernel,
                    bool with_remarks) {
  conclude_chosen_notes(page, result, kernel, [&](const results::Note& note) {
    return note.kernel == kernel && (with_remarks || note.kind != results::Note::Kind::remark);
  });
}

}  // namespace mpitwin::report
