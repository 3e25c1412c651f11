#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/analysis/diagnose/diagnose.hpp"
#include "mpitwin/report/figures/pair_maps.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/sections.hpp"

namespace mpitwin::report {
namespace {

constexpr std::size_t most_findings_concluded = 8;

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
