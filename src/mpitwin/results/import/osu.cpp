
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/formats.hpp"

namespace mpitwin::importers {
namespace {

/// What a run says about itself above its rows.
struct OsuHeading {
  /// The title between "OSU MPI" and "Test", as keywords. Only this tells the tests apart:
  /// osu_get_latency has the columns of osu_latency.
  std::string test;
  std::string columns;
  std::optional<int> pairs;
  std::size_t first_row = 0;

  bool has_sizes() const { return columns.starts_with(" size "); }
  bool holds_rates() const { return mentions(columns, "mb s"); }
  bool has_slowest_rank() const { return mentions(columns, "min latency us max latency us"); }
};

std::string osu_test_of(Reading& reading, std::string title) {
  title = title.substr(4, title.rfind(" test ") - 3);
  if (title.starts_with(" mpi ")) title.erase(0, 4);
  for (const std::string_view device : {" cuda", " rocm", " openacc", " sycl"}) {
    if (!title.starts_with(device)) continue;
    title.erase(0, device.size());
    reading.note("an accelerator build of OSU: its buffers may have been in device memory");
  }
  return title;
}

OsuHeading read_osu_heading(Reading& reading, const Section& section) {
  const Sheet& sheet = reading.sheet();
  OsuHeading heading{.test = osu_test_of(reading, keywords_of(sheet.text(section.begin)))};
  for (std::size_t index = section.begin + 1; index < section.end; ++index) {
    const std::string keywords = keywords_of(sheet.text(index));
    if (const auto pairs = count_after(keywords, "pairs")) heading.pairs = pairs;
    for (const std::string_view start : {" size ", " avg latency ", " overall us "}) {
      if (!keywords.starts_with(start)) continue;
      heading.columns = keywords;
      heading.first_row = index + 1;
      return heading;
    }
  }
  return heading;
}

results::Key osu_key(Reading& reading, const OsuHeading& heading, const Section& section) {
  const std::string& test = heading.test;
  const Location title{reading.sheet().file(), section.begin + 1};
  if (test == " latency ") return reading.ping_pong(metric::one_way_time);
  if (test == " bandwidth " || test == " bi directional bandwidth " || heading.pairs) {
    results::Key key = reading.ping_pong(metric::bandwidth);
    key.kernel = kernel_name::bandwidth;
    key.variant = heading.pairs ? "pairs" : test == " bandwidth " ? "one_way" : "both_ways";
    key.ranks = 2 * heading.pairs.value_or(1);
    return key;
  }
  const std::string subject = test.ends_with(" latency ") ? test.substr(0, test.size() - 8) : test;
  if (const std::string pattern = collective_named(subject); !pattern.empty()) {
    const char* const statistic =
        heading.has_slowest_rank() ? metric::completion_time : metric::mean_rank_time;
    return reading.of_job("collective", pattern, statistic, section.job, title);
  }
  const std::string metric = heading.holds_rates() ? metric::bandwidth : "time";
  const bool takes_many = mentions(test, "non blocking") || mentions(test, "multi latency") ||
                          mentions(test, "neighborhood");
  if (takes_many) return reading.of_job("osu", identifier_of(test), metric, section.job, title);
  return {.kernel = "osu", .variant = identifier_of(test), .ranks = 2, .metric = metric};
}

}  // namespace

bool starts_osu(std::string_view keywords) {
  return keywords.starts_with(" osu ") && mentions(keywords.substr(4), "test");
}

void read_osu(Reading& reading, const Section& section) {
  const OsuHeading heading = read_osu_heading(reading, section);
  const double unit = heading.holds_rates() ? 1e6 : time_unit_in(heading.columns).value_or(0);
  if (unit == 0) {
    return reading.leave_out(reading.sheet().line(section.begin),
                             "no heading of times or bandwidths follows it");
  }
  const results::Key key = osu_key(reading, heading, section);
  const bool is_collective = results::is_collective(key);
  const std::size_t average = heading.has_sizes() ? 1 : 0;
  const std::size_t value = is_collective && heading.has_slowest_rank() ? average + 2 : average;
  results::Key mean_of_ranks = key;
  mean_of_ranks.metric = metric::mean_rank_time;

  reading.begin_run({.numbers = {0, average, value}, .is_console = true, .loop = "osu"});
  for (std::size_t index = heading.first_row; index < section.end; ++index) {
    const Line line = reading.sheet().line(index);
    if (!reading.is_row(line)) continue;
    if (mentions(keywords_of(line.text), "fail")) {
      reading.leave_out(line, "its payload failed validation");
      continue;
    }
    const Bytes bytes = heading.has_sizes() ? reading.size_at(line, 0) : 0;
    reading.add_average(key, bytes, reading.value_at(line, value, unit),
                        heading.holds_rates() ? "B/s" : "s");
    if (value != average) {
      reading.add_average(mean_of_ranks, bytes, reading.value_at(line, average, unit));
    }
  }
}

}  // namespace mpitwin::importers
