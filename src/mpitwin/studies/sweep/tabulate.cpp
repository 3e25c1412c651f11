#include "mpitwin/studies/sweep/tabulate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/backends/launch/platform_edits.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::sweep {
namespace {

bool medians_overlap(const results::Series& a, const results::Series& b) {
  constexpr double rounding = 1 + 1e-6;
  const stats::Interval first = stats::median_interval(a.launch_medians());
  const stats::Interval second = stats::median_interval(b.launch_medians());
  return first.low <= second.high * rounding && second.low <= first.high * rounding;
}

bool are_alike(const results::Result& a, const results::Result& b) {
  return a.series.size() == b.series.size() &&
         std::ranges::all_of(a.series, [&b](const results::Series& series) {
           const results::Series* const other = b.find(series.key);
           return other != nullptr && medians_overlap(series, *other);
         });
}

bool is_idle(std::size_t axis, const std::vector<Finished>& points) {
  std::map<std::vector<std::string>, const results::Result*> first_with_other_values;
  bool compared = false;
  for (const Finished& point : points) {
    if (!point.result) continue;
    std::vector<std::string> others = point.values;
    others[axis].clear();
    const auto [first, is_new] = first_with_other_values.emplace(others, &*point.result);
    if (is_new) continue;
    if (!are_alike(*first->second, *point.result)) return false;
    compared = true;
  }
  return compared;
}

Row joined(Row row, const Row& middle, const Row& end) {
  row.insert(row.end(), middle.begin(), middle.end());
  row.insert(row.end(), end.begin(), end.end());
  return row;
}

/// The columns of `show --csv`, with `more` before the basis and the expected error.
Row with_before_basis(Row row, const Row& more) {
  row.insert(row.end() - 2, more.begin(), more.end());
  return row;
}

/// Without commas, for scripts that split a row at them.
std::string links_cell(const results::Result& result) {
  std::string cell = join(results::edited_links(result.provenance), " | ");
  std::ranges::replace(cell, ',', ';');
  return cell;
}

void note_edited_links(const std::vector<Finished>& points, results::Result& origin) {
  constexpr std::size_t most_lines = 16;
  for (const Finished& point : points) {
    if (!point.result) continue;
    for (const std::string& line : results::edited_links(point.result->provenance)) {
      if (origin.notes.size() < most_lines) origin.add_note({.text = line});
    }
  }
}

void warn_of_weak_bases(const std::vector<Finished>& points, results::Result& origin) {
  std::map<std::string, int> weak;
  std::size_t rows = 0;
  for (const Finished& point : points) {
    if (!point.result) continue;
    rows += point.result->series.size();
    for (const results::Series& series : point.result->series) {
      if (series.grounds && series.grounds->basis >= results::Basis::extrapolated)
        ++weak[results::basis_text({series.grounds->basis, series.grounds->reason})];
    }
  }
  for (const auto& [basis, count] : weak) {
    origin.notes.push_back({results::Note::Kind::warning, "",
                            fmt::format("{} of {} rows are {}", count, rows, basis)});
  }
}

void warn_of_changed_algorithms(const std::vector<Finished>& points, results::Result& origin) {
  // For each collective, the algorithms of its sizes, and the first point that ran those.
  std::map<std::string, std::map<Row, const Finished*>> collectives;
  for (const Finished& point : points) {
    if (!point.result) continue;
    std::map<std::string, Row> own;
    for (const results::Series* series : results::in_key_order(*point.result)) {
      if (series->algorithm.empty()) continue;
      own[series->key.kernel + " " + series->key.variant].push_back(series->algorithm);
    }
    for (const auto& [name, algorithms] : own) collectives[name].emplace(algorithms, &point);
  }
  for (const auto& [name, choices] : collectives) {
    if (choices.size() < 2) continue;
    Row cases;
    for (const auto& [algorithms, point] : choices) {
      Row distinct = algorithms;
      distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
      cases.push_back(fmt::format("{} at {}", join(distinct, " and "), join(point->values, ", ")));
    }
    origin.notes.push_back(
        {results::Note::Kind::warning, "",
         fmt::format("{} changes its algorithm between points ({}), so a difference between them "
                     "is not the network's alone",
                     name, join(cases, "; "))});
  }
}

}  // namespace

