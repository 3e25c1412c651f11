#include "mpitwin/analysis/compare/control.hpp"

#include <map>

namespace mpitwin::compare {

void store_control(results::Result& measured, const results::Result& control) {
  results::Table table{.kernel = "emulation", .name = "control"};
  for (const results::Series& series : control.series) {
    if (series.unit != "s") continue;
    table.texts["series"].push_back(describe(series.key));
    table.numbers["median"].push_back(series.merged().median());
  }
  if (table.rows() > 0) measured.tables.push_back(std::move(table));
}

std::set<results::Key> cpu_bound_series(const results::Result& measured) {
  if (measured.provenance.backend != "emu") return {};
  std::map<std::string, double> unshaped;
  for (const results::Table* table : measured.tables_named("emulation", "control")) {
    for (std::size_t row = 0; row < table->rows(); ++row) {
      unshaped[table->text_column("series")[row]] = table->number_column("median")[row];
    }
  }
  std::set<results::Key> bound;
  for (const results::Series& series : measured.series) {
    const auto control = unshaped.find(describe(series.key));
    if (control != unshaped.end() && 2 * control->second >= series.merged().median()) {
      bound.insert(series.key);
    }
  }
  return bound;
}

}  // namespace mpitwin::compare
