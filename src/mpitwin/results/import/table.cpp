#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/formats.hpp"
#include "mpitwin/results/import/table_columns.hpp"

/// A plain table: a size and a time in each row.
namespace mpitwin::importers {
namespace {

/// A table that names no unit is in seconds if no smaller unit is physically possible. Any other
/// guess could be wrong by a factor of 1,000.
double unit_by_elimination(Reading& reading, const TableColumns& columns, const Section& section) {
  const Sheet& sheet = reading.sheet();
  double quickest = std::numeric_limits<double>::infinity();
  double highest_rate = 0;
  for (std::size_t index = columns.first_row; index < section.end; ++index) {
    const Line line = columns.row(sheet, index);
    const auto time = sheet.number(line, columns.time);
    if (!time || *time <= 0 || line.cells.size() != columns.width) continue;
    quickest = std::min(quickest, *time);
    highest_rate = std::max(highest_rate, sheet.number(line, columns.size).value_or(0) / *time);
  }
  if (std::isinf(quickest)) return 1;  // every cell names its own unit
  const bool is_pycewise = columns.time_name() == " duration " && quickest < 1e-2;
  if (quickest >= 1e-4 && highest_rate < 1e9 && !is_pycewise) {
    throw InputError(sheet.where(columns.first_row),
                     "nothing says in which unit the times are; give --unit s, ms, us or ns");
  }
  reading.note("times taken as seconds (--unit overrides)");
  return 1;
}

double table_time_unit(Reading& reading, const TableColumns& columns, const Section& section) {
  if (const auto named = time_unit_in(columns.time_name())) return *named;
  if (const auto given = time_unit_in(keywords_of(reading.options().unit))) return *given;
  return columns.named({"unit"}) ? 1 : unit_by_elimination(reading, columns, section);
}

double table_size_unit(const Reading& reading, const TableColumns& columns) {
  for (const std::string_view word : words_of(columns.names[columns.size])) {
    if (word == "kb" || word == "mb" || word == "kbytes" || word == "mbytes") {
      throw InputError({reading.sheet().file()},
                       fmt::format("sizes in '{}' may be powers of 1,000 or of 1,024; head the "
                                   "column KiB or MiB, or give bytes",
                                   word));
    }
    if (word == "kib" || word == "mib") return static_cast<double>(word == "kib" ? KiB : MiB);
  }
  return 1;
}

/// The columns that say how a row was measured.
std::set<std::size_t> condition_columns(const TableColumns& columns) {
  std::set<std::size_t> found;
  for (const std::string_view name : {"type",
                                      "datatype",
                                      "data type",
                                      "dtype",
                                      "op",
                                      "redop",
                                      "algorithm",
                                      "algo",
                                      "buffer",
                                      "buffers",
                                      "memory",
                                      "device",
                                      "sync",
                                      "synchronization",
                                      "synchronisation",
                                      "persistent",
                                      "mode",
                                      "pairs",
                                      "threads",
                                      "window",
                                      "window size",
                                      "nodes",
                                      "hosts",
                                      "ppn",
                                      "library",
                                      "mpi",
                                      "transport",
                                      "fabric"}) {
    if (const auto column = columns.named({name})) found.insert(*column);
  }
  return found;
}

/// Turns rows into series. Columns such as `pattern`, `ranks` and `level` tell them apart.
class TableReader {
 public:
  TableReader(Reading& reading, const Section& section)
      : reading_(reading),
        options_(reading.options()),
        section_(section),
        columns_(find_table_columns(reading.sheet(), options_)),
        size_unit_(table_size_unit(reading, columns_)),
        time_unit_(table_time_unit(reading, columns_, section)),
        is_round_trip_(options_.round_trip ||
                       (columns_.time_mentions({"rtt", "round trip", "roundtrip"}) &&
                        !columns_.time_mentions({"half", "2"}))),
        is_average_(options_.averages || columns_.heading == " size latency us " ||
                    columns_.time_mentions({"avg", "average", "mean", "median", "p50"})) {}

