#pragma once

#include <map>
#include <vector>

#include "mpitwin/analysis/diagnose/slowness/cause_ledger.hpp"

namespace mpitwin::diagnose {

/// Each link's share of the time of the shortest message, apart from the ledger's charges.
/// Latencies add up along a route, so the sightings can be shared out among the links, by median
/// polish.
class LatencyShares {
 public:
  explicit LatencyShares(const Ledger& ledger);

  /// Of the link above a host or switch.
  double of(int element) const { return shares_[at(element)]; }
  /// Whether the pairs of every level show at least half of a delay that is in this link's share.
  bool bear_out(int element, double delay) const;

 private:
  /// The sightings that cross one link and turn at one switch, by the branch of their far end.
  using Turn = std::map<int, std::vector<std::size_t>>;

  void share_evenly_among_siblings(const Fabric& fabric);
  void polish(int element);
  void add_to_share(int element, double seconds);
  double residual_of(const Turn& turn) const;

  std::vector<double> shares_;
  /// For each link, by the switch.
  std::vector<std::map<int, Turn>> turns_;
  /// For each sighting, the time that the shares leave over.
  std::vector<double> residuals_;
};

}  // namespace mpitwin::diagnose
