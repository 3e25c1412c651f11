#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mpitwin/results/import/importers.hpp"
#include "mpitwin/results/import/job.hpp"
#include "mpitwin/results/import/row_filter.hpp"
#include "mpitwin/results/import/runs.hpp"
#include "mpitwin/results/import/sheet.hpp"

namespace mpitwin::importers {

/// The lines [begin, end) of one run of one benchmark.
struct Section {
  std::size_t begin = 0;
  std::size_t end = 0;
  Job job;
};

/// A file's runs, and the rest of its result.
struct Import {
  results::Result result;
  std::vector<Run> runs;
};

/// The import of one file: what all formats share.
class Reading {
 public:
  Reading(const Sheet& sheet, const Options& options);

  const Sheet& sheet() const { return sheet_; }
  const Options& options() const { return options_; }

  /// Starts a run under the heading in line `index`: its samples are a further launch.
  void begin_run(std::size_t index, Layout layout, Stated stated = {});
  /// Holds for the rows that follow. Those with another label are another run.
  void state(const std::string& subject, const std::string& label);
  /// Within a run, samples with the same label are one launch. `label` is part of the sheet.
  void set_launch(std::string_view label) { launch_ = label; }
  /// False for banners, and for rows that are damaged or in another table, which are noted.
  bool is_row(const Line& line);
  Bytes size_at(const Line& line, std::size_t column, double unit = 1) const;
  /// A time in seconds or a rate: the cell times `unit`, unless the cell names its own.
  double value_at(const Line& line, std::size_t column, double unit) const;

  /// Whether the file's name holds `hint`, in any letter case.
  bool is_named(std::string_view hint) const;
  results::Key ping_pong(const std::string& metric, const Job& job = {});
  /// A series of `job`'s ranks, whose hosts it states for this run. Throws InputError, naming the
  /// flag, if nothing says how many.
  results::Key of_job(const std::string& kernel, const std::string& variant,
                      const std::string& metric, Job job, const Location& where);

  void add_sample(results::Key key, Bytes bytes, double seconds);
  void add_average(results::Key key, Bytes bytes, double value, const std::string& unit = "s");
  /// Only a file's first few warnings about lines are listed.
  void warn(const Line& line, const std::string& text);
  void leave_out(const Line& line, const std::string& reason);
  /// Notes a table that stands above the first line that is read.
  void leave_out_rows_above(std::size_t first);
  /// Leaves out all that was added since `begin_run`, because of `line`.
  void drop_run(const Line& line, const std::string& reason);
  void note(const std::string& text, results::Note::Kind kind = results::Note::Kind::remark);

  /// Throws InputError if nothing was read.
  Import finish();

 private:
  void add(results::Key key, double value, const std::string& unit, bool is_average);
  bool crosses_switches();
  std::string level_of(const Job& job);

  /// Where one of `import_.runs` keeps what.
  struct Positions {
    std::size_t run = 0;
    std::map<results::Key, std::size_t> series;
    /// For a series and a label, among that series' launches.
    std::map<std::pair<std::size_t, std::string_view>, std::size_t> launches;
  };

  const Sheet& sheet_;
  const Options& options_;
  std::string name_;
  Import import_;
  std::map<int, int> ranks_per_host_;
  std::vector<std::string> left_out_;
  std::size_t rows_left_out_ = 0;

  // Since `begin_run`.
  std::size_t heading_ = 0;
  RowFilter rows_;
  Stated stated_;
  std::map<Stated, Positions> positions_;
  Positions* current_ = nullptr;
  std::string_view launch_;
};

}  // namespace mpitwin::importers
