#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "mpitwin/analysis/diagnose/diagnose.hpp"
#include "mpitwin/report/figures/heat_map.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/sections.hpp"

namespace mpitwin::report {
namespace {

constexpr std::size_t most_findings_concluded = 8;
constexpr std::size_t most_findings_marked = 64;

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
  for (const auto& finding : spaced_out(diagnosis.findings, most_findings_marked)) {
    mark_finding(map, finding, positions);
  }
  return map;
}

void conclude_diagnosis(Page& page, const diagnose::Diagnosis& diagnosis,
                        const std::string& suffix) {
  const auto& findings = diagnosis.findings;
  if (findings.empty()) {
    return page.conclude(
        fmt::format("No fault was found among {} hosts{}.", diagnosis.hosts.size(), suffix),
        Page::Tone::good);
  }
  page.conclude(findings.size() == 1
                    ? fmt::format("One fault was found{}: {}.", suffix, headline(findings[0]))
                    : fmt::format("{} faults were found among {} hosts{}.", findings.size(),
                                  diagnosis.hosts.size(), suffix),
                Page::Tone::bad);
  for (std::size_t i = 0; i < std::min(findings.size(), most_findings_concluded); ++i) {
    page.conclude(describe(findings[i]));
  }
}

}  // namespace

void add_pairs(Page& page, const results::Result& result, const std::string& suffix) {
  const std::vector<diagnose::Survey> surveys = diagnose::surveys_in(result);
  if (surveys.empty()) return;
  const diagnose::Diagnosis diagnosis = diagnose::diagnose(result);
  conclude_diagnosis(page, diagnosis, suffix);

  const diagnose::Survey& survey = surveys.front();
  Section section{
      "Every pair" + suffix,
      {"One-way times of the first launch, with the hosts in the order of the topology. A cell "
       "that holds several pairs shows the slowest; white was not measured; findings are framed. "
       "Large messages include the contention of the pairs that ran beside them."}};
  section.paragraphs.insert(section.paragraphs.end(), diagnosis.remarks.begin(),
                            diagnosis.remarks.end());
  for (const Bytes bytes : spaced_out(survey.sizes, 2)) {
    const auto size =
        static_cast<std::size_t>(std::ranges::find(survey.sizes, bytes) - survey.sizes.begin());
    for (const auto& [name, statistic] : {std::pair("Median", &diagnose::Timing::median),
                                          std::pair("p99", &diagnose::Timing::tail)}) {
      const std::string title = fmt::format("{} of each pair, {}", name, format_bytes(bytes));
      section.figures.push_back(
          {title, pair_map(survey, diagnosis, size, statistic).to_svg(title)});
    }
  }
  Listing findings{"Findings", {{"fault", "evidence"}}};
  for (const diagnose::Finding& finding : diagnosis.findings) {
    findings.rows.push_back({headline(finding), finding.evidence});
  }
  if (!diagnosis.findings.empty()) section.listings.push_back(std::move(findings));
  page.sections.push_back(std::move(section));
}

}  // namespace mpitwin::report