  void read() {
    reading_.leave_out_rows_above(columns_.first_row);
    const Layout layout{.numbers = {columns_.size, columns_.time}, .width = columns_.width};
    reading_.begin_run(std::max<std::size_t>(columns_.first_row, 1) - 1, layout);
    for (std::size_t index = columns_.first_row; index < section_.end; ++index) {
      const Line line = columns_.row(reading_.sheet(), index);
      if (columns_.is_heading(line)) {
        reading_.begin_run(index, layout);
        keys_.clear();
        continue;
      }
      if (!reading_.is_row(line)) continue;
      reading_.set_launch(cell(line, launch_column_));
      add(line);
    }
    if (is_round_trip_) reading_.note("round trips halved");
  }

 private:
  static std::string_view cell(const Line& line, std::optional<std::size_t> column) {
    return column && *column < line.cells.size() ? line.cells[*column] : std::string_view();
  }

  /// A spreadsheet's last row. Further up, "total" is a label like any other.
  bool is_total(const Line& line) const {
    if (lower_case(line.cells.front()) != "total") return false;
    std::size_t next = line.index + 1;
    while (next < section_.end && reading_.sheet().line(next).cells.empty()) ++next;
    return next == section_.end;
  }

  bool has_failed(const Line& line) const {
    const std::string_view status = cell(line, status_column_);
    return parse_number(cell(line, errors_column_)).value_or(0) != 0 ||
           (!status.empty() && mentions_any(keywords_of(status), {"fail", "failed", "failure",
                                                                  "error", "timeout", "invalid"}));
  }

  void add(const Line& line) {
    if (is_total(line)) return reading_.leave_out(line, "it sums up other rows");
    if (has_failed(line)) return reading_.leave_out(line, "it is marked as failed");
    warn_of_pooling(line);
    const std::string_view unit = cell(line, unit_column_);
    const auto scale = unit.empty() ? time_unit_ : time_unit_in(keywords_of(unit));
    if (!scale || unit.find('/') != std::string_view::npos) {
      return reading_.leave_out(line, "it is no time");
    }
    const results::Key& key = key_of(line);
    state_conditions(line);
    const Bytes bytes = reading_.size_at(line, columns_.size, size_unit_ * element_bytes(line));
    const double seconds =
        reading_.value_at(line, columns_.time, *scale) / (is_round_trip_ ? 2 : 1);
    if (is_average_) {
      reading_.add_average(key, bytes, seconds);
    } else {
      reading_.add_sample(key, bytes, seconds);
    }
  }

  double element_bytes(const Line& line) const {
    if (!columns_.counts_elements) return 1;
    const std::string_view type = cell(line, columns_.type());
    if (const auto bytes = bytes_of_type(type)) return static_cast<double>(*bytes);
    throw InputError(
        reading_.sheet().where(line),
        fmt::format("the size of the type '{}' is not known; add a column 'bytes'", excerpt(type)));
  }

  void state_conditions(const Line& line) {
    for (const std::size_t column : condition_columns_) {
      const std::string subject = identifier_of(columns_.names[column]);
      const std::string_view value = cell(line, column);
      const bool is_default = lower_case(value).starts_with("default") ||
                              (subject.starts_with("algo") && lower_case(value) == "auto");
      reading_.state(
          subject,
          is_default ? "" : label_unless("", value, is_quantity(value) ? subject + '_' : ""));
    }
  }

  const results::Key& key_of(const Line& line) {
    const auto labels =
        transformed(label_columns_, [&](auto column) { return cell(line, column); });
    const auto known = keys_.find(labels);
    if (known != keys_.end()) return known->second;
    return keys_.emplace(labels, new_key(labels, line)).first->second;
  }

  std::optional<int> ranks_in(const Line& line) const {
    const std::optional<std::size_t> column = label_columns_[ranks_label];
    if (!column || cell(line, column).empty()) return std::nullopt;
    const double ranks = reading_.sheet().number(line, *column).value_or(0);
    if (ranks >= 1 && ranks <= limits::ranks && ranks == std::floor(ranks))
      return static_cast<int>(ranks);
    throw InputError(reading_.sheet().where(line),
                     fmt::format("'{:.60}' is not a number of ranks", cell(line, column)));
  }

