#include "mpitwin/twin/collective_rules.hpp"

#include <algorithm>
#include <bit>

#include "mpitwin/base/index.hpp"

namespace mpitwin::twin {

std::string_view name_of(Collective collective) {
  return collective_names.at(static_cast<std::size_t>(collective));
}

std::optional<Collective> collective_named(std::string_view name) {
  const auto* const found = std::ranges::find(collective_names, name);
  if (found == collective_names.end()) return std::nullopt;
  return static_cast<Collective>(found - collective_names.begin());
}

std::vector<Algorithm> algorithms_of(Collective collective) {
  using enum Algorithm;
  switch (collective) {
    case Collective::barrier:
      return {dissemination, recursive_doubling, binomial, linear, double_ring};
    case Collective::broadcast:
      return {binomial, binomial_at_once, knomial,          binary,      split_binary,
              chain,    linear,           scatter_doubling, scatter_ring};
    case Collective::reduce:
      return {binomial, rabenseifner, binary, chain, linear, in_order_binary};
    case Collective::allreduce:
      return {recursive_doubling, rabenseifner, ring, reduce_broadcast, linear, nonoverlapping};
    case Collective::allgather:
      return {recursive_doubling, bruck, ring, neighbour_exchange, nonoverlapping};
    case Collective::alltoall:
      return {pairwise, throttled, linear, bruck};
    case Collective::reduce_scatter:
      return {binomial, recursive_halving, butterfly, ring, pairwise, nonoverlapping};
    case Collective::gather:
      return {binomial, linear, linear_sync};
    case Collective::scatter:
      return {binomial, linear, linear_at_once};
    default:
      return {recursive_doubling};
  }
}

std::string describe(const Choice& choice) {
  std::string text(algorithm_names.at(static_cast<std::size_t>(choice.algorithm)));
  if (choice.fanout > 1) text += " of fan-out " + std::to_string(choice.fanout);
  if (choice.segment > 0) text += " in segments of " + format_bytes(choice.segment);
  return choice.through_leaders ? text + " through node leaders" : text;
}

Bytes Demand::size(Measure measure) const {
  return bytes * at(measure == Measure::total  ? ranks
                    : measure == Measure::node ? ranks_per_node
                                               : 1);
}

bool Rule::applies_to(const Demand& demand) const {
  return demand.ranks < ranks_below && demand.size(measure) < bytes_below &&
         demand.ranks / demand.ranks_per_node < nodes_below &&
         (!needs_power_of_two || std::has_single_bit(at(demand.ranks)));
}

Choice choose(const Rules& rules, Collective collective, const Demand& demand) {
  const std::vector<Rule>& own = rules.at(collective);
  return std::find_if(own.begin(), own.end() - 1,
                      [&demand](const Rule& rule) { return rule.applies_to(demand); })
      ->choice;
}

}  // namespace mpitwin::twin
