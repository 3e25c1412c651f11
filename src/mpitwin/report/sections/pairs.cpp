#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "mpitwin/analysis/diagnose/diagnose.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/pair_maps.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/conclusions.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::report {
namespace {

/// Wrong bits are worse than any delay.
double severity_of(const diagnose::Finding& finding) {
  if (finding.fault == diagnose::Fault::corruption) return std::numeric_limits<double>::max();
  return finding.expected > 0 ? finding.measured / finding.expected : 1;
}

void conclude_sound_pairs(Page& page, const diagnose::Diagnosis& diagnosis) {
  std::map<Bytes, std::vector<double>> times;
  for (const diagnose::Level& level : diagnosis.levels) times[level.bytes].push_back(level.time);
  std::vector<std::string> parts;
  for (const auto& [bytes, at_size] : times) {
    if (bytes != times.begin()->first && bytes != times.rbegin()->first) continue;
    const std::string least = value_text(std::ranges::min(at_size), "s");
    const std::string most = value_text(std::ranges::max(at_size), "s");
    parts.push_back(
        fmt::format("{}{} at {}", least, most == least ? "" : " to " + most, format_bytes(bytes)));
  }
  if (parts.empty()) return;
  page.conclude(fmt::format("A sound pair's one way time is {}.", join(parts, " and ")));
}

void conclude_all_pairs(Page& page, const results::Result& result) {
  std::map<std::string, std::vector<const results::Series*>> curves;
  for (const results::Series* series : results::in_key_order(result)) {
    const results::Key& key = series->key;
    if (key.kernel == kernel_name::pair_latency && key.metric == metric::one_way_time)
      curves[fmt::format("{}, {}, {} ranks", key.level, key.variant, key.ranks)].push_back(series);
  }
  std::vector<Page::Case> cases;
  for (const auto& [name, curve] : curves) {
    cases.push_back(case_of_curve(name, curve));
    if (curve.back()->key.bytes > diagnose::latency_sized)
      cases.back().sentence += " Pairs talked at once, so large messages shared links.";
  }
  page.conclude_worst_first(cases, "kinds of pair");
}

void conclude_diagnosis(Page& page, const results::Result& result,
                        const diagnose::Diagnosis& diagnosis, const std::string& suffix) {
  const auto& findings = diagnosis.findings;
  if (findings.empty()) {
    page.conclude(
        fmt::format("No fault was found among {} hosts{}.", diagnosis.hosts.size(), suffix),
        Page::Tone::good);
    return conclude_all_pairs(page, result);
  }
  page.conclude(
      findings.size() == 1
          ? fmt::format("One fault was found{}: {}.", suffix, headline(findings[0]))
          : fmt::format("{} faults were found among {} hosts{}; the worst is {}.", findings.size(),
                        diagnosis.hosts.size(), suffix, headline(findings[0])),
      Page::Tone::bad);
  page.conclude_worst_first(
      transformed(findings,
                  [](const diagnose::Finding& finding) {
                    return Page::Case{severity_of(finding), describe(finding)};
                  }),
      "faults");
  conclude_sound_pairs(page, diagnosis);
}

}  // namespace

void add_pairs(Page& page, const results::Result& result, const std::string& suffix) {
  const std::vector<diagnose::Survey> surveys = diagnose::surveys_in(result);
  if (surveys.empty()) return;
  diagnose::Diagnosis diagnosis = diagnose::diagnose(result);
  std::ranges::stable_sort(diagnosis.findings, std::greater(), severity_of);
  conclude_diagnosis(page, result, diagnosis, suffix);
  conclude_notes(page, result, kernel_name::pair_latency);

  const diagnose::Survey& survey = surveys.front();
  Section section{
      "Every pair" + suffix,
      {"One-way times of the first launch, with the hosts in the order of the topology. A cell "
       "that holds several pairs shows the slowest; white was not measured; findings are framed. "
       "Large messages include the contention of the pairs that ran beside them."}};
  if (diagnosis.findings.size() > most_findings_framed)
    section.paragraphs.push_back(
        fmt::format("Only the worst {} are framed.", most_findings_framed));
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
