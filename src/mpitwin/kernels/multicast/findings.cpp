#include "mpitwin/kernels/multicast/findings.hpp"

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

results::WinnerRow name_winner(const harness::Context& context, Standings standings, Bytes bytes,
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
    context.note(results::Note::Kind::remark,
                 fmt::format("{} is fastest at {}{}{}", winner, format_bytes(bytes),
                             time > 1.001 * quickest ? " but for auto" : "",
                             lead < 0.01 ? ", level with " + runner_up : ""));
  }
  return {winner, runner_up, bytes, members, time, lead, time / bound};
}

}  // namespace

void record_findings(const harness::Context& context, const Study& study,
                     const std::vector<std::vector<double>>& times) {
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
    context.record({.variant = which.variant,
                    .ranks = study.group.size(),
                    .bytes = which.bytes,
                    .metric = metric::bound_ratio},
                   ratios, "1");
    standings[which.bytes].emplace(std::max(stats::median(times[i]), stats::Histogram::axis_start),
                                   which.variant);
  }
  std::vector<results::WinnerRow> winners;
  winners.reserve(standings.size());
  for (const auto& [bytes, at_size] : standings)
    winners.push_back(name_winner(context, at_size, bytes, study.group.size(), bounds[bytes]));
  if (!winners.empty()) context.record(table_of(winners));
}

}  // namespace mpitwin::kernels::multicast
