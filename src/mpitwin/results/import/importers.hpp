#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/results/result.hpp"

/// Other tools' measurements as results; docs/importing.md lists the formats and their series.
namespace mpitwin::importers {

/// What a file may be unable to say. Each outranks a hint in the file's name, never its content.
struct Options {
  /// One of `format_names()`; empty tells it from the content.
  std::string format;
  /// Of the times: "s", "ms", "us" or "ns".
  std::string unit;
  /// A collective's pattern, or "ping_pong".
  std::string pattern;
  /// Which of `ping_pong`'s metrics a size and time table holds.
  std::string metric;
  /// "on_node" or "off_node".
  std::string level;
  /// The heading, or number from 1, of a plain table's time column.
  std::string column;
  std::optional<int> ranks;
  std::optional<int> ranks_per_host;
  /// A plain table holds whole round trips.
  bool round_trip = false;
  /// A plain table holds averages, not single samples.
  bool averages = false;
  /// The heading, or number from 1, of a plain table's column of sizes in bytes.
  std::string size_column;
  /// Runs of one thing are its launches, however much they disagree.
  bool pool = false;
};

std::vector<std::string> format_names();

/// Reads another tool's output. `file` names it in messages and may hint at its pattern or level.
/// Rows that were left out and whatever was assumed are in the notes. Throws InputError.
results::Result import_text(std::string_view text, const std::string& file,
                            const Options& options = {});

/// A stored result, or any file that `import_text` reads.
results::Result load_measurement(const std::string& path, const Options& options = {});

/// Several files as one result: a series that two of them hold gets both as its launches, except
/// that single samples displace averages. Throws InputError for runs that disagree. The scenario
/// and hosts are those of the first that has any.
results::Result load_measurements(const std::vector<std::string>& paths,
                                  const Options& options = {});

/// Records how many ranks shared a host in series that a result's scenario does not describe.
results::Table placement_table(const std::map<int, int>& sharing_by_ranks);

/// How many ranks shared a host in the imported series of `ranks` ranks, if that is known.
std::optional<int> ranks_per_host(const results::Result& imported, int ranks);

}  // namespace mpitwin::importers
