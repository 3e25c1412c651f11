#include "mpitwin/analysis/diagnose/baseline/inferred_hierarchy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::diagnose {
namespace {

/// The times between groups, from those between their members.
Rows between_groups(const Rows& rows, const std::vector<int>& group_of, int groups) {
  std::vector<std::map<int, std::vector<double>>> times(at(groups));
  constexpr std::size_t enough = 64;
  for (std::size_t unit = 0; unit < rows.size(); ++unit) {
    for (const auto& [partner, timing] : rows[unit]) {
      if (group_of[at(partner)] <= group_of[unit]) continue;
      std::vector<double>& known = times[at(group_of[unit])][group_of[at(partner)]];
      if (known.size() < enough) known.push_back(timing.median);
    }
  }
  Rows coarse(at(groups));
  for (int group = 0; group < groups; ++group) {
    for (const auto& [other, known] : times[at(group)]) {
      const Timing timing{static_cast<float>(stats::median(known))};
      coarse[at(group)].push_back({other, timing});
      coarse[at(other)].push_back({group, timing});
    }
  }
  return coarse;
}

/// The group, of those with several members, to which this row's times are least.
int nearest_group(const std::vector<Partner>& row, const std::vector<int>& group_of) {
  std::map<int, std::vector<double>> times;
  for (const auto& [partner, timing] : row) {
    if (group_of[at(partner)] != none) times[group_of[at(partner)]].push_back(timing.median);
  }
  const auto nearest = std::ranges::min_element(
      times, {}, [](const auto& group) { return stats::median(group.second); });
  return nearest == times.end() ? 0 : nearest->first;
}

/// For each unit, the time up to which a partner is among its nearest. It is zero if over two
/// thirds of those have nearer ones: two slow hosts are as near to each other as to anyone, and yet
/// no rack.
std::vector<float> reaches_of(const Rows& rows, float as_near) {
  std::vector<float> reach(rows.size(), HUGE_VALF);
  for (std::size_t unit = 0; unit < rows.size(); ++unit) {
    for (const Partner& partner : rows[unit])
      reach[unit] = std::min(reach[unit], as_near * partner.timing.median);
  }
  std::vector<float> mutual = reach;
  for (std::size_t unit = 0; unit < rows.size(); ++unit) {
    int balance = 0;
    for (const auto& [partner, timing] : rows[unit]) {
      if (timing.median <= reach[unit]) balance += timing.median <= reach[at(partner)] ? 2 : -1;
    }
    if (balance < 0) mutual[unit] = 0;
  }
  return mutual;
}

/// For each unit its group, numbered from 0. There are at most half as many groups, or one.
std::vector<int> group_units(const Rows& rows, float as_near) {
  const std::vector<float> reach = reaches_of(rows, as_near);
  std::vector<int> group_of(rows.size(), none);
  int groups = 0;
  for (int first = 0; first < count_of(rows); ++first) {
    if (group_of[at(first)] != none) continue;
    for (std::vector<int> open{first}; !open.empty();) {
      const int unit = open.back();
      open.pop_back();
      for (const auto& [partner, timing] : rows[at(unit)]) {
        if (group_of[at(partner)] != none ||
            timing.median > std::min(reach[at(unit)], reach[at(partner)]))
          continue;
        group_of[at(unit)] = group_of[at(partner)] = groups;
        open.push_back(partner);
      }
    }
    if (group_of[at(first)] != none) ++groups;
  }
  std::vector<int> completed = group_of;
  for (std::size_t unit = 0; unit < rows.size(); ++unit) {
    if (group_of[unit] == none) completed[unit] = nearest_group(rows[unit], group_of);
  }
  return completed;
}

}  // namespace

Fabric guess_fabric(const std::vector<std::string>& hosts, const Rows& rows, double noise) {
  const auto as_near = static_cast<float>(std::max(1.12, std::exp(3 * noise)));
  std::vector<std::vector<int>> levels{group_units(rows, as_near)};
  const auto groups_on_top = [&levels] { return std::ranges::max(levels.back()) + 1; };
  for (Rows coarse; groups_on_top() > 1; levels.push_back(group_units(coarse, as_near))) {
    coarse = between_groups(levels.size() == 1 ? rows : coarse, levels.back(), groups_on_top());
  }

  Fabric fabric{.hosts = count_of(hosts),
                .elements = std::vector<Element>(hosts.size() + 1),
                .is_guessed = true};
  int first_above = fabric.root();
  for (std::size_t level = levels.size(); level-- > 0;) {
    const int first = level == 0 ? 0 : fabric.size();
    if (level > 0) fabric.elements.resize(at(first) + levels[level].size());
    for (std::size_t unit = 0; unit < levels[level].size(); ++unit) {
      fabric.elements[at(first) + unit] = {.parent = first_above + levels[level][unit],
                                           .depth = static_cast<int>(levels.size() - level)};
    }
    first_above = first;
  }
  const auto under = fabric.hosts_under();
  for (int id = 0; id < fabric.size(); ++id) {
    const std::string& first = hosts[at(under[at(id)].front())];
    fabric.elements[at(id)].name =
        fabric.is_host(id) ? first
                           : fmt::format("(above {} and {} more)", first, under[at(id)].size() - 1);
  }
  return fabric;
}

}  // namespace mpitwin::diagnose
