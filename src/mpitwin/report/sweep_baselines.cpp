#include "mpitwin/report/sweep_baselines.hpp"

#include <algorithm>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/typed_table.hpp"

namespace mpitwin::report {

std::string point_name(const Row& keys, const Row& values) {
  Row settings;
  for (std::size_t i = 0; i < keys.size(); ++i) settings.push_back(keys[i] + '=' + values[i]);
  return join(settings, " ");
}

Baselines::Baselines(const SweepTable& table) : keys_(table.keys), unedited_(keys_.size()) {
  for (const auto& [key, value] :
       results::rows_of<UneditedValue>(table.origin.value_or(results::Result()))) {
    const auto column = std::ranges::find(keys_, key);
    if (column == keys_.end()) continue;
    const auto i = static_cast<std::size_t>(column - keys_.begin());
    platform_keys_.insert(i);
    unedited_[i] = value;
  }
  for (const SweepRow& row : table.rows) {
    if (first_.empty()) first_ = row.values;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (row.values[i] == "1x") unedited_[i] = row.values[i];
      if (row.links.contains(keys_[i] + '=' + row.values[i])) platform_keys_.insert(i);
    }
  }
  for (const std::vector<const SweepRow*>& rows : rows_by_metric(table)) add_series(rows);
}

const SweepRow* Baselines::of(const SweepRow& row) const {
  Row values = unedited(row.values);
  if (values == row.values) values = unedited(first_);
  const auto found = rows_.find({values, series_.at(&row)});
  return found == rows_.end() || found->second == &row || found->second->median == 0
             ? nullptr
             : found->second;
}

std::string Baselines::place_of(const SweepRow& baseline, const SweepRow& row) const {
  const bool is_edited = unedited(row.values) != row.values;
  const std::string point = point_name(keys_, baseline.values);
  return is_edited && keys_never_unedited().empty() ? "on the unedited platform" : "at " + point;
}

Row Baselines::keys_never_unedited() const {
  Row keys;
  for (const std::size_t i : platform_keys_) {
    if (unedited_[i].empty()) keys.push_back(keys_[i]);
  }
  return keys;
}

Row Baselines::unedited(Row values) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!unedited_[i].empty()) values[i] = unedited_[i];
  }
  return values;
}

void Baselines::add_series(const std::vector<const SweepRow*>& rows) {
  for (const SweepRow* row : rows) series_[row] = {row->kernel, row->metric, row->unit};
  for (const SweepField field :
       {&SweepRow::variant, &SweepRow::level, &SweepRow::ranks, &SweepRow::size}) {
    if (!tells_apart(rows, field)) continue;
    for (const SweepRow* row : rows) series_[row].push_back(row->*field);
  }
  for (const SweepRow* row : rows) rows_[{row->values, series_[row]}] = row;
}

}  // namespace mpitwin::report
