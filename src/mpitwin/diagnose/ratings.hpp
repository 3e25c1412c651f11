#pragma once

#include "mpitwin/diagnose/fabric.hpp"

namespace mpitwin::diagnose {

/// `fabric` with the ratings that its links are held to. Among links in like places, those rated
/// nearly alike get one rating, which makes them peers. One or two that are rated below the usual
/// are held to the usual, unless `trust_topology`: a file that was read from a running fabric, or
/// that drives a simulation, records the faults too.
Fabric with_believed_ratings(Fabric fabric, bool trust_topology);

}  // namespace mpitwin::diagnose
