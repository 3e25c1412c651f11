#pragma once

#include <string>
#include <vector>

#include "mpitwin/analysis/compare/compare.hpp"
#include "mpitwin/scenario/scenario.hpp"
#include "mpitwin/topology/topology.hpp"

/// Which scenarios repeat a measurement on a platform. The caller sets each one's `platform`.
namespace mpitwin::validate {

/// The scenario that `measured` stores, on the hosts that it ran on. Where `platform` has other
/// names, as many ranks share a host as did then.
scenario::Scenario scenario_as_measured(const results::Result& measured,
                                        const topology::Topology& platform);

/// Puts a scenario that was made from keys on the hosts of `measured`, in their order, if
/// `platform` has them and they are enough.
void use_measured_hosts(scenario::Scenario& scenario, const results::Result& measured,
                        const topology::Topology& platform);

struct ReplayRun {
  scenario::Scenario scenario;
  /// The measured series that it is for.
  std::vector<results::Key> keys;
};

struct ReplayPlan {
  std::vector<ReplayRun> runs;
  std::vector<compare::Unmatched> excused;
};

/// Scenarios for those of `measured`'s series that are `wanted`, made from their keys and loops.
ReplayPlan plan_from_keys(const results::Result& measured, const std::vector<results::Key>& wanted,
                          int platform_hosts);

}  // namespace mpitwin::validate
