#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/formats.hpp"

namespace mpitwin::importers {
namespace {

/// Where a table of the OSU Micro-Benchmarks keeps what.
struct OsuColumns {
  explicit OsuColumns(std::string heading) {
    for (const std::string_view unit : {" size b ", " size bytes "}) {
      if (heading.starts_with(unit)) heading.replace(0, unit.size(), " size ");
    }
    names = columns_ending_in(heading, {"size", "us", "usec", "ms", "ns", "s", "sec", "iterations",
                                        "validation", "overlap", "partitions"});
  }

  std::optional<std::size_t> find(std::string_view name) const {
    const auto found = std::ranges::find_if(names, [&](auto& one) { return mentions(one, name); });
    return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
  }
  bool has_sizes() const { return names.front() == " size "; }
  std::size_t average() const { return has_sizes() ? 1 : 0; }
  bool holds_rates() const { return rate_unit(average()).has_value(); }

  std::optional<double> rate_unit(std::size_t column) const {
    if (mentions_any(names[column], {"mb s", "mb sec"})) return 1e6;
    if (mentions_any(names[column], {"mib s", "mib sec"})) return MiB;
    return mentions_any(names[column], {"gb s", "gb sec"}) ? std::optional(1e9) : std::nullopt;
  }
  /// Seconds or bytes a second in one of `column`.
  std::optional<double> unit(std::size_t column) const {
    if (column >= names.size() || mentions(names[column], "messages")) return std::nullopt;
    return rate_unit(column) ? rate_unit(column) : time_unit_in(names[column]);
  }

  std::vector<std::string> names;
};

/// A column, and the series that it becomes.
struct OsuValue {
  std::size_t column;
  std::string metric;
};

/// One launch: a title, and a table for each datatype.
class OsuReader {
 public:
  OsuReader(Reading& reading, const Section& section) : reading_(reading), section_(section) {
    read_title(keywords_of(reading.sheet().text(section.begin)));
  }

  void read() {
    for (std::size_t index = section_.begin + 1; index < section_.end; ++index) {
      const Line line = reading_.sheet().line(index);
      const std::string keywords = keywords_of(line.text);
      if (is_heading(line, keywords)) {
        begin_table(line);
      } else if (read_condition(keywords)) {
        // Some versions name each datatype under their one heading.
        if (columns_) begin_table(reading_.sheet().line(heading_));
      } else if (columns_ && reading_.is_row(line)) {
        read_row(line, keywords);
      }
    }
    if (first_heading_.empty()) {
      reading_.leave_out(reading_.sheet().line(section_.begin),
                         "no heading of times or bandwidths follows it");
    }
  }

 private:
  void read_title(const std::string& title) {
    const bool is_python = title.starts_with(" omb python ");
    test_ = title.substr(0, title.rfind(" test ") + 1).substr(is_python ? 11 : 4);
    if (test_.starts_with(" mpi ")) test_.erase(0, 4);
    for (const std::string device : {" cuda", " managed", " rocm", " openacc", " sycl"}) {
      if (!test_.starts_with(device + ' ')) continue;
      test_.erase(0, device.size());
      buffers_ = results::with_condition(buffers_, device.substr(1));
    }
    // Some versions' persistent tests have the titles of the plain ones.
    if (!mentions(test_, "persistent") &&
        (section_.job.program.empty()
             ? reading_.is_named("persistent") && !reading_.is_named("nonpersistent") &&
                   !reading_.is_named("non_persistent")
             : mentions(section_.job.program, "persistent"))) {
      const std::size_t word = test_.rfind(" latency ");
      test_.insert(word == 0 || word == test_.npos ? test_.size() : word + 1, "persistent ");
    }
    stated_["binding"] = is_python ? "python" : "";
  }

