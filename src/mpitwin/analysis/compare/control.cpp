#include "mpitwin/analysis/compare/control.hpp"

#include <map>

#include "mpitwin/results/rows.hpp"

namespace mpitwin::compare {

void store_control(results::Result& measured, const results::Result& control) {
  std::vector<results::ControlRow> rows;
  for (const results::Series& series : control.series) {
    if (series.unit == "s") rows.push_back({describe(series.key), series.merged().median()});
  }
  if (!rows.empty()) measured.tables.push_back(table_of(std::move(rows)));
}

std::set<results::Key> cpu_bound_series(const results::Result& measured) {
  if (measured.provenance.backend != "emu") return {};
  std::map<std::string, double> unshaped;
  for (const auto& row : results::rows_of<results::ControlRow>(measured))
    unshaped[row.series] = row.median;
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
