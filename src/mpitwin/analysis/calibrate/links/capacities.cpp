#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "mpitwin/analysis/calibrate/links/bottlenecks.hpp"
#include "mpitwin/analysis/calibrate/links/fabric.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/reshape.hpp"

namespace mpitwin::calibrate {
namespace {

/// A capacity this near to the expected one is taken to be that, so that like cables stay alike.
constexpr double as_expected = 0.04;
/// Where parallel paths act as their sum, permutations differ in throughput by less.
constexpr double spread_of_collisions = 0.15;

/// The most that the permutations at one switch differ; empty if there are none.
std::optional<double> spread_of_permutations(const std::vector<Trial>& trials) {
  std::map<std::pair<std::string, std::size_t>, std::vector<double>> totals;
  for (const Trial& trial : trials) {
    if (!trial.variant.starts_with("permutation")) continue;
    double& total = totals[{trial.level, trial.flows.size()}].emplace_back();
    for (const Trial::Flow& flow : trial.flows) total += flow.rate;
  }
  std::optional<double> most;
  for (const auto& [where, each] : totals) {
    const auto [low, high] = std::ranges::minmax(each);
    if (each.size() > 1 && high > 0) most = std::max(most.value_or(0), 1 - low / high);
  }
  return most;
}

class CapacityFitter {
 public:
  CapacityFitter(ClassedFabric& classed, const Evidence& evidence)
      : classed_(classed), fabric_(classed.fabric), evidence_(evidence) {
    const MeasuredRoute& first = classed.routes.front();
    const topology::Route route = fabric_.route(first.from, first.to);
    const double rate = first.values.bandwidth;
    // Several ranks together may get more out of a host's link than one pair does.
    const double widest = capacity_of(fabric_, fabric_.host(first.from).uplinks);
    const double together =
        evidence.host_link.one_way / rate * std::min(classed.stated_rate / widest, 1.0);
    if (!classed.is_direct && together > 1.1) headroom_ = together;
    const bool has_a_scale = !has_assumed_bandwidth(fabric_, fabric_.link(route.front().link));
    const double scale = headroom_ * rate / classed.stated_rate;
    for (int id = 0; id < classed.class_count(); ++id) {
      const topology::Link& link = classed.stated(id);
      const bool is_stated = !has_assumed_bandwidth(fabric_, link);
      expected_.push_back(link.bandwidth *
                          (is_stated     ? (has_a_scale ? scale : 1)
                           : has_a_scale ? headroom_ * rate / topology::assumed_link.bandwidth
                                         : scale));
      suspects_.push_back({id, is_stated ? expected_.back() : 0});
    }
    // A host's own link is whatever limits one pair. Without any, that may be the host itself.
    const double usual = classed.is_direct ? 0 : std::numeric_limits<double>::infinity();
    trials_ = with_lone_flows(evidence.trials, flows_of(classed.routes),
                              [usual](const Trial::Flow&) { return usual; });
  }

  bool fit(std::optional<double> oversubscription, std::vector<std::string>& notes) {
    const auto [is_adaptive, capacities] = routing_and_capacities(notes);
    for (int id = 0; id < classed_.class_count(); ++id) set_capacity(id, capacities[at(id)]);
    std::vector<std::string> bounded;
    std::vector<std::string> unloaded;
    for (int id = 0; id < classed_.class_count(); ++id) {
      const auto [carried, was_full] = capacities[at(id)];
      const topology::LinkClass& each = classed_.classes.all[at(id)];
      if (was_full) continue;
      if (oversubscription) oversubscribe(id, *oversubscription, carried);
      for (const topology::LinkId link : each.links) {
        classed_.unmeasured.bandwidths.insert(link);
        classed_.unmeasured.at_least[link] = carried;
      }
      (carried > 0 ? bounded : unloaded).push_back(each.name);
    }
    const std::string taken =
        oversubscription
            ? fmt::format("uplinks are oversubscribed {:g}:1, as given", *oversubscription)
            : "they keep the topology's proportion to the host links";
    if (!bounded.empty()) {
      notes.push_back(
          fmt::format("no test of saturation filled {} alone, which gives a lower bound; {}",
                      join(bounded, ", "), taken));
    }
    if (!unloaded.empty())
      notes.push_back(fmt::format("no measurement loaded {}; {}", join(unloaded, ", "), taken));
    return is_adaptive;
  }

