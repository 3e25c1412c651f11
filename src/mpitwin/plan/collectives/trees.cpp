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
  /// Adds an empty send to each child.
  std::function<void(int rank, Step&)> serve;
};

/// A rank passes one segment on while it receives the next. The even ranks get the first of
/// `messages`, and the odd ones the second.
Phase down_tree(const Tree& tree, std::array<Extent, 2> messages, Count segment) {
  const Count longest = std::max({messages[0].length, messages[1].length, Count{1}});
  const Count length = segment > 0 ? segment : longest;
  const Count segments = (longest + length - 1) / length;
  const auto piece = [=](int rank, Count index) {
    const Extent& message = messages[at(rank % 2)];
    return Extent{message.first + index * length,
                  std::clamp<Count>(message.length - index * length, 0, length)};
  };
  const int rounds = tree.height + static_cast<int>(segments) - 1;
  return {tree.height == 0 ? 0 : rounds,
          [=](int rank, int round, Step& step) {
            const Count leaving = round - tree.depth_of(rank);
            if (leaving >= 0 && leaving < segments) tree.serve(rank, step);
            for (Transfer& send : step.sends) send.extent = piece(send.peer, leaving);
            if (rank > 0 && leaving + 1 >= 0 && leaving + 1 < segments)
              step.receives.push_back({tree.parent_of(rank), piece(rank, leaving + 1)});
          },
          static_cast<double>(segments) / std::max(rounds, 1)};
}

int bits_of(int number) { return static_cast<int>(std::bit_width(at(number))); }

Tree binary_shape(int size) {
  const auto depth_of = [](int rank) { return bits_of(rank + 1) - 1; };
  const auto parent_of = [=](int rank) {
    const int width = 1 << (depth_of(rank) - 1);
    return rank - (rank < 3 * width - 1 ? width : 2 * width);
  };
  const auto serve = [=](int rank, Step& step) {
    for (const int child : {rank + (1 << depth_of(rank)), rank + (2 << depth_of(rank))}) {
      if (child < size) step.sends.push_back({child});
    }
  };
  return {depth_of(size - 1), depth_of, parent_of, serve};
}

/// Where a rank lies if each subtree is a run of ranks that begins with its top, and the last half
/// of a run is the second subtree.
struct PlaceInOrder {
  PlaceInOrder(int size, int rank) : run(size) {
    for (int top = 0; top != rank; ++depth) {
      parent = top;
      const int second = top + run - run / 2;
      top = rank < second ? top + 1 : second;
      run = rank < second ? run - run / 2 - 1 : run / 2;
    }
  }

  int run;
  int depth = 0;
  int parent = 0;
};

/// The place value of the lowest digit of `rank` that is not 0.
int lowest_place(int rank, int radix) {
  int place = 1;
  while (rank / place % radix == 0) place *= radix;
  return place;
}

}  // namespace

Phase chains(int size, int fanout, Extent message, Count segment) {
  const int count = std::clamp(size - 1, 1, fanout);
  // The first chains are longer by one, if they cannot all be alike.
  const int length = (size - 1) / count;
  const int in_longer = (size - 1) % count * (length + 1);
  const auto depth_of = [=](int rank) {
    if (rank == 0) return 0;
    return 1 + (rank <= in_longer ? (rank - 1) % (length + 1) : (rank - 1 - in_longer) % length);
  };
  const auto parent_of = [=](int rank) { return depth_of(rank) == 1 ? 0 : rank - 1; };
  const auto serve = [=](int rank, Step& step) {
    for (int head = 1; rank == 0 && head < size; head += length + (head < in_longer ? 1 : 0))
      step.sends.push_back({head});
    if (rank > 0 && rank + 1 < size && depth_of(rank + 1) > 1) step.sends.push_back({rank + 1});
  };
  return down_tree({length + (in_longer > 0 ? 1 : 0), depth_of, parent_of, serve},
                   {message, message}, segment);
}

Phase binary_tree(int size, Extent message, Count segment) {
  return down_tree(binary_shape(size), {message, message}, segment);
}

Phase in_order_tree(int size, Extent message, Count segment) {
  const auto serve = [size](int rank, Step& step) {
    const int run = PlaceInOrder(size, rank).run;
    if (run > 2) step.sends.push_back({rank + 1});
    if (run > 1) step.sends.push_back({rank + run - run / 2});
  };
  const Tree tree{bits_of(size) - 1, [size](int rank) { return PlaceInOrder(size, rank).depth; },
                  [size](int rank) { return PlaceInOrder(size, rank).parent; }, serve};
  const auto mirrored = [size](int rank) { return size - 1 - rank; };
  return among({down_tree(tree, {message, message}, segment)}, mirrored, mirrored).front();
}

Phase doubling_tree(int size, Extent message, Count segment) {
  const auto serve = [size](int rank, Step& step) {
    for (int distance = 1 << bits_of(rank); distance < size - rank; distance *= 2)
      step.sends.push_back({rank + distance});
  };
  return down_tree({bits_of(size) - 1, [](int rank) { return std::popcount(at(rank)); },
                    [](int rank) { return rank - (1 << (bits_of(rank) - 1)); }, serve},
                   {message, message}, segment);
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
  const auto serve = [=](int rank, Step& step) {
    for (int place = (rank == 0 ? beyond : lowest_place(rank, radix)) / radix; place > 0;
         place /= radix) {
      for (int child = rank + place; child < std::min(rank + place * radix, size); child += place)
        step.sends.push_back({child});
    }
  };
  return down_tree({digits, depth_of, parent_of, serve}, {message, message}, segment);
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

Phase all_at_once(int size, const SubtreeMessage& message) {
  return {1, [=](int rank, int /*round*/, Step& step) {
            for (int child = 1; rank == 0 && child < size; ++child)
              step.sends.push_back({child, message(rank, child, child + 1)});
            if (rank > 0) step.receives.push_back({0, message(rank, rank, rank + 1)});
          }};
}

Plan split_binary_tree(int size, Count elements, Count segment) {
  // The odd ranks take the first half, and the even ones the second.
  const auto half_of = [halves = Parts::evenly(elements, 2)](int rank) {
    return halves.part(1 - rank % 2);
  };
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
  return {down_tree(binary_shape(size), {half_of(0), half_of(1)}, segment), swap};
}

}  // namespace mpitwin::plan::collectives
