#pragma once

#include <string>
#include <vector>

#include "mpitwin/report/page.hpp"
#include "mpitwin/report/report.hpp"
#include "mpitwin/report/sweep_table.hpp"

/// Each adds its conclusions and sections to the page, or nothing if it has nothing to tell.
namespace mpitwin::report {

void add_comparison(Page& page, const compare::Comparison& comparison);

/// Curves and distributions of every kernel, the results overlaid, less what `comparison` shows.
void add_measurements(Page& page, const std::vector<NamedResult>& results,
                      const compare::Comparison* comparison);

// `suffix` tells the sections of several results apart.
void add_breakdown(Page& page, const results::Result& result, const std::string& suffix);
void add_pairs(Page& page, const results::Result& result, const std::string& suffix);
void add_multicast(Page& page, const results::Result& result, const std::string& suffix);
void add_congestion(Page& page, const results::Result& result, const std::string& suffix);
void add_elastic(Page& page, const results::Result& result, const std::string& suffix);
void add_tuning(Page& page, const results::Result& result, const std::string& suffix);
void add_models(Page& page, const results::Result& result, const std::string& suffix);
/// Of a result's collectives, on the `platform` file.
void add_link_loads(Page& page, const results::Result& result, const std::string& platform,
                    const std::string& suffix);

void add_platform(Page& page, const std::string& path);
void add_sweep(Page& page, const SweepTable& table);
/// Of the contents, and of the `sources` that lie behind them.
void add_provenance(Page& page, const Contents& contents, const std::vector<NamedResult>& sources);

}  // namespace mpitwin::report
