#include "mpitwin/kernels/work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpitwin/base/stats/start_schedule.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::kernels {

void Pace::record(std::map<std::string, std::string>& settings) const {
  settings["check.latency"] = fmt::format("{:.3g}", latency);
  settings["check.bandwidth"] = fmt::format("{:.3g}", bandwidth);
}

std::optional<Pace> Pace::recorded_in(const std::map<std::string, std::string>& settings) {
  const auto number = [&settings](const char* name) {
    return settings.contains(name) ? parse_number(settings.at(name)) : std::nullopt;
  };
  const auto seconds = number("check.latency");
  const auto rate = number("check.bandwidth");
  return seconds && rate > 0 ? std::optional(Pace{*seconds, rate.value_or(1)}) : std::nullopt;
}

double Work::seconds(const Pace& pace) const {
  constexpr double fewest_samples = 5;
  constexpr double bookkeeping = 1e-3;
  const stats::StoppingRule& rule = repetitions.rule;
  const double each = messages * pace.latency + bytes / pace.bandwidth + waiting;
  // Where between its limits a series becomes precise is not known beforehand.
  const double sampling = std::sqrt(1.0 * rule.minimum * rule.maximum) * each;
  return series * (std::min(sampling, std::max(rule.max_time, fewest_samples * each)) +
                   (1 + repetitions.warm_up) * each + bookkeeping);
}

Work round_trips(int series, Bytes bytes, const Repetitions& repetitions) {
  return {series, 2, 2 * static_cast<double>(bytes), 0, repetitions};
}

Work from_common_start(double steps, double bytes, const Repetitions& repetitions) {
  return {1, steps, bytes, stats::longest_rest + repetitions.rest, repetitions};
}

}  // namespace mpitwin::kernels
