#pragma once

#include <string>
#include <vector>

#include "mpitwin/analysis/diagnose/diagnose.hpp"
#include "mpitwin/report/figures/heat_map.hpp"

namespace mpitwin::report {

inline constexpr std::size_t most_findings_framed = 64;

/// The pairs of `survey` at one of its sizes, in the diagnosis's order and with its findings
/// framed.
HeatMap pair_map(const diagnose::Survey& survey, const diagnose::Diagnosis& diagnosis,
                 std::size_t size, float diagnose::Timing::*statistic);

/// One SVG picture: a run's medians at its least and greatest size, or a table's latencies and
/// bandwidths.
std::string draw_pairs(const std::vector<diagnose::Survey>& surveys,
                       const diagnose::Diagnosis& diagnosis, const std::string& title);

}  // namespace mpitwin::report
