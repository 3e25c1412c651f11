#include "mpitwin/patterns/multicast.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "support/files.hpp"

namespace mpitwin::patterns {
namespace {

/// A multicast that every rank can derive from the same seed.
struct SeededMulticast {
  int root = 0;
  MulticastOptions options;
  std::vector<std::byte> content;

  bool includes(int rank) const {
    return rank == root || std::ranges::count(*options.members, rank) > 0;
  }
};

class Multicast : public testing::Test {
 protected:
  static std::vector<std::byte> noise(Bytes bytes, std::uint64_t seed) {
    std::vector<std::byte> content(bytes);
    Random random(seed);
    for (std::byte& byte : content) byte = static_cast<std::byte>(random.next());
    return content;
  }

  /// Roots take turns, so that each has `each` of them.
  std::vector<SeededMulticast> mixture(int each) const {
    const std::vector<Bytes> sizes{0, 1, 2047, 2048, 2049, 10'007, 70'001};
    std::vector<SeededMulticast> all(at(each * ranks));
    Random random(5);
    for (int i = 0; i < count_of(all); ++i) {
      auto& [root, options, content] = all[at(i)];
      root = i % ranks;
      options = {.members = std::vector<int>{},
                 .algorithm = static_cast<MulticastAlgorithm>(random.below(7)),
                 .chunk = random.below(3) == 0 ? 1500U : 0U};
      for (int member = 0; member < ranks; ++member) {
        if (random.below(4) > 0) options.members->push_back(member);
      }
      content = noise(sizes[random.below(sizes.size())], random.next());
    }
    return all;
  }

