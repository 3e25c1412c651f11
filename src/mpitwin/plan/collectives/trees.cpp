#include <array>
#include <bit>

#include "mpitwin/base/index.hpp"
#include "mpitwin/plan/collectives/phases.hpp"

namespace mpitwin::plan::collectives {
namespace {

struct Tree {
  int height = 0;
  std::function<int(int rank)> depth_of;
  std::function<int(int rank)> parent_of;
  /// Adds a send of `piece` to each child.
  std::function<void(int rank, Extent piece, Step&)> serve;
};

/// A rank passes one segment on while it receives the next.
Phase down_tree(const Tree& tree, Extent message, Count segment) {
  const Count length = segment > 0 ? segment : std::max<Count>(message.length, 1);
  const Count segments = std::max<Count>((message.length + length - 1) / length, 1);
  const auto piece = [=](Count index) {
    return Extent{message.first + index * length,
                  std::min(length, message.length - index * length)};
  };
  return {tree.height == 0 ? 0 : tree.height + static_cast<int>(segments) - 1,
          [=](int rank, int round, Step& step) {
            const Count leaving = round - tree.depth_of(rank);
            if (leaving >= 0 && leaving < segments) tree.serve(rank, piece(leaving), step);
            if (rank > 0 && leaving + 1 >= 0 && leaving + 1 < segments)
              step.receives.push_back({tree.parent_of(rank), piece(leaving + 1)});
          }};
}

/// The place value of the lowest digit of `rank` that is not 0.
int lowest_place(int rank, int radix) {
  int place = 1;
  while (rank / place % radix == 0) place *= radix;
  return place;
}

}  // namespace

Phase regular_tree(int size, int fanout, Extent message, Count segment) {
  const auto parent_of = [fanout](int rank) { return (rank - 1) / fanout; };
  const auto depth_of = [=](int rank) {
    if (fanout == 1) return rank;
    int depth = 0;
    for (; rank > 0; rank = parent_of(rank)) ++depth;
    return depth;
  };
  const auto serve = [=](int rank, Extent piece, Step& step) {
    const Count first = Count{rank} * fanout + 1;
    for (Count child = first; child < std::min<Count>(first + fanout, size); ++child)
      step.sends.push_back({static_cast<int>(child), piece});
  };
  return down_tree({depth_of(size - 1), depth_of, parent_of, serve}, message, segment);
}

Phase radix_tree(int size, int radix, Extent message, Count segment) {
  const auto parent_of = [radix](int rank) {
    return rank - rank % (lowest_place(rank, radix) * radix);
  };
  const auto depth_of = [=](int rank) {
    int depth = 0;
    for (; rank > 0; rank = parent_of(rank)) ++depth;
    return depth;
  };
  int digits = 0;
  int beyond = 1;
  for (; beyond < size; beyond *= radix) ++digits;
  const auto serve = [=](int rank, Extent piece, Step& step) {
    for (int place = (rank == 0 ? beyond : lowest_place(rank, radix)) / radix; place > 0;
         place /= radix) {
      for (int child = rank + place; child < std::min(rank + place * radix, size); child += place)
        step.sends.push_back({child, piece});
    }
  };
  return down_tree({digits, depth_of, parent_of, serve}, message, segment);
}

Phase binomial_tree(int size, const SubtreeMessage& message) {
  const int rounds = static_cast<int>(std::bit_width(at(size - 1)));
  return {rounds, [=](int rank, int round, Step& step) {
            const int distance = 1 << (rounds - 1 - round);
            const int child = rank | distance;
            if (rank % distance != 0 || child >= size) return;
            const Extent extent = message(rank, child, std::min(child + distance, size));
            (rank == child ? step.receives : step.sends).push_back({rank ^ distance, extent});
          }};
}

Phase one_by_one(int size, const SubtreeMessage& message) {
  return {size - 1, [=](int rank, int round, Step& step) {
            const int child = size - 1 - round;
            if (rank == 0) step.sends.push_back({child, message(rank, child, child + 1)});
            if (rank == child) step.receives.push_back({0, message(rank, child, child + 1)});
          }};
}

Plan split_binary_tree(int size, Count elements, Count segment) {
  // The odd ranks take the first half, and the even ones the second.
  const auto half_of = [halves = Parts::evenly(elements, 2)](int rank) {
    return halves.part(1 - rank % 2);
  };
  const auto side = [=](int top) {
    return among(
               {regular_tree(std::max((size - top + 1) / 2, 1), 2, half_of(top), segment)},
               [top](int rank) {
                 return rank >= top && rank % 2 == top % 2 ? (rank - top) / 2 : -1;
               },
               [top](int index) { return top + 2 * index; })
        .front();
  };
  const Phase to_tops{1, [=](int rank, int /*round*/, Step& step) {
                        for (int top = 1; top < std::min(size, 3); ++top) {
                          if (rank == 0) step.sends.push_back({top, half_of(top)});
                          if (rank == top) step.receives.push_back({0, half_of(top)});
                        }
                      }};
  const std::array sides{side(2), side(1)};
  const Phase down{sides[1].rounds, [sides](int rank, int round, Step& step) {
                     const Phase& own = sides.at(at(rank % 2));
                     if (round < own.rounds) own.describe(rank, round, step);
                   }};
  // The root stands in for the last rank's missing partner.
  const Phase swap{1, [=](int rank, int /*round*/, Step& step) {
                     if (rank == 0) {
                       if (size % 2 == 0) step.sends.push_back({size - 1, half_of(0)});
                       return;
                     }
                     const int partner = (rank % 2 == 1 ? rank + 1 : rank - 1) % size;
                     if (partner != 0) step.sends.push_back({partner, half_of(rank)});
                     step.receives.push_back({partner, half_of(partner)});
                   }};
  return {to_tops, down, swap};
}

}  // namespace mpitwin::plan::collectives
