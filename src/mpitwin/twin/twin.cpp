#include "mpitwin/twin/twin.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "mpitwin/twin/terms/noise.hpp"
#include "mpitwin/twin/terms/token_buckets.hpp"

namespace mpitwin::twin {

double NoiseBand::ratio_at(double probability) const {
  const auto* const above =
      std::upper_bound(probabilities.begin() + 1, probabilities.end() - 1, probability);
  const auto i = static_cast<std::size_t>(above - probabilities.begin());
  return std::lerp(ratios[i - 1], ratios[i], (probability - above[-1]) / (*above - above[-1]));
}

Cost Level::cost(double bytes, const RouteValues& route) const {
  const auto above =
      std::ranges::upper_bound(costs.begin() + 1, costs.end() - 1, bytes, {}, &Cost::bytes);
  const Cost& below = above[-1];
  const double share = std::max((bytes - below.bytes) / (above->bytes - below.bytes), 0.0);
  const auto between = [&](double Cost::*part) {
    return below.*part + share * ((*above).*part - below.*part);
  };
  Cost cost{bytes,
            between(&Cost::time),
            between(&Cost::send),
            between(&Cost::isend),
            between(&Cost::receive),
            between(&Cost::transfer),
            between(&Cost::crossing)};

  const double latency = std::max(cost.latency() + route.latency - reference.latency, 0.0);
  const double paced_bytes = std::min(bytes, cost.transfer * reference.bandwidth);
  cost.transfer += paced_bytes * (1 / route.bandwidth - 1 / reference.bandwidth);
  cost.time = cost.send + latency + cost.transfer + cost.receive;
  return cost;
}

double Level::noise_ratio(double bytes, double probability) const {
  return noise.empty() ? 1 : NoiseBlend(*this, bytes).ratio_at(probability);
}

LevelMap::LevelMap(const Twin& twin, const topology::Topology& platform) : hierarchy_(platform) {
  for (const Level& level : twin.levels) levels_.push_back(on_rested_links(level, twin.burst));
  std::map<std::string, int> by_name;
  std::map<int, int> by_height;
  for (int i = 0; i < count_of(levels_); ++i) {
    if (levels_[at(i)].name == Level::on_node) {
      on_node_ = i;
    } else {
      by_name.emplace(levels_[at(i)].name, i);
      by_height.emplace(levels_[at(i)].height, i);
    }
  }

  for (topology::SwitchId id = 0; id < hierarchy_.switch_count(); ++id) {
    const auto own = by_name.find(platform.switch_at(id).name);
    const auto nearest = std::ranges::min_element(by_height, {}, [&](const auto& entry) {
      return std::abs(entry.first - hierarchy_.height(id));
    });
    const int stand_in = nearest == by_height.end() ? topology::none : nearest->second;
    level_of_switch_.push_back(own == by_name.end() ? stand_in : own->second);
  }
}

const Level* LevelMap::between(topology::HostId a, topology::HostId b) const {
  const int level = a == b ? on_node_ : level_of_switch_[at(hierarchy_.lowest_common_switch(a, b))];
  return level == topology::none ? nullptr : &levels_[at(level)];
}

Cost message_cost(const LevelMap& levels, const topology::Topology& platform, topology::HostId from,
                  topology::HostId to, double bytes) {
  const topology::Route route = platform.route(from, to);
  const RouteValues values{platform.latency(route), platform.bandwidth(route)};
  if (const Level* level = levels.between(from, to)) return level->cost(bytes, values);
  const double transfer = bytes / values.bandwidth;
  return {.bytes = bytes, .time = values.latency + transfer, .transfer = transfer};
}

}  // namespace mpitwin::twin
