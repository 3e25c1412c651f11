#include "mpitwin/analysis/diagnose/slowness/slow_latencies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "mpitwin/analysis/diagnose/baseline/scatter.hpp"
#include "mpitwin/analysis/diagnose/slowness/latency_shares.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::diagnose {
namespace {

/// As multiples of the threshold's 20%: a delay must be 30% of its link's share, and 5% of a pair.
constexpr double least_part_of_share = 1.5;
constexpr double least_part_of_pair = 0.25;

/// As in a tree or a fat tree, and not in a torus.
bool routes_follow_hierarchy(const Ledger& ledger) {
  const Fabric& fabric = ledger.fabric();
  if (!fabric.links_between) return !fabric.is_guessed;
  std::map<int, int> links_by_top;
  return std::ranges::all_of(ledger.sightings(), [&](const Sighting& sighting) {
    const auto [a, b] = sighting.hosts;
    const int links = fabric.links_between(a, b);
    return links_by_top.try_emplace(fabric.common_switch(a, b), links).first->second == links;
  });
}

/// For each uplink, the usual share of its peers. If its siblings' is greater it is that, for then
/// their switch is slow.
std::vector<double> usual_shares(const Fabric& fabric, const LatencyShares& shares) {
  const std::vector<int> places = fabric.places();
  const auto group = [&](int id, int parent) {
    return std::tuple(places[at(id)], fabric[id].uplink.latency, parent);
  };
  std::map<std::tuple<int, double, int>, std::vector<double>> groups;
  for (int id = 0; id < fabric.size(); ++id) {
    for (const int parent : {none, fabric.parent(id)})
      groups[group(id, parent)].push_back(shares.of(id));
  }
  for (auto& [key, all] : groups) std::ranges::sort(all);
  const auto low_median = [](const std::vector<double>& all) { return all[(all.size() - 1) / 2]; };
  std::vector<double> usual;
  usual.reserve(at(fabric.size()));
  for (int id = 0; id < fabric.size(); ++id) {
    usual.push_back(std::max(low_median(groups[group(id, none)]),
                             low_median(groups[group(id, fabric.parent(id))])));
  }
  return usual;
}

/// How much sound links differ, going by the hosts', of which there are many.
double scatter_of_links(const Fabric& fabric, const LatencyShares& shares) {
  std::vector<std::vector<double>> siblings(at(fabric.size()));
  for (int host = 0; host < fabric.hosts; ++host) {
    if (shares.of(host) > 0) siblings[at(fabric.parent(host))].push_back(shares.of(host));
  }
  return scatter(siblings);
}

/// The short message's time for the nearer of the pairs that cross an uplink.
double near_time_across(const Ledger& ledger, Cause uplink) {
  std::vector<double> times;
  for (const std::size_t i : ledger.affected_by(uplink)) {
    if (const double time = ledger.reading(i, 0).measured; !std::isnan(time)) times.push_back(time);
  }
  return stats::quantile(std::move(times), 0.1);
}

/// Whether a finding already names this link, its twin, or a switch at either end of it.
bool is_accounted_for(const Ledger& ledger, int element) {
  const Fabric& fabric = ledger.fabric();
  return ledger.is_charged({element}) || ledger.is_charged({fabric.twin_of(element)}) ||
         ledger.is_charged({element, true}) || ledger.is_charged({fabric.parent(element), true});
}

}  // namespace

std::vector<Finding> find_delaying_links(Ledger& ledger, const Options& options) {
  if (ledger.sizes().front() > latency_sized || !routes_follow_hierarchy(ledger)) return {};
  const Fabric& fabric = ledger.fabric();
  const LatencyShares shares(ledger);
  const std::vector<double> usual = usual_shares(fabric, shares);
  const double margin = options.threshold - 1;
  const double least_growth =
      std::max(least_part_of_share * margin,
               std::expm1(deviations_for_a_fault * scatter_of_links(fabric, shares)));

  std::vector<Finding> findings;
  for (int id = 0; id < fabric.size(); ++id) {
    const double delay = shares.of(id) - usual[at(id)];
    if (delay <= least_growth * usual[at(id)]) continue;
    const int pairs = count_of(ledger.affected_by({id}));
    const double time = near_time_across(ledger, {id});
    const double chance = deviations_for_a_fault * ledger.expectation().noise(0) / std::sqrt(pairs);
    if (!(delay > std::max(least_part_of_pair * margin, chance) * time && delay < time) ||
        !shares.bear_out(id, delay))
      continue;
    // Only their ratings say what the two links into a root should take together.
    const int twin = fabric.twin_of(id);
    if (twin != none && !ledger.expectation().latencies_are_as_rated()) continue;

    const bool is_known = is_accounted_for(ledger, id);
    ledger.charge({id}, Effects(ledger.sizes().size(), Effect{.adds = true, .seconds = delay}));
    if (is_known) continue;
    Finding& finding = findings.emplace_back(blame(fabric, Cause{id}));
    if (twin != none) finding.alternatives.push_back(fabric[twin].name);
    set_slowdown(finding, ledger.sizes().front(), time, time - delay);
    finding.pairs = pairs;
    finding.evidence +=
        fmt::format(", of which this link takes {} and its peers {}; borne out by {} pairs",
                    format_seconds(shares.of(id)), format_seconds(usual[at(id)]), pairs);
  }
  return findings;
}

}  // namespace mpitwin::diagnose
