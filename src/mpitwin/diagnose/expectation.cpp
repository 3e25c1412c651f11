#include "mpitwin/diagnose/expectation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "mpitwin/diagnose/ratings.hpp"
#include "mpitwin/diagnose/scatter.hpp"
#include "mpitwin/stats/order.hpp"

namespace mpitwin::diagnose {
namespace {

constexpr double not_known = std::numeric_limits<double>::quiet_NaN();
/// Chance then makes about one pair in three million look slow.
constexpr double deviations_for_a_fault = 5;

std::vector<std::vector<int>> number_climbs(const Fabric& fabric) {
  std::map<std::tuple<int, int, int, Rating, Rating>, int> numbers;
  std::vector<std::vector<int>> climbs(at(fabric.hosts));
  for (int host = 0; host < fabric.hosts; ++host) {
    int climb = none;
    for (int id = host; id != fabric.root(); id = fabric.parent(id)) {
      const Element& above = fabric[fabric.parent(id)];
      const std::tuple step{climb, fabric[id].depth, above.depth, fabric[id].uplink,
                            above.backbone};
      climb = numbers.emplace(step, count_of(numbers)).first->second;
      climbs[at(host)].push_back(climb);
    }
  }
  return climbs;
}

Rating route_rating(const Fabric& fabric, Meeting hosts) {
  Rating route = fabric[fabric.common_switch(hosts.first, hosts.second)].backbone;
  for (const int id : fabric.uplinks_between(hosts.first, hosts.second)) {
    route.latency += fabric[id].uplink.latency + fabric[id].backbone.latency;
    route.byte_time =
        std::max({route.byte_time, fabric[id].uplink.byte_time, fabric[id].backbone.byte_time});
  }
  return route;
}

/// The two siblings between which a pair's route turns.
Meeting branches_of(const Fabric& fabric, Meeting hosts) {
  const int top = fabric.common_switch(hosts.first, hosts.second);
  return ordered(fabric.branch(top, hosts.first), fabric.branch(top, hosts.second));
}

}  // namespace

Expectation::Expectation(const Fabric& fabric, const std::vector<Bytes>& sizes,
                         const std::vector<Sighting>& sightings, const Options& options)
    : fabric_(fabric), unknown_(sizes.size(), not_known), byte_time_scale_(not_known) {
  const Fabric believed = with_believed_ratings(fabric, options.trust_topology);
  climbs_ = number_climbs(believed);
  for (const Sighting& sighting : sightings) {
    Peers& peers = peers_[kind_of(sighting.hosts)];
    if (peers.sightings.empty()) peers.rating = route_rating(believed, sighting.hosts);
    peers.sightings.push_back(&sighting);
  }
  for (std::size_t size = 0; size < sizes.size(); ++size) {
    thresholds_.push_back(
        std::max(options.threshold, std::exp(deviations_for_a_fault * noise(size))));
    for (auto& [kind, peers] : peers_) peers.times.push_back(sound_time(peers, size));
  }
  if (!peers_.empty()) hold_to_ratings(sizes);
}

const std::vector<double>& Expectation::times(Meeting hosts) const {
  const auto found = peers_.find(kind_of(hosts));
  return found == peers_.end() ? unknown_ : found->second.times;
}

Expectation::RouteKind Expectation::kind_of(Meeting hosts) const {
  const int top = fabric_.common_switch(hosts.first, hosts.second);
  const auto climb = [&](int host) {
    std::size_t steps = 0;
    for (int id = host; fabric_.parent(id) != top; id = fabric_.parent(id)) ++steps;
    return climbs_[at(host)][steps];
  };
  const Meeting climbs = ordered(climb(hosts.first), climb(hosts.second));
  return {climbs.first, climbs.second,
          fabric_.links_between ? fabric_.links_between(hosts.first, hosts.second) : 0};
}

double Expectation::noise(std::size_t size) const {
  std::vector<std::vector<double>> alike;
  for (const auto& [kind, peers] : peers_) {
    std::map<Meeting, std::vector<double>> between_switches;
    for (const auto* const sighting : peers.sightings) {
      if (std::isnan(sighting->times[size])) continue;
      const Meeting switches =
          ordered(fabric_.parent(sighting->hosts.first), fabric_.parent(sighting->hosts.second));
      between_switches[switches].push_back(sighting->times[size]);
    }
    for (auto& [switches, times] : between_switches) alike.push_back(std::move(times));
  }
  return scatter(alike);
}

// One slow uplink of three slows most pairs, but only a third of the elements at their best.
double Expectation::sound_time(const Peers& peers, std::size_t size) const {
  std::map<Meeting, std::vector<double>> between_siblings;
  for (const auto* const sighting : peers.sightings) {
    if (std::isnan(sighting->times[size])) continue;
    between_siblings[branches_of(fabric_, sighting->hosts)].push_back(sighting->times[size]);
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
  std::erase_if(medians, [&](double time) { return time > sound * thresholds_[size]; });
  return stats::median(medians);
}

// Ratings count only in proportion: the quickest route, between neighbours, sets the scale.
void Expectation::hold_to_ratings(const std::vector<Bytes>& sizes) {
  const auto quickness = [](const auto& entry) {
    return std::pair(entry.second.rating.latency, -count_of(entry.second.sightings));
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
      for (auto& [kind, peers] : peers_) hold(peers, size, scale * rated(peers));
    } else if (near.rating.byte_time > 0 && near.times[size] > 4 * start_up(near)) {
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