 private:
  Bottlenecks read(const topology::Topology& routed, const std::vector<Trial>& trials) const {
    return find_bottlenecks(routed, trials, classed_.classes.of_link, suspects_);
  }

  /// Flows that static routes put on one cable passed far more than a cable should, unhindered.
  bool collisions_failed_to_happen(const Bottlenecks& fixed, const Bottlenecks& pooled) const {
    for (std::size_t id = 0; id < expected_.size(); ++id) {
      const auto [carried, was_full] = fixed.capacities[id];
      if (!was_full && carried > 1.5 * std::max(expected_[id], pooled.capacities[id].carried))
        return true;
    }
    return false;
  }

  /// Each way of routing must explain every flow that was held back. Where neither does, the real
  /// routes are not the assumed ones, and only the permutations can tell.
  std::pair<bool, std::vector<Capacity>> routing_and_capacities(
      std::vector<std::string>& notes) const {
    topology::Topology adaptive = fabric_;
    topology::set_adaptive(adaptive, true);
    const Bottlenecks fixed = read(fabric_, trials_);
    Bottlenecks pooled = read(adaptive, trials_);
    const std::optional<double> spread = spread_of_permutations(trials_);
    const auto conclude = [&](bool is_adaptive, const Bottlenecks& found, const char* why) {
      notes.push_back(fmt::format("routing is {}: {}", is_adaptive ? "adaptive" : "static", why));
      if (spread) notes.back() += fmt::format("; permutations differ by {:.0f}%", 100 * *spread);
      return std::pair(is_adaptive, found.capacities);
    };
    if (fixed.unexplained == 0 && pooled.unexplained > 0)
      return conclude(false, fixed, "flows collide where the twin's routes do");
    if (pooled.unexplained == 0 &&
        (fixed.unexplained > 0 || collisions_failed_to_happen(fixed, pooled)))
      return conclude(true, pooled, "parallel cables act as their sum");
    if (fixed.unexplained == 0) {
      return conclude(classed_.was_adaptive, classed_.was_adaptive ? pooled : fixed,
                      "that is assumed, since no flows could have collided (kernel saturation)");
    }
    if (spread && *spread < spread_of_collisions)
      return conclude(true, pooled, "parallel cables act roughly as their sum");

    std::vector<Trial> lone = trials_;
    std::erase_if(lone, [](const Trial& trial) { return trial.flows.size() > 1; });
    const Bottlenecks alone = read(fabric_, lone);
    for (std::size_t id = 0; id < expected_.size(); ++id)
      pooled.capacities[id].was_full = alone.capacities[id].was_full;
    return conclude(false, pooled, "flows collide, but not where the twin's routes do");
  }

  void set_capacity(int id, Capacity found) {
    const double expected = expected_[at(id)];
    if (classed_.is_of_hosts(id)) found.carried *= headroom_;
    double capacity = found.was_full ? found.carried : std::max(found.carried, expected);
    if (std::abs(capacity / expected - 1) <= as_expected) capacity = expected;
    for (const topology::LinkId link : classed_.classes.all[at(id)].links) {
      fabric_.link(link).bandwidth = capacity;
      if (classed_.is_of_hosts(id)) fit_sharing(fabric_.link(link), evidence_.host_link);
    }
  }

  /// By the first switch whose uplinks they are.
  void oversubscribe(int id, double ratio, double at_least) {
    const std::vector<double> below = twin::host_bandwidth_below(fabric_);
    for (topology::SwitchId owner = 1; owner < count_of(below); ++owner) {
      const std::vector<topology::LinkId>& uplinks = fabric_.switch_at(owner).uplinks;
      if (uplinks.empty() || classed_.classes.of_link[at(uplinks.front())] != id) continue;
      const double capacity = std::max(below[at(owner)] / ratio / count_of(uplinks), at_least);
      for (const topology::LinkId link : classed_.classes.all[at(id)].links)
        fabric_.link(link).bandwidth = capacity;
      return;
    }
  }

  ClassedFabric& classed_;
  topology::Topology& fabric_;
  const Evidence& evidence_;
  double headroom_ = 1;
  /// By class.
  std::vector<double> expected_;
  std::vector<Suspect> suspects_;
  std::vector<Trial> trials_;
};

}  // namespace

bool fit_capacities(ClassedFabric& classed, const Evidence& evidence,
                    std::optional<double> oversubscription, std::vector<std::string>& notes) {
  return CapacityFitter(classed, evidence).fit(oversubscription, notes);
}

}  // namespace mpitwin::calibrate
