#include "mpitwin/results/import/runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "mpitwin/results/agreement.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::importers {
namespace {

/// A key at any size and of any metric.
results::Key subject_of(results::Key key) {
  key.bytes = 0;
  key.metric.clear();
  return key;
}

std::string place_of(const Run& run) {
  return run.where.line == 0 ? run.where.file
                             : fmt::format("{}:{}", run.where.file, run.where.line);
}

/// Overheads, tails and ratios move too much between launches to say that two runs differ.
bool shows_what_was_run(const std::string& name) {
  return metric::is_among(name, metric::headlines) || name == metric::mean_rank_time ||
         name == metric::exchange_time || name == metric::time;
}

}  // namespace

void tell_apart(const std::vector<Run*>& runs) {
  std::map<results::Key, std::map<std::string, std::set<std::string>>> labels;
  for (const Run* run : runs) {
    for (const results::Series& series : run->series) {
      for (const auto& [subject, label] : run->stated)
        labels[subject_of(series.key)][subject].insert(label);
    }
  }
  for (Run* run : runs) {
    if (run->stated.empty()) continue;
    for (results::Series& series : run->series) {
      const auto& among_its_kind = labels.at(subject_of(series.key));
      for (const auto& [subject, label] : run->stated) {
        // A named algorithm must not pass for the library's own choice.
        const bool is_forced = results::is_collective(series.key) && subject.starts_with("algo");
        if (is_forced || among_its_kind.at(subject).size() > 1)
          series.key.variant = results::with_condition(series.key.variant, label);
      }
    }
  }
}

std::vector<std::string> check_agreement(const std::vector<Run*>& runs) {
  if (runs.size() < 2) return {};
  using Point = results::Agreement::Point;
  // Averages and samples, or two loops, are never pooled.
  std::map<std::tuple<results::Key, bool, std::string>, std::pair<std::size_t, Point>> earliest;
  std::map<std::tuple<std::size_t, std::size_t, results::Key>, results::Agreement> agreements;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const results::Series& series : runs[run]->series) {
      if (!shows_what_was_run(series.key.metric)) continue;
      const Point point(series);
      const auto& [other_run, other] =
          earliest.try_emplace({series.key, series.averages_only, series.loop}, run, point)
              .first->second;
      if (other_run == run) continue;
      results::Key curve = series.key;
      curve.bytes = 0;
      agreements[{other_run, run, std::move(curve)}].add(other, point);
    }
  }
  std::vector<std::string> warnings;
  for (const auto& [which, agreement] : agreements) {
    const auto objection = agreement.objection();
    if (!objection) continue;
    const auto& [first, second, key] = which;
    const std::string text = fmt::format(
        "{} and {} disagree on {} {}: {}", place_of(*runs[first]), place_of(*runs[second]),
        key.variant.empty() ? key.kernel : key.variant, key.metric, *objection);
    if (key.level != "on_node") {
      throw InputError(text +
                       ". Import each from a file of its own, with the --level or --ranks that it "
                       "had; if they are launches of one thing, give --pool");
    }
    if (warnings.empty()) warnings.push_back(text + "; they are pooled as pairs within a host");
  }
  return warnings;
}

std::vector<results::Series> as_launches(std::vector<Run> runs) {
  std::vector<results::Series> all;
  std::map<results::Key, std::size_t> position;
  for (Run& run : runs) {
    for (results::Series& series : run.series) {
      const auto [known, is_new] = position.try_emplace(series.key, all.size());
      if (is_new) {
        all.push_back(std::move(series));
        continue;
      }
      results::Series& earlier = all[known->second];
      if (earlier.loop != series.loop || earlier.averages_only != series.averages_only) {
        throw InputError(
            run.where,
            fmt::format("{} is there {}; split the file", describe(series.key),
                        earlier.loop != series.loop ? "from two benchmarks"
                                                    : "as averages and as single samples"));
      }
      std::ranges::move(series.launches, std::back_inserter(earlier.launches));
    }
  }
  return all;
}

}  // namespace mpitwin::importers
