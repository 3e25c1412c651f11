#include "mpitwin/results/migration.hpp"

#include <algorithm>
#include <set>

#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::results {
namespace {

bool was_imported_from(const Result& result, std::string_view format) {
  return std::ranges::any_of(result.provenance.settings, [format](const auto& setting) {
    return setting.first.starts_with("imported ") &&
           setting.second.find(format) != std::string::npos;
  });
}

bool is_noted_as_mean(const Result& result, const std::string& pattern) {
  const std::string remark = ": " + pattern + " is the average over ranks";
  return std::ranges::any_of(result.notes, [&remark](const Note& note) {
    return note.text.find(remark) != std::string::npos;
  });
}

}  // namespace

void migrate_from_format_1(Result& result) {
  const bool has_imb = was_imported_from(result, "imb");
  if (!has_imb && !was_imported_from(result, "osu")) return;
  std::set<Key> keys;
  for (const Series& series : result.series) keys.insert(series.key);
  for (Series& series : result.series) {
    if (!results::is_collective(series.key) || !series.averages_only) continue;
    Key mean = series.key;
    mean.metric = metric::mean_rank_time;
    if (keys.contains(mean)) {
      series.loop = has_imb ? "imb" : "osu";
    } else if (is_noted_as_mean(result, mean.variant)) {
      series.key = mean;
      series.loop = "osu";
    }
  }
}

}  // namespace mpitwin::results
