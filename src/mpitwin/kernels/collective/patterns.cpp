#include "mpitwin/kernels/collective/patterns.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "mpitwin/base/index.hpp"
#include "mpitwin/plan/collectives/spelled.hpp"

namespace mpitwin::kernels::collective {
namespace {

using harness::Context;
using harness::Experiment;
using harness::Payload;
namespace spelled = plan::spelled;

constexpr std::uint64_t nothing_yet = ~0ULL;

Experiment broadcast(const Context& context, Bytes bytes, Payload& buffer) {
  return {[&] { buffer.fill(context.rank() == 0 ? 0 : nothing_yet); },
          [&, bytes] {
            MPI_Bcast(buffer.data(), static_cast<int>(bytes), MPI_BYTE, 0, context.comm());
          },
          [&] { return buffer.holds(0); }};
}

Experiment barrier(const Context& context, Bytes /*bytes*/, Payload& /*buffer*/) {
  return {.run = [&] { MPI_Barrier(context.comm()); }};
}

/// Element i of rank r is i + r. Whole words are summed; other sizes take the maximum of bytes,
/// because some libraries saturate where a sum of bytes should wrap.
template <class Element>
Experiment reduce_elements(const Context& context, Bytes bytes, Payload& buffer, bool to_all) {
  constexpr bool sums = sizeof(Element) > 1;
  const std::size_t count = bytes / sizeof(Element);
  const std::size_t ranks = at(context.ranks());
  auto* const mine = reinterpret_cast<Element*>(buffer.data());
  Element* const outcome = mine + count;
  const auto term = [](std::size_t i, std::size_t rank) {
    return static_cast<Element>(sums ? i + rank : i % 128 + rank % 128);
  };
  const auto total = [=](std::size_t i) {
    return sums ? static_cast<Element>(ranks * i + ranks * (ranks - 1) / 2)
                : term(i, std::min<std::size_t>(ranks - 1, 127));
  };
  return {
      [=, &context, &buffer] {
        buffer.fill(nothing_yet);
        for (std::size_t i = 0; i < count && !buffer.is_folded(); ++i) {
          mine[i] = term(i, at(context.rank()));
        }
      },
      [=, &context] {
        MPI_Datatype type = sums ? MPI_UNSIGNED : MPI_UNSIGNED_CHAR;
        MPI_Op operation = sums ? MPI_SUM : MPI_MAX;
        if (to_all) {
          MPI_Allreduce(mine, outcome, static_cast<int>(count), type, operation, context.comm());
        } else {
          MPI_Reduce(mine, outcome, static_cast<int>(count), type, operation, 0, context.comm());
        }
      },
      [=, &context, &buffer] {
        if (buffer.is_folded() || (!to_all && context.rank() != 0)) return true;
        for (std::size_t i = 0; i < count; ++i) {
          if (outcome[i] != total(i)) return false;
        }
        return true;
      }};
}

template <bool to_all>
Experiment reduce(const Context& context, Bytes bytes, Payload& buffer) {
  return bytes % sizeof(unsigned) == 0
             ? reduce_elements<unsigned>(context, bytes, buffer, to_all)
             : reduce_elements<unsigned char>(context, bytes, buffer, to_all);
}

/// Receives a block from every rank: its own for each peer, or the same for all.
template <bool personal>
Experiment exchange_blocks(const Context& context, Bytes bytes, Payload& buffer) {
  const std::size_t ranks = at(context.ranks());
  const std::size_t me = at(context.rank());
  const std::size_t sent = personal ? ranks : 1;
  const auto stamp = [=](std::size_t from, std::size_t to) { return from * sent + to % sent; };
  return {[=, &buffer] {
            buffer.fill(nothing_yet);
            for (std::size_t to = 0; to < sent; ++to) buffer.fill(stamp(me, to), to * bytes, bytes);
          },
          [=, &context, &buffer] {
            const int count = static_cast<int>(bytes);
            (personal ? MPI_Alltoall : MPI_Allgather)(buffer.data(), count, MPI_BYTE,
                                                      buffer.data() + sent * bytes, count, MPI_BYTE,
                                                      context.comm());
          },
          [=, &buffer] {
            for (std::size_t from = 0; from < ranks; ++from) {
              if (!buffer.holds(stamp(from, me), (sent + from) * bytes, bytes)) return false;
            }
            return true;
          }};
}

/// A rank's own block comes first, and on the root a block for each rank follows.
template <bool to_root>
Experiment rooted_blocks(const Context& context, Bytes bytes, Payload& buffer) {
  const std::size_t at_root = context.rank() == 0 ? at(context.ranks()) : 0;
  const std::size_t me = at(context.rank());
  return {[=, &buffer] {
            buffer.fill(nothing_yet);
            if (to_root) return buffer.fill(me, 0, bytes);
            for (std::size_t to = 0; to < at_root; ++to) buffer.fill(to, (to + 1) * bytes, bytes);
          },
          [=, &context, &buffer] {
            const int count = static_cast<int>(bytes);
            std::byte* const own = buffer.data();
            if (to_root) {
              MPI_Gather(own, count, MPI_BYTE, own + bytes, count, MPI_BYTE, 0, context.comm());
            } else {
              MPI_Scatter(own + bytes, count, MPI_BYTE, own, count, MPI_BYTE, 0, context.comm());
            }
          },
          [=, &buffer] {
            for (std::size_t rank = 0; rank < at_root; ++rank) {
              if (!buffer.holds(rank, (rank + 1) * bytes, bytes)) return false;
            }
            return buffer.holds(me, 0, bytes);
          }};
}

/// Sums the vector's whole words, of which word i of rank r is i + r, and deals them out evenly.
Experiment reduce_scatter(const Context& context, Bytes bytes, Payload& buffer) {
  const std::size_t words = bytes / sizeof(unsigned);
  const std::size_t ranks = at(context.ranks());
  const std::size_t me = at(context.rank());
  const auto start_of = [=](std::size_t rank) {
    return rank * (words / ranks) + std::min(rank, words % ranks);
  };
  std::vector<int> shares(ranks);
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    shares[rank] = static_cast<int>(start_of(rank + 1) - start_of(rank));
  }
  auto* const mine = reinterpret_cast<unsigned*>(buffer.data());
  return {[=, &buffer] {
            buffer.fill(nothing_yet);
            for (std::size_t i = 0; i < words && !buffer.is_folded(); ++i) {
              mine[i] = static_cast<unsigned>(i + me);
            }
          },
          [=, &context] {
            if (words == 0) return;
            MPI_Reduce_scatter(mine, mine + words, shares.data(), MPI_UNSIGNED, MPI_SUM,
                               context.comm());
          },
          [=, &buffer] {
            for (std::size_t i = start_of(me); i < start_of(me + 1) && !buffer.is_folded(); ++i) {
              const auto total = static_cast<unsigned>(ranks * i + ranks * (ranks - 1) / 2);
              if (mine[words + i - start_of(me)] != total) return false;
            }
            return true;
          }};
}

void run_step(const spelled::Step& step, std::byte* buffer, std::vector<MPI_Request>& requests,
              MPI_Comm comm) {
  requests.clear();
  for (const auto& [peer, offset, length] : step.receives) {
    MPI_Irecv(buffer + offset, static_cast<int>(length), MPI_BYTE, peer, 0, comm,
              &requests.emplace_back());
  }
  for (const auto& [peer, offset, length] : step.sends) {
    MPI_Isend(buffer + offset, static_cast<int>(length), MPI_BYTE, peer, 0, comm,
              &requests.emplace_back());
  }
  if (!requests.empty()) MPI_Waitall(count_of(requests), requests.data(), MPI_STATUSES_IGNORE);
}

Experiment spelled_out(const Context& context, const Case& which, Payload& buffer) {
  const auto script = std::make_shared<const spelled::Script>(
      which.pattern.spelling->script(context.rank(), context.ranks(), which.bytes));
  return {[script, &buffer] {
            buffer.fill(nothing_yet);
            for (const auto& piece : script->given)
              buffer.fill(piece.content, piece.offset, piece.length);
          },
          [script, &buffer, &context, requests = std::vector<MPI_Request>()]() mutable {
            for (const auto& step : script->steps)
              run_step(step, buffer.data(), requests, context.comm());
          },
          [script, &buffer] {
            return std::ranges::all_of(script->expected, [&buffer](const spelled::Piece& piece) {
              return buffer.holds(piece.content, piece.offset, piece.length);
            });
          }};
}

}  // namespace

Experiment experiment_for(const Context& context, const Case& which, Payload& buffer) {
  if (which.pattern.spelling != nullptr) return spelled_out(context, which, buffer);
  const std::map<std::string, Experiment (*)(const Context&, Bytes, Payload&)> calls{
      {"broadcast", broadcast},
      {"reduce", reduce<false>},
      {"allreduce", reduce<true>},
      {"allgather", exchange_blocks<false>},
      {"alltoall", exchange_blocks<true>},
      {"barrier", barrier},
      {"gather", rooted_blocks<true>},
      {"scatter", rooted_blocks<false>},
      {"reduce_scatter", reduce_scatter}};
  return calls.at(which.pattern.name)(context, which.bytes, buffer);
}

}  // namespace mpitwin::kernels::collective
