#pragma once

#include <vector>

#include "mpitwin/analysis/diagnose/slowness/cause_ledger.hpp"

namespace mpitwin::diagnose {

/// Charges the links whose own latency is well above their peers', though it slows no pair by the
/// threshold: half as much again on one of four links is an eighth.
std::vector<Finding> find_delaying_links(Ledger& ledger, const Options& options);

}  // namespace mpitwin::diagnose
