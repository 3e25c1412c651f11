#include "mpitwin/kernels/collective/patterns.hpp"

#include <algorithm>
#include <memory>

#include "mpitwin/base/index.hpp"
#include "mpitwin/plan/collectives/spelled.hpp"

namespace mpitwin::kernels {
namespace collectives {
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

CollectivePattern spelled_out(const char* name, spelled::Script (*plan)(int, int, Bytes),
                              bool all_pairs = false) {
  const auto experiment = [plan](const Context& context, Bytes bytes, Payload& buffer) {
    const auto script =
        std::make_shared<const spelled::Script>(plan(context.rank(), context.ranks(), bytes));
    return Experiment{[script, &buffer] {
                        buffer.fill(nothing_yet);
                        for (const auto& piece : script->given)
                          buffer.fill(piece.content, piece.offset, piece.length);
                      },
                      [script, &buffer, &context, requests = std::vector<MPI_Request>()]() mutable {
                        for (const auto& step : script->steps)
                          run_step(step, buffer.data(), requests, context.comm());
                      },
                      [script, &buffer] {
                        return std::ranges::all_of(
                            script->expected, [&buffer](const spelled::Piece& piece) {
                              return buffer.holds(piece.content, piece.offset, piece.length);
                            });
                      }};
  };
  return {name, [plan](int ranks, Bytes bytes) { return plan(0, ranks, bytes).buffer; }, experiment,
          all_pairs};
}

}  // namespace
}  // namespace collectives

std::vector<CollectivePattern> collective_patterns() {
  using namespace collectives;
  const auto twice = [](int, Bytes bytes) { return 2 * bytes; };
  const auto own_and_all = [](int ranks, Bytes bytes) { return (at(ranks) + 1) * bytes; };
  return {
      {"broadcast", [](int, Bytes bytes) { return bytes; }, collectives::broadcast},
      {"reduce", twice, collectives::reduce<false>},
      {"allreduce", twice, collectives::reduce<true>},
      {"allgather", own_and_all, exchange_blocks<false>, true},
      {"alltoall", [](int ranks, Bytes bytes) { return 2 * at(ranks) * bytes; },
       exchange_blocks<true>, true},
      {"barrier", [](int, Bytes) { return Bytes{0}; }, collectives::barrier},
      {.name = "gather",
       .buffer = own_and_all,
       .experiment = rooted_blocks<true>,
       .by_default = false},
      {.name = "scatter",
       .buffer = own_and_all,
       .experiment = rooted_blocks<false>,
       .by_default = false},
      {.name = "reduce_scatter",
       .buffer = twice,
       .experiment = collectives::reduce_scatter,
       .all_pairs = true,
       .by_default = false},
      spelled_out("binomial_broadcast", plan::spelled::binomial_broadcast),
      spelled_out("binary_broadcast", plan::spelled::binary_broadcast),
      spelled_out("linear_alltoall", plan::spelled::linear_alltoall, true),
      spelled_out("dissemination", plan::spelled::dissemination),
      spelled_out("ring", plan::spelled::ring),
  };
}

}  // namespace mpitwin::kernels
