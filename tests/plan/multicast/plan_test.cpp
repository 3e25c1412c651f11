#include "mpitwin/plan/multicast/plan.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <stdexcept>

#include "mpitwin/base/random.hpp"
#include "mpitwin/plan/multicast/advisor.hpp"
#include "mpitwin/plan/multicast/announcement.hpp"
#include "mpitwin/plan/multicast/circulant.hpp"
#include "plan/multicast/networks.hpp"

namespace mpitwin::plan {
namespace {

using enum MulticastAlgorithm;
using test::multicast_network;

/// Plays all schedules under the harshest rules that MPI allows: nothing is buffered, one request
/// of each kind is posted at a time, and ranks move in a random order. A receive gets the bytes
/// that the matching send names, so a mismatch shows as bytes in the wrong place.
class Rehearsal {
 public:
  Rehearsal(const MulticastPlan& plan, int ranks) : actors_(at(ranks)) {
    for (int rank = 0; rank < ranks; ++rank) actors_[at(rank)].schedule = plan.schedule_of(rank);
  }

  /// What went wrong, or nothing.
  std::string play(const MulticastGroup& group, Bytes bytes, Random& random) {
    std::vector<int> order = group.ranks();
    random.shuffle(order);
    for (bool moved = true; moved && fault_.empty();) {
      moved = false;
      for (const int rank : order) moved = try_send(rank, rank == group.root()) || moved;
    }
    for (int rank = 0; rank < count_of(actors_) && fault_.empty(); ++rank) {
      const Actor& actor = actors_[at(rank)];
      if (actor.sent < actor.schedule.sends.size()) fault_ = "a send is never received";
      if (actor.held.size() < actor.schedule.receives.size()) fault_ = "a receive is never sent";
      if (group.place_of(rank).value_or(0) > 0) {
        require_each_byte_once(actor, bytes);
      } else if (!actor.held.empty()) {
        fault_ = "a rank that is no destination receives";
      }
    }
    return fault_;
  }

 private:
  using Range = std::pair<Bytes, Bytes>;
  struct Actor {
    MulticastSchedule schedule;
    std::size_t sent = 0;
    std::vector<Range> held;
  };

  static Range range_of(const Actor& actor, int chunk) {
    return {actor.schedule.offset_of(chunk), actor.schedule.length_of(chunk)};
  }

  bool try_send(int rank, bool is_root) {
    Actor& from = actors_[at(rank)];
    if (from.sent == from.schedule.sends.size()) return false;
    const auto send = from.schedule.sends[from.sent];
    Actor& to = actors_[at(from.schedule.targets[at(send.target)])];
    if (at(send.after) > from.held.size() || to.held.size() == to.schedule.receives.size()) {
      return false;
    }
    const auto receive = to.schedule.receives[to.held.size()];
    if (to.schedule.sources[at(receive.source)] != rank) return false;
    const Range range = range_of(from, send.chunk);
    if (range != range_of(to, receive.chunk)) fault_ = "a chunk lands in another's place";
    if (!is_root && (send.after == 0 || from.held[at(send.after - 1)] != range)) {
      fault_ = "a chunk is passed on before it has arrived";
    }
    to.held.push_back(range);
    ++from.sent;
    return true;
  }

  void require_each_byte_once(const Actor& actor, Bytes bytes) {
    std::vector<Range> held = actor.held;
    std::sort(held.begin(), held.end());
    Bytes end = 0;
    for (const auto& [offset, length] : held) {
      if (offset != end) fault_ = "bytes are missing or doubled";
      end += length;
    }
    if (held.empty() || end != bytes) fault_ = "the message is incomplete";
  }

