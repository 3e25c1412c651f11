#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "mpitwin/analysis/calibrate/links/fabric.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/plan/pairs/route_span.hpp"
#include "mpitwin/topology/assumed.hpp"

namespace mpitwin::calibrate {
namespace {

/// SimGrid scales a route's latency, so it must have some.
constexpr double least_hop_cost = 1e-9;
/// Medians repeat no better, so a simpler model that comes this near is as good.
constexpr double near_enough = 0.015;

/// Latencies by class, and last that of a direct network's two ends, which have no link.
using HopCosts = std::vector<double>;
/// How often a route has each of those, and its measured time.
using HopEquations = std::map<std::vector<double>, double>;

double time_of_route(const std::vector<double>& counts, const HopCosts& costs) {
  return std::inner_product(counts.begin(), counts.end(), costs.begin(), 0.0);
}

double misfit_of(const HopEquations& equations, const HopCosts& costs) {
  double sum = 0;
  for (const auto& [counts, time] : equations)
    sum += std::pow(time_of_route(counts, costs) / time - 1, 2);
  return std::sqrt(sum / count_of(equations));
}

/// Least squares by Cimmino's method, along `directions` only. What the routes cannot tell apart
/// stays as near to `costs` as it can.
HopCosts improved(const HopEquations& equations, HopCosts costs,
                  const std::vector<HopCosts>& directions) {
  std::vector<std::vector<double>> slopes;
  for (const auto& entry : equations) {
    slopes.push_back(transformed(directions, [&entry](const HopCosts& direction) {
      return time_of_route(entry.first, direction);
    }));
  }
  const std::size_t work = equations.size() * costs.size() + directions.size() * costs.size();
  for (std::size_t sweep = std::clamp<std::size_t>(4'000'000 / work, 50, 5000); sweep > 0;
       --sweep) {
    std::vector<double> steps(directions.size());
    auto slope = slopes.begin();
    for (const auto& [counts, time] : equations) {
      const double norm = time_of_route(*slope, *slope) * count_of(equations);
      const double error = norm == 0 ? 0 : (time - time_of_route(counts, costs)) / norm;
      for (std::size_t i = 0; i < steps.size(); ++i) steps[i] += error * (*slope)[i];
      ++slope;
    }
    for (std::size_t i = 0; i < costs.size(); ++i) {
      for (std::size_t way = 0; way < steps.size(); ++way)
        costs[i] += steps[way] * directions[way][i];
      costs[i] = std::max(costs[i], 0.0);
    }
  }
  return costs;
}

class HopCostFitter {
 public:
  explicit HopCostFitter(ClassedFabric& classed)
      : classed_(classed), ends_(at(classed.class_count())) {
    std::map<std::vector<double>, std::vector<double>> times;
    for (const MeasuredRoute& route : classed.routes) {
      std::vector<double> counts(ends_ + 1);
      counts[ends_] = classed.is_direct ? 1 : 0;
      // A ping-pong's way back may be another.
      topology::Route round_trip = classed.fabric.route(route.from, route.to);
      for (const topology::Hop hop : classed.fabric.route(route.to, route.from))
        round_trip.push_back(hop);
      for (const topology::Hop hop : round_trip) {
        const int id = classed.classes.of_link[at(hop.link)];
        crossed_.insert(id);
        if (!is_limiter(id)) counts[at(id)] += 0.5;
      }
      times[counts].push_back(route.values.latency);
    }
    for (auto& [counts, all] : times) equations_[counts] = stats::median(std::move(all));
  }

  void fit(std::vector<std::string>& notes) {
    const HopCosts costs = simplest_fit();
    plan::RouteSpan span;
    for (const auto& [counts, time] : equations_) span.add(counts);
    std::vector<std::string> unmeasured;
    for (int id = 0; id < classed_.class_count(); ++id) {
      const topology::LinkClass& each = classed_.classes.all[at(id)];
      if (is_limiter(id)) continue;
      for (const topology::LinkId link : each.links)
        classed_.fabric.link(link).latency = std::max(costs[at(id)], least_hop_cost);
      HopCosts alone(costs.size());
      alone[at(id)] = 1;
      if (span.holds(alone)) continue;
      classed_.unmeasured.latencies.insert(each.links.begin(), each.links.end());
      unmeasured.push_back(each.name);
    }
    if (unmeasured.empty()) return;
    notes.push_back(fmt::format("no pairs determine the latency of {} (kernel p2p_model)",
                                join(unmeasured, ", ")));
  }

 private:
  bool is_limiter(int id) const { return classed_.classes.all[at(id)].tier == "limiter"; }

  /// The topology's proportions; or those among the cables between switches, beside hosts' links or
  /// ends of their own; or any values.
  HopCosts simplest_fit() const {
    HopCosts stated(ends_ + 1);
    std::vector<HopCosts> of_hosts_and_cables(2, stated);
    std::vector<HopCosts> of_each(1, stated);
    for (int id = 0; id < classed_.class_count(); ++id) {
      stated[at(id)] = std::max(classed_.stated(id).latency, least_hop_cost);
      if (!crossed_.contains(id)) continue;
      of_hosts_and_cables[classed_.is_of_hosts(id) ? 0 : 1][at(id)] = stated[at(id)];
      of_each.emplace_back(ends_ + 1)[at(id)] = 1;
    }
    of_each[0][ends_] = 1;
    of_hosts_and_cables[0][ends_] = stated[at(*crossed_.begin())];

    const double scale = stats::median(transformed(equations_, [&stated](const auto& equation) {
      return equation.second / time_of_route(equation.first, stated);
    }));
    HopCosts costs = transformed(stated, [scale](double latency) { return scale * latency; });
    const bool agrees =
        std::abs(scale - 1) <= near_enough && misfit_of(equations_, costs) <= near_enough;
    for (const std::vector<HopCosts>* directions : {&of_hosts_and_cables, &of_each}) {
      if (misfit_of(equations_, costs) > near_enough)
        costs = improved(equations_, costs, *directions);
    }
    for (int id = 0; id < classed_.class_count(); ++id) {
      if (crossed_.contains(id)) continue;
      if (has_assumed_latency(classed_.fabric, classed_.stated(id))) {
        costs[at(id)] = cost_of_one_like(id, costs);
      } else if (!agrees) {
        costs[at(id)] = stated[at(id)];
      }
    }
    return costs;
  }

  double cost_of_one_like(int id, const HopCosts& costs) const {
    for (const int other : crossed_) {
      if (classed_.is_of_hosts(other) == classed_.is_of_hosts(id)) return costs[at(other)];
    }
    return 0;
  }

  ClassedFabric& classed_;
  std::size_t ends_;
  std::set<int> crossed_;
  HopEquations equations_;
};

}  // namespace

void fit_hop_costs(ClassedFabric& classed, std::vector<std::string>& notes) {
  HopCostFitter(classed).fit(notes);
}

}  // namespace mpitwin::calibrate
