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

/// An algorithm, with its segments counted in elements.
struct Method {
  Algorithm algorithm;
  Count segment = 0;
  int fanout = 1;
};

Method method_of(const twin::Choice& choice, Bytes element_bytes) {
  return {choice.algorithm,
          static_cast<Count>((choice.segment + element_bytes - 1) / element_bytes), choice.fanout};
}

Plan broadcast(const Method& method, int size, Count count) {
  const Parts parts = Parts::evenly(count, size);
  const Count segment = method.segment;
  switch (method.algorithm) {
    case Algorithm::linear:
      return {chains(size, size, {0, count}, segment)};
    case Algorithm::chain:
      return {chains(size, method.fanout, {0, count}, segment)};
    case Algorithm::binary:
      return {binary_tree(size, {0, count}, segment)};
    case Algorithm::split_binary:
      return split_binary_tree(size, count, segment);
    case Algorithm::binomial_at_once:
      return {doubling_tree(size, {0, count}, segment)};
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

/// A power of two of the ranks, which stand in for all. Each of the others first gives its vector
/// to its left neighbour.
struct Folding {
  explicit Folding(int size)
      : kept(static_cast<int>(std::bit_floor(at(size)))), paired(2 * (size - kept)) {}

  int seat_at(int index) const { return index + std::min(index, paired / 2); }

  /// A rank that was left out then gets its `share` of the outcome, if that is set.
  Plan around(const Plan& core, Count count, const std::function<Extent(int)>& share) const {
    if (paired == 0) return core;
    const auto unfold = [*this](const std::function<Extent(int)>& message) {
      return Phase{
          1, [*this, message](int rank, int /*round*/, Step& step) {
            if (rank >= paired) return;
            (rank % 2 == 0 ? step.sends : step.receives).push_back({rank ^ 1, message(rank | 1)});
          }};
    };
    const auto index_of = [*this](int rank) {
      return rank >= paired ? rank - paired / 2 : rank % 2 == 0 ? rank / 2 : -1;
    };
    return Plan{backwards(unfold(vector_of(count)), Arrival::combined)} +
           among(core, index_of, [*this](int index) { return seat_at(index); }) +
           (share ? Plan{unfold(share)} : Plan{});
  }

  static std::function<Extent(int)> vector_of(Count count) {
    return [count](int) { return Extent{0, count}; };
  }

  int kept;
  int paired;
};

/// Halves the vector until each rank has reduced a part, then doubles it again: on all ranks, or
/// only on the way to rank 0.
Plan rabenseifner(int size, Count count, bool to_all) {
  const Folding folding(size);
  const Phase spread = doubling(Parts::evenly(count, folding.kept), true);
  const Phase collect{spread.rounds, [=](int rank, int round, Step& step) {
                        if (rank >= folding.kept >> round) return;
                        spread.describe(rank, round, step);
                        (step.sends[0].peer < rank ? step.receives : step.sends).clear();
                      }};
  return folding.around({backwards(spread, Arrival::combined), to_all ? spread : collect}, count,
                        to_all ? Folding::vector_of(count) : nullptr);
}

Plan reduce(const Method& method, int size, Count count) {
  switch (method.algorithm) {
    case Algorithm::rabenseifner:
      return rabenseifner(size, count, false);
    case Algorithm::linear:
      return {backwards(one_by_one(size, whole(count)), Arrival::combined)};
    case Algorithm::in_order_binary:
      return {backwards(in_order_tree(size, {0, count}, method.segment), Arrival::combined),
              {std::min(size - 1, 1), [=](int rank, int /*round*/, Step& step) {
                 if (rank == size - 1) step.sends.push_back({0, {0, count}});
                 if (rank == 0) step.receives.push_back({size - 1, {0, count}});
               }}};
    default:
      return backwards(broadcast(method, size, count), Arrival::combined);
  }
}

/// Each part goes round the ring in the ranks' order, and ends reduced at its own rank.
Phase reducing_ring(const Parts& parts) {
  const Phase spread = ring(parts);
  return {spread.rounds, [=](int rank, int round, Step& step) {
            spread.describe(rank, round + 1, step);
            step.receives[0].combines = true;
          }};
}

/// All the rounds of `phase` for one slice of each message, and then for the next.
Phase in_slices(const Phase& phase, int slices) {
  return {phase.rounds * slices, [=](int rank, int round, Step& step) {
            phase.describe(rank, round % phase.rounds, step);
            for (auto* transfers : {&step.sends, &step.receives}) {
              for (Transfer& transfer : *transfers) {
                const Count first = transfer.extent.length * (round / phase.rounds) / slices;
                const Count end = transfer.extent.length * (round / phase.rounds + 1) / slices;
                transfer.extent = {transfer.extent.first + first, end - first};
              }
            }
          }};
}

Phase twice_round(int size) {
  return {size == 1 ? 0 : 2 * size,
          [size](int rank, int round, Step& step) {
            if (rank == round % size) step.sends.push_back({(rank + 1) % size});
            if (rank == (round + 1) % size) step.receives.push_back({round % size});
          },
          1.0 / size};
}

/// A barrier is an allreduce of nothing.
Plan allreduce(const Method& method, int size, Count count) {
  switch (method.algorithm) {
    case Algorithm::dissemination:
      return {dissemination(size, {}, true)};
    case Algorithm::double_ring:
      return {twice_round(size)};
    case Algorithm::recursive_doubling: {
      const Folding folding(size);
      return folding.around({pairwise_doubling(folding.kept, {0, count})}, count,
                            Folding::vector_of(count));
    }
    case Algorithm::rabenseifner:
      return rabenseifner(size, count, true);
    case Algorithm::ring: {
      const Phase spread = ring(Parts::evenly(count, size));
      const Phase collect = reducing_ring(Parts::evenly(count, size));
      const auto slices = static_cast<int>(method.segment > 0 ? count / size / method.segment : 1);
      return {slices > 1 ? in_slices(collect, slices) : collect, spread};
    }
    default:
      return reduce({method.algorithm}, size, count) + broadcast({method.algorithm}, size, count);
  }
}

Plan halving(const Parts& parts, bool nearest_first) {
  const Folding folding(parts.size);
  const Parts joined{folding.kept, [=](int index) { return parts.start(folding.seat_at(index)); }};
  Plan core{backwards(doubling(joined, nearest_first), Arrival::combined)};
  if (nearest_first) {
    core.push_back({1, [=](int rank, int /*round*/, Step& step) {
                      const int peer = bit_reversed(rank, joined.size);
                      if (peer == rank) return;
                      step.sends.push_back({peer, joined.part(peer)});
                      step.receives.push_back({peer, joined.part(rank)});
                    }});
  }
  return folding.around(core, parts.start(parts.size),
                        [parts](int rank) { return parts.part(rank); });
}

Plan reduce_scatter(Algorithm algorithm, const Parts& parts) {
  const int size = parts.size;
  switch (algorithm) {
    case Algorithm::binomial:
      return reduce({algorithm}, size, parts.start(size)) +
             Plan{binomial_tree(size, in_place(parts))};
    case Algorithm::ring:
      return {reducing_ring(parts)};
    case Algorithm::pairwise:
      return {
          {size - 1, [=](int rank, int round, Step& step) {
             const int to = (rank + round + 1) % size;
             step.sends.push_back({to, parts.part(to)});
             step.receives.push_back({(rank + size - round - 1) % size, parts.part(rank), true});
           }}};
    default:
      return halving(parts, algorithm == Algorithm::butterfly);
  }
}

Phase scatter(Algorithm algorithm, int size, const SubtreeMessage& message) {
  if (algorithm == Algorithm::linear_at_once) return all_at_once(size, message);
  return (algorithm == Algorithm::binomial ? binomial_tree : one_by_one)(size, message);
}

Phase gather(Algorithm algorithm, int size, const SubtreeMessage& message) {
  Phase collect = backwards(scatter(algorithm, size, message), Arrival::stored);
  if (algorithm != Algorithm::linear_sync) return collect;
  // The root's call is one element, which lands behind the rank's block.
  return {2 * collect.rounds, [=](int rank, int round, Step& step) {
            if (round % 2 == 1) return collect.describe(rank, round / 2, step);
            const int child = round / 2 + 1;
            if (rank == 0) step.sends.push_back({child, {0, 1}});
            if (rank != child) return;
            const Extent block = message(rank, child, child + 1);
            step.receives.push_back({0, {block.first + block.length, 1}});
          }};
}

/// Open MPI builds these from its other collectives.
Plan nonoverlapping(const Call& call, const Parts& parts) {
  const int size = parts.size;
  const Count all = call.collective == Collective::allreduce ? call.count : parts.start(size);
  const auto method_for = [&](Collective part, Count count) {
    twin::Choice wanted{Algorithm::binomial};
    if (call.choice_of_part)
      wanted = call.choice_of_part(part, static_cast<Bytes>(count) * call.element_bytes);
    return method_of(suited_to({part, Seating(size), count}, wanted), call.element_bytes);
  };
  const Plan to_root = call.collective == Collective::allgather
                           ? Plan{gather(method_for(Collective::gather, all / size).algorithm, size,
                                         in_place(parts))}
                           : reduce(method_for(Collective::reduce, all), size, all);
  return to_root + (call.collective == Collective::reduce_scatter
                        ? Plan{one_by_one(size, in_place(parts))}
                        : broadcast(method_for(Collective::broadcast, all), size, all));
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
  if (algorithm == Algorithm::nonoverlapping) return nonoverlapping(call, parts);
  const Method method = method_of(choice, call.element_bytes);
  switch (call.collective) {
    case Collective::barrier:
    case Collective::allreduce:
      return allreduce(method, parts.size, call.count);
    case Collective::broadcast:
      return broadcast(method, parts.size, call.count);
    case Collective::reduce:
      return reduce(method, parts.size, call.count);
    case Collective::allgather:
      return allgather(algorithm, parts);
    case Collective::alltoall:
      return alltoall(algorithm, parts.size, call.count);
    case Collective::reduce_scatter:
      return reduce_scatter(algorithm, parts);
    case Collective::gather:
      return {gather(algorithm, parts.size, from_own(parts))};
    case Collective::scatter:
      return {scatter(algorithm, parts.size, from_own(parts))};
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
  if (splits_vector && call.count < size) return {known.front(), wanted.through_leaders};
  const Bytes bytes = static_cast<Bytes>(call.count) * call.element_bytes;
  if (algorithm == split_binary && (call.count < 2 || 2 * wanted.segment > bytes))
    algorithm = chain;
  if (algorithm == neighbour_exchange && size % 2 == 1) algorithm = ring;
  if (is_power_of_two(size)) return wanted;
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
