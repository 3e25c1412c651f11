#pragma once

#include <vector>

#include "mpitwin/analysis/diagnose/survey/fabric.hpp"

namespace mpitwin::diagnose {

/// For each uplink, flows from the hosts below it to those below its siblings; where these are few,
/// also to each of them alone. No flow crosses the link above an element that is `avoided`.
std::vector<std::vector<Meeting>> plan_load_tests(const Fabric& fabric,
                                                  const std::vector<bool>& avoided);

}  // namespace mpitwin::diagnose
