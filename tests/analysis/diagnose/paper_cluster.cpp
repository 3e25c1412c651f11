#include "analysis/diagnose/paper_cluster.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "mpitwin/analysis/diagnose/follow_up/next_measurements.hpp"

namespace mpitwin::test {
namespace {

using diagnose::Meeting;
using diagnose::Timing;
using topology::Topology;

std::vector<double> concurrent_times(const Topology& cluster, const std::vector<Meeting>& flows,
                                     Bytes bytes) {
  std::vector<topology::Route> routes;
  std::map<topology::Hop, int> sharers;
  for (const auto [from, to] : flows) {
    for (const topology::Hop hop : routes.emplace_back(cluster.route(from, to))) ++sharers[hop];
  }
  std::vector<double> times;
  for (const topology::Route& route : routes) {
    double byte_time = 0;
    for (const topology::Hop hop : route)
      byte_time = std::max(byte_time, sharers[hop] / cluster.link(hop.link).bandwidth);
    times.push_back(cluster.latency(route) + static_cast<double>(bytes) * byte_time);
  }
  return times;
}

}  // namespace

Topology rack_cluster(const std::vector<int>& rack_sizes, double uplink, int racks_a_pod) {
  Topology cluster;
  int above = cluster.add_switch({.name = "core"});
  const auto add_switch = [&](const std::string& name, int parent, double bandwidth) {
    return cluster.add_switch({name, parent, {cluster.add_link({name, bandwidth, 1e-6})}});
  };
  for (int rack = 0; rack < count_of(rack_sizes); ++rack) {
    if (racks_a_pod > 0 && rack % racks_a_pod == 0)
      above = add_switch("p" + std::to_string(rack / racks_a_pod), 0, 2 * uplink);
    const int leaf = add_switch("r" + std::to_string(rack), above, uplink);
    for (int i = 0; i < rack_sizes[at(rack)]; ++i) {
      const std::string name = "h" + std::to_string(cluster.hosts().size());
      cluster.add_host({name, leaf, {cluster.add_link({name, 1e9, 1e-6})}});
    }
  }
  return cluster;
}

topology::Link& link_of(Topology& cluster, const std::string& name) {
  const auto& links = cluster.links();
  return cluster.link(
      static_cast<int>(std::ranges::find(links, name, &topology::Link::name) - links.begin()));
}

diagnose::Survey PaperCluster::survey(std::uint64_t seed) const {
  Random random(seed);
  const auto noisy = [&](double time) { return time * (1 + noise * (2 * random.uniform() - 1)); };
  const auto timings = [&](const std::vector<Meeting>& pairs, Bytes bytes) {
    std::vector<Timing> all;
    for (const double time : concurrent_times(real, pairs, bytes)) {
      Timing timing{static_cast<float>(noisy(time)), static_cast<float>(noisy(1.1 * time))};
      disturb(pairs[all.size()], bytes, timing);
      all.push_back(timing);
    }
    return all;
  };

  diagnose::Survey made{.host_of_rank = std::vector<int>(real.hosts().size()), .sizes = {8, MiB}};
  for (const topology::Host& host : real.hosts()) made.hosts.push_back(host.name);
  std::iota(made.host_of_rank.begin(), made.host_of_rank.end(), 0);
  if (tells_topology) made.fabric = diagnose::fabric_of(declared, made.hosts);
  plan::PairRounds schedule(made.host_of_rank);
  schedule.sample(rounds, seed);
  for (int round = 0; round < schedule.count(); ++round) {
    const std::vector<Meeting> pairs = schedule.meetings(round);
    made.rounds.push_back({pairs, {timings(pairs, 8), timings(pairs, MiB)}});
  }
  diagnose::measure_suspects(made, recheck, [&](Meeting pair) {
    return std::vector{timings({pair}, 8).front(), timings({pair}, MiB).front()};
  });
  diagnose::load_uplinks(made, [&](const std::vector<Meeting>& flows) {
    return noisy(std::ranges::max(concurrent_times(real, flows, MiB)));
  });
  return made;
}

diagnose::Diagnosis PaperCluster::diagnosis() const {
  const diagnose::Survey measured = survey();
  return diagnose::diagnose(measured, measured.fabric);
}

std::vector<std::string> PaperCluster::findings(std::uint64_t seed,
                                                const diagnose::Options& options) const {
  const diagnose::Survey measured = survey(seed);
  std::vector<std::string> headlines;
  for (const diagnose::Finding& finding :
       diagnose::diagnose(measured, measured.fabric, options).findings) {
    headlines.push_back(headline(finding));
  }
  std::ranges::sort(headlines);
  return headlines;
}

PaperCluster without_ratings(PaperCluster cluster) {
  cluster.declared.bandwidths_assumed = cluster.declared.latencies_assumed = true;
  return cluster;
}

}  // namespace mpitwin::test
