#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/backends/launch/launch.hpp"
#include "mpitwin/cli/command.hpp"

/// What the commands that start jobs share.
namespace mpitwin::cli {

/// Where and how to run.
struct LaunchArguments {
  std::string backend = "sim";
  launch::Options given;

  void add_to(Command& command);
  /// With progress shown.
  launch::Options options() const;
};

/// The flags that change a scenario.
struct ScenarioArguments {
  std::string platform;
  std::optional<int> ranks;
  std::optional<std::int64_t> seed;
  std::optional<int> launches;
  std::vector<std::string> settings;

  void add_to(Command& command);
  /// As `key=value`, for scenario::load.
  std::vector<std::string> overrides() const;
  /// The same, less the edits of the platform, which go to `options`.
  std::vector<std::string> overrides(launch::Options& options) const;
};

/// Rewrites the last line of a terminal; empty text clears it. A log gets a line after ten
/// seconds, and then ever more rarely.
void show_progress(const std::string& text);

/// Tells what `check` has found, and what `campaigns` will measure in about how long; or in
/// `most_seconds`, if that is less.
void announce(const launch::Check& check, const std::vector<const launch::Campaign*>& campaigns,
              std::optional<double> most_seconds = {});

/// Tells what a simulation will take, unless that is soon over.
void announce_simulation(const launch::Campaign& campaign);

using launch::rough_time;

/// Saves a complete result at `path`. Of a failed one it keeps the finished series, without
/// replacing an earlier file, and throws RunError.
void save_or_fail(results::Result& result, const std::string& path);

/// In a Slurm allocation that knows its switches, saves them at `path` and returns it in full;
/// otherwise returns nothing.
std::string save_slurm_topology(const std::string& path);

}  // namespace mpitwin::cli
