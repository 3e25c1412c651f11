#pragma once

#include "mpitwin/analysis/diagnose/survey/fabric.hpp"

namespace mpitwin::diagnose {

/// Replaces the ratings of a topology by those that its links are held to. Among links in like
/// places, those rated nearly to one design get that design's rating, which makes them peers. So do
/// a few that are rated below it, unless `trust_topology`: a file that was read from a running
/// fabric, or that drives a simulation, records the faults too.
void settle_ratings(Fabric& fabric, bool trust_topology);

}  // namespace mpitwin::diagnose
