#pragma once

#include <set>

#include "mpitwin/results/result.hpp"

/// An emulated cluster's hosts share a few CPUs, and a twin's do not. A control run on unshaped
/// links shows how much of each time is the CPUs'.
namespace mpitwin::compare {

/// Keeps the times of `control` in `measured`.
void store_control(results::Result& measured, const results::Result& control);

/// The series that took at least half as long in the stored control run, so that the links are the
/// lesser part of them. None, unless `measured` is emulated and has a control run.
std::set<results::Key> cpu_bound_series(const results::Result& measured);

}  // namespace mpitwin::compare
