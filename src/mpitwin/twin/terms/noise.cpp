#include "mpitwin/twin/terms/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "mpitwin/base/fitting/curve.hpp"
#include "mpitwin/base/stats/order.hpp"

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

/// Hosts and spells cause stalls, and so have no part in the quantiles up to this one.
constexpr double body_of_noise = 0.8;

/// A message takes the shares of the round trips that it would make as slow.
std::vector<double> shares_of_single_messages(const std::vector<double>& shares,
                                              const NoiseBand& trips, const NoiseBand& single) {
  std::vector<double> own(shares.size());
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (NoiseBand::probabilities[i] <= body_of_noise) continue;
    const auto* const as_slow =
        std::lower_bound(trips.ratios.begin(), trips.ratios.end() - 1, (1 + single.ratios[i]) / 2);
    own[i] = shares[static_cast<std::size_t>(as_slow - trips.ratios.begin())];
  }
  return own;
}

/// A simulator's clock may stop this short of a stall's end.
constexpr double clock_grain = 2e-9;

enum class Cause { message, host, job };

/// The digits of `probability` that are too fine to matter to the time choose among the shares.
Cause cause_at(const NoiseBand& band, double probability) {
  if (probability <= body_of_noise) return Cause::message;
  const auto& all = NoiseBand::probabilities;
  const auto i = static_cast<std::size_t>(
      std::lower_bound(all.begin(), all.end() - 1, probability) - all.begin());
  const double lot = probability * 0x1p24 - std::floor(probability * 0x1p24);
  const double host = band.of_host.empty() ? 0 : band.of_host[i];
  if (lot < host) return Cause::host;
  return !band.of_job.empty() && lot < host + band.of_job[i] ? Cause::job : Cause::message;
}

/// 1/2, then 1/4 and 3/4, then 1/8, 7/8, 3/8, 5/8, and so on.
double probability_of_launch(std::uint64_t launch) {
  double probability = 0;
  double digit = 0.5;
  const bool is_slower = launch > 0 && launch % 2 == 0;
  for (std::uint64_t bits = is_slower ? launch : launch + 1; bits > 0; bits /= 2, digit /= 2)
    probability += bits % 2 == 1 ? digit : 0;
  return is_slower ? 1 - probability : probability;
}

}  // namespace

bool has_noise(const Twin& twin) {
  return std::ranges::any_of(twin.levels, [](const Level& level) { return !level.noise.empty(); });
}

Twin without_noise(Twin twin) {
  for (Level& level : twin.levels) level.noise.clear();
  return twin;
}

double pace_at(const std::vector<double>& paces, double probability) {
  const auto n = static_cast<double>(paces.size());
  return stats::quantile(paces, std::clamp((probability * (n + 1) - 1) / (n - 1), 0.0, 1.0));
}

void set_pace_of_launch(Twin& twin, std::uint64_t launch) {
  const double probability = probability_of_launch(launch);
  for (Level& level : twin.levels) {
    std::vector<fitting::Knot> paces;
    for (const NoiseBand& band : level.noise) {
      if (!band.of_launch.empty())
        paces.push_back({band.bytes, pace_at(band.of_launch, probability)});
    }
    if (paces.empty()) continue;
    const fitting::Curve pace(std::move(paces));
    for (Cost& cost : level.costs) {
      for (double Cost::*part : {&Cost::time, &Cost::send, &Cost::isend, &Cost::receive,
                                 &Cost::transfer, &Cost::crossing})
        cost.*part *= pace(cost.bytes);
    }
  }
}

NoiseBand of_single_messages(NoiseBand halved_round_trips, double least) {
  for (double& ratio : halved_round_trips.ratios) ratio = std::max(ratio, least);
  const double quickest = halved_round_trips.ratios[0];
  least = std::max({least, 2 * quickest - 1, quickest / 2});

  NoiseBand band = halved_round_trips;
  for (double& ratio : band.ratios) ratio = std::max(1 + std::numbers::sqrt2 * (ratio - 1), least);
  for (int round = 0; round < 20; ++round) approach(band, halved_round_trips, least);
  // That rounds the edge of rare stalls down. Each lies in one of its round trip's two messages.
  for (std::size_t i = 0; i < quantile_count; ++i) {
    const double of_trips = 2 * NoiseBand::probabilities[i] - 1;
    if (of_trips < body_of_noise) continue;
    const double stall = halved_round_trips.ratio_at(of_trips) - halved_round_trips.ratio_at(0.75);
    band.ratios[i] = std::max(band.ratios[i], 1 + 2 * stall);
  }
  // Whatever else is missed, the median holds.
  for (int round = 0; round < 8; ++round) {
    const double excess = median_round_trip(band) - halved_round_trips.ratio_at(0.5);
    for (double& ratio : band.ratios) ratio = std::max(ratio - excess, least);
    if (std::abs(excess) < 1e-4) break;
  }
  for (auto shares : {&NoiseBand::of_host, &NoiseBand::of_job})
    band.*shares = shares_of_single_messages(band.*shares, halved_round_trips, band);
  return band;
}

