#pragma once

#include <vector>

#include "mpitwin/diagnose/expectation.hpp"

/// An uplink that is wider than a host's link can lose half its cables and slow no single pair.
/// It shows only when all the hosts below it send at once.
namespace mpitwin::diagnose {

/// For each uplink, flows from the hosts below it to those below its siblings. They avoid the hosts
/// that are `suspect`.
std::vector<std::vector<Meeting>> plan_load_tests(const Fabric& fabric,
                                                  const std::vector<bool>& suspect);

/// Marks the hosts under each finding as `suspect`, and ignores tests that involve such hosts.
std::vector<Finding> find_narrow_uplinks(const Survey& survey, const Fabric& fabric,
                                         const Expectation& expectation,
                                         std::vector<bool>& suspect);

}  // namespace mpitwin::diagnose
