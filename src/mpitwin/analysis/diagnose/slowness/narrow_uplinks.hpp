#pragma once

#include <vector>

#include "mpitwin/analysis/diagnose/slowness/cause_ledger.hpp"

namespace mpitwin::diagnose {

/// An uplink that is wider than a host's link can lose half its cables and slow no single pair. It
/// shows only in the load tests, where all the hosts below it send at once. Charges such uplinks.
std::vector<Finding> find_narrow_uplinks(Ledger& ledger, const std::vector<LoadTest>& tests);

}  // namespace mpitwin::diagnose
