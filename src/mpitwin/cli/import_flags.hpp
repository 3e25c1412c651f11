#pragma once

#include <string>
#include <vector>

#include "mpitwin/cli/command.hpp"
#include "mpitwin/results/import/importers.hpp"

namespace mpitwin::cli {

/// Adds --format, --unit, --pattern, --metric, --level, --column, --ranks, --ranks-per-host,
/// --round-trip and --averages to a command that takes measurements.
Command& add_import_flags(Command& command, importers::Options& options);

/// `importers::load_measurements`, which also tells standard error what an import left out.
results::Result load_and_warn(const std::vector<std::string>& paths,
                              const importers::Options& options);

}  // namespace mpitwin::cli
