#include "mpitwin/plan/collectives/algorithms.hpp"

#include <bit>

#include "mpitwin/base/index.hpp"

namespace mpitwin::plan::collectives {
namespace {

using twin::Algorithm;
using twin::Collective;

/// The sends and receives that MPICH's alltoall keeps posted.
constexpr int throttle = 32;

bool is_power_of_two(int size) { return std::has_single_bit(at(size)); }

SubtreeMessage whole(Count count) {
  return [count](int, int, int) { return Extent{0, count}; };
}

SubtreeMessage in_place(const Parts& parts) {
  return [parts](int /*rank*/, int first, int end) { return parts.between(first, end); };
}

/// A rank's buffer begins with its own part, so only the root needs room for all.
SubtreeMessage from_own(const Parts& parts) {
  return [parts](int rank, int first, int end) {
    return Extent{parts.start(first) - parts.start(rank), parts.between(first, end).length};
  };
}

Plan allgather(Algorithm algorithm, const Parts& parts) {
  if (algorithm == Algorithm::ring) return {ring(parts)};
  if (algorithm == Algorithm::neighbour_exchange) return {neighbour_exchange(parts)};
  const bool doubles = algorithm != Algorithm::bruck && is_power_of_two(parts.size);
  return {doubles ? doubling(parts, false) : bruck(parts)};
}

Plan broadcast(Algorithm algorithm, int size, Count count, Count segment) {
  const Parts parts = Parts::evenly(count, size);
  switch (algorithm) {
    case Algorithm::linear:
      return {regular_tree(size, std::max(size - 1, 1), {0, count}, segment)};
    case Algorithm::chain:
      return {regular_tree(size, 1, {0, count}, segment)};
    case Algorithm::binary:
      return {regular_tree(size, 2, {0, count}, segment)};
    case Algorithm::split_binary:
      return split_binary_tree(size, count, segment);
    case Algorithm::binomial_at_once:
      return {radix_tree(size, 2, {0, count}, segment)};
    case Algorithm::knomial:
      return {radix_tree(size, 4, {0, count}, segment)};
    case Algorithm::scatter_doubling:
      return Plan{binomial_tree(size, in_place(parts))} +
             allgather(Algorithm::recursive_doubling, parts);
    case Algorithm::scatter_ring:
      return {binomial_tree(size, in_place(parts)), ring(parts)};
    default:
      return {segment > 0 ? radix_tree(size, 2, {0, count}, segment)
                          : binomial_tree(size, whole(count))};
  }
}

/// Runs `core` on a power of two of the ranks. Each of the others first gives its vector to its
/// left neighbour and, if it `returns`, gets the outcome back.
Plan folded(int size, Count count, bool returns, const std::function<Plan(int)>& core) {
  const int kept = static_cast<int>(std::bit_floor(at(size)));
  const int paired = 2 * (size - kept);
  if (paired == 0) return core(size);
  const Phase unfold{
      1, [=](int rank, int /*round*/, Step& step) {
        if (rank >= paired) return;
        (rank % 2 == 0 ? step.sends : step.receives).push_back({rank ^ 1, {0, count}});
      }};
  const auto index_of = [paired](int rank) {
    return rank >= paired ? rank - paired / 2 : rank % 2 == 0 ? rank / 2 : -1;
  };
  const auto seat_at = [paired](int index) { return index + std::min(index, paired / 2); };
  return Plan{backwards(unfold, Arrival::combined)} + among(core(kept), index_of, seat_at) +
         (returns ? Plan{unfold} : Plan{});
}

/// Halves the vector until each rank has reduced a part, then doubles it again: on all ranks, or
/// only on the way to rank 0.
Plan rabenseifner(int size, Count count, bool to_all) {
  return folded(size, count, to_all, [=](int kept) {
    const Phase spread = doubling(Parts::evenly(count, kept), true);
    const Phase collect{spread.rounds, [=](int rank, int round, Step& step) {
                          if (rank >= kept >> round) return;
                          spread.describe(rank, round, step);
                          (step.sends[0].peer < rank ? step.receives : step.sends).clear();
                        }};
    return Plan{backwards(spread, Arrival::combined), to_all ? spread : collect};
  });
}

Plan reduce(Algorithm algorithm, int size, Count count, Count segment) {
  if (algorithm == Algorithm::rabenseifner) return rabenseifner(size, count, false);
  return backwards(algorithm == Algorithm::linear ? Plan{one_by_one(size, whole(count))}
                                                  : broadcast(algorithm, size, count, segment),
                   Arrival::combined);
}

/// A barrier is an allreduce of nothing.
Plan allreduce(Algorithm algorithm, int size, Count count) {
  switch (algorithm) {
    case Algorithm::dissemination:
      return {dissemination(size, {}, true)};
    case Algorithm::recursive_doubling:
      return folded(size, count, true, [count](int kept) {
        return Plan{pairwise_doubling(kept, {0, count})};
      });
    case Algorithm::rabenseifner:
      return rabenseifner(size, count, true);
    case Algorithm::ring: {
      const Phase spread = ring(Parts::evenly(count, size));
      return {backwards(spread, Arrival::combined), spread};
    }
    default:
      return reduce(algorithm, size, count, 0) + broadcast(algorithm, size, count, 0);
  }
}

Plan reduce_scatter(Algorithm algorithm, const Parts& parts) {
  const int size = parts.size;
  if (algorithm == Algorithm::binomial)
    return reduce(algorithm, size, parts.start(size), 0) +
           Plan{binomial_tree(size, in_place(parts))};
  if (algorithm != Algorithm::butterfly)
    return backwards(allgather(algorithm, parts), Arrival::combined);
  const Phase swap{1, [=](int rank, int /*round*/, Step& step) {
                     const int peer = bit_reversed(rank, size);
                     if (peer == rank) return;
                     step.sends.push_back({peer, parts.part(peer)});
                     step.receives.push_back({peer, parts.part(rank)});
                   }};
  return {backwards(doubling(parts, true), Arrival::combined), swap};
}

Phase scatter(Algorithm algorithm, const Parts& parts) {
  return (algorithm == Algorithm::linear ? one_by_one : binomial_tree)(parts.size, from_own(parts));
}

Plan exclusive_scan(int size, Count count) {
  const Phase shift{1, [=](int rank, int /*round*/, Step& step) {
                      if (rank + 1 < size) step.sends.push_back({rank + 1, {0, count}});
                      if (rank > 0) step.receives.push_back({rank - 1, {0, count}});
                    }};
  return Plan{shift} + among(
                           {dissemination(std::max(size - 1, 1), {0, count}, false)},
                           [](int rank) { return rank - 1; }, [](int index) { return index + 1; });
}

int width_of(Algorithm algorithm, int size) {
  return algorithm == Algorithm::pairwise ? 1 : algorithm == Algorithm::throttled ? throttle : size;
}

Plan alltoall(Algorithm algorithm, int size, Count block) {
  if (algorithm == Algorithm::bruck) return bruck_alltoall(size, block);
  return {shifts(
      size, width_of(algorithm, size),
      [=](int /*rank*/, int peer) {
        return Extent{peer * block, block};
      },
      [=](int /*rank*/, int peer) {
        return Extent{(size + peer) * block, block};
      })};
}

/// A leader collects a row of blocks from each of its ranks, trades columns with the other leaders,
/// and hands each of its ranks a column.
Plan alltoall_through_leaders(Algorithm algorithm, const Seating& seating, Count block) {
  const Count row = seating.size() * block;
  const auto incoming = [=](int node) { return (2 + seating.size_of(node)) * row; };
  const auto with_leader = [](int members, const std::function<Extent(int)>& at_leader,
                              Extent own) {
    return Phase{1, [=](int rank, int /*round*/, Step& step) {
                   for (int member = 0; rank == 0 && member < members; ++member)
                     step.sends.push_back({member, at_leader(member)});
                   step.receives.push_back({0, own});
                 }};
  };
  const Phase collect = within_nodes(seating, [=](int node) {
    const auto row_of = [row](int member) { return Extent{(2 + member) * row, row}; };
    return backwards(with_leader(seating.size_of(node), row_of, {0, row}), Arrival::stored);
  });
  const auto between = [=](int a, int b) {
    return seating.size_of(a) * block * seating.size_of(b);
  };
  const Phase trade = shifts(
      seating.nodes(), width_of(algorithm, seating.nodes()),
      [=](int node, int to) {
        return Extent{2 * row + seating.leader_of(to) * block, between(node, to),
                      seating.size_of(to) * block, row};
      },
      [=](int node, int from) {
        return Extent{incoming(node) + seating.leader_of(from) * block * seating.size_of(node),
                      between(node, from)};
      });
  const Phase hand_out = within_nodes(seating, [=](int node) {
    const auto column_of = [=](int member) {
      return Extent{incoming(node) + member * block, row, block, seating.size_of(node) * block};
    };
    return with_leader(seating.size_of(node), column_of, {row, row});
  });
  return Plan{collect} + among_leaders({trade}, seating) + Plan{hand_out};
}

/// `call` among ranks that hold `parts`.
Plan flat(const Call& call, const twin::Choice& choice, const Parts& parts) {
  const Algorithm algorithm = choice.algorithm;
  const auto segment =
      static_cast<Count>((choice.segment + call.element_bytes - 1) / call.element_bytes);
  switch (call.collective) {
    case Collective::barrier:
    case Collective::allreduce:
      return allreduce(algorithm, parts.size, call.count);
    case Collective::broadcast:
      return broadcast(algorithm, parts.size, call.count, segment);
    case Collective::reduce:
      return reduce(algorithm, parts.size, call.count, segment);
    case Collective::allgather:
      return allgather(algorithm, parts);
    case Collective::alltoall:
      return alltoall(algorithm, parts.size, call.count);
    case Collective::reduce_scatter:
      return reduce_scatter(algorithm, parts);
    case Collective::gather:
      return {backwards(scatter(algorithm, parts), Arrival::stored)};
    case Collective::scatter:
      return {scatter(algorithm, parts)};
    case Collective::scan:
      return {dissemination(parts.size, {0, call.count}, false)};
    default:
      return exclusive_scan(parts.size, call.count);
  }
}

Plan through_leaders(const Call& call, const twin::Choice& choice) {
  const Seating& seating = call.seating;
  const Parts& blocks = call.blocks;
  if (call.collective == Collective::alltoall)
    return alltoall_through_leaders(choice.algorithm, seating, call.count);

  const auto hand_out = [&](SubtreeMessage (*message)(const Parts&)) {
    return Plan{within_nodes(seating, [=](int node) {
      const int leader = seating.leader_of(node);
      const Parts own{seating.size_of(node),
                      [=](int index) { return blocks.start(leader + index); }};
      return binomial_tree(own.size, message(own));
    })};
  };
  const auto share = [&](Count count) {
    return Plan{within_nodes(
        seating, [=](int node) { return binomial_tree(seating.size_of(node), whole(count)); })};
  };
  const Parts of_nodes{seating.nodes(),
                       [=](int node) { return blocks.start(seating.leader_of(node)); }};
  const Plan leaders = among_leaders(flat(call, choice, of_nodes), seating);
  const Count all = blocks.start(blocks.size);
  switch (call.collective) {
    case Collective::broadcast:
      return leaders + share(call.count);
    case Collective::reduce:
      return backwards(share(call.count), Arrival::combined) + leaders;
    case Collective::allgather:
      return backwards(hand_out(in_place), Arrival::stored) + leaders + share(all);
    case Collective::reduce_scatter:
      return backwards(share(all), Arrival::combined) + leaders + hand_out(in_place);
    case Collective::gather:
      return backwards(hand_out(from_own), Arrival::stored) + leaders;
    case Collective::scatter:
      return leaders + hand_out(from_own);
    default:
      return backwards(share(call.count), Arrival::combined) + leaders + share(call.count);
  }
}

}  // namespace

std::vector<Algorithm> algorithms_of(Collective collective) {
  using enum Algorithm;
  switch (collective) {
    case Collective::barrier:
      return {dissemination, recursive_doubling, binomial, linear};
    case Collective::broadcast:
      return {binomial, binomial_at_once, knomial,          binary,      split_binary,
              chain,    linear,           scatter_doubling, scatter_ring};
    case Collective::reduce:
      return {binomial, rabenseifner, binary, chain, linear};
    case Collective::allreduce:
      return {recursive_doubling, rabenseifner, ring, reduce_broadcast, linear};
    case Collective::allgather:
      return {recursive_doubling, bruck, ring, neighbour_exchange};
    case Collective::alltoall:
      return {pairwise, throttled, linear, bruck};
    case Collective::reduce_scatter:
      return {binomial, recursive_halving, butterfly, ring};
    case Collective::gather:
    case Collective::scatter:
      return {binomial, linear};
    default:
      return {recursive_doubling};
  }
}

twin::Choice suited_to(const Call& call, twin::Choice wanted) {
  using enum Algorithm;
  const Collective collective = call.collective;
  // The first algorithm of each reduction keeps its operands in order.
  if (!call.commutes) return {algorithms_of(collective).front()};
  const Seating& seating = call.seating;
  wanted.through_leaders &= seating.nodes() < seating.size() && collective != Collective::scan &&
                            collective != Collective::exclusive_scan &&
                            !(collective == Collective::alltoall && wanted.algorithm == bruck);

  const std::vector<Algorithm> known = algorithms_of(collective);
  if (std::ranges::count(known, wanted.algorithm) == 0) wanted.algorithm = known.front();
  const int size = wanted.through_leaders ? seating.nodes() : seating.size();
  Algorithm& algorithm = wanted.algorithm;
  const bool splits_vector = algorithm == rabenseifner || algorithm == scatter_doubling ||
                             algorithm == scatter_ring ||
                             (algorithm == ring && collective == Collective::allreduce);
  if (splits_vector && call.count < size) algorithm = algorithms_of(collective).front();
  if (algorithm == neighbour_exchange && size % 2 == 1) algorithm = ring;
  if (is_power_of_two(size)) return wanted;
  if (algorithm == butterfly) algorithm = recursive_halving;
  if (algorithm == recursive_doubling && collective == Collective::allgather)
    algorithm = Algorithm::bruck;
  return wanted;
}

Plan plan_for(const Call& call, const twin::Choice& choice) {
  return choice.through_leaders ? through_leaders(call, choice) : flat(call, choice, call.blocks);
}

Count buffer_for(const Plan& plan, int seat) {
  Count end = 0;
  const auto cover = [&end](const Transfer& transfer) {
    transfer.extent.for_each_stretch(
        [&end](Count first, Count length) { end = std::max(end, first + length); });
  };
  for_each_step(plan, seat, [&cover](const Step& step) {
    std::ranges::for_each(step.sends, cover);
    std::ranges::for_each(step.receives, cover);
  });
  return end;
}

}  // namespace mpitwin::plan::collectives
