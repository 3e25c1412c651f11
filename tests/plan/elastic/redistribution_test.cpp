#include "mpitwin/plan/elastic/redistribution.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "mpitwin/base/random.hpp"

namespace mpitwin::plan {
namespace {

constexpr int ranks_in_layouts = 9;
using Indices = std::vector<std::uint64_t>;

/// Each rank's elements, found by handing them out one at a time.
std::map<int, Indices> dealt_by_hand(const Layout& layout) {
  std::map<int, Indices> held;
  const std::size_t parts = layout.owners.size();
  std::uint64_t next = 0;
  for (std::size_t turn = 0; next < layout.elements; ++turn) {
    const std::uint64_t even_share =
        (layout.elements - next + parts - turn - 1) / (layout.block == 0 ? parts - turn : 1);
    const std::uint64_t length = layout.block == 0 ? even_share : layout.block;
    for (std::uint64_t i = 0; i < length && next < layout.elements; ++i) {
      held[layout.owners[turn % parts]].push_back(next++);
    }
  }
  return held;
}

Indices offsets_in(const Share& share) {
  Indices offsets;
  for (const Stretches& pattern : share.stretches) {
    for (std::uint64_t i = 0; i < pattern.count * pattern.length; ++i) {
      offsets.push_back(pattern.offset + i / pattern.length * pattern.stride + i % pattern.length);
    }
  }
  return offsets;
}

Layout some_layout(std::uint64_t elements) {
  Layout layout = Layout::block_cyclic(
      elements, ranks_in_layouts, *rc::gen::element<std::uint64_t>(0, 0, 0, 1, 2, 3, 7, 64, 999));
  if (*rc::gen::arbitrary<bool>()) Random(*rc::gen::arbitrary<unsigned>()).shuffle(layout.owners);
  layout.owners.resize(
      *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, ranks_in_layouts + 1)));
  return layout;
}

RC_GTEST_PROP(Redistribution, DeliversEveryElementAndSendsExactlyThoseThatChangeOwner, ()) {
  const auto elements = *rc::gen::inRange<std::uint64_t>(0, 600);
  const Layout from = some_layout(elements);
  const Layout to = some_layout(elements);
  auto before = dealt_by_hand(from);
  auto after = dealt_by_hand(to);

  std::map<std::pair<int, int>, Indices> messages;
  std::uint64_t sent = 0;
  std::uint64_t must_move = 0;
  for (int rank = 0; rank < ranks_in_layouts; ++rank) {
    Redistribution moves = redistribution(from, to, rank);
    for (const Share& share : moves.sends) sent += share.elements();
    moves.sends.push_back(moves.kept_from);
    for (const Share& share : moves.sends) {
      for (const auto offset : offsets_in(share)) {
        messages[{rank, share.peer}].push_back(before[rank].at(offset));
      }
    }
    for (const auto index : before[rank]) {
      if (!std::ranges::binary_search(after[rank], index)) ++must_move;
    }
  }
  RC_ASSERT(sent == must_move);

  for (int rank = 0; rank < ranks_in_layouts; ++rank) {
    Redistribution moves = redistribution(from, to, rank);
    moves.receives.push_back(moves.kept_to);
    Indices received(to.elements_of(rank), elements);
    for (const Share& share : moves.receives) {
      const Indices& message = messages[{share.peer, rank}];
      const Indices offsets = offsets_in(share);
      RC_ASSERT(offsets.size() == message.size());
      for (std::size_t i = 0; i < offsets.size(); ++i) received.at(offsets[i]) = message[i];
    }
    RC_ASSERT(received == after[rank]);
    for (std::size_t i = 0; i < received.size(); ++i)
      RC_ASSERT(to.index_of(rank, i) == received[i]);
  }
}

TEST(Redistribution, ARegularPatternIsStoredOnce) {
  const Redistribution moves =
      redistribution(Layout::block_cyclic(120'000, 2, 1), Layout::block_cyclic(120'000, 3, 1), 0);
  ASSERT_EQ(moves.sends.size(), 2U);
  for (const Share& share : moves.sends) {
    EXPECT_EQ(share.stretches.size(), 1U);
    EXPECT_EQ(share.elements(), 20'000U);
  }
}

TEST(Redistribution, CountsPastThirtyTwoBits) {
  constexpr std::uint64_t quarter = 1ULL << 60;
  const Redistribution moves =
      redistribution(Layout::blocks(4 * quarter, 2), Layout::blocks(4 * quarter, 4), 0);
  ASSERT_EQ(moves.sends.size(), 1U);
  EXPECT_EQ(moves.sends[0].elements(), quarter);
  EXPECT_EQ(moves.kept_from.elements(), quarter);
}

TEST(Redistribution, LeaversOwnNothing) {
  const Layout rest = Layout::blocks(9, 5).without({3, 0});
  EXPECT_EQ(rest.owners, (std::vector{1, 2, 4}));
  EXPECT_EQ(rest.elements_of(0), 0U);
  EXPECT_EQ(rest.index_of(4, 0), 6U);
}

TEST(Redistribution, RefusesLayoutsThatDoNotFit) {
  const Layout good = Layout::blocks(10, 2);
  EXPECT_THROW(redistribution(good, Layout::blocks(11, 2), 0), std::invalid_argument);
  EXPECT_THROW(redistribution(good, Layout::blocks(10, 0), 0), std::invalid_argument);
  EXPECT_THROW(redistribution({10, {1, 1}}, good, 0), std::invalid_argument);
}

}  // namespace
}  // namespace mpitwin::plan
