#include "mpitwin/results/import/reading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::importers {
namespace {

constexpr std::size_t most_rows_listed = 5;
constexpr double largest_size = 0x1p40;
constexpr double largest_value = 1e18;

/// The number that ends where `word` starts in `name`: 16 in "run_16nodes", none in "node1node2".
std::optional<int> count_before(std::string_view name, std::string_view word) {
  constexpr std::string_view digits = "0123456789";
  for (std::size_t end = name.find(word, 1); end != name.npos; end = name.find(word, end + 1)) {
    const std::size_t start = name.find_last_not_of(digits, end - 1) + 1;
    const auto count = parse_count(name.substr(start, end - start), limits::ranks);
    if (count && name.find_first_of(digits, end) != end + word.size()) return count;
  }
  return std::nullopt;
}

}  // namespace

Reading::Reading(const Sheet& sheet, const Options& options)
    : sheet_(sheet),
      options_(options),
      name_(lower_case(std::filesystem::path(sheet.file()).filename().string())),
      rows_(sheet, {}) {}

void Reading::begin_run(std::size_t index, Layout layout, Stated stated) {
  heading_ = index;
  rows_ = RowFilter(sheet_, std::move(layout));
  stated_ = std::move(stated);
  positions_.clear();
  current_ = nullptr;
}

void Reading::state(const std::string& subject, const std::string& label) {
  const auto [entry, is_new] = stated_.try_emplace(subject, label);
  if (!is_new && entry->second == label) return;
  entry->second = label;
  current_ = nullptr;
}

bool Reading::is_row(const Line& line) {
  using Verdict = RowFilter::Verdict;
  const auto [kind, reason] = rows_.judge(line);
  if (kind == Verdict::damaged || kind == Verdict::foreign) leave_out(line, reason);
  if (kind == Verdict::interleaved) drop_run(line, reason);
  return kind == Verdict::row;
}

Bytes Reading::size_at(const Line& line, std::size_t column, double unit) const {
  const std::string_view cell = line.cells[column];
  const auto number = sheet_.number(line, column);
  const auto with_unit = number ? std::nullopt : parse_bytes(cell);
  const double bytes = number ? *number * unit : with_unit ? static_cast<double>(*with_unit) : -1;
  if (bytes < 0 || bytes > largest_size || std::abs(bytes - std::round(bytes)) > 1e-3) {
    throw InputError(
        sheet_.where(line),
        fmt::format("'{}' is not a size: a whole number of bytes up to 1 TiB", excerpt(cell)));
  }
  return static_cast<Bytes>(std::round(bytes));
}

double Reading::value_at(const Line& line, std::size_t column, double unit) const {
  const auto number = sheet_.number(line, column);
  const double value = number ? *number * unit : parse_seconds(line.cells[column]).value_or(-1);
  if (value < 0 || value > largest_value) {
    throw InputError(sheet_.where(line),
                     fmt::format("'{}' cannot be a measurement: it is negative or out of range",
                                 excerpt(line.cells[column])));
  }
  return value;
}

bool Reading::is_named(std::string_view hint) const {
  return name_.find(hint) != std::string::npos;
}

bool Reading::crosses_switches() {
  if (!options_.level.empty()) return options_.level == level_name::other_switch;
  std::string letters = name_;
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-'; });
  for (const char* hint : {"diffswitch", "differentswitch", "otherswitch", "interswitch"}) {
    if (letters.find(hint) == std::string::npos) continue;
    note(fmt::format("taken as {} from its name (--level overrides)", level_name::other_switch));
    return true;
  }
  return false;
}

std::string Reading::level_of(const Job& job) {
  if (crosses_switches()) return level_name::other_switch;
  if (!options_.level.empty()) return options_.level;
  if (job.hosts == 1) {
    note("taken as on_node, since the job had one node (--level overrides)");
    return "on_node";
  }
  const auto is_named_any = [this](std::initializer_list<std::string_view> hints) {
    return std::ranges::any_of(hints, [this](auto hint) { return is_named(hint); });
  };
  const bool is_within = count_before(name_, "node") == 1 ||
                         is_named_any({"loopback", "on_node", "intranode", "intra-node",
                                       "intra_node", "intrasocket", "intranuma", "intraccx"});
  const bool is_between =
      is_named_any({"remote", "off_node", "internode", "inter-node", "inter_node"});
  if (is_within == is_between) return {};
  std::string level = is_within ? "on_node" : "off_node";
  note(fmt::format("taken as {} from its name (--level overrides)", level));
  return level;
}

