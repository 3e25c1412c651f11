#include "mpitwin/plan/collectives/forecast.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "mpitwin/plan/playback/playback.hpp"

namespace mpitwin::plan::collectives {

Forecaster::Forecaster(const twin::Twin& twin, const topology::Topology& platform,
                       const std::vector<topology::HostId>& hosts)
    : Library(twin, hosts), stage_(twin::without_noise(twin), platform, hosts) {}

Forecast Forecaster::time(twin::Collective collective, Bytes bytes, const twin::Decision& decision,
                          bool after_barrier) {
  const auto finishes = [this](const playback::Pattern& call, const std::vector<double>& starts) {
    playback::Transit calm(stage_);
    return playback::Playback(stage_, call, 0).play(calm, starts);
  };
  const std::vector<double> together(stage_.hosts.size());
  if (after_barrier && barrier_exits_.empty())
    barrier_exits_ = finishes(pattern(twin::Collective::barrier, 0), together);
  const std::vector<double>& starts = after_barrier ? barrier_exits_ : together;
  std::vector<double> times = finishes(pattern_by(decision, collective, bytes), starts);
  std::ranges::transform(times, starts, times.begin(), std::minus{});
  return {std::ranges::max(times), std::reduce(times.begin(), times.end()) / count_of(times)};
}

}  // namespace mpitwin::plan::collectives
