#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/base/stats/histogram.hpp"
#include "mpitwin/base/units.hpp"

namespace mpitwin::results {

/// What a series measures. Series with equal keys are comparable.
struct Key {
  std::string kernel;
  /// The pattern, algorithm or victim; empty if the kernel has only one.
  std::string variant;
  /// "on_node", "off_node" or a switch's name; empty if it is not known or not one level.
  std::string level;
  int ranks = 0;
  Bytes bytes = 0;
  std::string metric;

  auto operator<=>(const Key&) const = default;
};

/// "collective ring, 8 ranks, 16 KiB: completion_time"
std::string describe(const Key& key);

/// What a twin's number rests on, from the firmest to the weakest.
enum class Basis { fitted, interpolated, extrapolated, assumed };

std::string name_of(Basis basis);

/// How far a twin's number can be trusted.
struct Grounds {
  /// The weakest thing that it rests on.
  Basis basis = Basis::fitted;
  /// What that is, such as "uplinks" or "size"; empty for a fitted or interpolated number.
  std::string reason;
  /// About four measured medians in five lie within a factor of one plus this.
  std::optional<double> expected_error;

  bool operator==(const Grounds&) const = default;
};

struct Series {
  Key key;
  /// "s", "B/s", "B", or "1" for a ratio or count.
  std::string unit = "s";
  /// One distribution a launch: launches differ more than the samples within one.
  std::vector<stats::Histogram> launches;
  /// Each value is another tool's average over samples that it did not keep.
  bool averages_only = false;
  /// The benchmark whose loop timed a collective, "osu" or "imb"; empty for a common start.
  std::string loop;
  /// The algorithm of a library's collective, where it is known.
  std::string algorithm;
  /// Only of a series that was simulated on a twin.
  std::optional<Grounds> grounds;

  stats::Histogram merged() const;
  std::vector<double> launch_medians() const;
};

/// What a kernel found beside its series: who played which part, a matrix, a model. Columns are
/// named and equally long, and hold either numbers or text.
struct Table {
  std::string kernel;
  std::string name;
  int launch = 0;
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::vector<std::string>> texts;

  std::size_t rows() const;
  /// Throw InputError if a stored table lacks the column.
  const std::vector<double>& number_column(const std::string& column) const;
  const std::vector<std::string>& text_column(const std::string& column) const;
};

/// Something that the reader of the numbers should know.
struct Note {
  enum class Kind { remark, warning, not_applicable };
  Kind kind = Kind::remark;
  /// Empty if it concerns the whole run.
  std::string kernel;
  std::string text;

  bool operator==(const Note&) const = default;
};

struct Provenance {
  /// "sim", "mpi", "emu" or "import".
  std::string backend;
  std::string mpitwin_version;
  std::string mpi_library;
  /// UTC, ISO 8601.
  std::string started;
  std::vector<std::string> command;
  /// The host of each rank.
  std::vector<std::string> hosts;
  /// The MPI library's settings, and whatever else the back end or importer knows.
  std::map<std::string, std::string> settings;
};

struct Result {
  /// Why the run stopped early, leaving this result partial; empty if it is complete.
  std::string failure;
  Provenance provenance;
  /// The scenario as run, in TOML, with its seed; empty for imported data.
  std::string scenario;
  std::vector<Series> series;
  std::vector<Table> tables;
  std::vector<Note> notes;

  bool is_complete() const { return failure.empty(); }
  const Series* find(const Key& key) const;
  /// One table a launch.
  std::vector<const Table*> tables_named(std::string_view kernel, std::string_view name) const;
  /// Adds `note` unless it is there already.
  void add_note(Note note);
};

/// Adds the series, tables and notes of `launch` as further launches of `result`.
void add_launch(Result& result, Result launch);

}  // namespace mpitwin::results