NoiseBlend::NoiseBlend(const Level& level, double bytes) {
  const auto next = std::ranges::upper_bound(level.noise, bytes, {}, &NoiseBand::bytes);
  above = below = next == level.noise.begin() ? &*next : &next[-1];
  if (next == level.noise.begin() || next == level.noise.end() || below->bytes == bytes) return;
  above = &*next;
  const double share = (bytes - below->bytes) / (above->bytes - below->bytes);
  low = (1 - share) * level.cost(below->bytes).time;
  high = share * level.cost(above->bytes).time;
}

double NoiseBlend::ratio_at(double probability) const {
  if (above == below) return below->ratio_at(probability);
  if (low + high == 0) return 1;
  return (low * below->ratio_at(probability) + high * above->ratio_at(probability)) / (low + high);
}

const NoiseBand* Noise::for_single_messages(const Level& level, const NoiseBand* band) {
  const auto [entry, is_new] = single_.try_emplace(band);
  if (is_new) {
    // Luck does not shorten the overheads.
    const Cost cost = level.cost(band->bytes);
    entry->second =
        of_single_messages(*band, cost.time > 0 ? (cost.send + cost.receive) / cost.time : 0);
  }
  return &entry->second;
}

const Noise::Spread& Noise::spread_at(const Level& level, double bytes) {
  if (latest_ && latest_->level == &level && latest_->bytes == bytes) return *latest_;
  const NoiseBlend trips(level, bytes);
  NoiseBlend single = trips;
  single.below = for_single_messages(level, trips.below);
  single.above = for_single_messages(level, trips.above);
  const bool is_nearer_below = bytes * bytes < trips.below->bytes * trips.above->bytes;
  return latest_.emplace(
      Spread{&level, bytes, trips, single, is_nearer_below ? single.below : single.above});
}

/// Stratified: a sender visits each sixteenth of the distribution once in every 16 draws, in random
/// order. The distribution is the same, but a short run misplaces its median less.
/// Messages that a host sends at one instant share a draw, as they would share a stall.
double Noise::draw(Host& sender, double now) {
  if (now == sender.sent.at) return sender.sent.value;
  auto& strata = sender.strata;
  if (sender.strata_left == 0) {
    std::iota(strata.begin(), strata.end(), std::uint8_t{0});
    for (std::size_t n = strata.size(); n > 1; --n)
      std::swap(strata[n - 1], strata[random_.below(n)]);
    sender.strata_left = static_cast<std::uint8_t>(strata.size());
  }
  const double stratum = strata[--sender.strata_left];
  sender.sent = {now, (stratum + random_.uniform()) / count_of(strata)};
  return sender.sent.value;
}

double Noise::Host::stall_left(double time) const {
  return time >= stalled_from ? std::max(stalled_until - time, 0.0) : 0;
}

/// Each cause has a draw of its own, which counts only if it falls on that cause's share. So a lone
/// message has the band's spread, whatever the shares.
double Noise::delay_by_cause(const Level& level, const Message& message, const Cost& cost,
                             double flight) {
  const Spread& spread = spread_at(level, cost.bytes);
  const NoiseBand& band = *spread.nearest;
  const auto delay_at = [&](double probability) {
    double ratio = spread.single.ratio_at(probability);
    // Lines between sparse quantiles must not make a stall longer than its round trip showed.
    if (probability > 0.95) {
      ratio = std::min(ratio,
                       2 * spread.trips.ratio_at(2 * probability - 1) - spread.trips.ratio_at(0.5));
    }
    return (ratio - 1) * cost.time;
  };
  double own = draw(hosts_[at(message.from)], message.now);
  while (cause_at(band, own) != Cause::message) own = random_.uniform();
  double delay = delay_at(own);

  if (message.now - spell_.at >= cost.time / 2) spell_ = {message.now, random_.uniform()};
  if (cause_at(band, spell_.value) == Cause::job) delay = std::max(delay, delay_at(spell_.value));

  const double chance = random_.uniform();
  if (cause_at(band, chance) != Cause::host) return delay;
  // The band's frequency is that of a ping-pong. A busier host stalls no more often in time.
  Host& receiver = hosts_[at(message.to)];
  const double length = delay_at(chance);
  const double period = (message.from == message.to ? 1 : 2) * cost.time;
  const double exposure = exposure_to_stalls(period, length, cost.time - cost.transfer);
  if (random_.uniform() * exposure >= message.now - receiver.addressed_at) return delay;
  receiver.stalled_from = message.now + flight;
  receiver.stalled_until = receiver.stalled_from + length;
  return std::max(delay, length);
}

Passage Noise::disturb(const Level& level, const Message& message, const Cost& cost,
                       Passage passage) {
  if (level.noise.empty()) return passage;
  double delay = delay_by_cause(level, message, cost, passage.time());
  Host& receiver = hosts_[at(message.to)];
  receiver.addressed_at = message.now;
  const double held = std::max(hosts_[at(message.from)].stall_left(message.now),
                               receiver.stall_left(message.now + passage.time()));
  if (held > clock_grain) delay = std::max(delay, held);
  if (message.from != message.to) {
    double& inflow_end = receiver.inflow_end;
    if (is_hidden(delay, inflow_end - message.now, passage)) delay = 0;
    inflow_end = std::max(inflow_end, message.now) + passage.transfer;
  }
  return {.wait = std::max(passage.wait + delay, 0.0),
          .transfer = std::max(passage.transfer + std::min(passage.wait + delay, 0.0), 0.0)};
}

}  // namespace mpitwin::twin
