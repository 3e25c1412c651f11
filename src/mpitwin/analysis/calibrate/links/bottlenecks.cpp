#include "mpitwin/analysis/calibrate/links/bottlenecks.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "mpitwin/topology/mesh/mesh.hpp"

namespace mpitwin::calibrate {
namespace {

/// Rates of different experiments, such as a ping-pong's slope and a stream, agree only so well.
constexpr double roughly = 0.8;

class BottleneckFinder {
 public:
  BottleneckFinder(const topology::Topology& platform, const std::vector<int>& suspect_of_link,
                   const std::vector<Suspect>& suspects)
      : platform_(platform),
        suspect_of_link_(suspect_of_link),
        suspects_(suspects),
        found_{std::vector<Capacity>(suspects.size())} {}

  Bottlenecks find(const std::vector<Trial>& trials) && {
    const std::vector<Lanes> loads =
        transformed(trials, [this](const Trial& trial) { return load(trial); });
    std::vector<std::set<int>> open;
    for (std::size_t i = 0; i < trials.size(); ++i) {
      int unexplained = 0;
      for (const Trial::Flow& flow : trials[i].flows) {
        if (!was_held_back(flow, trials[i])) continue;
        const auto [likely, possible] = holders_of(flow, trials[i], loads[i]);
        if (!possible) ++unexplained;
        if (!likely.empty() && !blame_if_alike(likely)) open.push_back(likely);
      }
      if (trials[i].flows.size() > 1 && 4 * unexplained > count_of(trials[i].flows))
        ++found_.unexplained;
    }
    for (const std::set<int>& several : open) blame_the_narrowest(several);
    return std::move(found_);
  }

 private:
  struct Lane {
    int suspect = topology::none;
    /// For each cable.
    double load = 0;
    int flows = 0;
    int held_back = 0;
  };
  using Lanes = std::map<topology::Hop, Lane>;

  static bool was_held_back(const Trial::Flow& flow, const Trial& trial) {
    return flow.rate > 0 && flow.rate < (trial.flows.size() == 1 ? roughly : kept_up) * trial.alone;
  }

  Lanes load(const Trial& trial) {
    Lanes lanes;
    for (const Trial::Flow& flow : trial.flows) {
      for (const topology::Hop hop : platform_.route(flow.from, flow.to)) {
        const topology::LinkId cable = topology::cable_behind(platform_, hop.link);
        const int suspect = suspect_of_link_[at(cable)];
        if (suspect == topology::none) continue;
        const topology::Link& link = platform_.link(hop.link);
        const double share = flow.rate * platform_.link(cable).bandwidth / link.bandwidth;
        const bool is_shared = link.sharing != topology::Sharing::fat_pipe;
        Lane& lane = lanes[hop];
        lane = {suspect, is_shared ? lane.load + share : std::max(lane.load, share),
                is_shared ? lane.flows + 1 : 1,
                lane.held_back + (was_held_back(flow, trial) ? 1 : 0)};
        double& carried = found_.capacities[at(suspect)].carried;
        carried = std::max(carried, lane.load);
      }
    }
    return lanes;
  }

  /// The suspects that were as loaded as ever, by flows that were held back together; and whether
  /// any was near to that.
  std::pair<std::set<int>, bool> holders_of(const Trial::Flow& flow, const Trial& trial,
                                            const Lanes& lanes) const {
    const bool is_alone = trial.flows.size() == 1;
    std::set<int> likely;
    bool possible = false;
    for (const topology::Hop hop : platform_.route(flow.from, flow.to)) {
      const auto entry = lanes.find(hop);
      if (entry == lanes.end()) continue;
      const Lane& lane = entry->second;
      const double load = lane.flows == 1 && !is_alone ? std::min(lane.load, flow.rate) : lane.load;
      const double share = load / found_.capacities[at(lane.suspect)].carried;
      possible |= share >= roughly;
      if (is_alone ? share >= roughly
                   : share >= kept_up && lane.flows > 1 && 4 * lane.held_back > 3 * lane.flows)
        likely.insert(lane.suspect);
    }
    return {likely, possible};
  }

  bool blame_if_alike(const std::set<int>& some) {
    const int make = suspects_[at(*some.begin())].make;
    if (std::ranges::any_of(some, [&](int id) { return suspects_[at(id)].make != make; }))
      return false;
    for (const int id : some) found_.capacities[at(id)].was_full = true;
    return true;
  }

  /// Unless one of them is known to have been full, the topology's proportions may decide.
  void blame_the_narrowest(std::set<int> several) {
    const auto room = [this](int id) {
      return suspects_[at(id)].expected / found_.capacities[at(id)].carried;
    };
    const auto was_full = [this](int id) { return found_.capacities[at(id)].was_full; };
    const double least = room(*std::ranges::min_element(several, {}, room));
    if (least == 0 || std::ranges::any_of(several, was_full)) return;
    std::erase_if(several, [&](int id) { return roughly * room(id) > least; });
    blame_if_alike(several);
  }

  const topology::Topology& platform_;
  const std::vector<int>& suspect_of_link_;
  const std::vector<Suspect>& suspects_;
  Bottlenecks found_;
};

}  // namespace

Bottlenecks find_bottlenecks(const topology::Topology& platform, const std::vector<Trial>& trials,
                             const std::vector<int>& suspect_of_link,
                             const std::vector<Suspect>& suspects) {
  return BottleneckFinder(platform, suspect_of_link, suspects).find(trials);
}

std::vector<Trial> with_lone_flows(std::vector<Trial> trials, std::vector<Trial::Flow> pairs,
                                   const std::function<double(const Trial::Flow&)>& usual) {
  for (const Trial& trial : trials) {
    const Trial::Flow& first = trial.flows.front();
    pairs.push_back({first.from, first.to, std::max(trial.alone, first.rate)});
  }
  std::erase_if(trials, [](const Trial& trial) { return trial.flows.size() == 1; });
  for (const Trial::Flow& flow : pairs) trials.push_back({.flows = {flow}, .alone = usual(flow)});
  return trials;
}

}  // namespace mpitwin::calibrate
