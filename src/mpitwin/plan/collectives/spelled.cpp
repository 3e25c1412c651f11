#include "mpitwin/plan/collectives/spelled.hpp"

#include <bit>

#include "mpitwin/base/index.hpp"
#include "mpitwin/plan/collectives/phases.hpp"

namespace mpitwin::plan::spelled {
namespace {

using collectives::Count;
using collectives::Extent;
using collectives::Phase;

/// The block at `index` in a row of blocks of `bytes`.
Extent block_at(int index, Bytes bytes) {
  return {index * static_cast<Count>(bytes), static_cast<Count>(bytes)};
}

Piece holding(const Extent& extent, std::uint64_t content) {
  return {static_cast<Bytes>(extent.first), static_cast<Bytes>(extent.length), content};
}

Script broadcast_contents(int rank, int /*ranks*/, Bytes bytes) {
  Script script{.buffer = bytes, .expected = {{0, bytes}}};
  if (rank == 0) script.given = script.expected;
  return script;
}

Phase binomial_steps(int ranks, Bytes bytes) {
  return collectives::binomial_tree(ranks, [bytes](int, int, int) { return block_at(0, bytes); });
}

Phase binary_steps(int ranks, Bytes bytes) {
  const auto depth_of = [](int rank) { return static_cast<int>(std::bit_width(at(rank + 1))) - 1; };
  return {depth_of(ranks - 1), [=](int rank, int round, collectives::Step& step) {
            if (round + 1 == depth_of(rank))
              step.receives.push_back({(rank - 1) / 2, block_at(0, bytes)});
            for (const int child : {2 * rank + 1, 2 * rank + 2}) {
              if (round == depth_of(rank) && child < ranks)
                step.sends.push_back({child, block_at(0, bytes)});
            }
          }};
}

Phase alltoall_steps(int ranks, Bytes bytes) {
  return collectives::shifts(
      ranks, ranks, [=](int /*rank*/, int to) { return block_at(to, bytes); },
      [=](int /*rank*/, int from) { return block_at(ranks + from, bytes); });
}

Script alltoall_contents(int rank, int ranks, Bytes bytes) {
  const auto content = [ranks](int from, int to) { return at(from) * at(ranks) + at(to); };
  Script script{.buffer = 2 * at(ranks) * bytes};
  for (int peer = 0; peer < ranks; ++peer) {
    if (peer == rank) continue;
    script.given.push_back(holding(block_at(peer, bytes), content(rank, peer)));
    script.expected.push_back(holding(block_at(ranks + peer, bytes), content(peer, rank)));
  }
  return script;
}

Phase dissemination_steps(int ranks, Bytes bytes) {
  return {
      static_cast<int>(std::bit_width(at(ranks - 1))),
      [=](int rank, int round, collectives::Step& step) {
        const int distance = 1 << round;
        step.receives.push_back({(rank - distance + ranks) % ranks, block_at(round + 1, bytes)});
        step.sends.push_back({(rank + distance) % ranks, block_at(0, bytes)});
      }};
}

Script dissemination_contents(int rank, int ranks, Bytes bytes) {
  Script script{.buffer = bytes, .given = {{0, bytes, at(rank)}}};
  for (int distance = 1; distance < ranks; distance *= 2) {
    script.expected.push_back({script.buffer, bytes, at((rank - distance + ranks) % ranks)});
    script.buffer += bytes;
  }
  return script;
}

Extent ring_part(int index, int ranks, Bytes bytes) {
  const Count i = (index + ranks) % ranks;
  const Count first = i * static_cast<Count>(bytes) / ranks;
  return {first, (i + 1) * static_cast<Count>(bytes) / ranks - first};
}

Phase ring_steps(int ranks, Bytes bytes) {
  return {ranks > 1 ? ranks : 0, [=](int rank, int round, collectives::Step& step) {
            step.receives.push_back(
                {(rank - 1 + ranks) % ranks, ring_part(rank - round - 1, ranks, bytes)});
            step.sends.push_back({(rank + 1) % ranks, ring_part(rank - round, ranks, bytes)});
          }};
}

Script ring_contents(int rank, int ranks, Bytes bytes) {
  Script script{.buffer = bytes, .given = {holding(ring_part(rank, ranks, bytes), at(rank))}};
  for (int part = 0; part < ranks; ++part)
    script.expected.push_back(holding(ring_part(part, ranks, bytes), at(part)));
  return script;
}

}  // namespace

const Spelling binomial_broadcast{binomial_steps, broadcast_contents};
const Spelling binary_broadcast{binary_steps, broadcast_contents};
const Spelling linear_alltoall{alltoall_steps, alltoall_contents};
const Spelling dissemination{dissemination_steps, dissemination_contents};
const Spelling ring{ring_steps, ring_contents};

Script Spelling::script(int rank, int ranks, Bytes bytes) const {
  const auto messages_of = [rank](const std::vector<collectives::Transfer>& transfers) {
    std::vector<Message> messages;
    for (const collectives::Transfer& transfer : transfers) {
      const auto [offset, length, content] = holding(transfer.extent, 0);
      if (transfer.peer != rank) messages.push_back({transfer.peer, offset, length});
    }
    return messages;
  };
  Script whole = contents(rank, ranks, bytes);
  collectives::for_each_step({phase(ranks, bytes)}, rank, [&](const collectives::Step& step) {
    whole.steps.push_back({messages_of(step.receives), messages_of(step.sends)});
  });
  return whole;
}

}  // namespace mpitwin::plan::spelled
