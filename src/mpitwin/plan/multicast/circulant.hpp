#pragma once

#include <vector>

namespace mpitwin::plan {

/// Träff's broadcast on a circulant graph: `n` chunks reach any number of members `p` in the least
/// possible n - 1 + ceil(log2 p) rounds, each member sending and receiving once a round at most.
/// Rounds come in phases of q = ceil(log2 p). In round k of a phase, member i sends to member
/// i + skip(k). Member 0 is the root.
class Circulant {
 public:
  explicit Circulant(int members);

  int rounds_per_phase() const { return static_cast<int>(skips_.size()) - 1; }
  int skip(int round) const;
  /// A lone chunk has reached the members below this after `round`.
  int reached_after(int round) const;

  /// For each of the broadcast's rounds, the chunk that `member` receives, or -1.
  std::vector<int> received_by(int member, int chunks) const;
  /// Likewise for what it sends.
  std::vector<int> sent_by(int member, int chunks) const;
  /// The round of its phase that the broadcast's first round is.
  int first_round(int chunks) const;

 private:
  std::vector<int> phase_of(int member) const;
  std::vector<int> repeat(const std::vector<int>& phase, int chunks) const;

  /// From 1 up to the member count, each the next one's half, rounded up.
  std::vector<int> skips_;
};

}  // namespace mpitwin::plan
