#pragma once

#include <string>
#include <vector>

#include "mpitwin/backends/options.hpp"
#include "mpitwin/studies/tune/cells.hpp"
#include "mpitwin/studies/tune/request.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::tune {

/// A job of one size, on the twin.
struct Site {
  const twin::Twin& twin;
  const topology::Topology& platform;
  /// Of each rank.
  std::vector<std::string> hosts;
};

/// What the job's predictions rest on that nothing measured, such as "uplinks".
std::vector<std::string> assumptions_of(const Site& site);

/// Times every algorithm of the twin's library for the calls that `request` has for this job, on
/// all cores. Nothing is chosen yet.
std::vector<Cell> search(const Site& site, const Request& request, const launch::Options& options);

}  // namespace mpitwin::tune
