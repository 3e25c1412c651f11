#pragma once

#include <string>
#include <vector>

#include "mpitwin/base/tabular.hpp"
#include "mpitwin/results/typed_table.hpp"

/// Where the time of a simulated program goes, in one of its launches; docs/traces.md explains it.
namespace mpitwin::results {

/// The kernel of a whole program's series and tables, whether it ran or was replayed.
inline constexpr const char* program_kernel = "exec";
inline constexpr const char* run_time_metric = "run_time";

/// A table of one row. Its four causes add up to `seconds`.
struct CausesRow {
  static constexpr const char* kernel = program_kernel;
  static constexpr const char* name = "causes";
  double seconds = 0;
  /// The mean rank's.
  double computing = 0;
  /// What an ideal network takes beyond that.
  double imbalance = 0;
  double latency = 0;
  double bandwidth = 0;

  double on_ideal_network() const { return computing + imbalance; }
  void columns(const auto& column) {
    column("seconds", seconds);
    column("computing", computing);
    column("imbalance", imbalance);
    column("latency", latency);
    column("bandwidth", bandwidth);
  }
};

/// Seconds. Where a row is not one rank's, they are means over all ranks.
struct TimeParts {
  double computing = 0;
  double transfer = 0;
  double waiting = 0;

  double in_mpi() const { return transfer + waiting; }
  void time_columns(const auto& column) {
    column("computing", computing);
    column("transfer", transfer);
    column("waiting", waiting);
  }
};

struct RankTimeRow : TimeParts {
  static constexpr const char* kernel = program_kernel;
  static constexpr const char* name = "ranks";
  int rank = 0;
  std::string host;
  Bytes bytes_sent = 0;

  void columns(const auto& column) {
    column("rank", rank);
    column("host", host);
    column("bytes_sent", bytes_sent);
    time_columns(column);
  }
};

struct CallTimeRow : TimeParts {
  static constexpr const char* kernel = program_kernel;
  static constexpr const char* name = "calls";
  std::string call;
  std::uint64_t count = 0;
  /// Of its messages, those within a collective included.
  Bytes largest = 0;

  void columns(const auto& column) {
    column("call", call);
    column("count", count);
    column("largest", largest);
    time_columns(column);
  }
};

/// Messages of up to `bytes`, and more than a quarter of that.
struct SizeTimeRow : TimeParts {
  static constexpr const char* kernel = program_kernel;
  static constexpr const char* name = "sizes";
  Bytes bytes = 0;
  std::uint64_t messages = 0;

  void columns(const auto& column) {
    column("bytes", bytes);
    column("messages", messages);
    time_columns(column);
  }
};

/// A stretch of the run, which ends where the next begins.
struct TimelineRow : TimeParts {
  static constexpr const char* kernel = program_kernel;
  static constexpr const char* name = "timeline";
  double start = 0;

  void columns(const auto& column) {
    column("start", start);
    time_columns(column);
  }
};

/// From a block of `ranks` ranks, which begins with `from`, to another.
struct TrafficRow {
  static constexpr const char* kernel = program_kernel;
  static constexpr const char* name = "traffic";
  int from = 0;
  int to = 0;
  int ranks = 1;
  Bytes bytes = 0;

  void columns(const auto& column) {
    column("from", from);
    column("to", to);
    column("ranks", ranks);
    column("bytes", bytes);
  }
};

struct BusyLinkRow {
  static constexpr const char* kernel = program_kernel;
  static constexpr const char* name = "links";
  std::string link;
  Bytes bytes = 0;
  /// Those over what it can carry during the run.
  double load = 0;

  void columns(const auto& column) {
    column("link", link);
    column("bytes", bytes);
    column("load", load);
  }
};

/// What lengthens the run by the fraction `slowdown`; negative if nothing within reason does.
struct ToleranceRow {
  static constexpr const char* kernel = program_kernel;
  static constexpr const char* name = "tolerances";
  double slowdown = 0;
  /// Seconds more for each message between hosts.
  double added_latency = -1;
  /// The factor on the bandwidth of all links between hosts.
  double bandwidth_factor = -1;

  void columns(const auto& column) {
    column("slowdown", slowdown);
    column("added_latency", added_latency);
    column("bandwidth_factor", bandwidth_factor);
  }
};

struct CaptionedRows {
  std::string caption;
  std::vector<Row> rows;
};

/// These give nothing for a result without a breakdown. Long tables keep their `most_rows` largest.
std::vector<CaptionedRows> breakdown_tables(const Result& result, std::size_t most_rows);
/// The chief cause, and what an ideal network would gain.
std::vector<std::string> breakdown_findings(const Result& result);
/// Both, for a terminal.
std::string breakdown_text(const Result& result);

}  // namespace mpitwin::results
