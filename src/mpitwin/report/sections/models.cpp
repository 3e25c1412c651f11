#include <fmt/core.h>

#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::report {

void add_models(Page& page, const results::Result& result, const std::string& suffix) {
  const auto tables = results::tables_of<results::FitRow>(result);
  if (tables.empty()) return;
  Listing listing{"Each model's fit, in the first launch",
                  {{"level", "route", "model", "parameters", "median error", "worst error"}}};
  const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
  for (const auto& fit : results::rows_of<results::FitRow>(*tables.front())) {
    listing.rows.push_back({fit.level, fit.variant, fit.model, fit.parameters,
                            percent(fit.median_error), percent(fit.worst_error)});
  }
  page.sections.push_back({.title = "Point-to-point models" + suffix, .listings = {listing}});
}

}  // namespace mpitwin::report
