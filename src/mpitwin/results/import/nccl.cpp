#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/formats.hpp"

/// nccl-tests, and the ports that keep its table, such as rccl-tests.
namespace mpitwin::importers {
namespace {

/// Only recent versions name their collective. The others show it in these traits of their rows.
struct NcclCollective {
  std::string_view name;
  bool reduces;
  bool has_root;
  /// The size is that of all ranks' counts together.
  bool is_split;
  bool is_checked_in_place;
};

/// A name that holds another comes before it.
constexpr NcclCollective nccl_collectives[] = {
    {"allreduce", true, false, false, true}, {"reduce_scatter", true, false, true, true},
    {"allgather", false, false, true, true}, {"alltoall", false, false, true, false},
    {"broadcast", false, true, false, true}, {"sendrecv", true, false, false, false},
    {"reduce", true, true, false, true},     {"gather", false, true, true, true},
    {"scatter", false, true, true, true}};

std::string without_separators(std::string_view name) {
  std::string letters(name);
  std::erase_if(letters, [](char c) { return c == ' ' || c == '_'; });
  return letters;
}

/// "all_reduce_perf" is "allreduce".
std::string nccl_collective_of(std::string_view program) {
  program = program.substr(0, program.find(" perf "));
  const std::string known = collective_named(program);
  return known.empty() ? label_unless("", without_separators(program)) : known;
}

class NcclReader {
 public:
  NcclReader(Reading& reading, const Section& section)
      : reading_(reading), sheet_(reading.sheet()), section_(section) {}

  void read() {
    const std::string title = keywords_of(sheet_.text(section_.begin));
    stated_["graph"] = count_after(title, "graph") ? "graph" : "";
    stated_["aggregation"] = label_unless(
        "1", std::to_string(count_after(title, "agg iters").value_or(1)), "aggregated_");
    stated_["blocking"] = "";
    std::size_t index = section_.begin + 1;
    for (; index < section_.end && names_.empty(); ++index) read_preamble(index);
    if (names_.empty())
      return reading_.leave_out(sheet_.line(section_.begin), "no table follows it");
    read_table(index - 1);
  }

 private:
  void read_preamble(std::size_t index) {
    const std::string keywords = keywords_of(sheet_.text(index));
    const auto words = words_of(keywords);
    if (keywords.starts_with(" size count type ") && mentions(keywords, "algbw") &&
        words.size() <= most_columns) {
      names_.assign(words.begin(), words.end());
    } else if (keywords.starts_with(" blocking enabled ")) {
      stated_["blocking"] = "blocking";
    } else if (keywords.starts_with(" rank ") && mentions(keywords, "pid")) {
      is_mixed_ = !ranks_.emplace(words[1]).second || is_mixed_;
      ++group_sizes_[count_after(keywords, "group").value_or(0)];
      const std::size_t host = std::min(keywords.find(" on "), keywords.size());
      hosts_.insert(keywords.substr(host, keywords.find(" device ", host) - host));
    }
  }

  std::optional<std::size_t> column(std::string_view name, std::size_t from = 0) const {
    const auto found =
        std::find(names_.begin() + static_cast<std::ptrdiff_t>(from), names_.end(), name);
    return found == names_.end() ? std::nullopt
                                 : std::optional<std::size_t>(found - names_.begin());
  }

  std::string_view cell(const Line& line, std::string_view name) const {
    const auto found = column(name);
    return found && *found < line.cells.size() ? line.cells[*found] : std::string_view();
  }

  void read_table(std::size_t heading) {
    // Out of place, then in place: the time, algbw, busbw and the errors.
    const std::size_t first = *column("algbw") - 1;
    const std::optional<std::size_t> second = column("algbw", first + 2);
    Layout layout{.numbers = {0, 1, first, first + 1, first + 2}, .is_console = true};
    if (second) layout.numbers.insert(layout.numbers.end(), {*second - 1, *second, *second + 1});
    if (names_[first] == "cputime") stated_["clock"] = "cpu_time";
    stated_.try_emplace("clock");

    std::vector<Line> rows;
    std::optional<Line> failure;
    double unit = 1e-6;
    reading_.begin_run(heading, layout, stated_);
    for (std::size_t index = heading + 1; index < section_.end; ++index) {
      Line line = sheet_.line(index);
      const std::string keywords = keywords_of(line.text);
      // Some versions leave the operation's cell blank.
      if (is_quantity(cell(line, "redop")))
        line.cells.emplace(line.cells.begin() + static_cast<std::ptrdiff_t>(*column("redop")),
                           "none");
      if (keywords.starts_with(" b elements ")) {
        unit = time_unit_in(keywords).value_or(unit);
      } else if (keywords.starts_with(" out of bounds values ")) {
        if (mentions(keywords, "failed")) failure = line;
        break;
      } else if (reading_.is_row(line)) {
        rows.push_back(std::move(line));
      }
    }
    if (rows.empty()) return;
    if (is_mixed_)
      return reading_.drop_run(rows.front(),
                               "a rank is listed twice, so two jobs wrote into one file");
    if (failure && !column("wrong"))
      return reading_.drop_run(*failure, "it does not say which payloads were wrong");

    const results::Key key = key_of(rows, second, sheet_.where(heading));
    for (const Line& row : rows) {
      reading_.state("datatype", label_unless("float", cell(row, "type")));
      reading_.state("operation",
                     cell(row, "redop") == "none" ? "" : label_unless("sum", cell(row, "redop")));
      reading_.state(
          "root", cell(row, "root") == "-1" ? "" : label_unless("0", cell(row, "root"), "root_"));
      add(key, row, first, unit, "");
      if (second) add(key, row, *second - 1, unit, "in_place_");
    }
  }