results::Key Reading::ping_pong(const std::string& metric, const Job& job) {
  return {.kernel = kernel_name::ping_pong, .level = level_of(job), .ranks = 2, .metric = metric};
}

results::Key Reading::of_job(const std::string& kernel, const std::string& variant,
                             const std::string& metric, Job job, const Location& where) {
  if (!job.ranks) job.ranks = options_.ranks;
  for (const std::string_view word : {"processes", "procs", "ranks"}) {
    if (!job.ranks) job.ranks = count_before(name_, word);
  }
  if (!job.ranks) {
    throw InputError(
        where, fmt::format("nothing says how many ranks ran this {}; give --ranks N", variant));
  }
  if (!job.hosts && options_.ranks_per_host) {
    ranks_per_host_[*job.ranks] = *options_.ranks_per_host;
  } else if (const auto hosts = job.hosts ? job.hosts : count_before(name_, "node")) {
    ranks_per_host_[*job.ranks] = (*job.ranks + *hosts - 1) / *hosts;
    state("nodes", fmt::format("{}_nodes", *hosts));
  }
  return {.kernel = kernel,
          .variant = variant,
          .level = crosses_switches() ? level_name::other_switch : "",
          .ranks = *job.ranks,
          .metric = metric};
}

void Reading::add_sample(results::Key key, Bytes bytes, double seconds) {
  key.bytes = bytes;
  add(std::move(key), seconds, "s", false);
}

void Reading::add_average(results::Key key, Bytes bytes, double value, const std::string& unit) {
  key.bytes = bytes;
  add(std::move(key), value, unit, true);
}

void Reading::add(results::Key key, double value, const std::string& unit, bool is_average) {
  if (current_ == nullptr) {
    const auto [entry, is_new] = positions_.try_emplace(stated_, Positions{import_.runs.size()});
    if (is_new) import_.runs.push_back({sheet_.where(heading_), stated_});
    current_ = &entry->second;
  }
  std::vector<results::Series>& all = import_.runs[current_->run].series;
  const auto [entry, is_new] = current_->series.try_emplace(key, all.size());
  const std::string loop = results::is_collective(key) ? rows_.layout().loop : "";
  if (is_new) all.push_back({std::move(key), unit, {}, is_average, loop});
  results::Series& series = all[entry->second];
  std::size_t launch = series.launches.size();
  if (!is_average)
    launch = current_->launches.try_emplace({entry->second, launch_}, launch).first->second;
  if (launch == series.launches.size()) series.launches.emplace_back();
  series.launches[launch].add(value);
}

void Reading::warn(const Line& line, const std::string& text) {
  if (++rows_left_out_ <= most_rows_listed) left_out_.push_back(located(sheet_.where(line), text));
}

void Reading::leave_out(const Line& line, const std::string& reason) {
  warn(line, fmt::format("left out '{}': {}", excerpt(line.text), reason));
}

void Reading::leave_out_rows_above(std::size_t first) {
  for (std::size_t index = 0; index < first; ++index) {
    const Line line = sheet_.line(index);
    if (line.cells.size() > 1 && std::ranges::all_of(line.cells, is_quantity))
      return leave_out(line, "it is in another table");
  }
}

void Reading::drop_run(const Line& line, const std::string& reason) {
  import_.runs.resize(import_.runs.size() - positions_.size());
  positions_.clear();
  current_ = nullptr;
  // It says more than any row that was left out.
  if (++rows_left_out_ > most_rows_listed) left_out_.pop_back();
  left_out_.insert(left_out_.begin(),
                   located(sheet_.where(line),
                           fmt::format("left out the table under line {} for '{}': {}",
                                       sheet_.where(heading_).line, excerpt(line.text), reason)));
}

void Reading::note(const std::string& text, results::Note::Kind kind) {
  import_.result.add_note({kind, "", located({sheet_.file()}, text)});
}

Import Reading::finish() {
  if (import_.runs.empty()) {
    throw InputError({sheet_.file()},
                     "holds no measurement" + (left_out_.empty() ? "" : "; " + left_out_.front()));
  }
  for (const std::string& text : left_out_) {
    import_.result.add_note({results::Note::Kind::warning, "", text});
  }
  if (rows_left_out_ > most_rows_listed) {
    note(fmt::format("left out {} more lines", rows_left_out_ - most_rows_listed),
         results::Note::Kind::warning);
  }
  if (!ranks_per_host_.empty()) import_.result.tables.push_back(placement_table(ranks_per_host_));
  return std::move(import_);
}

}  // namespace mpitwin::importers
