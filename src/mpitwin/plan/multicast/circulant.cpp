#include "mpitwin/plan/multicast/circulant.hpp"

#include <algorithm>
#include <bitset>
#include <limits>

#include "mpitwin/base/index.hpp"

namespace mpitwin::plan {
namespace {

/// In each phase the root sends q new chunks, chunk k along skip k, and each flows on along larger
/// skips. So the one that reaches a member within the phase is the least skip in its greedy sum.
int own_chunk(const std::vector<int>& skips, int member) {
  for (int k = count_of(skips) - 2;; --k) {
    if (member == skips[at(k)]) return k;
    if (member > skips[at(k)]) member -= skips[at(k)];
  }
}

/// Finds the other q - 1 chunks for one member. For round k it looks between skip(k + 1) and
/// skip(k) places back for the highest chunk that the member lacks, walking the sums of skips
/// depth first. Places count from the root one lap earlier, so that none is negative.
class MissingChunks {
 public:
  MissingChunks(const std::vector<int>& skips, int member)
      : skips_(skips), place_(skips.back() + member), limit_(2 * skips.back()) {
    taken_.set(at(own_chunk(skips, member)));
    search(0);
  }

  /// By round. The value q stands where the member's own chunk arrives.
  const std::vector<int>& found() const { return found_; }

 private:
  int round() const { return count_of(found_); }
  bool in_reach(int place, int round) const {
    return round < count_of(skips_) && place <= place_ - skips_[at(round)];
  }

  void search(int from) {
    for (int k = count_of(skips_) - 1; k >= 0 && in_reach(from, round() + 1); --k) {
      const int to = from + skips_[at(k)];
      if (taken_[at(k)] || to >= limit_ || !in_reach(to, round())) continue;
      search(to);
      if (!in_reach(from, round() + 1)) return;
      limit_ = to;
      taken_.set(at(k));
      found_.push_back(k);
    }
  }

  const std::vector<int>& skips_;
  int place_;
  int limit_;
  std::bitset<32> taken_;
  std::vector<int> found_;
};

constexpr int never_sent = std::numeric_limits<int>::min();

}  // namespace

Circulant::Circulant(int members) : skips_{members} {
  while (skips_.back() > 1) skips_.push_back((skips_.back() + 1) / 2);
  std::ranges::reverse(skips_);
}

int Circulant::skip(int round) const { return skips_[at(round % rounds_per_phase())]; }

int Circulant::reached_after(int round) const { return skips_[at(round + 1)]; }

/// Starting late makes the last chunk open a phase, in which it then doubles every round.
int Circulant::first_round(int chunks) const {
  const int q = rounds_per_phase();
  return (q - (chunks - 1) % q) % q;
}

/// What arrives in each round of a phase, counted from the phase's first new chunk.
std::vector<int> Circulant::phase_of(int member) const {
  const int q = rounds_per_phase();
  std::vector<int> phase(at(q), never_sent);
  if (member == 0) return phase;
  std::ranges::transform(MissingChunks(skips_, member).found(), phase.begin(),
                         [&](int k) { return k == q ? own_chunk(skips_, member) : k - q; });
  return phase;
}

std::vector<int> Circulant::repeat(const std::vector<int>& phase, int chunks) const {
  const int q = rounds_per_phase();
  const int first = first_round(chunks);
  std::vector<int> rounds;
  rounds.reserve(at(chunks - 1 + q));
  for (int round = first; round < first + chunks - 1 + q; ++round) {
    const int offset = phase[at(round % q)];
    rounds.push_back(
        offset == never_sent ? -1 : std::clamp(round / q * q + offset - first, -1, chunks - 1));
  }
  return rounds;
}

std::vector<int> Circulant::received_by(int member, int chunks) const {
  return repeat(phase_of(member), chunks);
}

std::vector<int> Circulant::sent_by(int member, int chunks) const {
  std::vector<int> phase(at(rounds_per_phase()));
  for (int k = 0; k < rounds_per_phase(); ++k) {
    phase[at(k)] = phase_of((member + skip(k)) % skips_.back())[at(k)];
  }
  return repeat(phase, chunks);
}

}  // namespace mpitwin::plan