  const int rank = comm::rank_in(MPI_COMM_WORLD);
  const int ranks = comm::size_of(MPI_COMM_WORLD);
  Multicaster caster{MPI_COMM_WORLD};
};

TEST_F(Multicast, EveryAlgorithmDeliversFromEveryRoot) {
  for (int algorithm = 0; algorithm < 7; ++algorithm) {
    for (int root = 0; root < ranks; ++root) {
      const auto content = noise(at(9001 * (1 + root)), at(algorithm));
      auto buffer = rank == root ? content : std::vector<std::byte>(content.size());
      caster.multicast(buffer, root, {.algorithm = static_cast<MulticastAlgorithm>(algorithm)});
      EXPECT_TRUE(buffer == content) << "algorithm " << algorithm << ", root " << root;
    }
  }
}

TEST_F(Multicast, ManyAreInFlightWhileEachRankStartsAndWaitsInAnOrderOfItsOwn) {
  const std::vector<SeededMulticast> all = mixture(40);  // more than a root has tags
  Random random(at(rank));
  std::vector<int> turns(all.size());
  for (int i = 0; i < count_of(turns); ++i) turns[at(i)] = i % ranks;
  random.shuffle(turns);

  std::vector<std::vector<std::byte>> buffers(all.size());
  std::vector<MulticastRequest> requests;
  std::vector<int> started(at(ranks));
  for (const int root : turns) {
    const std::size_t i = at(started[at(root)]++ * ranks + root);
    if (!all[i].includes(rank)) continue;
    buffers[i] = rank == root ? all[i].content : std::vector<std::byte>(all[i].content.size());
    requests.push_back(caster.start(buffers[i], root, all[i].options));
    if (random.below(20) == 0) comm::pause(random.uniform() * 1e-3);
    if (random.below(20) == 0) requests[random.below(requests.size())].test();
  }
  random.shuffle(requests);
  for (MulticastRequest& request : requests) request.wait();
  for (std::size_t i = 0; i < all.size(); ++i) {
    EXPECT_TRUE(!all[i].includes(rank) || buffers[i] == all[i].content) << "multicast " << i;
  }
}

TEST_F(Multicast, UnexpectedMessagesArriveWholeAndInTheOrderOfTheirSource) {
  const std::vector<SeededMulticast> all = mixture(24);
  Random random(at(rank));
  std::map<int, std::vector<const SeededMulticast*>> expected;
  std::vector<MulticastRequest> requests;
  int missing = 0;
  for (const SeededMulticast& next : all) {
    if (next.root == rank) {
      requests.push_back(caster.start_send(next.content, next.options));
      if (random.below(8) == 0) comm::pause(random.uniform() * 1e-3);
    } else if (next.includes(rank)) {
      expected[next.root].push_back(&next);
      ++missing;
    }
  }
  std::map<int, std::size_t> seen;
  for (; missing > 0; --missing) {
    const MulticastMessage message = caster.receive();
    EXPECT_EQ(message.number, seen[message.source]++);
    EXPECT_TRUE(message.bytes == expected[message.source].at(message.number)->content);
  }
  EXPECT_FALSE(caster.try_receive());
}

TEST_F(Multicast, AllRanksCanBlockInSendAtOnceAndThenPickTheirSources) {
  caster.send(noise(at(100'000 + rank), at(rank)));
  for (int source = ranks - 1; source >= 0; --source) {
    if (source == rank) continue;
    EXPECT_TRUE(caster.receive(source).bytes == noise(at(100'000 + source), at(source)));
  }
}

TEST_F(Multicast, PollingAloneCompletesBothKinds) {
  const auto content = noise(20'000, 3);
  auto buffer = rank == 0 ? content : std::vector<std::byte>(content.size());
  MulticastRequest request = caster.start(buffer, 0, {.algorithm = MulticastAlgorithm::ring});
  while (!request.test()) comm::pause(1e-4);
  EXPECT_TRUE(buffer == content);

  if (rank == 0) return caster.send(content);
  std::optional<MulticastMessage> message;
  while (!(message = caster.try_receive(0))) comm::pause(1e-4);
  EXPECT_TRUE(message->bytes == content);
}

TEST_F(Multicast, NeitherNeedsNonMembersNorMeetsTheApplicationsMessages) {
  if (ranks < 3) GTEST_SKIP() << "needs a rank that is no member";
  int word = 0;
  MPI_Request wildcard = MPI_REQUEST_NULL;
  if (rank > 0)
    MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &wildcard);
  if (rank == 0 || rank == 2) {
    auto buffer = noise(5000, at(rank));
    caster.multicast(buffer, 2, {.members = std::vector{0}});
    EXPECT_TRUE(buffer == noise(5000, 2));
  }
  for (int other = 1; other < ranks && rank == 0; ++other) {
    MPI_Send(&other, 1, MPI_INT, other, 1, MPI_COMM_WORLD);
  }
  MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
  EXPECT_EQ(word, rank);
}

TEST_F(Multicast, ABufferLargerThanTheRootsIsAnError) {
  std::vector<std::byte> buffer(rank == 0 ? 10 : 11);
  const MulticastOptions direct{.algorithm = MulticastAlgorithm::direct};
  if (rank == 0) return caster.multicast(buffer, 0, direct);
  EXPECT_THROW(caster.multicast(buffer, 0, direct), RunError);
}

TEST_F(Multicast, RefusesBadRanksAndAMissingPlatformOnEveryRank) {
  EXPECT_THROW(caster.multicast({}, ranks), std::invalid_argument);
  EXPECT_THROW(caster.send({}, {.members = std::vector{-2}}), std::invalid_argument);
  EXPECT_THROW(caster.receive(rank), std::invalid_argument);
  EXPECT_TRUE(test::contains(test::refusal([] { Multicaster(MPI_COMM_WORLD, "absent.xml"); }),
                             "absent.xml"));
}

TEST_F(Multicast, ExplainsItselfByThePlatformItWasGiven) {
  if (ranks < 2) GTEST_SKIP() << "needs a destination";
  const test::Scratch scratch;
  const std::string hosts = comm::capabilities().simulated ? "host[0-7]" : comm::host_name();
  Multicaster informed(MPI_COMM_WORLD,
                       scratch.write("topology.conf", "SwitchName=s Nodes=" + hosts));
  EXPECT_TRUE(test::contains(informed.explain(MiB, 0).reason, "the platform's hierarchy"));
  EXPECT_TRUE(test::contains(caster.explain(MiB, 0).reason, "by default figures"));
}

}  // namespace
}  // namespace mpitwin::patterns