  void add(results::Key key, const Line& row, std::size_t time, double unit,
           const std::string& prefix) {
    if (column("wrong") && sheet_.number(row, time + 3).value_or(0) != 0)
      return reading_.leave_out(row, "its payload failed validation");
    const Bytes bytes = reading_.size_at(row, 0);
    if (bytes == 0) return;  // less than one element a rank
    key.metric = prefix + metric::time;
    reading_.add_average(key, bytes, reading_.value_at(row, time, unit));
    if (const double rate = reading_.value_at(row, time + 2, 1e9); prefix.empty() && rate > 0) {
      key.metric = "bus_bandwidth";
      reading_.add_average(key, bytes, rate, "B/s");
    }
  }

  results::Key key_of(const std::vector<Line>& rows, std::optional<std::size_t> second,
                      const Location& where) {
    Job job = section_.job;
    job.ranks.reset();  // a process may drive several devices
    if (!ranks_.empty()) {
      job.ranks = std::min(group_sizes_.begin()->second, limits::ranks);
      job.hosts = std::min(count_of(hosts_), *job.ranks);
    }
    results::Key key = reading_.of_job("nccl", "test", metric::time, job, where);
    key.variant = collective(rows.back(), second, key.ranks, where);
    if (group_sizes_.size() > 1)
      key.variant =
          results::with_condition(key.variant, fmt::format("{}_groups", group_sizes_.size()));
    return key;
  }

  std::string collective(const Line& row, std::optional<std::size_t> second, int ranks,
                         const Location& where) const {
    constexpr std::string_view start = " collective test starting ";
    const std::string above =
        section_.begin > 0 ? keywords_of(sheet_.text(section_.begin - 1)) : "";
    if (above.starts_with(start) && above != start)
      return nccl_collective_of(above.substr(start.size() - 1));
    if (mentions(section_.job.program, "perf")) return nccl_collective_of(section_.job.program);

    std::vector<std::string> fitting;
    for (const NcclCollective& candidate : nccl_collectives) {
      if (fits(candidate, row, second, ranks)) fitting.emplace_back(candidate.name);
    }
    if (fitting.size() == 1) return fitting.front();
    if (!reading_.options().pattern.empty()) return reading_.options().pattern;
    const std::string name =
        without_separators(keywords_of(sheet_.file().substr(sheet_.file().rfind('/') + 1)));
    for (const NcclCollective& candidate : nccl_collectives) {
      if (name.find(without_separators(candidate.name)) == name.npos) continue;
      if (fitting.empty() || std::ranges::count(fitting, candidate.name) > 0)
        return std::string(candidate.name);
      break;
    }
    throw InputError(where, fmt::format("nothing says which collective this is; give --pattern {}",
                                        fitting.empty() ? "NAME" : join(fitting, " or ")));
  }

  bool fits(const NcclCollective& candidate, const Line& row, std::optional<std::size_t> second,
            int ranks) const {
    const std::string_view operation = cell(row, "redop");
    if (candidate.reduces != (!operation.empty() && operation != "none")) return false;
    if (candidate.has_root != (parse_number(cell(row, "root")).value_or(-1) >= 0)) return false;
    const auto element = bytes_of_type(cell(row, "type"));
    const double count = sheet_.number(row, 1).value_or(0);
    if (element && ranks > 1 && count > 0 &&
        candidate.is_split != (sheet_.number(row, 0) > count * static_cast<double>(*element))) {
      return false;
    }
    const std::size_t rate = *column("algbw");
    // Allreduce's bus carries 2 (n - 1) / n of the data, and Sendrecv's just the data.
    if (candidate.reduces && !candidate.has_root && !candidate.is_split && ranks > 2 &&
        sheet_.number(row, rate) >= 0.1)
      return candidate.is_checked_in_place ==
             (sheet_.number(row, rate + 1) > sheet_.number(row, rate));
    const bool is_checked = second && sheet_.number(row, rate + 2);
    return !is_checked ||
           candidate.is_checked_in_place == sheet_.number(row, *second + 2).has_value();
  }

  Reading& reading_;
  const Sheet& sheet_;
  const Section& section_;
  Stated stated_;
  std::vector<std::string> names_;
  std::set<std::string> ranks_;
  std::set<std::string> hosts_;
  std::map<int, int> group_sizes_;
  bool is_mixed_ = false;
};

}  // namespace

bool starts_nccl(std::string_view keywords) {
  return keywords.starts_with(" nthread ") && mentions(keywords, "ngpus");
}

void read_nccl(Reading& reading, const Section& section) { NcclReader(reading, section).read(); }

}  // namespace mpitwin::importers
