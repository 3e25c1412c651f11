#include "mpitwin/analysis/diagnose/baseline/sound_times.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "mpitwin/analysis/diagnose/baseline/scatter.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::diagnose {
namespace {

constexpr double not_known = std::numeric_limits<double>::quiet_NaN();

/// The two siblings between which a pair's route turns.
Meeting branches_of(const Fabric& fabric, Meeting hosts) {
  const int top = fabric.common_switch(hosts.first, hosts.second);
  return ordered(fabric.branch(top, hosts.first), fabric.branch(top, hosts.second));
}

/// Sightings whose routes are of one kind.
using Alike = std::vector<const Sighting*>;

/// Adds groups of times that no fault of an uplink can set apart.
void add_times_by_switches(const Fabric& fabric, const Alike& sightings, std::size_t size,
                           std::vector<std::vector<double>>& groups) {
  std::map<Meeting, std::vector<double>> between_switches;
  for (const auto* const sighting : sightings) {
    if (std::isnan(sighting->times[size])) continue;
    const Meeting switches =
        ordered(fabric.parent(sighting->hosts.first), fabric.parent(sighting->hosts.second));
    between_switches[switches].push_back(sighting->times[size]);
  }
  for (auto& [switches, times] : between_switches) groups.push_back(std::move(times));
}

/// One slow uplink of three slows most pairs, but only a third of the elements at their best.
double sound_time(const Fabric& fabric, const Alike& sightings, std::size_t size,
                  double threshold) {
  std::map<Meeting, std::vector<double>> between_siblings;
  for (const auto* const sighting : sightings) {
    if (std::isnan(sighting->times[size])) continue;
    between_siblings[branches_of(fabric, sighting->hosts)].push_back(sighting->times[size]);
  }
  if (between_siblings.empty()) return not_known;

  std::vector<double> medians;
  std::map<int, double> best_of_element;
  for (const auto& [siblings, times] : between_siblings) {
    medians.push_back(stats::median(times));
    for (const int id : {siblings.first, siblings.second}) {
      double& best = best_of_element.try_emplace(id, medians.back()).first->second;
      best = std::min(best, medians.back());
    }
  }
  std::vector<double> bests;
  bests.reserve(best_of_element.size());
  for (const auto& [id, best] : best_of_element) bests.push_back(best);
  std::ranges::sort(bests);
  const double sound = bests[bests.size() / 3];
  std::erase_if(medians, [&](double time) { return time > sound * threshold; });
  return stats::median(medians);
}

}  // namespace

Expectation::Expectation(const Fabric& fabric, const std::vector<Bytes>& sizes,
                         const std::vector<Sighting>& sightings, const Options& options)
    : fabric_(fabric), unknown_(sizes.size(), not_known), byte_time_scale_(not_known) {
  std::map<RouteKind, Alike> alike;
  for (const Sighting& sighting : sightings) {
    const RouteKind kind = kind_of(sighting.hosts);
    Peers& peers = peers_.try_emplace(kind, Peers{kind.rating}).first->second;
    ++peers.sightings;
    alike[kind].push_back(&sighting);
  }
  for (std::size_t size = 0; size < sizes.size(); ++size) {
    std::vector<std::vector<double>> groups;
    for (const auto& [kind, sighted] : alike) add_times_by_switches(fabric, sighted, size, groups);
    noise_.push_back(scatter(groups));
    thresholds_.push_back(
        std::max(options.threshold, std::exp(deviations_for_a_fault * noise_[size])));
    for (const auto& [kind, sighted] : alike)
      peers_[kind].times.push_back(sound_time(fabric, sighted, size, thresholds_[size]));
  }
  if (!peers_.empty()) hold_to_ratings(sizes);
}

const std::vector<double>& Expectation::times(Meeting hosts) const {
  const auto found = peers_.find(kind_of(hosts));
  return found == peers_.end() ? unknown_ : found->second.times;
}

Expectation::RouteKind Expectation::kind_of(Meeting hosts) const {
  const auto [a, b] = hosts;
  return {fabric_.route_rating(hosts), ordered(fabric_[a].depth, fabric_[b].depth),
          fabric_[fabric_.common_switch(a, b)].depth,
          fabric_.links_between ? fabric_.links_between(a, b) : 0};
}

// Ratings count only in proportion: the quickest route, between neighbours, sets the scale.
void Expectation::hold_to_ratings(const std::vector<Bytes>& sizes) {
  const auto quickness = [](const auto& entry) {
    return std::pair(entry.second.rating, -entry.second.sightings);
  };
  const Peers near = std::ranges::min_element(peers_, {}, quickness)->second;
  const auto hold = [this](Peers& peers, std::size_t size, double rated) {
    if (peers.times[size] > rated * thresholds_[size]) peers.times[size] = rated;
  };
  const bool has_latency_size = sizes.front() <= latency_sized;
  const auto start_up = [&](const Peers& peers) {
    return has_latency_size ? peers.times.front() : peers.rating.latency;
  };

  for (std::size_t size = 0; size < sizes.size(); ++size) {
    const auto bytes = static_cast<double>(sizes[size]);
    const auto rated = [bytes](const Peers& peers) {
      return peers.rating.latency + bytes * peers.rating.byte_time;
    };
    if (sizes[size] <= latency_sized) {
      // Software adds to a latency, so a rated one is of use only if it is the whole time.
      const double scale = near.times[size] / rated(near);
      if (near.rating.latency == 0 || !(std::abs(scale - 1) < 0.05)) continue;
      if (size == 0) latencies_are_as_rated_ = true;
      for (auto& [kind, peers] : peers_) hold(peers, size, scale * rated(peers));
    } else if (near.rating.byte_time > 0 && near.times[size] > 2 * start_up(near)) {
      byte_time_scale_ = (near.times[size] - start_up(near)) / (bytes * near.rating.byte_time);
      for (auto& [kind, peers] : peers_) {
        // A long message may wait for a handshake, which takes as long as two short ones.
        const double handshake = 2 * std::max(start_up(peers) - start_up(near), 0.0);
        hold(peers, size,
             start_up(peers) + handshake + byte_time_scale_ * bytes * peers.rating.byte_time);
      }
    }
  }
}

}  // namespace mpitwin::diagnose