  /// False for a line that states none.
  bool read_condition(const std::string& keywords) {
    for (const auto& [subject, usual] :
         {std::pair<std::string, std::string>{" datatype ", "mpi_char"},
          {" window creation ", "mpi_win_allocate"},
          {" synchronization ", "mpi_win_flush"}}) {
      if (!keywords.starts_with(subject)) continue;
      stated_[identifier_of(subject)] = label_unless(usual, keywords.substr(subject.size()));
      return true;
    }
    if (keywords.starts_with(" pairs ")) {
      pairs_ = count_after(keywords, "pairs");
      if (const auto window = count_after(keywords, "window size"))
        stated_["window"] = label_unless("64", std::to_string(*window), "window_");
    } else if (keywords.starts_with(" number of ") &&
               mentions_any(keywords, {"sender", "receiver"})) {
      stated_[mentions(keywords, "sender") ? "sender" : "receiver"] =
          label_unless("", keywords.substr(10));
    } else if (keywords.starts_with(" send buffer on ") ||
               keywords.starts_with(" rank 0 memory on ")) {
      const auto memory_at = [&](std::size_t on) {
        return std::string(words_of(keywords.substr(on) + "unknown")[1]);
      };
      const std::string route =
          memory_at(keywords.find(" on ")) + "_to_" + memory_at(keywords.rfind(" on "));
      buffers_ = label_unless("host_to_host", route);
    } else {
      return false;
    }
    return true;
  }

  static bool is_heading(const Line& line, const std::string& keywords) {
    const bool starts_as_one = keywords.starts_with(" size ") ||
                               keywords.starts_with(" avg latency ") ||
                               keywords.starts_with(" overall us ");
    return starts_as_one && std::ranges::none_of(line.cells, is_quantity);
  }

  void begin_table(const Line& line) {
    const std::string heading = keywords_of(line.text);
    heading_ = line.index;
    const OsuColumns& columns = columns_.emplace(heading);
    if (!columns.unit(columns.average()) || columns.names.size() > most_columns ||
        heading.size() > most_columns * 20) {
      columns_.reset();
      return reading_.leave_out(line, "it heads no times or bandwidths with a unit");
    }
    if (first_heading_.empty()) first_heading_ = heading;
    Layout layout{.width = columns.names.size(),
                  .is_console = true,
                  .sizes = columns.has_sizes() ? Layout::Sizes::rising : Layout::Sizes::none,
                  .loop = "osu"};
    for (std::size_t column = 0; column < layout.width; ++column) {
      if (columns.unit(column) ||
          mentions_any(columns.names[column], {"size", "overlap", "messages"}))
        layout.numbers.push_back(column);
    }
    reading_.begin_run(line.index, std::move(layout), stated_);

    const bool fits_title =
        heading == first_heading_ && columns.holds_rates() == mentions(test_, "bandwidth");
    key_ = fits_title ? titled_key(reading_.sheet().where(section_.begin)) : untitled_key(line);
    key_.variant = results::with_condition(key_.variant, buffers_);
    if (columns.find("transmit size")) {
      key_.variant = results::with_condition(key_.variant, "derived_type");
      reading_.note("sizes are the bytes that a derived datatype sent (Transmit Size)");
    }
    choose_values(columns);
  }

