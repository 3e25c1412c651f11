#include "mpitwin/twin/library_algorithms.hpp"

#include <gtest/gtest.h>

#include "mpitwin/topology/generate.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::twin {
namespace {

std::string broadcast_called(std::string_view library, std::string_view word) {
  const auto named = algorithm_named(library, Collective::broadcast, word);
  return named ? word_for(named->choice) + (named->offer != nullptr ? "" : ", not offered")
               : "none";
}

TEST(AlgorithmNames, MeanWhatTheLibraryMeansByThem) {
  EXPECT_EQ(broadcast_called("Open MPI v5.0.7", "binomial"), "binomial_at_once");
  EXPECT_EQ(broadcast_called("MPICH Version: 4.0.2", "binomial"), "binomial");
  EXPECT_EQ(broadcast_called("", "binomial_ompi"), "binomial_at_once, not offered");
  EXPECT_EQ(broadcast_called("Open MPI", "Pipeline_8kib"), "chain_8KiB");
  EXPECT_EQ(broadcast_called("MPICH", "chain_x2_1000B"), "chain_x2_1000B, not offered");
  for (const char* word :
       {"", "_", "ring", "linear_8KiB", "binary_x2", "chain_0B", "chain_x33", "chain_99999MiB"})
    EXPECT_EQ(broadcast_called("Open MPI", word), "none") << word;
}

TEST(AlgorithmNames, OursReachEveryOffer) {
  for (const std::string_view family : {open_mpi, mpich}) {
    for (const Offer& offer : offers_of(family)) {
      const Choice choice{offer.algorithm, false, offer.has(Offer::takes_segment) ? MiB : 0,
                          offer.has(Offer::takes_fanout) ? 4 : 1};
      const NamedAlgorithm named =
          algorithm_named(family, offer.collective, word_for(choice)).value_or(NamedAlgorithm{});
      EXPECT_EQ(named.choice, choice) << offer.name();
      EXPECT_NE(named.offer, nullptr) << offer.name();
    }
  }
}

TEST(Decisions, FollowTheSitesRulesAndBorrowCorrectionsFromMeasuredAlgorithms) {
  Twin twin{
      .library = "Open MPI",
      .departures = {{Collective::broadcast, 8, KiB, MiB, {Algorithm::chain, false, KiB, 2}}}};
  twin.algorithms[{Collective::broadcast, Algorithm::binary}] = {
      .most_nodes = 8, .most_ranks_per_node = 1, .rows = {{.correction = {1, 4}}}};
  twin.algorithms[{Collective::broadcast, Algorithm::linear}] = {
      .most_nodes = 8, .most_ranks_per_node = 1, .rows = {{}}};
  topology::Topology platform = topology::flat(8);
  write_twin(twin, platform);
  const Twin read = read_terms(platform);
  EXPECT_EQ(read.algorithms, twin.algorithms);

  const Decision ruled = decide(read, Collective::broadcast, {8, MiB});
  EXPECT_EQ(word_for(ruled.choice), "chain_x2_1KiB");
  EXPECT_DOUBLE_EQ(ruled.correction.between, 2);
  EXPECT_EQ(word_for(decide(read, Collective::broadcast, {8, MiB + 1}).choice), "linear");
  EXPECT_EQ(word_for(decide(read, Collective::broadcast, {9, MiB}).choice), "linear");
  EXPECT_EQ(
      decide(read, Collective::broadcast, {8, MiB}, Choice{Algorithm::binary}).correction.between,
      4);
}

}  // namespace
}  // namespace mpitwin::twin
