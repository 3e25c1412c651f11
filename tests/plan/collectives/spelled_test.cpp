#include "mpitwin/plan/collectives/spelled.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <utility>

#include "mpitwin/base/index.hpp"

namespace mpitwin::plan::spelled {
namespace {

/// Runs all ranks' scripts on buffers whose cells say which byte of which content they hold.
class ScriptPlayer {
 public:
  ScriptPlayer(const Spelling* plan, int ranks, Bytes bytes) {
    for (int rank = 0; rank < ranks; ++rank) {
      Rank& added = ranks_.emplace_back(Rank{plan->script(rank, ranks, bytes)});
      added.buffer.resize(added.script.buffer, {~0ULL, 0});
      for (const Piece& piece : added.script.given) {
        for (Bytes i = 0; i < piece.length; ++i)
          added.buffer.at(piece.offset + i) = {piece.content, i};
      }
    }
    for (bool moved = true; moved;) {
      moved = false;
      for (int rank = 0; rank < ranks; ++rank) moved |= advance(rank);
    }
  }

  bool delivered() const {
    for (const Rank& rank : ranks_) {
      if (rank.step < rank.script.steps.size()) return false;
      for (const Piece& piece : rank.script.expected) {
        for (Bytes i = 0; i < piece.length; ++i) {
          if (rank.buffer.at(piece.offset + i) != Cell{piece.content, i}) return false;
        }
      }
    }
    return std::ranges::all_of(wires_, [](const auto& wire) { return wire.second.empty(); });
  }

  Bytes bytes_sent = 0;

 private:
  using Cell = std::pair<std::uint64_t, Bytes>;
  struct Rank {
    Script script;
    std::vector<Cell> buffer;
    std::size_t step = 0;
    bool has_sent = false;
  };

  bool advance(int id) {
    Rank& rank = ranks_[at(id)];
    if (rank.step == rank.script.steps.size()) return false;
    const Step& step = rank.script.steps[rank.step];
    if (!std::exchange(rank.has_sent, true)) {
      for (const Message& sent : step.sends) {
        const Cell* const first = rank.buffer.data() + sent.offset;
        wires_[{id, sent.peer}].emplace_back(first, first + sent.length);
        bytes_sent += sent.length;
      }
      return true;
    }
    const auto is_missing = [&](const Message& in) { return wires_[{in.peer, id}].empty(); };
    if (std::ranges::any_of(step.receives, is_missing)) return false;
    for (const Message& in : step.receives) {
      auto& wire = wires_[{in.peer, id}];
      EXPECT_EQ(wire.front().size(), in.length);
      std::ranges::copy(wire.front(), rank.buffer.data() + in.offset);
      wire.pop_front();
    }
    ++rank.step;
    rank.has_sent = false;
    return true;
  }

  std::vector<Rank> ranks_;
  std::map<std::pair<int, int>, std::deque<std::vector<Cell>>> wires_;
};

TEST(SpelledCollectives, DeliverEverythingWithTheTextbookVolume) {
  for (int ranks = 1; ranks <= 19; ++ranks) {
    const Bytes n = at(ranks);
    const Bytes rounds = std::bit_width(n - 1);
    for (const Bytes bytes : {0U, 5U, 23U}) {
      for (const auto& [plan, messages] : {std::pair{&binomial_broadcast, n - 1},
                                           {&binary_broadcast, n - 1},
                                           {&linear_alltoall, n * (n - 1)},
                                           {&dissemination, n * rounds},
                                           {&ring, n > 1 ? n : 0}}) {
        const ScriptPlayer played(plan, ranks, bytes);
        EXPECT_TRUE(played.delivered()) << ranks << " ranks, " << bytes << " bytes";
        EXPECT_EQ(played.bytes_sent, messages * bytes);
      }
    }
  }
}

}  // namespace
}  // namespace mpitwin::plan::spelled
