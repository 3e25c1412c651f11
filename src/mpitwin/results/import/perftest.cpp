#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/formats.hpp"

/// perftest: ib_send_lat, ib_write_bw and their kin.
namespace mpitwin::importers {
namespace {

struct PerftestValue {
  std::size_t column;
  results::Key key;
  double unit;
};

void read_perftest_settings(const std::string& keywords, Stated& stated) {
  static constexpr std::pair<std::string_view, std::string_view> usual_settings[] = {
      {"number of qps", "1"}, {"connection type", "rc"}, {"dual port", "off"},
      {"using srq", "off"},   {"link type", "ib"},       {"mtu", "4096"},
      {"tx depth", ""},       {"max inline data", ""},   {"outstand reads", ""}};
  for (const auto& [name, usual] : usual_settings) {
    const std::size_t start = keywords.find(fmt::format(" {} ", name));
    if (start == std::string::npos) continue;
    const std::string value = keywords.substr(start + name.size() + 2);
    stated[std::string(name)] =
        label_unless(usual, value.substr(0, value.find(' ')), identifier_of(name) + '_');
  }
  if (keywords.starts_with(" dual port ") && mentions(keywords, "device"))
    stated["device"] = label_unless("", keywords.substr(keywords.find(" device ") + 7));
}

/// Depending on its version, it says so above or below its title.
bool uses_device_memory(const Sheet& sheet, std::size_t title, std::size_t heading) {
  for (std::size_t index = heading; index-- > 0;) {
    const std::string keywords = keywords_of(sheet.text(index));
    if (mentions_any(keywords, {"allocated gpu buffer", "use rocm memory on", "use cuda"}))
      return true;
    if (index < title && (keywords.starts_with(" bytes ") || starts_perftest(keywords))) break;
  }
  return false;
}

/// `verb` is the title before "Latency" or "BW". Sends and writes are timed as half a round trip.
results::Key perftest_key(Reading& reading, std::string verb, bool holds_rates,
                          const std::string& memory) {
  constexpr std::string_view both = "bidirectional ";
  const std::size_t both_at = verb.find(both);
  if (both_at != std::string::npos) verb.erase(both_at, both.size());
  const std::string prefix = verb.starts_with(" rdma ") ? "" : "rdma_";
  const std::string condition = results::with_condition(label_unless("", verb, prefix), memory);
  results::Key key = reading.ping_pong(holds_rates ? metric::bandwidth : metric::one_way_time);
  key.variant = condition;
  if (holds_rates) {
    key.kernel = kernel_name::bandwidth;
    key.variant =
        results::with_condition(both_at == std::string::npos ? "one_way" : "both_ways", condition);
  } else if (mentions_any(verb, {"read", "atomic"})) {
    key.kernel = "perftest";
    key.metric = metric::round_trip_time;
  }
  return key;
}

/// The first is the average, or in old versions the median.
std::vector<PerftestValue> perftest_values(const std::vector<std::string>& names,
                                           const results::Key& key) {
  static constexpr std::pair<std::string_view, std::string_view> suffixes[] = {
      {" bw average ", ""},
      {" t avg ", ""},
      {" t typical ", "_p50"},
      {" 99 percentile ", "_p99"},
      {" 99 9 percentile ", "_p99.9"}};
  std::vector<PerftestValue> values;
  for (const auto& [start, suffix] : suffixes) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      const std::string& name = names[column];
      if (!name.starts_with(start) || name.starts_with(" bw ") != (key.metric == metric::bandwidth))
        continue;
      // Its "MB" has always been 2^20 bytes, and its "Gb" 10^9 bits.
      const double rate = mentions(name, "gb")                ? 1e9 / 8
                          : mentions_any(name, {"mb", "mib"}) ? MiB
                                                              : 0;
      const double unit = name.starts_with(" bw ") ? rate : time_unit_in(name).value_or(0);
      if (unit == 0) continue;
      values.push_back({column, key, unit});
      if (values.size() > 1) values.back().key.metric += suffix;
      break;
    }
  }
  return values;
}

}  // namespace

bool starts_perftest(std::string_view keywords) {
  return (keywords.starts_with(" send ") || keywords.starts_with(" rdma ") ||
          keywords.starts_with(" atomic ")) &&
         keywords.ends_with(" test ") && mentions_any(keywords, {"latency", "bw"});
}

void read_perftest(Reading& reading, const Section& section) {
  const Sheet& sheet = reading.sheet();
  std::string verb = keywords_of(sheet.text(section.begin));
  const bool holds_rates = mentions(verb, "bw");
  const std::string_view quantity = holds_rates ? " bw " : " latency ";
  verb.replace(verb.find(quantity), quantity.size(), " ");
  verb.resize(verb.size() - std::string_view("test ").size());

  Stated stated;
  std::string first_heading;
  results::Key key;
  std::vector<PerftestValue> values;
  for (std::size_t index = section.begin + 1; index < section.end; ++index) {
    const Line line = sheet.line(index);
    const std::string keywords = keywords_of(line.text);
    if (keywords.starts_with(" bytes ") && mentions(keywords, "iterations")) {
      if (first_heading.empty()) {
        first_heading = keywords;
        key = perftest_key(reading, verb, holds_rates,
                           uses_device_memory(sheet, section.begin, index) ? "device" : "");
      }
      values = perftest_values(
          columns_ending_in(keywords, {"bytes", "sl", "iterations", "usec", "sec", "mpps"}), key);
      if (keywords != first_heading) values.clear();
      if (values.empty())
        reading.leave_out(line, "it is not of the test that the title above it names");
      Layout layout{.numbers = {0, 1}, .is_console = true};
      for (const PerftestValue& value : values) layout.numbers.push_back(value.column);
      std::ranges::sort(layout.numbers);
      reading.begin_run(index, std::move(layout), stated);
    } else if (first_heading.empty()) {
      read_perftest_settings(keywords, stated);
    } else if (!values.empty() && reading.is_row(line)) {
      for (const PerftestValue& value : values) {
        reading.add_average(value.key, reading.size_at(line, 0),
                            reading.value_at(line, value.column, value.unit),
                            holds_rates ? "B/s" : "s");
      }
    }
  }
  if (first_heading.empty()) reading.leave_out(sheet.line(section.begin), "no table follows it");
}

}  // namespace mpitwin::importers
