#include "mpitwin/analysis/diagnose/baseline/measured_ratings.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "mpitwin/analysis/diagnose/baseline/intended_values.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::diagnose {
namespace {

/// Flows of the largest size that had the network to themselves.
struct Transfer {
  Crossings crossings;
  /// Until the last had arrived, less the start-up.
  double byte_time = 0;
};

/// For each switch, how long a short message takes that turns there; zero if unknown.
std::map<int, double> start_up_times(const Fabric& fabric, const Survey& survey,
                                     const std::vector<Sighting>& sightings) {
  if (survey.sizes.front() > latency_sized) return {};
  std::map<int, std::vector<double>> times;
  for (const auto& [hosts, measured, solos] : sightings) {
    if (solos > 0)
      times[fabric.common_switch(hosts.first, hosts.second)].push_back(measured.front());
  }
  std::map<int, double> usual;
  for (const auto& [top, all] : times) usual[top] = stats::median(all);
  return usual;
}

std::vector<Transfer> transfers_in(const Fabric& fabric, const Survey& survey,
                                   const std::vector<Sighting>& sightings) {
  std::map<int, double> start_up = start_up_times(fabric, survey, sightings);
  std::vector<Transfer> transfers;
  const auto add = [&](const std::vector<Meeting>& flows, double time) {
    const int top = fabric.common_switch(flows.front().first, flows.front().second);
    // Where the start-up is nearly all of the time, the difference would be noise.
    const double flowing = std::max(time - start_up[top], time / 4);
    transfers.push_back(
        {fabric.crossings(flows), flowing / static_cast<double>(survey.sizes.back())});
  };
  for (const Sighting& sighting : sightings) {
    if (sighting.solos > 0) add({sighting.hosts}, sighting.times.back());
  }
  for (const LoadTest& test : survey.load_tests) add(test.flows, test.time);
  return transfers;
}

/// For each uplink, the least time of a byte that any transfer shows it to be capable of; zero if
/// none crossed it. It is only a bound, as the limit may have been another link.
std::vector<double> best_showings(const Fabric& fabric, const std::vector<Transfer>& transfers) {
  std::vector<double> best(at(fabric.size()));
  for (const auto& [crossings, byte_time] : transfers) {
    for (const auto& [id, flows] : crossings) {
      if (best[at(id)] == 0 || byte_time / flows < best[at(id)]) best[at(id)] = byte_time / flows;
    }
  }
  return best;
}

/// For each uplink, the best showing that the other links would have let it make, however wide.
std::vector<double> best_chances(const std::vector<Transfer>& transfers,
                                 const std::vector<double>& shown) {
  std::vector<double> best(shown.size(), HUGE_VAL);
  for (const auto& [crossings, byte_time] : transfers) {
    std::vector<double> limits;
    limits.reserve(crossings.size());
    for (const auto& [id, flows] : crossings) limits.push_back(flows * shown[at(id)]);
    std::ranges::sort(limits, std::greater());
    for (const auto& [id, flows] : crossings) {
      const double others = limits[flows * shown[at(id)] < limits[0] ? 0 : 1];
      best[at(id)] = std::min(best[at(id)], others / flows);
    }
  }
  return best;
}

}  // namespace

void rate_from_measurements(Fabric& fabric, const Survey& survey,
                            const std::vector<Sighting>& sightings) {
  const auto is_rated = [](const Element& element) { return element.uplink.byte_time > 0; };
  if (survey.sizes.back() < bandwidth_sized || fabric.links_between ||
      std::ranges::any_of(fabric.elements, is_rated))
    return;
  const std::vector<Transfer> transfers = transfers_in(fabric, survey, sightings);
  const std::vector<double> shown = best_showings(fabric, transfers);
  const std::vector<double> chances = best_chances(transfers, shown);

  const std::vector<int> places = fabric.places();
  std::map<int, std::vector<int>> by_place;
  for (int id = 0; id < fabric.size(); ++id) {
    if (shown[at(id)] > 0) by_place[places[at(id)]].push_back(id);
  }
  const std::vector<double> hosts = fabric.planned_hosts();
  for (const auto& [place, elements] : by_place) {
    std::vector<LinkFigure> links;
    links.reserve(elements.size());
    for (const int id : elements) links.push_back({shown[at(id)], hosts[at(id)], chances[at(id)]});
    const Design design = likeliest_design(links);
    for (const int id : elements)
      fabric.elements[at(id)].uplink.byte_time = design.for_hosts(hosts[at(id)]);
  }
}

}  // namespace mpitwin::diagnose