  results::Key new_key(const std::vector<std::string_view>& labels, const Line& line) {
    const Location where = reading_.sheet().where(line);
    const auto text = [&labels](Label label, const std::string& otherwise) {
      return labels[label].empty() ? otherwise : identifier_of(keywords_of(labels[label]));
    };
    const std::string pattern = text(pattern_label, options_.pattern);
    results::Key key;
    if (pattern.empty() || pattern == "ping_pong" || pattern == "pingpong") {
      key = reading_.ping_pong(options_.metric.empty() ? metric::one_way_time : options_.metric);
      if (pattern.empty() && options_.metric.empty() && labels[kernel_label].empty()) {
        refuse_unnamed_collective(ranks_in(line), where);
        reading_.note("taken as ping-pong times (--pattern and --metric override)");
      }
    } else {
      const std::string known = collective_named(keywords_of(pattern));
      key = reading_.of_job("collective", known.empty() ? pattern : known, metric::completion_time,
                            {.ranks = ranks_in(line)}, where);
    }
    key.kernel = text(kernel_label, key.kernel);
    key.level = text(level_label, key.level);
    key.metric = text(metric_label, key.metric);
    return key;
  }

  void refuse_unnamed_collective(std::optional<int> ranks, const Location& where) const {
    // --ranks may be meant for another of the command's files.
    const bool is_many =
        ranks ? *ranks != 2 : options_.ranks.value_or(2) != 2 && !reading_.is_named("pong");
    if (!is_many && !columns_.is_osu_without_title) return;
    throw InputError(where,
                     "nothing says which operation was timed; give --pattern, such as "
                     "--pattern allreduce or --pattern ping_pong");
  }

  void warn_of_pooling(const Line& line) {
    if (first_row_.cells.empty()) first_row_ = line;
    for (std::size_t column = 0; column < std::min(line.cells.size(), columns_.width); ++column) {
      if (cell(first_row_, column) == line.cells[column] || is_quantity(line.cells[column]) ||
          std::ranges::count(label_columns_, column) > 0 || column == unit_column_ ||
          column == launch_column_ || condition_columns_.contains(column) ||
          !pooled_.insert(column).second) {
        continue;
      }
      reading_.note(fmt::format("rows that differ in column {} are pooled", column + 1),
                    results::Note::Kind::warning);
    }
  }

  enum Label : std::size_t { kernel_label, pattern_label, level_label, ranks_label, metric_label };

  Reading& reading_;
  const Options& options_;
  const Section& section_;
  const TableColumns columns_;
  const double size_unit_;
  const double time_unit_;
  const bool is_round_trip_;
  const bool is_average_;
  const std::optional<std::size_t> unit_column_ = columns_.named({"unit"});
  const std::optional<std::size_t> status_column_ =
      columns_.named({"status", "validation", "check", "result"});
  const std::optional<std::size_t> errors_column_ =
      columns_.named({"defects", "errors", "failures", "wrong"});
  const std::optional<std::size_t> launch_column_ = columns_.named({"launch", "run"});
  const std::vector<std::optional<std::size_t>> label_columns_{
      columns_.named({"kernel"}), columns_.named({"pattern", "variant", "collective", "benchmark"}),
      columns_.named({"level"}),
      columns_.named({"ranks", "processes", "procs", "nprocs", "np", "nranks", "ntasks",
                      "comm size", "world size"}),
      columns_.named({"metric"})};
  const std::set<std::size_t> condition_columns_ = condition_columns(columns_);
  std::map<std::vector<std::string_view>, results::Key> keys_;
  Line first_row_;
  std::set<std::size_t> pooled_;
};

}  // namespace

void read_table(Reading& reading, const Section& section) { TableReader(reading, section).read(); }

}  // namespace mpitwin::importers
