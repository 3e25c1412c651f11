#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mpitwin/analysis/diagnose/baseline/sound_times.hpp"
#include "mpitwin/analysis/diagnose/finding.hpp"
#include "mpitwin/analysis/diagnose/slowness/cause_effect.hpp"

namespace mpitwin::diagnose {

/// What can slow many pairs: the link above a host or switch, or a switch itself.
struct Cause {
  int element = none;
  bool is_switch = false;

  auto operator<=>(const Cause&) const = default;
};

/// For each size, what a cause does to its pairs, if anything.
using Effects = std::vector<std::optional<Effect>>;

/// The sightings, by their positions, and what each should take under the causes charged so far.
class Ledger {
 public:
  /// The arguments must outlive this.
  Ledger(const Fabric& fabric, const std::vector<Bytes>& sizes,
         const std::vector<Sighting>& sightings, const Expectation& expectation);

  const Fabric& fabric() const { return fabric_; }
  const std::vector<Bytes>& sizes() const { return sizes_; }
  const std::vector<Sighting>& sightings() const { return sightings_; }
  const Expectation& expectation() const { return expectation_; }

  std::vector<Cause> causes_of(Meeting hosts) const;
  /// In ascending order.
  const std::vector<std::size_t>& affected_by(Cause cause) const;
  bool affects(Cause cause, std::size_t sighting) const;

  void charge(Cause cause, const Effects& effects);
  void withdraw(Cause cause);
  bool is_charged(Cause cause) const;

  /// For any pair and each size: what it should take, or what it took if that is more.
  std::vector<double> times_alone(Meeting hosts) const;
  Reading reading(std::size_t sighting, std::size_t size) const;
  /// The size at which a sighting is slowest against its expectation, if it is slow at all.
  std::optional<std::size_t> slow_size(std::size_t sighting) const;
  std::vector<std::size_t> unexplained() const;

 private:
  void apply(const Effects& effects, double short_time, std::vector<double>& expected) const;
  double start_up(std::size_t size, double short_time) const;

  const Fabric& fabric_;
  const std::vector<Bytes>& sizes_;
  const std::vector<Sighting>& sightings_;
  const Expectation& expectation_;
  std::map<Cause, std::vector<std::size_t>> affected_;
  std::vector<std::pair<Cause, Effects>> charges_;
  std::vector<std::vector<double>> expected_;
};

/// A finding that names a slow host, uplink or switch, with no evidence yet.
Finding blame(const Fabric& fabric, Cause cause);

/// Gives a finding its size, and says it in the evidence.
void set_slowdown(Finding& finding, Bytes bytes, double measured, double expected);

}  // namespace mpitwin::diagnose
