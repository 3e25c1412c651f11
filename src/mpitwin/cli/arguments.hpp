#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/analysis/calibrate/calibrate.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/cli/command.hpp"
#include "mpitwin/results/import/importers.hpp"

/// Arguments that several commands take. Each function throws InputError for a bad one.
namespace mpitwin::cli {

Bytes size_argument(std::string_view text);
/// Each of `texts` may be a list with commas; `otherwise` if there are none.
std::vector<Bytes> sizes_or(const std::vector<std::string>& texts, std::vector<Bytes> otherwise);

/// `--tolerance` as a fraction.
double tolerance_argument(double percent);

/// Refuses, before any work, an output file that cannot be written or would replace an input.
void require_output(const std::string& out, const std::vector<std::string>& inputs);

/// Adds --format, --unit, --pattern, --metric, --level, --column, --ranks, --ranks-per-host,
/// --round-trip and --averages to a command that takes measurements.
Command& add_import_flags(Command& command, importers::Options& options);

/// `importers::load_measurements`, which also tells standard error what an import left out.
results::Result load_and_warn(const std::vector<std::string>& paths,
                              const importers::Options& options);

/// What the user knows of a cluster and a measurement may not show.
struct ClusterArguments {
  std::optional<int> cores;
  std::string oversubscription;

  void add_to(Command& command);
  /// Throws InputError.
  calibrate::Options options() const;
};

}  // namespace mpitwin::cli
