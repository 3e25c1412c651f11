#pragma once

#include <compare>
#include <map>
#include <vector>

#include "mpitwin/analysis/diagnose/diagnose.hpp"
#include "mpitwin/analysis/diagnose/survey/pair_sightings.hpp"

namespace mpitwin::diagnose {

/// What a sound pair takes. Pairs whose routes are as long and rated alike are peers, and the sound
/// ones among them set the time for all. Where even those are slow, the topology's ratings do.
class Expectation {
 public:
  /// `fabric` must outlive this.
  Expectation(const Fabric& fabric, const std::vector<Bytes>& sizes,
              const std::vector<Sighting>& sightings, const Options& options);

  /// One time a size; NaN where no such route was sighted.
  const std::vector<double>& times(Meeting hosts) const;
  /// The standard deviation of the logarithms of peers' times.
  double noise(std::size_t size) const { return noise_[size]; }
  /// The least ratio to the expected time that counts as slow at this size, given the noise.
  double threshold(std::size_t size) const { return thresholds_[size]; }
  /// The measured time of a byte over the rated one, between neighbours; NaN if unknown.
  double byte_time_scale() const { return byte_time_scale_; }
  /// Whether a short message between neighbours takes just what its links are rated at.
  bool latencies_are_as_rated() const { return latencies_are_as_rated_; }

 private:
  struct RouteKind {
    Rating rating;
    Meeting depths_of_ends;
    int depth_of_turn = 0;
    /// Only where the depths do not settle it.
    int links = 0;

    auto operator<=>(const RouteKind&) const = default;
  };
  struct Peers {
    Rating rating;
    int sightings = 0;
    std::vector<double> times;
  };

  RouteKind kind_of(Meeting hosts) const;
  void hold_to_ratings(const std::vector<Bytes>& sizes);

  const Fabric& fabric_;
  std::map<RouteKind, Peers> peers_;
  std::vector<double> noise_;
  std::vector<double> thresholds_;
  std::vector<double> unknown_;
  double byte_time_scale_;
  bool latencies_are_as_rated_ = false;
};

}  // namespace mpitwin::diagnose
