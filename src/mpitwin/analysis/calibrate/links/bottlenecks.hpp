#pragma once

#include <functional>
#include <vector>

#include "mpitwin/analysis/calibrate/evidence.hpp"

/// Which links were full. What passed a link is only a lower bound of its capacity, unless flows on
/// it were held back and no other link can have done that.
namespace mpitwin::calibrate {

/// A throughput within this share of what was offered did not reach a limit.
inline constexpr double kept_up = 0.93;

/// Links that are taken to have one capacity.
struct Suspect {
  /// Equal for those that the topology does not tell apart. They share the blame.
  int make = 0;
  /// What the topology's proportions lead one to expect; 0 if it gives none.
  double expected = 0;
};

struct Capacity {
  /// The most that passed one of them, or each cable of a pool.
  double carried = 0;
  bool was_full = false;
};

struct Bottlenecks {
  /// By suspect.
  std::vector<Capacity> capacities;
  /// The trials in which flows were held back, though no link on their routes can have been full.
  int unexplained = 0;
};

/// `suspect_of_link` is `none` for links that are above suspicion; pools go by their cables. A
/// trial of one flow counts as held back only if it is far slower than its `alone`.
Bottlenecks find_bottlenecks(const topology::Topology& platform, const std::vector<Trial>& trials,
                             const std::vector<int>& suspect_of_link,
                             const std::vector<Suspect>& suspects);

/// `trials`, and each one's first flow alone, and `pairs`. Those of one flow get `usual(flow)` as
/// what it would get if nothing between its hosts' own links held it back.
std::vector<Trial> with_lone_flows(std::vector<Trial> trials, std::vector<Trial::Flow> pairs,
                                   const std::function<double(const Trial::Flow&)>& usual);

}  // namespace mpitwin::calibrate
