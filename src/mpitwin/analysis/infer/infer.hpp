#pragma once

#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

/// A cluster's hierarchy from the times between its hosts.
namespace mpitwin::infer {

/// A positive one-way time for each two different hosts, the same both ways.
class PairTimes {
 public:
  static constexpr int most_hosts = 4096;

  /// All times start as 0. Throws InputError past `most_hosts`.
  explicit PairTimes(std::vector<std::string> hosts);

  const std::vector<std::string>& hosts() const { return hosts_; }
  int size() const { return count_of(hosts_); }
  double operator()(int a, int b) const { return times_[at(a) * hosts_.size() + at(b)]; }
  void set(int a, int b, double seconds);

 private:
  std::vector<std::string> hosts_;
  std::vector<double> times_;
};

/// Levels whose times differ by less are never told apart.
inline constexpr double least_level_gap = 0.08;

struct Inference {
  /// Its hosts are those of the times, in their order, and its latencies add up to the fitted
  /// times. A single switch means that no levels can be told apart.
  topology::Topology tree;
  /// The relative scatter of the times about the fit.
  double scatter = 0;
  /// The hosts lie at unequal distances from the root. Times cannot tell where such a tree's root
  /// is, so it was put at the centre.
  bool is_root_guessed = false;
};

/// Needs at least two hosts.
Inference infer_hierarchy(const PairTimes& times);

struct Disagreements {
  /// The measurements cannot come from this topology.
  std::vector<std::string> contradictions;
  /// Switches that the measurements neither show nor rule out.
  std::vector<std::string> unseen;
};

/// Throws InputError if `claimed` lacks one of the hosts.
Disagreements disagreements(const PairTimes& times, const Inference& inferred,
                            const topology::Topology& claimed);

}  // namespace mpitwin::infer
