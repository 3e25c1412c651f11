#include "mpitwin/plan/collectives/algorithms.hpp"

#include <gtest/gtest.h>

#include <map>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/random.hpp"

namespace mpitwin::plan::collectives {
namespace {

using twin::Algorithm;
using twin::Collective;

/// An element, as the list of the inputs that went into it: each is 1,000 times a seat, plus a
/// place in that seat's buffer. Reducing joins lists, so a lost, doubled or reordered operand
/// shows.
using Terms = std::vector<Count>;
using Buffer = std::vector<Terms>;
constexpr Count per_seat = 1000;

/// Runs `plan` round by round. A message that is not received in its round fails the test.
std::vector<Buffer> executed(const Plan& plan, int seats) {
  std::vector<Buffer> buffers(at(seats));
  for (int seat = 0; seat < seats; ++seat) {
    for (Count place = 0; place < std::max<Count>(buffer_for(plan, seat), 200); ++place)
      buffers[at(seat)].push_back({seat * per_seat + place});
  }
  for (const Phase& phase : plan) {
    for (int round = 0; round < phase.rounds; ++round) {
      std::vector<Step> steps(at(seats));
      std::map<std::pair<int, int>, Buffer> in_flight;
      for (int seat = 0; seat < seats; ++seat) {
        phase.describe(seat, round, steps[at(seat)]);
        for (const Transfer& send : steps[at(seat)].sends) {
          Buffer& message = in_flight[{seat, send.peer}];
          send.extent.for_each_stretch([&](Count first, Count length) {
            const auto begin = buffers[at(seat)].begin() + first;
            message.insert(message.end(), begin, begin + length);
          });
        }
      }
      for (int seat = 0; seat < seats; ++seat) {
        for (const Transfer& receive : steps[at(seat)].receives) {
          const Buffer message = in_flight.at({receive.peer, seat});
          in_flight.erase({receive.peer, seat});
          EXPECT_EQ(std::ssize(message), receive.extent.length);
          std::size_t next = 0;
          receive.extent.for_each_stretch([&](Count first, Count length) {
            for (Count place = first; place < first + length; ++place) {
              Terms& mine = buffers[at(seat)][static_cast<std::size_t>(place)];
              const Terms& theirs = message.at(next++);
              if (!receive.combines) mine.clear();
              mine.insert(receive.peer < seat ? mine.begin() : mine.end(), theirs.begin(),
                          theirs.end());
            }
          });
        }
      }
      EXPECT_TRUE(in_flight.empty());
    }
  }
  return buffers;
}

/// What MPI says `seat` has at each place afterwards.
std::map<Count, Terms> promised(const Call& call, int seat) {
  std::map<Count, Terms> places;
  const int seats = call.seating.size();
  const auto reduced = [&](Count first, Count end, int contributors) {
    for (Count place = first; place < end; ++place) {
      for (int from = 0; from < contributors; ++from)
        places[place].push_back(from * per_seat + place);
    }
  };
  const auto copied = [&](Count first, Count length, int from, Count there) {
    for (Count i = 0; i < length; ++i) places[first + i] = {from * per_seat + there + i};
  };
  const Collective collective = call.collective;
  const Extent own = call.blocks.part(seat);
  if (collective == Collective::broadcast) copied(0, call.count, 0, 0);
  if (collective == Collective::allreduce || (collective == Collective::reduce && seat == 0))
    reduced(0, call.count, seats);
  if (collective == Collective::scan) reduced(0, call.count, seat + 1);
  if (collective == Collective::exclusive_scan) reduced(0, call.count, seat);
  if (collective == Collective::reduce_scatter) reduced(own.first, own.first + own.length, seats);
  if (collective == Collective::scatter) copied(0, own.length, 0, own.first);
  for (int from = 0; from < seats; ++from) {
    const Extent block = call.blocks.part(from);
    if (collective == Collective::allgather) copied(block.first, block.length, from, block.first);
    if (collective == Collective::gather && seat == 0) copied(block.first, block.length, from, 0);
    if (collective == Collective::alltoall)
      copied(seats * call.count + block.first, block.length, from, own.first);
  }
  return places;
}

void expect_delivery(const Call& call, const twin::Choice& wanted) {
  const twin::Choice choice = suited_to(call, wanted);
  const int seats = call.seating.size();
  SCOPED_TRACE(testing::Message() << name_of(call.collective) << ", " << describe(choice) << ", "
                                  << seats << " ranks, " << call.count << " elements");
  const std::vector<Buffer> buffers = executed(plan_for(call, choice), seats);
  for (int seat = 0; seat < seats; ++seat) {
    for (const auto& [place, terms] : promised(call, seat)) {
      Terms held = buffers[at(seat)].at(static_cast<std::size_t>(place));
      if (call.commutes) std::ranges::sort(held);
      ASSERT_EQ(held, terms) << "seat " << seat << ", place " << place;
    }
  }
}

Seating scattered(int ranks, Random& random) {
  const std::size_t hosts = 1 + random.below(at(ranks));
  std::vector<int> host_of_rank(at(ranks));
  for (int& host : host_of_rank) host = static_cast<int>(random.below(hosts));
  return {host_of_rank, static_cast<int>(random.below(at(ranks)))};
}

TEST(CollectivePlans, EveryAlgorithmDeliversWhatMpiPromisesFlatAndThroughLeaders) {
  using enum Collective;
  Random random(1);
  for (const int ranks : {1, 2, 3, 4, 5, 6, 7, 8, 12, 17}) {
    for (const Collective collective : {broadcast, reduce, allreduce, allgather, alltoall,
                                        reduce_scatter, gather, scatter, scan, exclusive_scan}) {
      const bool has_blocks = collective >= allgather && collective <= scatter;
      for (const Algorithm algorithm : algorithms_of(collective)) {
        const auto count = static_cast<Count>(has_blocks ? 1 + random.below(2) : random.below(60));
        expect_delivery(
            {collective, Seating(ranks), count},
            {algorithm, false, random.below(2) * 7, 1 + static_cast<int>(random.below(4))});
        expect_delivery({collective, scattered(ranks, random), count}, {algorithm, true});
      }
    }
  }
}

TEST(CollectivePlans, AThrottledAlltoallTakesMoreThanOneRound) {
  const Call call{Collective::alltoall, Seating(34), 1};
  EXPECT_EQ(plan_for(call, {Algorithm::throttled}).at(0).rounds, 2);
  expect_delivery(call, {Algorithm::throttled});
}

TEST(CollectivePlans, BlocksMayBeUnequalOrEmpty) {
  Random random(2);
  for (const int ranks : {3, 8, 10}) {
    std::vector<Count> starts{0};
    for (int i = 0; i < ranks; ++i)
      starts.push_back(starts.back() + static_cast<Count>(random.below(4)));
    const Parts blocks{ranks, [&starts](int seat) { return starts[at(seat)]; }};
    for (const Collective collective : {Collective::allgather, Collective::reduce_scatter}) {
      for (const Algorithm algorithm : algorithms_of(collective)) {
        expect_delivery({collective, Seating(ranks), 0, 1, blocks}, {algorithm});
        expect_delivery({collective, scattered(ranks, random), 0, 1, blocks}, {algorithm, true});
      }
    }
  }
}

TEST(CollectivePlans, AnOperationThatDoesNotCommuteKeepsItsOperandsInOrder) {
  using enum Collective;
  for (const int ranks : {2, 5, 8, 13}) {
    for (const Collective collective : {reduce, allreduce, reduce_scatter, scan, exclusive_scan}) {
      expect_delivery(
          {.collective = collective, .seating = Seating(ranks), .count = 3, .commutes = false},
          {algorithms_of(collective).back(), true});
    }
  }
}

TEST(CollectivePlans, NoRankLeavesABarrierBeforeItHasHeardOfAll) {
  Random random(3);
  for (const int ranks : {2, 3, 8, 11}) {
    for (const Algorithm algorithm : algorithms_of(Collective::barrier)) {
      const Call call{Collective::barrier, scattered(ranks, random)};
      std::vector<unsigned> heard_of(at(ranks));
      for (int seat = 0; seat < ranks; ++seat) heard_of[at(seat)] = 1U << seat;
      for (const Phase& phase : plan_for(call, suited_to(call, {algorithm, ranks > 3}))) {
        for (int round = 0; round < phase.rounds; ++round) {
          const std::vector<unsigned> before = heard_of;
          for (int seat = 0; seat < ranks; ++seat) {
            Step step;
            phase.describe(seat, round, step);
            for (const Transfer& receive : step.receives)
              heard_of[at(seat)] |= before[at(receive.peer)];
          }
        }
      }
      EXPECT_EQ(heard_of, std::vector(at(ranks), (1U << ranks) - 1)) << twin::describe({algorithm});
    }
  }
}

TEST(Seating, PutsTheRootFirstAndEachNodeTogether) {
  const Seating seating({7, 9, 7, 9, 4}, 3);
  std::vector<int> ranks(5);
  for (int seat = 0; seat < 5; ++seat)
    ranks[at(seating.seat_of(seating.rank_at(seat)))] = seating.rank_at(seat);
  EXPECT_EQ(ranks, (std::vector{3, 1, 4, 0, 2}));
  EXPECT_EQ(seating.nodes(), 3);
  EXPECT_EQ(seating.leader_of(2), 3);
}

TEST(LibraryRules, NameOnlyAlgorithmsThatExistAndFollowTheLibrary) {
  for (const char* library : {"", "Open MPI v5.0.7", "MPICH Version: 4.0.2"}) {
    for (const auto& [collective, rules] : twin::default_rules(library)) {
      for (const twin::Rule& rule : rules)
        EXPECT_EQ(std::ranges::count(algorithms_of(collective), rule.choice.algorithm), 1);
    }
  }
  const auto broadcast_of = [](const char* library) {
    return describe(choose(twin::default_rules(library), Collective::broadcast, {8, 4 * MiB}));
  };
  EXPECT_EQ(broadcast_of("Open MPI v4.1.4"), "linear");
  EXPECT_EQ(broadcast_of("Intel(R) MPI Library 2021"), "scatter_ring through node leaders");
  EXPECT_EQ(broadcast_of(""), "binomial");
}

}  // namespace
}  // namespace mpitwin::plan::collectives
