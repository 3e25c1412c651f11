#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/formats.hpp"

namespace mpitwin::importers {
namespace {

constexpr double microsecond = 1e-6;

template <class Visit>
void for_each_netgauge_row(Reading& reading, const Section& section, Layout layout, Visit visit) {
  reading.begin_run(section.begin, std::move(layout));
  for (std::size_t index = section.begin + 1; index < section.end; ++index) {
    if (const Line line = reading.sheet().line(index); reading.is_row(line)) visit(line);
  }
}

/// The one-way and the two-way test write the same heading.
results::Key netgauge_ping_pong_key(Reading& reading) {
  if (!reading.options().metric.empty()) return reading.ping_pong(reading.options().metric);
  if (!reading.is_named("bidirect") && !reading.is_named("both_ways")) {
    return reading.ping_pong(metric::one_way_time);
  }
  reading.note("taken as both directions at once from its name (--metric overrides)");
  return reading.ping_pong(metric::exchange_time);
}

/// The heading says "rtt", but each value is half a round trip.
void read_netgauge_samples(Reading& reading, const Section& section) {
  const results::Key key = netgauge_ping_pong_key(reading);
  const double unit = time_unit_in(keywords_of(reading.options().unit)).value_or(microsecond) /
                      (reading.options().round_trip ? 2 : 1);
  for_each_netgauge_row(reading, section, {.numbers = {0, 1}, .width = 2}, [&](const Line& line) {
    reading.add_sample(key, reading.size_at(line, 0), reading.value_at(line, 1, unit));
  });
}

/// "size - min avg median max (deviation outliers)" for the send, then for half the round trip.
/// The console leaves out the brackets.
void read_netgauge_summary(Reading& reading, const Section& section, bool has_brackets) {
  const results::Key one_way = netgauge_ping_pong_key(reading);
  const results::Key send = reading.ping_pong(metric::send_overhead);
  const std::size_t median = has_brackets ? 11 : 9;
  const Layout layout{.numbers = {0, 4, median, median + 1}, .is_console = true};
  for_each_netgauge_row(reading, section, layout, [&](const Line& line) {
    const Bytes bytes = reading.size_at(line, 0);
    reading.add_average(one_way, bytes, reading.value_at(line, median, microsecond));
    if (one_way.metric != metric::one_way_time) return;
    reading.add_average(send, bytes, reading.value_at(line, 4, microsecond));
  });
}

/// PRTT(n, d, s) is the time for a train of n messages, d apart, and one answer.
void read_netgauge_loggp(Reading& reading, const Section& section) {
  enum Column : std::size_t { size, train, single, burst, spaced, latency, send, receive };
  const Layout layout{.numbers = {size, train, single, burst, send, receive}, .width = 11};
  for_each_netgauge_row(reading, section, layout, [&](const Line& line) {
    const Bytes bytes = reading.size_at(line, size);
    const auto add = [&](const std::string& metric, double microseconds) {
      if (microseconds >= 0 && microseconds < 1e18) {
        reading.add_average(reading.ping_pong(metric), bytes, microseconds * microsecond);
      } else {
        reading.leave_out(line, fmt::format("its {} is negative or undefined", metric));
      }
    };
    const double round_trip = reading.value_at(line, single, 1);
    add(metric::one_way_time, round_trip / 2);
    add("gap",
        (reading.value_at(line, burst, 1) - round_trip) / (reading.value_at(line, train, 1) - 1));
    add(metric::send_overhead, reading.sheet().number(line, send).value_or(-1));
    add(metric::receive_overhead, reading.sheet().number(line, receive).value_or(-1));
  });
}

std::string netgauge_pattern(Reading& reading, const Location& where) {
  if (!reading.options().pattern.empty()) return reading.options().pattern;
  static constexpr std::pair<std::string_view, std::string_view> hints[] = {
      {"binomial", "binomial_broadcast"},       {"binarytree", "binary_broadcast"},
      {"binary_broadcast", "binary_broadcast"}, {"linear_alltoall", "linear_alltoall"},
      {"dissemination", "dissemination"},       {"pipelinedring", "ring"}};
  for (const auto& [hint, pattern] : hints) {
    if (reading.is_named(hint)) return std::string(pattern);
  }
  throw InputError(where,
                   "neither the file nor its name says which collective this is; give "
                   "--pattern, such as --pattern binomial_broadcast");
}

/// A size and then each rank's time. The row's value is its slowest rank.
void read_netgauge_ranks(Reading& reading, const Section& section, const std::string& heading) {
  const Location where = reading.sheet().where(section.begin);
  const auto ranks = static_cast<int>(std::ranges::count_if(
      words_of(heading), [](std::string_view word) { return word.starts_with("rank"); }));
  const results::Key key = reading.of_job("collective", netgauge_pattern(reading, where),
                                          metric::completion_time, {.ranks = ranks}, where);
  const double unit = time_unit_in(heading).value_or(microsecond);
  Layout layout{.width = static_cast<std::size_t>(ranks) + 1};
  layout.numbers.resize(layout.width);
  std::iota(layout.numbers.begin(), layout.numbers.end(), 0);
  for_each_netgauge_row(reading, section, layout, [&](const Line& line) {
    double slowest = 0;
    for (std::size_t column = 1; column < layout.width; ++column) {
      slowest = std::max(slowest, reading.value_at(line, column, unit));
    }
    reading.add_sample(key, reading.size_at(line, 0), slowest);
  });
}

bool heads_rank_times(std::string_view keywords) {
  return keywords.starts_with(" messagesize rank0time ") ||
         keywords.starts_with(" message size rank0");
}

}  // namespace

bool starts_netgauge(std::string_view keywords) {
  return keywords == " size rtt " || keywords.starts_with(" size n prtt ") ||
         keywords.starts_with(" a b c d e f g h i j k l m ") || heads_rank_times(keywords);
}

void read_netgauge(Reading& reading, const Section& section) {
  const std::string heading = keywords_of(reading.sheet().text(section.begin));
  if (heading == " size rtt ") {
    read_netgauge_samples(reading, section);
  } else if (heading.starts_with(" size n prtt ")) {
    read_netgauge_loggp(reading, section);
  } else if (heads_rank_times(heading)) {
    read_netgauge_ranks(reading, section, heading);
  } else {
    read_netgauge_summary(reading, section, mentions(heading, "q"));
  }
}

}  // namespace mpitwin::importers
