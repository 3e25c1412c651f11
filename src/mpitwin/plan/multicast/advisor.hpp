#pragma once

#include <vector>

#include "mpitwin/plan/multicast/cost.hpp"

namespace mpitwin::plan {

/// Settles what a tuning leaves open, for one group on one network. Every rank that builds one
/// from the same values reaches the same decisions.
class MulticastAdvisor {
 public:
  MulticastAdvisor(MulticastGroup group, MulticastNetwork network);

  const MulticastGroup& group() const { return group_; }

  /// Both throw std::invalid_argument for a negative fan-out or too many chunks.
  MulticastShape choose(Bytes bytes, const MulticastTuning& tuning) const;
  MulticastAdvice advise(Bytes bytes, const MulticastTuning& tuning) const;

 private:
  struct Candidate {
    MulticastShape shape;
    PipelineCost cost;
    double seconds = 0;
  };

  Candidate candidate(MulticastAlgorithm algorithm, int fan_out) const;
  /// Gives each candidate its best number of chunks, and sorts them by time.
  std::vector<Candidate> rank(std::vector<Candidate> candidates, Bytes bytes, Bytes chunk) const;
  std::vector<Candidate> contenders(Bytes bytes, const MulticastTuning& tuning) const;
  std::vector<int> chunk_counts(Bytes bytes, Bytes chunk) const;
  MulticastShape forced(Bytes bytes, const MulticastTuning& tuning) const;

  MulticastGroup group_;
  MulticastNetwork network_;
  int farthest_;
  std::vector<Candidate> candidates_;
};

}  // namespace mpitwin::plan