  std::vector<Actor> actors_;
  std::string fault_;
};

std::vector<int> random_members(int ranks, Random& random) {
  const double share = random.uniform();
  std::vector<int> members;
  for (int rank = 0; rank < ranks; ++rank) {
    if (random.uniform() < share) members.push_back(rank);
  }
  random.shuffle(members);
  return members;
}

MulticastNetwork random_placement(const topology::Topology& platform, int ranks, Random& random) {
  std::vector<int> hosts(at(ranks));
  for (int& host : hosts) host = static_cast<int>(random.below(platform.hosts().size()));
  return multicast_network(platform, hosts, {});
}

constexpr MulticastAlgorithm every_multicast_algorithm[]{
    direct, ring, tree, pipelined_tree, topology_aware, circulant, automatic};

TEST(MulticastPlan, EachMemberGetsEachByteOnceFromEveryRootOfUpTo64Ranks) {
  const std::vector<Bytes> sizes{0, 1, 2047, 2048, 2049, 4097, 10'007, 70'001};
  const topology::Topology platform = topology::racks(4, 8);
  Random random(1);
  for (int ranks = 1; ranks <= 64; ++ranks) {
    const MulticastNetwork network = random_placement(platform, ranks, random);
    for (int root = 0; root < ranks; ++root) {
      const MulticastGroup group = root % 8 == 0
                                       ? MulticastGroup(ranks, root)
                                       : MulticastGroup(ranks, root, random_members(ranks, random));
      const MulticastAdvisor advisor(group, network);
      std::size_t turn = at(ranks + root);
      for (const MulticastAlgorithm algorithm : every_multicast_algorithm) {
        const Bytes bytes = sizes[turn++ % sizes.size()];
        const MulticastPlan plan(group, bytes, advisor.choose(bytes, {algorithm}), network);
        ASSERT_EQ(Rehearsal(plan, ranks).play(group, bytes, random), "")
            << describe(plan.shape()) << ", " << bytes << " bytes, root " << root << " of "
            << ranks;
      }
    }
  }
}

TEST(MulticastPlan, AnyChunkSizeAndFanOutDeliversEachByteOnce) {
  const topology::Topology platform = topology::racks(3, 5);
  EXPECT_TRUE(rc::check([&](std::uint64_t seed) {
    Random random(seed);
    const int ranks = 1 + static_cast<int>(random.below(64));
    const MulticastNetwork network = random_placement(platform, ranks, random);
    const MulticastGroup group(ranks, static_cast<int>(random.below(at(ranks))),
                               random_members(ranks, random));
    const MulticastAdvisor advisor(group, network);
    const Bytes bytes = random.below(Bytes{2} << random.below(35));
    const Bytes chunk = 1 + bytes / (1 + random.below(90));
    for (const MulticastAlgorithm algorithm : every_multicast_algorithm) {
      const MulticastShape shape =
          advisor.choose(bytes, {algorithm, chunk, static_cast<int>(random.below(6))});
      const MulticastPlan plan(group, bytes, shape, network);
      RC_ASSERT(Rehearsal(plan, ranks).play(group, bytes, random).empty());
      if (group.size() > 1) RC_ASSERT(plan.schedule_of(0).length_of(0) <= std::min(chunk, GiB));
    }
  }));
}

TEST(MulticastPlan, RingChunksEnterEvenlyAndTheRootSendsEachByteOnce) {
  const MulticastPlan plan({11, 0}, 8192, {ring, 4}, multicast_network(topology::flat(11)));
  const MulticastSchedule root = plan.schedule_of(0);
  EXPECT_EQ(root.sends.size(), 4U);
  EXPECT_EQ(root.targets, (std::vector{1, 3, 6, 8}));  // destinations 0, 2, 5 and 7 of 10
  EXPECT_EQ(plan.schedule_of(10).targets, std::vector{1});
}

TEST(MulticastPlan, TreeGroupsAreBalancedWhereChunksDoNotDivideDestinations) {
  const MulticastPlan plan({11, 0}, 8192, {tree, 4, 2}, multicast_network(topology::flat(11)));
  EXPECT_EQ(plan.schedule_of(0).targets, (std::vector{1, 4, 6, 9}));  // groups of 3, 2, 3 and 2
  EXPECT_EQ(plan.schedule_of(1).targets, (std::vector{4, 2, 3}));
  EXPECT_EQ(plan.schedule_of(5).sources, std::vector{4});
}

TEST(MulticastPlan, CirculantTakesTheFewestPossibleRounds) {
  std::vector<int> counts{127, 128, 129, 1000, 1025};
  for (int members = 2; members <= 70; ++members) counts.push_back(members);
  for (const int members : counts) {
    for (const int chunks : {1, 2, 7, 13}) {
      const Circulant circulant(members);
      const std::size_t rounds = at(chunks - 1) + std::bit_width(at(members - 1));
      for (int member = 1; member < members; ++member) {
        const std::vector<int> received = circulant.received_by(member, chunks);
        const std::vector<int> sent = circulant.sent_by(member, chunks);
        ASSERT_EQ(received.size(), rounds);
        std::vector<bool> held(at(chunks));
        for (std::size_t round = 0; round < rounds; ++round) {
          ASSERT_TRUE(sent[round] < 0 || held[at(sent[round])]) << member << " of " << members;
          if (received[round] >= 0) held[at(received[round])] = true;
        }
        ASSERT_EQ(held, std::vector(at(chunks), true)) << member << " of " << members;
      }
    }
  }
}

TEST(MulticastPlan, TopologyAwareCrossesEachUplinkOnceEachWayAndEntersEachHostOnce) {
  topology::Topology platform;
  Random shape(7);
  platform.add_switch({.name = "s0"});
  const auto cable = [&platform] {
    return platform.add_link({"l" + std::to_string(platform.links().size()), 1e9, 1e-6});
  };
  for (int i = 1; i < 9; ++i) {
    platform.add_switch({"s" + std::to_string(i), static_cast<int>(shape.below(at(i))), {cable()}});
  }
  for (int i = 0; i < 30; ++i) {
    platform.add_host({"h" + std::to_string(i), static_cast<int>(shape.below(9)), {cable()}});
  }
  EXPECT_TRUE(rc::check([&](std::uint64_t seed) {
    Random random(seed);
    std::vector<int> hosts(64);
    for (int& host : hosts) host = static_cast<int>(random.below(30));
    const MulticastGroup group(64, static_cast<int>(random.below(64)), random_members(64, random));
    const int fan_out = 1 + static_cast<int>(random.below(3));
    std::map<topology::Hop, int> crossings;
    for (const auto [from, to] :
         spanning_tree({topology_aware, 1, fan_out}, group, multicast_network(platform, hosts))) {
      const int a = hosts[at(group.rank_at(from))];
      const int b = hosts[at(group.rank_at(to))];
      if (a == b) continue;
      for (const topology::Hop hop : platform.route(a, b)) ++crossings[hop];
    }
    for (const auto& [hop, count] : crossings) {
      const bool leaves_a_host = hop.link >= 8 && !hop.down;
      RC_ASSERT(count <= (leaves_a_host ? fan_out : 1));
    }
  }));
}

TEST(MulticastGroup, RefusesRanksOutsideTheCommunicator) {
  EXPECT_THROW(MulticastGroup(4, 4), std::invalid_argument);
  EXPECT_THROW(MulticastGroup(4, 0, std::vector{1, -1}), std::invalid_argument);
  EXPECT_EQ(MulticastGroup(9, 5, std::vector{7, 1, 7, 3}).ranks(), (std::vector{5, 7, 1, 3}));
}

TEST(MulticastAnnouncement, ReadsBackAndReachesEveryDestinationOnce) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    Random random(seed);
    const MulticastGroup group(64, static_cast<int>(random.below(64)), random_members(64, random));
    MulticastAnnouncement sent{group, random.next(), {tree, 5, 3}};
    for (int place = 0; place < group.size(); ++place) sent.numbers.push_back(random.below(2));
    RC_ASSERT(sent.encode().size() <= MulticastAnnouncement::most_words(64));
    const auto heard = MulticastAnnouncement::decode(sent.encode(), 64);
    RC_ASSERT(heard.group.ranks() == group.ranks() && heard.numbers == sent.numbers);
    RC_ASSERT(heard.bytes == sent.bytes && heard.shape == sent.shape);

    std::multiset<int> told{group.root()};
    for (const int rank : group.ranks()) {
      for (const int next : heard.told_by(rank)) told.insert(next);
    }
    RC_ASSERT(told == std::multiset(group.ranks().begin(), group.ranks().end()));
  }));
}

}  // namespace
}  // namespace mpitwin::plan
