#include "mpitwin/analysis/diagnose/slowness/latency_shares.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::diagnose {
namespace {

int sightings_in(const std::map<int, std::vector<std::size_t>>& turn) {
  int count = 0;
  for (const auto& [branch, sightings] : turn) count += count_of(sightings);
  return count;
}

}  // namespace

LatencyShares::LatencyShares(const Ledger& ledger)
    : shares_(at(ledger.fabric().size())), turns_(shares_.size()) {
  const Fabric& fabric = ledger.fabric();
  const bool is_as_rated = ledger.expectation().latencies_are_as_rated();
  for (std::size_t i = 0; i < ledger.sightings().size(); ++i) {
    const Meeting hosts = ledger.sightings()[i].hosts;
    const Reading reading = ledger.reading(i, 0);
    const double charged = reading.expected - ledger.expectation().times(hosts).front();
    const Rating route = fabric.route_rating(hosts);
    residuals_.push_back(reading.measured - charged - (is_as_rated ? route.latency : 0) -
                         static_cast<double>(ledger.sizes().front()) * route.byte_time);
    if (std::isnan(residuals_.back())) continue;
    const int top = fabric.common_switch(hosts.first, hosts.second);
    for (const auto [near, far] : {hosts, Meeting{hosts.second, hosts.first}}) {
      for (int id = near; id != top; id = fabric.parent(id))
        turns_[at(id)][top][fabric.branch(top, far)].push_back(i);
    }
  }

  // The polish finds the nearest fit, not the best, so it needs a fair start.
  if (is_as_rated) {
    for (int id = 0; id < fabric.size(); ++id) shares_[at(id)] = fabric[id].uplink.latency;
  } else {
    share_evenly_among_siblings(fabric);
  }
  constexpr int sweeps = 20;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (int id = 0; id < fabric.size(); ++id) polish(id);
  }
}

bool LatencyShares::bear_out(int element, double delay) const {
  return std::ranges::all_of(turns_[at(element)], [&](const auto& entry) {
    return sightings_in(entry.second) < 2 || residual_of(entry.second) > -delay / 2;
  });
}

void LatencyShares::share_evenly_among_siblings(const Fabric& fabric) {
  const auto children = fabric.children();
  for (int top = fabric.size() - 1; top >= fabric.root(); --top) {
    std::vector<double> residuals;
    for (const int id : children[at(top)]) {
      if (turns_[at(id)].contains(top)) residuals.push_back(residual_of(turns_[at(id)].at(top)));
    }
    if (residuals.empty()) continue;
    const double half = stats::median(std::move(residuals)) / 2;
    for (const int id : children[at(top)]) add_to_share(id, half);
  }
}

// Levels count alike, or the many far pairs would leave open how hosts and uplinks divide a time.
void LatencyShares::polish(int element) {
  constexpr int sightings_for_full_weight = 4;
  double sum = 0;
  double weights = 0;
  for (const auto& [top, turn] : turns_[at(element)]) {
    const double weight = std::min(sightings_in(turn), sightings_for_full_weight);
    sum += weight * residual_of(turn);
    weights += weight;
  }
  if (weights > 0) add_to_share(element, sum / weights);
}

void LatencyShares::add_to_share(int element, double seconds) {
  shares_[at(element)] += seconds;
  for (const auto& [top, turn] : turns_[at(element)]) {
    for (const auto& [branch, sightings] : turn) {
      for (const std::size_t i : sightings) residuals_[i] -= seconds;
    }
  }
}

// Branches count alike, however often each was measured.
double LatencyShares::residual_of(const Turn& turn) const {
  std::vector<double> medians;
  medians.reserve(turn.size());
  for (const auto& [branch, sightings] : turn) {
    std::vector<double> residuals;
    residuals.reserve(sightings.size());
    for (const std::size_t i : sightings) residuals.push_back(residuals_[i]);
    medians.push_back(stats::median(std::move(residuals)));
  }
  return stats::median(std::move(medians));
}

}  // namespace mpitwin::diagnose
