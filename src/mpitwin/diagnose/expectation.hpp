#pragma once

#include <array>
#include <map>
#include <vector>

#include "mpitwin/diagnose/diagnose.hpp"
#include "mpitwin/diagnose/sightings.hpp"

namespace mpitwin::diagnose {

/// What a sound pair takes. Pairs whose routes are alike, link for link, are peers, and the sound
/// ones among them set the time for all. Where even those are slow, the topology's ratings do.
class Expectation {
 public:
  /// `fabric` must outlive this.
  Expectation(const Fabric& fabric, const std::vector<Bytes>& sizes,
              const std::vector<Sighting>& sightings, const Options& options);

  /// One time a size; NaN where no such route was sighted.
  const std::vector<double>& times(Meeting hosts) const;
  /// The least ratio to those that counts as slow at this size, given the noise.
  double threshold(std::size_t size) const { return thresholds_[size]; }
  /// The measured time of a byte over the rated one, between neighbours; NaN if unknown.
  double byte_time_scale() const { return byte_time_scale_; }

 private:
  /// The climbs from both ends to the common switch, and the route's length if that may vary.
  using RouteKind = std::array<int, 3>;
  struct Peers {
    Rating rating;
    std::vector<const Sighting*> sightings;
    std::vector<double> times;
  };

  RouteKind kind_of(Meeting hosts) const;
  double noise(std::size_t size) const;
  double sound_time(const Peers& peers, std::size_t size) const;
  void hold_to_ratings(const std::vector<Bytes>& sizes);

  const Fabric& fabric_;
  /// For each host and number of steps up, a number that is equal for climbs over like links.
  std::vector<std::vector<int>> climbs_;
  std::map<RouteKind, Peers> peers_;
  std::vector<double> thresholds_;
  std::vector<double> unknown_;
  double byte_time_scale_;
};

}  // namespace mpitwin::diagnose
