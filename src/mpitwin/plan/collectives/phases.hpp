#pragma once

#include "mpitwin/plan/collectives/seating.hpp"
#include "mpitwin/plan/collectives/steps.hpp"

/// The phases that the libraries' algorithms are put together from. Each is written once, in the
/// direction in which data spreads: run backwards it gathers, or reduces.
namespace mpitwin::plan::collectives {

/// A stretch of the buffer cut into one part for each of `size` ranks.
struct Parts {
  int size = 0;
  /// Where a part begins; `start(size)` is the end of the last.
  std::function<Count(int)> start;

  static Parts evenly(Count elements, int size);
  Extent between(int first, int end) const { return {start(first), start(end) - start(first)}; }
  Extent part(int index) const { return between(index, index + 1); }
};

// Trees, from rank 0. `segment` elements go at a time; 0 keeps the message whole.

/// The other ranks, in their order, form `fanout` chains. With `size - 1` it is linear.
Phase chains(int size, int fanout, Extent message, Count segment);
/// A level's ranks have their first children in order, and then their second ones.
Phase binary_tree(int size, Extent message, Count segment);
/// Each subtree is a run of ranks. This one leaves the last rank, which has the highest of each.
Phase in_order_tree(int size, Extent message, Count segment);
/// A rank's parent has its number less the highest bit. Children are served at once.
Phase doubling_tree(int size, Extent message, Count segment);
/// A rank's parent has its number less the lowest digit that is not 0. Children are served at once.
Phase radix_tree(int size, int radix, Extent message, Count segment);
/// Children are served in turn, the largest subtree first. `message(rank, first, end)` is where
/// `rank` keeps what goes to the subtree of the ranks from `first` to `end`.
using SubtreeMessage = std::function<Extent(int rank, int first, int end)>;
Phase binomial_tree(int size, const SubtreeMessage& message);
/// Rank 0 serves each other rank in turn, the last first.
Phase one_by_one(int size, const SubtreeMessage& message);
Phase all_at_once(int size, const SubtreeMessage& message);
/// Each half of the message goes down a binary tree of half the ranks, which then swap halves.
Plan split_binary_tree(int size, Count elements, Count segment);

// Each rank begins with its own part, and ends with all.

Phase ring(const Parts& parts);
Phase bruck(const Parts& parts);
/// For an even number of ranks.
Phase neighbour_exchange(const Parts& parts);
/// For a power of two. The nearest ranks meet first, or with `nearest_last` when they have most to
/// exchange; rank r then begins with part `bit_reversed(r)`.
Phase doubling(const Parts& parts, bool nearest_last);
int bit_reversed(int rank, int size);

// Each rank combines whole messages.

/// For a power of two: with rank ^ 2^round.
Phase pairwise_doubling(int size, Extent message);
/// From rank - 2^round; with `wraps`, round the end.
Phase dissemination(int size, Extent message, bool wraps);

// Each rank has something for each other.

/// `width` peers at a time. `out(rank, peer)` and `in(rank, peer)` are where `rank` keeps them.
using PeerMessage = std::function<Extent(int rank, int peer)>;
Phase shifts(int size, int width, const PeerMessage& out, const PeerMessage& in);
/// From the first `size` blocks of the buffer into the next `size`.
Plan bruck_alltoall(int size, Count block);

// New phases from old.

enum class Arrival { stored, combined };
Phase backwards(Phase phase, Arrival arrival);
Plan backwards(const Plan& plan, Arrival arrival);
Plan operator+(Plan first, const Plan& second);

/// Runs `plan` on some seats only. `index_of(seat)` is a seat's rank in it, or negative.
Plan among(const Plan& plan, const std::function<int(int)>& index_of,
           const std::function<int(int)>& seat_at);
Plan among_leaders(const Plan& plan, const Seating& seating);
/// Runs `phase_of(node)` on each node's seats.
Phase within_nodes(const Seating& seating, const std::function<Phase(int node)>& phase_of);

}  // namespace mpitwin::plan::collectives
