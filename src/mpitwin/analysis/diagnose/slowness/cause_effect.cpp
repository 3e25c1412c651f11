#include "mpitwin/analysis/diagnose/slowness/cause_effect.hpp"

#include <cmath>

namespace mpitwin::diagnose {
namespace {

EffectFit try_effect(const std::vector<Reading>& readings, Effect effect, double threshold) {
  EffectFit fit{effect};
  for (const Reading& reading : readings) {
    const double predicted = effect.on(reading);
    fit.gain +=
        std::abs(std::log(reading.excess())) - std::abs(std::log(reading.measured / predicted));
    if (predicted < threshold * reading.expected) continue;
    ++(reading.measured > std::sqrt(predicted * reading.expected) ? fit.confirmed : fit.belied);
    if (predicted / reading.expected > fit.slowdown()) {
      fit.expected = reading.expected;
      fit.predicted = predicted;
    }
  }
  return fit;
}

}  // namespace

std::optional<EffectFit> fit_effect(const std::vector<Reading>& readings, bool fills_links,
                                    double threshold) {
  constexpr std::size_t trials = 7;
  constexpr int confirmations_a_denial = 15;
  std::optional<EffectFit> best;
  for (const bool adds : {false, true}) {
    if (!adds && !fills_links) continue;
    std::vector<double> implied;
    for (const Reading& reading : readings) {
      if (reading.excess() > threshold)
        implied.push_back(Effect::implied_by(reading, adds).seconds);
    }
    std::ranges::sort(implied);
    const std::size_t count = std::min(trials, implied.size());
    for (std::size_t i = 0; i < count; ++i) {
      const double seconds = implied[(2 * i + 1) * implied.size() / (2 * count)];
      const EffectFit fit = try_effect(readings, {adds, seconds}, threshold);
      const bool holds = fit.confirmed >= std::max(2, confirmations_a_denial * fit.belied);
      if (holds && fit.gain > (best ? best->gain : 0)) best = fit;
    }
  }
  return best;
}

}  // namespace mpitwin::diagnose
