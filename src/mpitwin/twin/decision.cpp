#include <cmath>

#include "mpitwin/twin/library_algorithms.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::twin {
namespace {

/// The allgather in which an algorithm ends, if it first shares its vector out.
std::optional<Algorithm> allgather_within(Collective collective, Algorithm algorithm) {
  using enum Algorithm;
  if (collective != Collective::broadcast && collective != Collective::allreduce) return {};
  if (algorithm == scatter_ring || algorithm == ring) return ring;
  if (algorithm == scatter_doubling || algorithm == rabenseifner) return recursive_doubling;
  return {};
}

/// An algorithm that nothing measured is taken to be off by as much as the measured ones are, on
/// average; between nodes, by as much as an allgather that is a part of it.
Stretch correction_of(const Twin& twin, Collective collective, const Demand& demand,
                      Algorithm algorithm) {
  std::vector<Stretch> others;
  for (const auto& [which, learnt] : twin.algorithms) {
    if (which.first != collective) continue;
    others.push_back(learnt.row_for(demand).correction);
    if (which.second == algorithm) return others.back();
  }
  if (const auto learnt = twin.collectives.find(collective); learnt != twin.collectives.end())
    others.push_back(learnt->second.row_for(demand).correction);
  Stretch mean;
  for (const Stretch& other : others) {
    mean.within *= std::pow(other.within, 1.0 / count_of(others));
    mean.between *= std::pow(other.between, 1.0 / count_of(others));
  }
  if (const std::optional<Algorithm> part = allgather_within(collective, algorithm)) {
    if (const auto* const learnt = learnt_of(twin, {Collective::allgather, Choice{*part}})) {
      const Demand blocks{demand.ranks, demand.bytes / at(demand.ranks), demand.ranks_per_node};
      mean.between = learnt->row_for(blocks).correction.between;
    }
  }
  return mean;
}

}  // namespace

const LearntCollective* learnt_of(const Twin& twin, const NamedCall& call) {
  if (call.forced) {
    const auto own = twin.algorithms.find({call.collective, call.forced->algorithm});
    return own == twin.algorithms.end() ? nullptr : &own->second;
  }
  const auto own = twin.collectives.find(call.collective);
  return own == twin.collectives.end() ? nullptr : &own->second;
}

Decision decide(const Twin& twin, Collective collective, const Demand& demand,
                std::optional<Choice> forced) {
  for (const Departure& rule : twin.departures) {
    if (!forced && rule.applies_to(collective, demand)) forced = rule.choice;
  }
  const Choice usual = choose(default_rules(twin.library), collective, demand);
  // MPICH's device decides on leaders before any algorithm is chosen.
  if (forced && is_mpich_itself(twin.library) && demand.ranks_per_node < demand.ranks)
    forced->through_leaders |= usual.through_leaders;

  if (const auto learnt = twin.collectives.find(collective); learnt != twin.collectives.end()) {
    const LearntCollective::Row row = learnt->second.row_for(demand);
    const Choice found = row.choice.value_or(usual);
    if (forced.value_or(found) == found) return {found, row.correction};
  }
  const Choice choice = forced.value_or(usual);
  return {choice, correction_of(twin, collective, demand, choice.algorithm)};
}

}  // namespace mpitwin::twin
