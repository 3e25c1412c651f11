#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace mpitwin::plan {

/// Two ranks, or two hosts, that exchange messages.
struct Meeting {
  int first = 0;
  int second = 0;

  auto operator<=>(const Meeting&) const = default;
};

/// Rounds of disjoint pairs in which no pair meets twice. All of them, N - 1 or for odd N just N,
/// let every pair meet. Partners are computed, not stored, so memory is linear in N.
class PairRounds {
 public:
  /// `order` is a permutation of the ranks. The first two rounds pair each rank with its neighbours
  /// in it: if it follows the topology, they alone reach every host and cross every uplink.
  explicit PairRounds(const std::vector<int>& order);

  /// Keeps the first two rounds and a random choice of the others, `rounds` in all.
  void sample(int rounds, std::uint64_t seed);

  int count() const { return static_cast<int>(sums_.size()); }
  /// Nothing for the one rank that sits a round out when N is odd.
  std::optional<int> partner(int round, int rank) const;
  /// In ascending order, the lower rank first.
  std::vector<Meeting> meetings(int round) const;

 private:
  // Ranks sit on an odd number of seats in a circle, and meet when their seats add up to the
  // round's sum. The one seat that is thereby its own partner meets the centre, if N is even.
  int circle_;
  std::vector<int> seat_of_rank_;
  std::vector<int> rank_in_seat_;
  std::vector<int> sums_;
};

}  // namespace mpitwin::plan
