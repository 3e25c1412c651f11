#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mpitwin/results/import/importers.hpp"
#include "mpitwin/results/import/sheet.hpp"

namespace mpitwin::importers {

/// The size of the job, as far as the file's banner or name tells.
struct JobSize {
  std::optional<int> ranks;
  std::optional<int> hosts;
};

/// The lines [begin, end) of one run of one benchmark.
struct Section {
  std::size_t begin = 0;
  std::size_t end = 0;
  JobSize job;
};

/// What the rows of a section look like.
struct Layout {
  /// The columns that must hold numbers. A line without one in the first is a banner.
  std::vector<std::size_t> numbers;
  /// Cells in a row; 0 takes it from the first row.
  std::size_t width = 0;
  /// A tool's console output, which anything may have written into. In a data file a garbled row
  /// is an error.
  bool is_console = false;
  /// The benchmark whose loop timed its collectives, as in results::Series.
  std::string loop;
};

/// Seconds in the first unit of time that `keywords` mention.
std::optional<double> time_unit_in(std::string_view keywords);

/// The import of one file: what all formats share.
class Reading {
 public:
  Reading(const Sheet& sheet, const Options& options);

  const Sheet& sheet() const { return sheet_; }
  const Options& options() const { return options_; }

  /// Starts a run: its samples are a further launch.
  void begin_run(Layout layout);
  /// Within a run, samples with the same label are one launch. `label` is part of the sheet.
  void set_launch(std::string_view label) { launch_ = label; }
  /// False for banners, and for rows that are cut off or hold no value, which are noted.
  bool is_row(const Line& line);
  Bytes size_at(const Line& line, std::size_t column, double unit = 1) const;
  /// A time in seconds or a rate: the cell times `unit`, unless the cell names its own.
  double value_at(const Line& line, std::size_t column, double unit) const;

  /// Whether the file's name holds `hint`, in any letter case.
  bool is_named(std::string_view hint) const;
  results::Key ping_pong(const std::string& metric);
  /// A series of `job`'s ranks. Throws InputError, naming the flag, if nothing says how many.
  results::Key of_job(const std::string& kernel, const std::string& variant,
                      const std::string& metric, JobSize job, const Location& where);

  void add_sample(results::Key key, Bytes bytes, double seconds);
  void add_average(results::Key key, Bytes bytes, double value, const std::string& unit = "s");
  void leave_out(const Line& line, const std::string& reason);
  void note(const std::string& text, results::Note::Kind kind = results::Note::Kind::remark);

  /// Throws InputError if nothing was read.
  results::Result finish();

 private:
  void add(results::Key key, double value, const std::string& unit, bool is_average);
  bool looks_cut(const Line& line) const;
  void refuse_row(const Line& line, std::size_t column);

  const Sheet& sheet_;
  const Options& options_;
  std::string name_;
  results::Result result_;
  std::map<results::Key, std::size_t> series_of_key_;
  std::map<int, int> ranks_per_host_;
  std::vector<std::string> left_out_;
  std::size_t rows_left_out_ = 0;

  /// Of this run: for a series and a label, the position among that series' launches.
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> launches_;
  std::string_view launch_;
  Layout layout_;
  Line previous_row_;
  /// Whether all rows so far, if there are two, end in as many decimals.
  std::optional<bool> fixed_decimals_;
};

}  // namespace mpitwin::importers
