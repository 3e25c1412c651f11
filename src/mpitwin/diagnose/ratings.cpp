#include "mpitwin/diagnose/ratings.hpp"

#include <algorithm>
#include <map>

namespace mpitwin::diagnose {
namespace {

constexpr double nearly_alike = 1.12;
/// Small steps can add up to a real difference.
constexpr double widest_run = 1.17;
constexpr std::size_t most_dissenters = 2;

struct Rated {
  double* figure;
  /// The hosts that share the link, if the figure is one that should grow with them.
  double sharers;
};

/// Runs of ascending figures without a gap.
std::vector<std::vector<Rated>> runs_of(std::vector<Rated> links) {
  std::ranges::stable_sort(links, {}, [](const Rated& link) { return *link.figure; });
  std::vector<std::vector<Rated>> runs;
  for (const Rated& link : links) {
    if (runs.empty() || *link.figure > nearly_alike * *runs.back().back().figure)
      runs.emplace_back();
    runs.back().push_back(link);
  }
  return runs;
}

void settle_figures(std::vector<Rated> links, bool trust_topology) {
  const auto runs = runs_of(std::move(links));
  for (const auto& run : runs) {
    const double middle = *run[run.size() / 2].figure;
    for (const Rated& link : run) {
      if (*link.figure < widest_run * middle && middle < widest_run * *link.figure)
        *link.figure = middle;
    }
  }

  const auto usual = std::ranges::max_element(runs, {}, [](const auto& run) { return run.size(); });
  std::vector<Rated> slower;
  for (auto run = usual + 1; run != runs.end(); ++run)
    slower.insert(slower.end(), run->begin(), run->end());
  const Rated typical = (*usual)[usual->size() / 2];
  const double figure = *typical.figure;
  if (trust_topology || usual->size() < 2 || slower.size() > most_dissenters || figure == 0) return;
  for (const Rated& link : slower) {
    const double share = *link.figure * link.sharers / (figure * typical.sharers);
    const bool suits_its_hosts = share < nearly_alike && share > 1 / nearly_alike;
    if (!suits_its_hosts) *link.figure = figure;
  }
}

}  // namespace

Fabric with_believed_ratings(Fabric fabric, bool trust_topology) {
  const std::vector<double> hosts = fabric.planned_hosts();
  const std::vector<int> places = fabric.places();
  std::map<int, std::vector<int>> in_like_places;
  for (int id = 0; id < fabric.size(); ++id) in_like_places[places[at(id)]].push_back(id);
  for (const auto& [place, elements] : in_like_places) {
    for (const auto link : {&Element::uplink, &Element::backbone}) {
      std::vector<Rated> latencies;
      std::vector<Rated> byte_times;
      for (const int id : elements) {
        Rating& rating = fabric.elements[at(id)].*link;
        latencies.push_back({&rating.latency, 1});
        byte_times.push_back({&rating.byte_time, hosts[at(id)]});
      }
      settle_figures(std::move(latencies), trust_topology);
      settle_figures(std::move(byte_times), trust_topology);
    }
  }
  return fabric;
}

}  // namespace mpitwin::diagnose
