#include "mpitwin/twin/terms/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace mpitwin::twin {
namespace {

constexpr std::size_t quantile_count = NoiseBand::probabilities.size();

/// Two messages, each at one of a band's quantiles.
struct RoundTrip {
  double ratio = 0;
  double probability = 0;
  std::size_t there = 0;
  std::size_t back = 0;
};

/// Each quantile stands for the probabilities that lie nearest to it.
double probability_near(std::size_t i) {
  const auto& all = NoiseBand::probabilities;
  return (all[std::min(i + 1, quantile_count - 1)] - all[std::max<std::size_t>(i, 1) - 1]) / 2;
}

std::vector<RoundTrip> sorted_round_trips(const NoiseBand& band) {
  std::vector<RoundTrip> trips;
  for (std::size_t i = 0; i < quantile_count; ++i) {
    for (std::size_t j = i; j < quantile_count; ++j) {
      trips.push_back({(band.ratios[i] + band.ratios[j]) / 2,
                       probability_near(i) * probability_near(j) * (i == j ? 1 : 2), i, j});
    }
  }
  std::ranges::stable_sort(trips, {}, &RoundTrip::ratio);
  return trips;
}

/// Moves each quantile by what its round trips miss, on average, at their ranks in `goal`. Misses
/// count relative to the distance from the median, so that a long tail does not bend the body.
void approach(NoiseBand& band, const NoiseBand& goal, double least) {
  const double body = std::max(goal.ratio_at(0.75) - goal.ratio_at(0.25), 0.01);
  std::array<double, quantile_count> misses{};
  std::array<double, quantile_count> weights{};
  double below = 0;
  for (const RoundTrip& trip : sorted_round_trips(band)) {
    const double wanted = goal.ratio_at(below + trip.probability / 2);
    below += trip.probability;
    const double weight = trip.probability / std::pow(body + std::abs(wanted - 1), 2);
    for (const std::size_t i : {trip.there, trip.back}) {
      misses[i] += weight * (wanted - trip.ratio);
      weights[i] += weight;
    }
  }
  for (std::size_t i = 0; i < quantile_count; ++i) {
    band.ratios[i] = std::max(band.ratios[i] + misses[i] / weights[i], least);
  }
  std::ranges::sort(band.ratios);
}

/// By bisection, on the band's straight lines rather than on its quantiles alone.
double median_round_trip(const NoiseBand& band) {
  constexpr std::size_t points = 200;
  std::array<double, points> ratios{};
  for (std::size_t i = 0; i < points; ++i) {
    ratios[i] = band.ratio_at((static_cast<double>(i) + 0.5) / points);
  }
  double low = ratios.front();
  double high = ratios[points * 3 / 4];
  for (int step = 0; step < 16; ++step) {
    const double middle = (low + high) / 2;
    std::size_t quicker = 0;
    std::size_t partners = points;
    for (const double ratio : ratios) {
      while (partners > 0 && ratio + ratios[partners - 1] > 2 * middle) --partners;
      quicker += partners;
    }
    (2 * quicker < points * points ? low : high) = middle;
  }
  return high;
}

/// A short delay vanishes in a long backlog at the receiver. It is dropped, because SimGrid solves
/// a crowded link anew for every instant at which a flow starts.
bool is_hidden(double delay, double backlog, const Passage& passage) {
  return backlog > 4 * std::max(passage.transfer, std::abs(delay));
}

}  // namespace

NoiseBand of_single_messages(NoiseBand halved_round_trips, double least) {
  for (double& ratio : halved_round_trips.ratios) ratio = std::max(ratio, least);
  const double quickest = halved_round_trips.ratios[0];
  least = std::max({least, 2 * quickest - 1, quickest / 2});

  NoiseBand band = halved_round_trips;
  for (double& ratio : band.ratios) ratio = std::max(1 + std::numbers::sqrt2 * (ratio - 1), least);
  for (int round = 0; round < 20; ++round) approach(band, halved_round_trips, least);
  // Whatever else is missed, the median holds.
  for (int round = 0; round < 8; ++round) {
    const double excess = median_round_trip(band) - halved_round_trips.ratio_at(0.5);
    for (double& ratio : band.ratios) ratio = std::max(ratio - excess, least);
    if (std::abs(excess) < 1e-4) break;
  }
  return band;
}

const Level& Noise::for_single_messages(const Level& level) {
  const auto [entry, is_new] = single_.try_emplace(&level, level);
  if (!is_new) return entry->second;
  for (NoiseBand& band : entry->second.noise) {
    // Luck does not shorten the overheads.
    const Cost cost = level.cost(band.bytes);
    band = of_single_messages(band, cost.time > 0 ? (cost.send + cost.receive) / cost.time : 0);
  }
  return entry->second;
}

/// Stratified: a sender visits each sixteenth of the distribution once in every 16 draws, in random
/// order. The distribution is the same, but a short run misplaces its median less.
/// Messages that a host sends at one instant share a draw, as they would share a stall.
double Noise::draw(Host& sender, double now) {
  if (now == sender.drawn_at) return sender.drawn;
  constexpr std::size_t stratum_count = 16;
  if (sender.strata.empty()) {
    sender.strata.resize(stratum_count);
    std::iota(sender.strata.begin(), sender.strata.end(), std::uint8_t{0});
    random_.shuffle(sender.strata);
  }
  const double stratum = sender.strata.back();
  sender.strata.pop_back();
  sender.drawn_at = now;
  sender.drawn = (stratum + random_.uniform()) / stratum_count;
  return sender.drawn;
}

Passage Noise::disturb(const Level& level, const Message& message, const Cost& cost,
                       Passage passage) {
  if (level.noise.empty()) return passage;
  const double probability = draw(hosts_[at(message.from)], message.now);
  double delay = (for_single_messages(level).noise_ratio(cost.bytes, probability) - 1) * cost.time;
  if (message.from != message.to) {
    double& inflow_end = hosts_[at(message.to)].inflow_end;
    if (is_hidden(delay, inflow_end - message.now, passage)) delay = 0;
    inflow_end = std::max(inflow_end, message.now) + passage.transfer;
  }
  return {.wait = std::max(passage.wait + delay, 0.0),
          .transfer = std::max(passage.transfer + std::min(passage.wait + delay, 0.0), 0.0)};
}

}  // namespace mpitwin::twin
