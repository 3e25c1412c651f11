#include <bit>

#include "mpitwin/base/index.hpp"
#include "mpitwin/plan/collectives/phases.hpp"

namespace mpitwin::plan::collectives {
namespace {

int doublings_to(int size) { return static_cast<int>(std::bit_width(at(size - 1))); }

int wrapped(int index, int size) { return (index % size + size) % size; }

/// `count` parts from `first`, round the end.
Extent parts_from(const Parts& parts, int first, int count) {
  if (first + count <= parts.size) return parts.between(first, first + count);
  const Count end = parts.start(parts.size);
  return {.first = parts.start(first),
          .length = end - parts.start(first) + parts.start(first + count - parts.size),
          .period = end};
}

}  // namespace

Parts Parts::evenly(Count elements, int size) {
  return {size, [=](int index) { return elements * index / size; }};
}

Phase ring(const Parts& parts) {
  const int size = parts.size;
  return {
      size - 1, [=](int rank, int round, Step& step) {
        step.sends.push_back({wrapped(rank + 1, size), parts.part(wrapped(rank - round, size))});
        step.receives.push_back(
            {wrapped(rank - 1, size), parts.part(wrapped(rank - round - 1, size))});
      }};
}

Phase bruck(const Parts& parts) {
  const int size = parts.size;
  return {doublings_to(size), [=](int rank, int round, Step& step) {
            const int distance = 1 << round;
            const int count = std::min(distance, size - distance);
            const int source = wrapped(rank + distance, size);
            step.sends.push_back({wrapped(rank - distance, size), parts_from(parts, rank, count)});
            step.receives.push_back({source, parts_from(parts, source, count)});
          }};
}

Phase neighbour_exchange(const Parts& parts) {
  const int size = parts.size;
  // After the first round a rank holds its pair's two parts. It then turns to either side in turn,
  // and passes on the pair that it got last.
  return {size / 2, [=](int rank, int round, Step& step) {
            const int inwards = rank % 2 == 0 ? 1 : -1;
            const auto side = [=](int turn) { return turn % 2 == 0 ? inwards : -inwards; };
            const auto got_in = [&](int turn) {
              const int pair = wrapped(rank / 2 + side(turn) * ((turn + 1) / 2), size / 2);
              return parts.between(2 * pair, 2 * pair + 2);
            };
            const int peer = wrapped(rank + side(round), size);
            step.sends.push_back({peer, round == 0 ? parts.part(rank) : got_in(round - 1)});
            step.receives.push_back({peer, round == 0 ? parts.part(peer) : got_in(round)});
          }};
}

int bit_reversed(int rank, int size) {
  int reversed = 0;
  for (int bit = 1; bit < size; bit *= 2) reversed = 2 * reversed + ((rank & bit) != 0 ? 1 : 0);
  return reversed;
}

Phase doubling(const Parts& parts, bool nearest_last) {
  const int size = parts.size;
  return {doublings_to(size), [=](int rank, int round, Step& step) {
            const int held = 1 << round;
            const int first = (nearest_last ? bit_reversed(rank, size) : rank) / held * held;
            const int peer = rank ^ (nearest_last ? size / 2 / held : held);
            step.sends.push_back({peer, parts.between(first, first + held)});
            step.receives.push_back({peer, parts.between(first ^ held, (first ^ held) + held)});
          }};
}

Phase pairwise_doubling(int size, Extent message) {
  return {doublings_to(size), [=](int rank, int round, Step& step) {
            step.sends.push_back({rank ^ (1 << round), message});
            step.receives.push_back({rank ^ (1 << round), message, true});
          }};
}

Phase dissemination(int size, Extent message, bool wraps) {
  return {doublings_to(size), [=](int rank, int round, Step& step) {
            const int to = rank + (1 << round);
            const int from = rank - (1 << round);
            if (wraps || to < size) step.sends.push_back({wrapped(to, size), message});
            if (wraps || from >= 0) step.receives.push_back({wrapped(from, size), message, true});
          }};
}

Phase shifts(int size, int width, const PeerMessage& out, const PeerMessage& in) {
  return {(size + width - 1) / width, [=](int rank, int round, Step& step) {
            const int first = round * width;
            const int count = std::min(width, size - first);
            const int named = std::min(count, step.most_sends);
            for (int i = 0; i < named; ++i) {
              const int shift =
                  first + static_cast<int>(Count{2 * i + 1} * count / (Count{2} * named));
              const int to = wrapped(rank + shift, size);
              const int from = wrapped(rank - shift, size);
              step.sends.push_back({to, out(rank, to), false, 1.0 * count / named});
              step.receives.push_back({from, in(rank, from)});
            }
          }};
}

Plan bruck_alltoall(int size, Count block) {
  // The block that has `ahead` ranks to go lies `ahead` places after its holder's own, and moves by
  // each power of two in that number.
  const Count all = size * block;
  const Phase forward{doublings_to(size), [=](int rank, int round, Step& step) {
                        const int distance = 1 << round;
                        const int blocks = size / (2 * distance) * distance +
                                           std::max(size % (2 * distance) - distance, 0);
                        const Extent moving{(rank + distance) * block, blocks * block,
                                            distance * block, 2 * distance * block, all};
                        step.sends.push_back({wrapped(rank + distance, size), moving});
                        step.receives.push_back({wrapped(rank - distance, size), moving});
                      }};
  // So it ends as far after its receiver's own place as its sender lies before.
  const Phase reflect{
      1, [=](int rank, int /*round*/, Step& step) {
        step.sends.push_back({rank, {2 * block * rank, all, block, all - block, all}});
        step.receives.push_back({rank, {all, all}});
      }};
  return {forward, reflect};
}

}  // namespace mpitwin::plan::collectives
