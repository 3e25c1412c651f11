#include "mpitwin/plan/pairs/rounds.hpp"

#include <algorithm>
#include <numeric>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/random.hpp"

namespace mpitwin::plan {

PairRounds::PairRounds(const std::vector<int>& order)
    : circle_(count_of(order) - 1 + count_of(order) % 2),
      seat_of_rank_(order.size()),
      rank_in_seat_(order.size()),
      sums_(order.size() < 2 ? 0 : at(circle_)) {
  // The sums 0 and 1 chain the seats centre, 0, 1, -1, 2, -2 and so on.
  const int centres = count_of(order) - circle_;
  for (int position = 0; position < count_of(order); ++position) {
    const int step = position - centres;
    int seat = circle_;
    if (step >= 0) seat = step % 2 == 1 ? (step + 1) / 2 : (circle_ - step / 2) % circle_;
    seat_of_rank_[at(order[at(position)])] = seat;
    rank_in_seat_[at(seat)] = order[at(position)];
  }
  std::iota(sums_.begin(), sums_.end(), 0);
}

void PairRounds::sample(int rounds, std::uint64_t seed) {
  constexpr int neighbour_rounds = 2;
  if (count() <= std::max(rounds, neighbour_rounds)) return;
  std::vector<int> others(sums_.begin() + neighbour_rounds, sums_.end());
  Random(seed).shuffle(others);
  std::ranges::copy(others, sums_.begin() + neighbour_rounds);
  sums_.resize(at(std::max(rounds, neighbour_rounds)));
}

std::optional<int> PairRounds::partner(int round, int rank) const {
  const int sum = sums_[at(round)];
  const int seat = seat_of_rank_[at(rank)];
  if (seat == circle_) return rank_in_seat_[at((sum + sum % 2 * circle_) / 2)];
  const int other = (sum + circle_ - seat) % circle_;
  if (other != seat) return rank_in_seat_[at(other)];
  if (circle_ < count_of(rank_in_seat_)) return rank_in_seat_.back();
  return std::nullopt;
}

std::vector<Meeting> PairRounds::meetings(int round) const {
  std::vector<Meeting> all;
  for (int rank = 0; rank < count_of(seat_of_rank_); ++rank) {
    if (const auto other = partner(round, rank); other > rank) all.push_back({rank, *other});
  }
  return all;
}

}  // namespace mpitwin::plan
