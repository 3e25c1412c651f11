#pragma once

#include <span>
#include <string>

#include "mpitwin/backends/options.hpp"
#include "mpitwin/results/result.hpp"
#include "mpitwin/studies/tune/request.hpp"
#include "mpitwin/studies/tune/trials.hpp"

namespace mpitwin::tune {

/// Where the rules are put to the test.
struct Cluster {
  launch::Options options;
  /// What is emulated, if not the twin.
  std::string platform;
  /// Every algorithm is timed at every size, and not only the close calls.
  bool full_search = false;
};

/// Throws InputError now if the cluster cannot run a job of `ranks`.
void require_room(const Cluster& cluster, const Request& request, int ranks);

/// Times the close calls among `cells` with checked payloads, and keeps only the choices that win.
/// `findings` gets the warnings, and what it cost. Throws RunError if a launch fails.
void confirm(std::span<Cell> cells, const Cluster& cluster, const Request& request,
             const std::string& library, results::Result& findings);

}  // namespace mpitwin::tune
