#include <algorithm>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/formats.hpp"

namespace mpitwin::importers {
namespace {

/// Where a table of the Intel MPI Benchmarks keeps what.
struct ImbColumns {
  std::optional<std::size_t> bytes;
  std::optional<std::size_t> time;
  std::optional<std::size_t> mean_of_ranks;
  std::optional<std::size_t> rate;
  std::size_t width = 0;
};

ImbColumns imb_columns(const Line& heading) {
  std::vector<std::string> names;
  for (const std::string_view cell : heading.cells) {
    if (std::string name = keywords_of(cell); name != " ") names.push_back(std::move(name));
  }
  const auto find = [&names](std::initializer_list<std::string_view> wanted) {
    std::optional<std::size_t> column;
    for (const std::string_view name : wanted) {
      const auto found = std::ranges::find(names, name);
      if (!column && found != names.end()) column = found - names.begin();
    }
    return column;
  };
  return {.bytes = find({" bytes "}),
          .time = find({" t max usec ", " t usec ", " t ovrl usec "}),
          .mean_of_ranks = find({" t avg usec "}),
          .rate = find({" mbytes sec "}),
          .width = names.size()};
}

results::Key imb_key(Reading& reading, const std::string& benchmark, const ImbColumns& columns,
                     const JobSize& job, const Location& where) {
  if (benchmark == " pingpong ") return reading.ping_pong(metric::one_way_time);
  if (benchmark == " pingping ") return reading.ping_pong(metric::exchange_time);
  if (const std::string pattern = collective_named(benchmark); !pattern.empty()) {
    return reading.of_job("collective", pattern, metric::completion_time, job, where);
  }
  return reading.of_job("imb", identifier_of(benchmark), columns.time ? "time" : metric::bandwidth,
                        job, where);
}

void read_imb_row(Reading& reading, const Line& line, const ImbColumns& columns, results::Key key) {
  const Bytes bytes = columns.bytes ? reading.size_at(line, *columns.bytes) : 0;
  if (columns.time) {
    reading.add_average(key, bytes, reading.value_at(line, *columns.time, 1e-6));
  } else if (columns.rate) {
    reading.add_average(key, bytes, reading.value_at(line, *columns.rate, 1e6), "B/s");
  }
  if (results::is_collective(key) && columns.mean_of_ranks) {
    key.metric = metric::mean_rank_time;
    reading.add_average(key, bytes, reading.value_at(line, *columns.mean_of_ranks, 1e-6));
  }
}

}  // namespace

bool starts_imb(std::string_view keywords) {
  return keywords.starts_with(" benchmarking ") && words_of(keywords).size() <= 5;
}

void read_imb(Reading& reading, const Section& section) {
  const Sheet& sheet = reading.sheet();
  const std::string title = keywords_of(sheet.text(section.begin));
  const std::string benchmark = title.substr(std::string_view(" benchmarking").size());
  std::string mode;
  JobSize job;
  ImbColumns columns;
  std::optional<results::Key> key;
  for (std::size_t index = section.begin + 1; index < section.end; ++index) {
    const Line line = sheet.line(index);
    const std::string keywords = keywords_of(line.text);
    if (keywords.starts_with(" processes ")) {
      job.ranks = count_after(keywords, "processes");
    } else if (const auto each = count_after(keywords, "groups of")) {
      job.ranks = each;
    } else if (keywords.starts_with(" mode ")) {
      mode = keywords.substr(6);
    } else if (mentions(keywords, "repetitions") && !is_quantity(line.cells.front())) {
      columns = imb_columns(line);
      key = imb_key(reading, benchmark + mode, columns, job, sheet.where(line));
      Layout layout{.width = columns.width, .is_console = true, .loop = "imb"};
      for (std::size_t column = 0; column < columns.width; ++column) {
        layout.numbers.push_back(column);
      }
      reading.begin_run(std::move(layout));
    } else if (mentions(keywords, "mpi finalize")) {
      return;
    } else if (key && reading.is_row(line)) {
      read_imb_row(reading, line, columns, *key);
    }
  }
}

}  // namespace mpitwin::importers
