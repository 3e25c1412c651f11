#include "mpitwin/analysis/diagnose/baseline/intended_ratings.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "mpitwin/analysis/diagnose/baseline/intended_values.hpp"

namespace mpitwin::diagnose {
namespace {

struct StatedFigure {
  double* seconds;
  double hosts;

  double excess(const Design& design) const { return *seconds / design.for_hosts(hosts); }
  void hold_to(const Design& design) const { *seconds = design.for_hosts(hosts); }
};
using StatedFigures = std::vector<StatedFigure>;

Design design_of(const StatedFigures& stated) {
  std::vector<LinkFigure> links;
  links.reserve(stated.size());
  for (const auto [seconds, hosts] : stated) links.push_back({*seconds, hosts});
  return likeliest_design(links);
}

bool follows_design(const StatedFigure& figure, const Design& design) {
  return figure.excess(design) < design_tolerance && figure.excess(design) > 1 / design_tolerance;
}

/// More than `most` slow links, or more than follow the design, are a second design.
void overrule_exceptions(const StatedFigures& stated, int most) {
  if (stated.empty()) return;
  const Design design = design_of(stated);
  StatedFigures slow;
  int followers = 0;
  for (const StatedFigure& figure : stated) {
    if (follows_design(figure, design)) ++followers;
    if (figure.excess(design) >= design_tolerance) slow.push_back(figure);
  }
  if (count_of(slow) > std::min(most, followers)) return;
  for (const StatedFigure& figure : slow) figure.hold_to(design);
}

void round_to_designs(StatedFigures stated) {
  while (!stated.empty()) {
    const Design design = design_of(stated);
    const auto followers =
        std::partition(stated.begin(), stated.end(),
                       [&](const StatedFigure& figure) { return !follows_design(figure, design); });
    if (followers == stated.end()) return;
    for (auto figure = followers; figure != stated.end(); ++figure) figure->hold_to(design);
    stated.erase(followers, stated.end());
  }
}

/// One figure of one of each element's links, wherever the topology states it.
void settle_figure(Fabric& fabric, Rating Element::*link, double Rating::*figure,
                   bool trust_topology) {
  const std::vector<double> hosts = fabric.planned_hosts();
  const std::vector<int> places = fabric.places();
  std::map<int, StatedFigures> by_place;
  std::map<std::pair<int, int>, StatedFigures> by_place_and_parent;
  for (int id = 0; id < fabric.size(); ++id) {
    const StatedFigure stated{&(fabric.elements[at(id)].*link.*figure),
                              figure == &Rating::byte_time ? hosts[at(id)] : 1};
    if (*stated.seconds == 0) continue;
    by_place[places[at(id)]].push_back(stated);
    by_place_and_parent[{places[at(id)], fabric.parent(id)}].push_back(stated);
  }
  if (!trust_topology) {
    // Siblings come first, for a cluster whose racks are of several kinds.
    for (const auto& [where, siblings] : by_place_and_parent)
      overrule_exceptions(siblings, (count_of(siblings) + 1) / 4);
    for (const auto& [place, peers] : by_place) overrule_exceptions(peers, 2);
  }
  for (const auto& [place, peers] : by_place) round_to_designs(peers);
}

}  // namespace

void settle_ratings(Fabric& fabric, bool trust_topology) {
  for (const auto link : {&Element::uplink, &Element::backbone}) {
    for (const auto figure : {&Rating::latency, &Rating::byte_time})
      settle_figure(fabric, link, figure, trust_topology);
  }
}

}  // namespace mpitwin::diagnose
