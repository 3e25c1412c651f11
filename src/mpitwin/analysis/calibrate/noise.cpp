#include "mpitwin/analysis/calibrate/noise.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/twin/terms/noise.hpp"

namespace mpitwin::calibrate {
namespace {

using twin::NoiseBand;

/// The samples of one band of sizes.
struct BandSamples {
  double bytes = 0;
  /// The median, and the part of it that is not spent on the wire.
  double time = 0;
  double handling = 0;
  /// Each sample over what is usual in its launch, and each launch's pace.
  stats::Histogram ratios;
  std::vector<double> paces;

  double count() const { return static_cast<double>(ratios.count()); }
  double count_from(double ratio) const {
    std::uint64_t slow = 0;
    for (const auto& bin : ratios.bins()) slow += bin.mean() >= ratio ? bin.count : 0;
    return static_cast<double>(slow);
  }
  /// A stall lies beyond Tukey's outer fence. A coarse timer may put both quartiles in one bin.
  double fence() const {
    const double bin = stats::Histogram::lower_edge(2) / stats::Histogram::lower_edge(1) - 1;
    return ratios.quantile(0.75) + 3 * std::max(ratios.quantile(0.75) - ratios.quantile(0.25), bin);
  }
  /// A sample is half a round trip, and so shows half a stall.
  double ratio_of(double stall) const { return 1 + stall / (2 * time); }
  double stall_of(double ratio) const { return (ratio - 1) * 2 * time; }
  /// The seconds for which all samples exposed each host to such a stall.
  double exposure(double stall) const {
    return count() * twin::exposure_to_stalls(2 * time, stall, handling);
  }
};

/// Each launch's median over the median launch's, less the share of their spread that their own
/// standard errors explain. Empty unless three launches have enough samples to tell.
std::vector<double> paces_of(const std::vector<stats::Histogram>& launches) {
  std::vector<double> paces;
  double chance = 0;
  for (const stats::Histogram& launch : launches) {
    const std::optional<double> error = error_of_median(launch);
    if (!error) return {};
    paces.push_back(std::max(launch.median(), least_time));
    chance += *error * *error;
  }
  if (paces.size() < 3) return {};
  const double median = stats::median(paces);
  double spread = 0;
  for (const double pace : paces) spread += std::pow(std::log(pace / median), 2);
  const double real = spread > chance ? 1 - chance / spread : 0;
  for (double& pace : paces) pace = std::pow(pace / median, real);
  return paces;
}

void add_to_band(const std::vector<stats::Histogram>& launches, double expected,
                 BandSamples& band) {
  const std::vector<double> paces = paces_of(launches);
  band.paces.insert(band.paces.end(), paces.begin(), paces.end());
  stats::Histogram times;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    for (const auto& bin : launches[i].bins())
      times.add(bin.mean() / (paces.empty() ? 1 : paces[i]), bin.count);
  }
  const double usual =
      std::max(times.count() < few_samples ? expected : times.median(), least_time);
  for (const auto& bin : times.bins()) band.ratios.add(bin.mean() / usual, bin.count);
}

std::vector<BandSamples> samples_by_band(const Samples& samples, const fitting::Curve& time) {
  const fitting::Knot& largest = time.knots().back();
  const double latency = time.knots().front().seconds;
  const double time_a_byte = (largest.seconds - latency) / std::max(largest.bytes, 1.0);
  std::vector<BandSamples> bands;
  for (auto next = samples.launches.begin(); next != samples.launches.end();) {
    const auto first = static_cast<double>(next->first);
    double last = first;
    BandSamples band;
    for (; next != samples.launches.end() && static_cast<double>(next->first) <= first * band_width;
         ++next) {
      last = static_cast<double>(next->first);
      add_to_band(next->second, time(last), band);
    }
    if (band.ratios.count() < few_samples || band.ratios.median() == 0) continue;
    band.bytes = std::round(std::sqrt(first * last));
    band.time = std::max(time(band.bytes), least_time);
    band.handling = std::max(band.time - band.bytes * time_a_byte, latency);
    bands.push_back(std::move(band));
  }
  return bands;
}

/// How often a sample has a stall of some length or more.
struct StallRates {
  double a_sample = 0;
  double a_second = 0;
};

/// The most likely pair of rates, by expectation and maximisation, over the other bands in which
/// such a stall stands out; empty if there is none. Where those cannot tell the two apart, each
/// explains half.
std::optional<StallRates> rates_of_stalls(const std::vector<BandSamples>& bands,
                                          const BandSamples& own, double stall) {
  struct Tally {
    double stalls = 0;
    double samples = 0;
    double seconds = 0;
  };
  std::vector<Tally> tallies;
  Tally all;
  for (const BandSamples& band : bands) {
    if (&band == &own || band.stall_of(band.fence()) > stall) continue;
    tallies.push_back({band.count_from(band.ratio_of(stall)), band.count(), band.exposure(stall)});
    all.samples += tallies.back().samples;
    all.seconds += tallies.back().seconds;
  }
  if (tallies.empty()) return std::nullopt;
  StallRates rates{1 / all.samples, 1 / all.seconds};
  for (int round = 0; round < 200; ++round) {
    StallRates next;
    for (const auto& [stalls, samples, seconds] : tallies) {
      if (stalls == 0) continue;
      const double by_count = rates.a_sample * samples;
      const double of_messages = stalls * by_count / (by_count + rates.a_second * seconds);
      next.a_sample += of_messages / all.samples;
      next.a_second += (stalls - of_messages) / all.seconds;
    }
    rates = next;
  }
  return rates;
}

bool is_within_chance(double count, double expected) {
  return count <= expected + 3 * std::sqrt(expected);
}

/// Whether far quicker or slower messages are as often slow by this factor.
bool is_in_proportion(const std::vector<BandSamples>& bands, const BandSamples& own, double ratio) {
  double slow = 0;
  double all = 0;
  for (const BandSamples& band : bands) {
    if (std::max(band.time / own.time, own.time / band.time) < 4) continue;
    if (band.fence() > ratio) continue;
    slow += band.count_from(ratio);
    all += band.count();
  }
  return all > 0 && is_within_chance(own.count_from(ratio), slow / all * own.count());
}

void add_causes(const std::vector<BandSamples>& bands, const BandSamples& own, NoiseBand& band) {
  for (std::size_t i = 0; i < band.ratios.size(); ++i) {
    if (band.ratios[i] <= own.fence()) continue;
    // Stalls of one kind differ in length, so those half as long count too.
    const double ratio = std::max((1 + band.ratios[i]) / 2, own.fence());
    const double stalls = own.count_from(ratio);
    if (stalls == 0 || is_in_proportion(bands, own, ratio)) continue;
    const double stall = own.stall_of(ratio);
    const std::optional<StallRates> rates = rates_of_stalls(bands, own, stall);
    if (!rates) continue;
    const double of_host = rates->a_second * own.exposure(stall);
    const double expected = of_host + rates->a_sample * own.count();
    const double steady = is_within_chance(stalls, expected) ? 1 : expected / stalls;
    band.of_host.resize(band.ratios.size());
    if (expected > 0) band.of_host[i] = std::round(1000 * steady * of_host / expected) / 1000;
    if (steady == 1) continue;
    band.of_job.resize(band.ratios.size());
    band.of_job[i] = 1 - steady;
  }
}

NoiseBand band_of(const BandSamples& samples) {
  NoiseBand band{.bytes = samples.bytes};
  // The single slowest sample, often the first, has no frequency that one could know.
  const double highest = 1 - 1 / (samples.count() - 1);
  std::ranges::transform(NoiseBand::probabilities, band.ratios.begin(), [&](double p) {
    return samples.ratios.quantile(std::min(p, highest)) / samples.ratios.median();
  });
  constexpr std::size_t count = NoiseBand::launch_quantiles;
  for (std::size_t i = 1; i <= count && !samples.paces.empty(); ++i)
    band.of_launch.push_back(twin::pace_at(samples.paces, static_cast<double>(i) / (count + 1)));
  return band;
}

}  // namespace

std::vector<NoiseBand> fit_noise(const Samples& samples, const fitting::Curve& time) {
  const std::vector<BandSamples> bands = samples_by_band(samples, time);
  std::vector<NoiseBand> noise;
  for (const BandSamples& own : bands) add_causes(bands, own, noise.emplace_back(band_of(own)));
  return noise;
}

}  // namespace mpitwin::calibrate
