#include "mpitwin/plan/collectives/spelled.hpp"

#include <bit>

#include "mpitwin/base/index.hpp"

namespace mpitwin::plan::spelled {
namespace {

/// A broadcast up to the point where `rank` has the data.
Script received_from(int parent, int rank, Bytes bytes) {
  Script script{.buffer = bytes, .expected = {{0, bytes}}};
  if (rank == 0) {
    script.given = script.expected;
  } else {
    script.steps.push_back({.receives = {{parent, 0, bytes}}});
  }
  return script;
}

}  // namespace

Script binomial_broadcast(int rank, int ranks, Bytes bytes) {
  Script script = received_from(rank & (rank - 1), rank, bytes);
  const int subtree = rank == 0 ? static_cast<int>(std::bit_ceil(at(ranks))) : rank & -rank;
  for (int distance = subtree / 2; distance > 0; distance /= 2) {
    if (rank + distance < ranks) script.steps.push_back({.sends = {{rank + distance, 0, bytes}}});
  }
  return script;
}

Script binary_broadcast(int rank, int ranks, Bytes bytes) {
  Script script = received_from((rank - 1) / 2, rank, bytes);
  Step to_children;
  for (const int child : {2 * rank + 1, 2 * rank + 2}) {
    if (child < ranks) to_children.sends.push_back({child, 0, bytes});
  }
  if (!to_children.sends.empty()) script.steps.push_back(to_children);
  return script;
}

Script linear_alltoall(int rank, int ranks, Bytes bytes) {
  const auto content = [ranks](int from, int to) { return at(from) * at(ranks) + at(to); };
  Script script;
  Step all;
  for (int distance = 1; distance < ranks; ++distance) {
    const int to = (rank + distance) % ranks;
    const int from = (rank - distance + ranks) % ranks;
    all.sends.push_back({to, script.buffer, bytes});
    script.given.push_back({script.buffer, bytes, content(rank, to)});
    all.receives.push_back({from, script.buffer + bytes, bytes});
    script.expected.push_back({script.buffer + bytes, bytes, content(from, rank)});
    script.buffer += 2 * bytes;
  }
  script.steps.push_back(std::move(all));
  return script;
}

Script dissemination(int rank, int ranks, Bytes bytes) {
  Script script{.buffer = bytes, .given = {{0, bytes, at(rank)}}};
  for (int distance = 1; distance < ranks; distance *= 2) {
    const int from = (rank - distance + ranks) % ranks;
    script.steps.push_back(
        {{{from, script.buffer, bytes}}, {{(rank + distance) % ranks, 0, bytes}}});
    script.expected.push_back({script.buffer, bytes, at(from)});
    script.buffer += bytes;
  }
  return script;
}

Script ring(int rank, int ranks, Bytes bytes) {
  const auto part = [=](int index) {
    const std::size_t i = at((index + ranks) % ranks);
    const Bytes offset = i * bytes / at(ranks);
    return Piece{offset, (i + 1) * bytes / at(ranks) - offset, i};
  };
  Script script{.buffer = bytes, .given = {part(rank)}};
  for (int step = 0; step < ranks && ranks > 1; ++step) {
    const Piece out = part(rank - step);
    const Piece in = part(rank - step - 1);
    script.steps.push_back({{{(rank - 1 + ranks) % ranks, in.offset, in.length}},
                            {{(rank + 1) % ranks, out.offset, out.length}}});
    script.expected.push_back(in);
  }
  return script;
}

}  // namespace mpitwin::plan::spelled
