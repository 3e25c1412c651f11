#include "mpitwin/backends/launch/placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/reshape.hpp"

namespace mpitwin::launch {
namespace {

std::vector<Candidate> one_from_each_rack_in_turn(const std::vector<Candidate>& candidates) {
  std::map<int, std::size_t> seen_in_rack;
  std::vector<std::vector<Candidate>> turns;
  for (const Candidate& candidate : candidates) {
    const std::size_t turn = seen_in_rack[candidate.rack]++;
    turns.resize(std::max(turns.size(), turn + 1));
    turns[turn].push_back(candidate);
  }
  std::vector<Candidate> order;
  for (const auto& turn : turns) order.insert(order.end(), turn.begin(), turn.end());
  return order;
}

std::vector<topology::LinkId> links_of(const topology::Topology& platform,
                                       const scenario::Fault& fault) {
  try {
    return fault.target == scenario::Fault::Target::host
               ? platform.host(platform.host_named(fault.name)).uplinks
               : topology::links_above(platform, platform.switch_named(fault.name));
  } catch (const InputError& error) {
    throw InputError(fault.where, error.what());
  }
}

}  // namespace

std::vector<Candidate> candidates_in(const topology::Topology& platform, bool with_slots) {
  return transformed(platform.hosts(), [with_slots](const topology::Host& host) {
    return Candidate{host.name, host.parent, with_slots ? host.cores : 1};
  });
}

std::vector<std::string> place_ranks(const scenario::Scenario& scenario,
                                     std::vector<Candidate> candidates, const std::string& source) {
  if (scenario.hosts.empty()) {
    if (scenario.placement == "interleaved") candidates = one_from_each_rack_in_turn(candidates);
    if (scenario.placement == "random") Random(scenario.seed).shuffle(candidates);
  }
  const auto share_of = [&scenario](const Candidate& host, std::size_t depth) {
    return std::max(at(scenario.ranks_per_host), std::min(at(host.slots), depth));
  };
  const auto places = [&](std::size_t depth) {
    std::size_t total = 0;
    for (const Candidate& host : candidates) total += share_of(host, depth);
    return total;
  };

  const std::size_t ranks = scenario.ranks > 0 ? at(scenario.ranks) : places(1);
  if (ranks > at(limits::ranks)) {
    throw InputError(fmt::format("{} ranks are more than the limit of {}", ranks, limits::ranks));
  }
  if (places(ranks) < ranks) {
    throw InputError(fmt::format(
        "{} ranks are too many for {}: its {} hosts take {}; lower 'ranks', or set ranks_per_host "
        "= {}",
        ranks, source, candidates.size(), places(ranks), (ranks - 1) / candidates.size() + 1));
  }
  std::size_t depth = 1;
  while (places(depth) < ranks) ++depth;

  std::vector<std::string> hosts;
  for (const Candidate& host : candidates) {
    hosts.insert(hosts.end(), std::min(share_of(host, depth), ranks - hosts.size()), host.name);
  }
  return hosts;
}

void apply_faults(topology::Topology& platform, const std::vector<scenario::Fault>& faults) {
  for (const scenario::Fault& fault : faults) {
    const std::vector<topology::LinkId> links = links_of(platform, fault);
    if (links.empty())
      throw InputError(fault.where, fault.name + " has no link of its own to slow down");
    for (const topology::LinkId link : links) platform.link(link).bandwidth /= fault.slowdown;
  }
  if (!faults.empty()) topology::refresh_pools(platform);
}

}  // namespace mpitwin::launch
