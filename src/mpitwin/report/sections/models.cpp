#include <fmt/core.h>

#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::report {

void add_models(Page& page, const results::Result& result, const std::string& suffix) {
  const auto tables = result.tables_named(kernel_name::p2p_model, "fits");
  if (tables.empty()) return;
  const results::Table& fits = *tables.front();
  Listing listing{"Each model's fit, in the first launch",
                  {{"level", "route", "model", "parameters", "median error", "worst error"}}};
  for (std::size_t row = 0; row < fits.rows(); ++row) {
    Row& cells = listing.rows.emplace_back();
    for (const std::string column : {"level", "variant", "model", "parameters"}) {
      cells.push_back(fits.text_column(column)[row]);
    }
    for (const std::string column : {"median_error", "worst_error"}) {
      cells.push_back(fmt::format("{:.1f}%", 100 * fits.number_column(column)[row]));
    }
  }
  page.sections.push_back({.title = "Point-to-point models" + suffix, .listings = {listing}});
}

}  // namespace mpitwin::report