std::vector<Row> tidy_rows(const std::vector<Axis>& axes, const std::vector<Finished>& points) {
  const Row statistics = with_before_basis(results::summary_heading(), {"algorithm", "links"});
  Row keys;
  for (const Axis& axis : axes)
    keys.push_back(std::ranges::count(statistics, axis.key) > 0 ? "set_" + axis.key : axis.key);
  std::vector<Row> rows{joined(keys, {"status", "beyond_calibration"}, statistics)};

  for (const Finished& point : points) {
    if (!point.result) {
      rows.push_back(joined(point.values, {"failed", ""}, Row(statistics.size())));
      continue;
    }
    for (const results::Series* series : results::in_key_order(*point.result)) {
      rows.push_back(
          joined(point.values,
                 {"ok", point.twin != nullptr ? beyond_calibration(series->key, *point.twin) : ""},
                 with_before_basis(results::summary_row(*series),
                                   {series->algorithm, links_cell(*point.result)})));
    }
  }
  return rows;
}

std::vector<std::string> idle_keys(const std::vector<Axis>& axes,
                                   const std::vector<Finished>& points) {
  std::vector<std::string> idle;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (is_idle(axis, points)) idle.push_back(axes[axis].key);
  }
  return idle;
}

std::string unedited_value(const Axis& axis, const topology::Topology& platform) {
  const auto links_of = [](const topology::Topology& each) {
    auto links = transformed(each.links(), [](const topology::Link& link) {
      return std::pair(static_cast<float>(link.bandwidth), static_cast<float>(link.latency));
    });
    std::ranges::sort(links);
    return links;
  };
  for (const std::string& value : axis.values) {
    topology::Topology edited = platform;
    try {
      launch::edit_platform(edited, axis.key, value);
    } catch (const InputError&) {
      continue;  // its points have failed
    }
    if (edited.hosts().size() == platform.hosts().size() && edited.props == platform.props &&
        links_of(edited) == links_of(platform))
      return value;
  }
  return {};
}

results::Result common_origin(const std::vector<Finished>& points) {
  results::Result origin;
  std::size_t finished = 0;
  std::map<std::string, std::vector<const Finished*>> warned;
  for (const Finished& point : points) {
    if (!point.result) continue;
    const results::Provenance& own = point.result->provenance;
    if (++finished == 1) origin.provenance = own;
    if (origin.provenance.hosts != own.hosts) origin.provenance.hosts.clear();
    std::erase_if(origin.provenance.settings, [&own](const auto& setting) {
      return !own.settings.contains(setting.first) ||
             own.settings.at(setting.first) != setting.second;
    });
    for (const results::Note& note : point.result->notes) {
      if (note.kind == results::Note::Kind::remark) continue;
      warned[note.kernel.empty() ? note.text : note.kernel + ": " + note.text].push_back(&point);
    }
  }
  note_edited_links(points, origin);
  warn_of_changed_algorithms(points, origin);
  warn_of_weak_bases(points, origin);
  for (const auto& [text, where] : warned) {
    const std::string share = fmt::format(" ({} of {} points, the first at {})", where.size(),
                                          finished, join(where.front()->values, ", "));
    origin.notes.push_back(
        {results::Note::Kind::warning, "", where.size() == finished ? text : text + share});
  }
  return origin;
}

std::string beyond_calibration(const results::Key& key, const twin::Twin& twin) {
  std::vector<std::string> beyond;
  if (key.bytes > twin.largest_size || (key.bytes > 0 && key.bytes < twin.smallest_size))
    beyond.emplace_back("size");
  if (key.ranks > twin.most_ranks) beyond.emplace_back("ranks");
  return join(beyond, " ");
}

}  // namespace mpitwin::sweep
