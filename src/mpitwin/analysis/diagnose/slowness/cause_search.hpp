#pragma once

#include <vector>

#include "mpitwin/analysis/diagnose/slowness/cause_ledger.hpp"

namespace mpitwin::diagnose {

/// Charges, one after another, the link or switch whose slowness explains most of what is still
/// unexplained and is not belied by quick pairs.
std::vector<Finding> pursue_causes(Ledger& ledger);

}  // namespace mpitwin::diagnose
