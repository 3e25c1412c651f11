#include "mpitwin/report/figures/pair_maps.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "mpitwin/analysis/diagnose/tabulated.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/figures/svg.hpp"

namespace mpitwin::report {
namespace {

using Positions = std::map<std::string, std::size_t>;

void mark_finding(HeatMap& map, const diagnose::Finding& finding, const Positions& positions) {
  std::set<std::size_t> rows;
  for (const std::string& host : finding.hosts) {
    if (positions.contains(host)) rows.insert(positions.at(host));
  }
  if (finding.fault == diagnose::Fault::slow_pair && rows.size() == 2) {
    return map.mark_pair(*rows.begin(), *rows.rbegin(), describe(finding));
  }
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    const std::size_t first = *row;
    while (rows.contains(*row + 1)) ++row;
    map.mark_hosts(first, *row, describe(finding));
  }
}

}  // namespace

HeatMap pair_map(const diagnose::Survey& survey, const diagnose::Diagnosis& diagnosis,
                 std::size_t size, float diagnose::Timing::*statistic) {
  Positions positions;
  std::vector<std::string> hosts;
  for (const auto* names : {&diagnosis.hosts, &survey.hosts}) {
    for (const std::string& name : *names) {
      if (positions.emplace(name, hosts.size()).second) hosts.push_back(name);
    }
  }
  std::vector<std::size_t> position_of;
  position_of.reserve(survey.hosts.size());
  for (const std::string& name : survey.hosts) position_of.push_back(positions.at(name));

  HeatMap map(hosts);
  for (const diagnose::Round& round : survey.rounds) {
    for (std::size_t i = 0; i < round.ranks.size(); ++i) {
      const diagnose::Meeting pair = survey.hosts_of(round.ranks[i]);
      map.add(position_of[at(pair.first)], position_of[at(pair.second)],
              round.timings[size][i].*statistic);
    }
  }
  if (survey.rounds.empty()) {
    for (const auto& [pair, timings] : survey.solos)
      map.add(position_of[at(pair.first)], position_of[at(pair.second)], timings[size].*statistic);
  }
  for (std::size_t i = 0; i < std::min(diagnosis.findings.size(), most_findings_framed); ++i)
    mark_finding(map, diagnosis.findings[i], positions);
  return map;
}

std::string draw_pairs(const std::vector<diagnose::Survey>& surveys,
                       const diagnose::Diagnosis& diagnosis, const std::string& title) {
  constexpr double title_height = 24;
  std::string body;
  double left = 0;
  double height = 0;
  for (const diagnose::Survey& survey : surveys) {
    const bool is_tabulated = survey.rounds.empty();
    for (const std::size_t size : std::set<std::size_t>{0, survey.sizes.size() - 1}) {
      const Bytes bytes = survey.sizes[size];
      HeatMap map = pair_map(survey, diagnosis, size, &diagnose::Timing::median);
      std::string caption = is_tabulated ? "Latency" : "Median at " + format_bytes(bytes);
      if (is_tabulated && bytes == diagnose::tabulated_bandwidth_size) {
        map.show_rates(static_cast<double>(bytes));
        caption = "Bandwidth";
      }
      body += fmt::format(R"svg(<g transform="translate({} {})">{}</g>)svg", left, title_height,
                          map.to_svg(caption));
      left += map.width();
      height = std::max(height, map.height());
    }
    if (!is_tabulated) break;  // the others are later launches
  }
  return svg::document(left, title_height + height, title, body);
}

}  // namespace mpitwin::report
