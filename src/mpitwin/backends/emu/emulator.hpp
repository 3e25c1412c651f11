#pragma once

#include <optional>
#include <string>

#include "mpitwin/backends/emu/protocol.hpp"
#include "mpitwin/backends/process/process.hpp"

/// How the front end starts mpitwin-emu.
namespace mpitwin::emulation {

struct Run {
  process::Exit exit;
  /// There is none if the cluster was stopped.
  std::optional<Report> report;
};

/// Runs `request` in a cluster of its own. Throws InputError if this machine cannot build one.
Run emulate(const Request& request, const std::map<std::string, std::string>& environment,
            const process::Watch& watch);

/// The cores that this process may run on.
int usable_cores();

}  // namespace mpitwin::emulation
