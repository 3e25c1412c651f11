#include "mpitwin/results/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "mpitwin/base/error.hpp"

namespace mpitwin::results {
namespace {

template <class Columns>
const auto& column_of(const Table& table, const Columns& columns, const std::string& name) {
  const auto found = columns.find(name);
  if (found == columns.end()) {
    throw InputError(fmt::format("the result's table '{}' has no column '{}'", table.name, name));
  }
  return found->second;
}

}  // namespace

std::string describe(const Key& key) {
  std::string text = key.kernel;
  if (!key.variant.empty()) text += " " + key.variant;
  if (!key.level.empty()) text += ", " + key.level;
  return fmt::format("{}, {} ranks, {}: {}", text, key.ranks, format_bytes(key.bytes), key.metric);
}

std::string name_of(Basis basis) {
  constexpr std::array names{"fitted", "interpolated", "extrapolated", "assumed"};
  return names.at(static_cast<std::size_t>(basis));
}

stats::Histogram Series::merged() const {
  stats::Histogram all;
  for (const stats::Histogram& launch : launches) all.merge(launch);
  return all;
}

std::vector<double> Series::launch_medians() const {
  std::vector<double> medians;
  medians.reserve(launches.size());
  for (const stats::Histogram& launch : launches) medians.push_back(launch.median());
  return medians;
}

std::size_t Table::rows() const {
  if (!numbers.empty()) return numbers.begin()->second.size();
  return texts.empty() ? 0 : texts.begin()->second.size();
}

const std::vector<double>& Table::number_column(const std::string& column) const {
  return column_of(*this, numbers, column);
}

const std::vector<std::string>& Table::text_column(const std::string& column) const {
  return column_of(*this, texts, column);
}

const Series* Result::find(const Key& key) const {
  const auto found = std::ranges::find(series, key, &Series::key);
  return found == series.end() ? nullptr : &*found;
}

std::vector<const Table*> Result::tables_named(std::string_view kernel,
                                               std::string_view name) const {
  std::vector<const Table*> found;
  for (const Table& table : tables) {
    if (table.kernel == kernel && table.name == name) found.push_back(&table);
  }
  return found;
}

void Result::add_note(Note note) {
  if (std::ranges::find(notes, note) == notes.end()) notes.push_back(std::move(note));
}

void add_launch(Result& result, Result launch) {
  int earlier_launches = 0;
  std::map<Key, std::size_t> position;
  for (const Series& series : result.series) {
    position.emplace(series.key, static_cast<std::size_t>(&series - result.series.data()));
    earlier_launches = std::max(earlier_launches, static_cast<int>(series.launches.size()));
  }
  for (const Table& table : result.tables) {
    earlier_launches = std::max(earlier_launches, table.launch + 1);
  }

  for (Series& series : launch.series) {
    const auto [known, is_new] = position.emplace(series.key, result.series.size());
    if (is_new) {
      result.series.push_back(std::move(series));
      continue;
    }
    Series& earlier = result.series[known->second];
    if (earlier.unit != series.unit || earlier.averages_only != series.averages_only ||
        earlier.loop != series.loop) {
      throw InputError(describe(series.key) + " is there twice, in forms that cannot be merged " +
                       "(averages and single samples, two units, or two benchmarks)");
    }
    earlier.launches.insert(earlier.launches.end(), series.launches.begin(), series.launches.end());
    // Launches may be placed differently, and the pool is as weak as the weakest.
    if (series.grounds && (!earlier.grounds || earlier.grounds->basis < series.grounds->basis))
      earlier.grounds = series.grounds;
  }
  for (Table& table : launch.tables) {
    table.launch += earlier_launches;
    result.tables.push_back(std::move(table));
  }
  for (Note& note : launch.notes) result.add_note(std::move(note));
}

}  // namespace mpitwin::results
