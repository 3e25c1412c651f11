#include "mpitwin/kernels/multicast/study_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::kernels::multicast {
namespace {

/// The medians at one size, the fastest first. `auto` is one of the others, and so competes only
/// when it runs alone.
using Standings = std::multimap<double, std::string>;

results::WinnerRow name_winner(results::Result& found, Standings standings, Bytes bytes,
                               int members, double bound) {
  const double quickest = standings.begin()->first;
  if (standings.size() > 1) {
    std::erase_if(standings, [](const auto& entry) { return entry.second == "auto"; });
  }
  const auto& [time, winner] = *standings.begin();
  const auto& [next_time, runner_up] = *std::next(standings.begin(), standings.size() > 1 ? 1 : 0);
  const double lead = next_time / time - 1;
  if (standings.size() > 1) {
    // No figures, so that launches that agree leave one note.
    found.add_note({results::Note::Kind::remark, kernel_name::multicast,
                    fmt::format("{} is fastest at {}{}{}", winner, format_bytes(bytes),
                                time > 1.001 * quickest ? " but for auto" : "",
                                lead < 0.01 ? ", level with " + runner_up : "")});
  }
  return {winner, runner_up, bytes, members, time, lead, time / bound};
}

}  // namespace

results::Series series_of(const Study& study, const Case& which, const std::vector<double>& times,
                          const std::string& algorithm) {
  return {.key = {kernel_name::multicast, which.variant, "", study.group.size(), which.bytes,
                  which.kind == Case::Kind::bound ? metric::link_bound : metric::completion_time},
          .launches = {stats::Histogram(times)},
          .algorithm = algorithm};
}

results::Result findings_of(const Study& study, const std::vector<std::vector<double>>& times) {
  results::Result found;
  for (const std::string& why : study.omissions)
    found.add_note({results::Note::Kind::not_applicable, kernel_name::multicast, why});
  if (!study.plans.empty()) found.tables.push_back(table_of(study.plans));
  std::map<Bytes, double> bounds;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (study.cases[i].kind != Case::Kind::bound) continue;
    bounds[study.cases[i].bytes] = std::max(stats::median(times[i]), stats::Histogram::axis_start);
  }
  std::map<Bytes, Standings> standings;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const Case& which = study.cases[i];
    if (which.kind == Case::Kind::bound) continue;
    stats::Histogram ratios;
    for (const double time : times[i]) ratios.add(time / bounds[which.bytes]);
    found.series.push_back({{kernel_name::multicast, which.variant, "", study.group.size(),
                             which.bytes, metric::bound_ratio},
                            "1",
                            {ratios}});
    standings[which.bytes].emplace(std::max(stats::median(times[i]), stats::Histogram::axis_start),
                                   which.variant);
  }
  std::vector<results::WinnerRow> winners;
  winners.reserve(standings.size());
  for (const auto& [bytes, at_size] : standings)
    winners.push_back(name_winner(found, at_size, bytes, study.group.size(), bounds[bytes]));
  if (!winners.empty()) found.tables.push_back(table_of(winners));
  for (results::Table& table : found.tables) table.kernel = kernel_name::multicast;
  return found;
}

}  // namespace mpitwin::kernels::multicast