  /// Only the title tells the tests apart: osu_get_latency has the columns of osu_latency.
  results::Key titled_key(const Location& title) {
    const Job& job = section_.job;
    if (test_ == " latency ") return reading_.ping_pong(metric::one_way_time, job);
    const bool is_both_ways =
        test_ == " bi directional bandwidth " || test_ == " bidirectional bandwidth ";
    const bool has_pairs = pairs_ && columns_->holds_rates();
    if (test_ == " bandwidth " || is_both_ways || has_pairs) {
      results::Key key = reading_.ping_pong(metric::bandwidth, job);
      key.kernel = kernel_name::bandwidth;
      key.variant = has_pairs ? "pairs" : is_both_ways ? "both_ways" : "one_way";
      key.ranks = 2 * pairs_.value_or(1);
      if (mentions(test_, "persistent"))
        key.variant = results::with_condition(key.variant, "persistent");
      return key;
    }
    const std::string subject =
        test_.ends_with(" latency ") ? test_.substr(0, test_.size() - 8) : test_;
    if (const std::string pattern = collective_named(subject); !pattern.empty())
      return reading_.of_job(kernel_name::collective, pattern, metric::mean_rank_time, job, title);
    const std::string metric = columns_->holds_rates() ? metric::bandwidth : metric::time;
    const auto names_collective = [](std::string_view word) {
      return !collective_named(word).empty();
    };
    const bool takes_many =
        mentions_any(test_, {"non blocking", "multi latency", "neighborhood", "multiple",
                             "all to all", "all to allv", "all to allw"}) ||
        std::ranges::any_of(words_of(test_), names_collective);
    if (takes_many) return reading_.of_job("osu", identifier_of(test_), metric, job, title);
    return {.kernel = "osu", .variant = identifier_of(test_), .ranks = 2, .metric = metric};
  }

  results::Key untitled_key(const Line& heading) {
    reading_.warn(heading,
                  "this table is not of the test that the title above it names, so it is kept "
                  "apart as 'untitled'");
    return {.kernel = "osu",
            .variant = "untitled",
            .ranks = 2,
            .metric = columns_->holds_rates() ? metric::bandwidth : metric::time};
  }

  void choose_values(const OsuColumns& columns) {
    values_.clear();
    const auto choose = [&](std::string_view name, const std::string& metric) {
      const auto column = columns.find(name);
      if (column && columns.unit(*column)) values_.push_back({*column, metric});
    };
    if (results::is_collective(key_) || (key_.kernel == "osu" && key_.ranks > 2))
      choose("max latency", metric::completion_time);
    values_.push_back({columns.average(), key_.metric});
    choose("pure comm", "communication_time");
    for (std::size_t column = 0; column < columns.names.size(); ++column) {
      const std::string_view first = words_of(columns.names[column]).front();
      if (first.starts_with('p') && parse_count(first.substr(1), 100) && columns.unit(column) &&
          columns.rate_unit(column).has_value() == columns.holds_rates()) {
        values_.push_back({column, fmt::format("{}_{}", key_.metric, first)});
      }
    }
    overlap_ = columns.find("overlap");
    sent_ = columns.find("transmit size");
  }

  void read_row(const Line& line, const std::string& keywords) {
    if (mentions_any(keywords, {"fail", "failed"}))
      return reading_.leave_out(line, "its payload failed validation");
    const Bytes bytes =
        sent_ || columns_->has_sizes() ? reading_.size_at(line, sent_.value_or(0)) : 0;
    results::Key key = key_;
    for (const auto& [column, metric] : values_) {
      key.metric = metric;
      reading_.add_average(key, bytes, reading_.value_at(line, column, *columns_->unit(column)),
                           columns_->rate_unit(column) ? "B/s" : "s");
    }
    key.metric = "overlap";
    if (overlap_) reading_.add_average(key, bytes, reading_.value_at(line, *overlap_, 0.01), "1");
  }

  Reading& reading_;
  const Section& section_;
  /// The title between "OSU MPI" and "Test", as keywords.
  std::string test_;
  /// Empty for the host's memory.
  std::string buffers_;
  Stated stated_;
  std::optional<int> pairs_;
  std::string first_heading_;

  // Of the present table.
  std::size_t heading_ = 0;
  std::optional<OsuColumns> columns_;
  results::Key key_;
  std::vector<OsuValue> values_;
  std::optional<std::size_t> overlap_;
  std::optional<std::size_t> sent_;
};

}  // namespace

bool starts_osu(std::string_view keywords) {
  return (keywords.starts_with(" osu ") || keywords.starts_with(" omb python ")) &&
         keywords.size() <= longest_name && mentions(keywords, "test");
}

void read_osu(Reading& reading, const Section& section) { OsuReader(reading, section).read(); }

}  // namespace mpitwin::importers
