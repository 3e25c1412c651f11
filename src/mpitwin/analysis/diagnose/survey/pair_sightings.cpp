#include "mpitwin/analysis/diagnose/survey/pair_sightings.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

namespace mpitwin::diagnose {

std::vector<Meeting> baseline_pairs(const Fabric& fabric) {
  // Two switches meet through several of their hosts, so that a slow one among them is outvoted.
  constexpr int probes_between_switches = 4;
  const auto under = fabric.hosts_under();
  std::vector<std::size_t> turn(under.size());
  const auto next_host = [&](int element) {
    constexpr std::size_t stride = 7919;  // a prime: it visits all, and leaps from rack to rack
    const std::vector<int>& hosts = under[at(element)];
    return hosts[turn[at(element)]++ * stride % hosts.size()];
  };

  std::set<Meeting> pairs;
  for (std::vector<int> siblings : fabric.children()) {
    std::erase_if(siblings, [&](int element) { return under[at(element)].empty(); });
    std::set<Meeting> neighbours;
    for (std::size_t i = 0; i < siblings.size(); ++i) {
      for (std::size_t step = 1; step <= 2 && step < siblings.size(); ++step) {
        neighbours.insert(ordered(siblings[i], siblings[(i + step) % siblings.size()]));
      }
    }
    for (const auto [a, b] : neighbours) {
      for (int probe = 0; probe < probes_between_switches; ++probe) {
        pairs.insert(ordered(next_host(a), next_host(b)));
      }
    }
  }
  return {pairs.begin(), pairs.end()};
}

std::vector<Sighting> sightings_of(const Survey& survey, const std::vector<Meeting>& wanted) {
  const std::vector<double> unknown(survey.sizes.size(), std::numeric_limits<double>::quiet_NaN());
  std::vector<std::map<int, Sighting>> by_first(survey.hosts.size());
  const auto sighting_of = [&](Meeting hosts) -> Sighting& {
    return by_first[at(hosts.first)]
        .try_emplace(hosts.second, Sighting{hosts, unknown})
        .first->second;
  };
  for (const Meeting hosts : wanted) sighting_of(hosts);
  for (const Solo& solo : survey.solos) {
    Sighting& seen = sighting_of(solo.hosts);
    ++seen.solos;
    for (std::size_t size = 0; size < unknown.size(); ++size) {
      seen.times[size] = std::fmin(seen.times[size], solo.timings[size].median);
    }
  }

  for (const Round& round : survey.rounds) {
    for (std::size_t i = 0; i < round.ranks.size(); ++i) {
      const Meeting hosts = survey.hosts_of(round.ranks[i]);
      const auto [first, second] = ordered(hosts.first, hosts.second);
      const auto found = by_first[at(first)].find(second);
      if (found == by_first[at(first)].end()) continue;
      Sighting& seen = found->second;
      for (std::size_t size = 0; size < unknown.size(); ++size) {
        if (seen.solos == 0 && survey.sizes[size] > latency_sized) continue;
        seen.times[size] = std::fmin(seen.times[size], round.timings[size][i].median);
      }
    }
  }

  std::vector<Sighting> all;
  for (auto& row : by_first) {
    for (auto& [second, seen] : row) all.push_back(std::move(seen));
  }
  return all;
}

Rows rows_of(const Survey& survey, std::size_t size) {
  Rows rows(survey.hosts.size());
  for (auto& row : rows) row.reserve(survey.rounds.size() + 16);
  const auto add = [&rows](Meeting hosts, Timing timing) {
    if (hosts.first == hosts.second) return;
    rows[at(hosts.first)].push_back({hosts.second, timing});
    rows[at(hosts.second)].push_back({hosts.first, timing});
  };
  for (const Round& round : survey.rounds) {
    for (std::size_t i = 0; i < round.ranks.size(); ++i) {
      add(survey.hosts_of(round.ranks[i]), round.timings[size][i]);
    }
  }
  for (const Solo& solo : survey.solos) add(solo.hosts, solo.timings[size]);
  return rows;
}

std::vector<Meeting> nearest_pairs(const Rows& rows) {
  constexpr std::size_t each = 4;
  std::vector<Meeting> pairs;
  for (int host = 0; host < count_of(rows); ++host) {
    std::vector<Partner> nearest(std::min(each, rows[at(host)].size()));
    const auto time_of = [](const Partner& partner) { return partner.timing.median; };
    std::ranges::partial_sort_copy(rows[at(host)], nearest, {}, time_of, time_of);
    for (const Partner& partner : nearest) pairs.push_back(ordered(host, partner.host));
  }
  return pairs;
}

}  // namespace mpitwin::diagnose
