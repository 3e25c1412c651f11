#include <algorithm>
#include <cmath>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/formats.hpp"

/// NetPIPE's np.out has no heading. It is told by its rate column agreeing with its size and time.
namespace mpitwin::importers {
namespace {

struct NetpipeVersion {
  std::size_t width;
  double bits_per_second;
  double seconds;
  /// The last printed digit of the rate and of the time.
  double rate_step;
  double time_step;
};

constexpr NetpipeVersion netpipe_versions[] = {
    {3, 0x1p20, 1, 1e-6, 1e-8},  // bytes, Mbit/s, seconds
    {5, 1e9, 1e-6, 1e-3, 1e-2},  // bytes, Gbit/s (average, least, most), microseconds
};

bool agrees_with(const NetpipeVersion& version, const Sheet& sheet, const Line& line) {
  if (line.cells.size() != version.width) return false;
  const auto bytes = sheet.number(line, 0);
  const auto rate = sheet.number(line, 1);
  const auto time = sheet.number(line, version.width - 1);
  if (!bytes || !rate || !time || *time <= 0) return false;
  const double expected = 8 * *bytes / (*time * version.seconds) / version.bits_per_second;
  // 6% admits the builds whose megabit is 10^6.
  return std::abs(expected - *rate) <=
         version.rate_step + expected * (0.06 + version.time_step / *time);
}

const NetpipeVersion* netpipe_version_of(const Sheet& sheet) {
  for (const NetpipeVersion& version : netpipe_versions) {
    int agreeing = 0;
    int others = 0;
    for (std::size_t index = 0; index < sheet.size() && agreeing + others < 50; ++index) {
      const Line line = sheet.line(index);
      if (line.cells.size() < 2 || !std::ranges::all_of(line.cells, is_quantity)) continue;
      ++(agrees_with(version, sheet, line) ? agreeing : others);
    }
    if (agreeing > 3 * others) return &version;
  }
  return nullptr;
}

struct NetpipePoint {
  Bytes bytes = 0;
  double seconds = 0;
};

/// "12:   64 bytes  3620 times -->  17.50 Mbps in  27.61 usec"
std::optional<NetpipePoint> netpipe_console_point(std::string_view text) {
  if (text.find("-->") == std::string_view::npos) return std::nullopt;
  const auto words = words_of(text);
  if (words.size() < 11 || words[4] != "times" || words[8] != "in") return std::nullopt;
  const auto bytes = parse_bytes(std::string(words[1]).append(words[2] == "bytes" ? "" : words[2]));
  const auto time = parse_number(words[9]);
  const auto unit = time_unit_in(keywords_of(words[10]));
  if (!bytes || !time || !unit || *time < 0) return std::nullopt;
  return NetpipePoint{*bytes, *time * *unit};
}

}  // namespace

bool holds_netpipe(const Sheet& sheet) {
  for (std::size_t index = 0; index < sheet.size(); ++index) {
    if (netpipe_console_point(sheet.text(index))) return true;
  }
  return netpipe_version_of(sheet) != nullptr;
}

void read_netpipe(Reading& reading, const Section& section) {
  const Sheet& sheet = reading.sheet();
  const std::string& metric = reading.options().metric;
  const results::Key key = reading.ping_pong(metric.empty() ? metric::one_way_time : metric);
  const NetpipeVersion* const version = netpipe_version_of(sheet);
  if (version == nullptr) {
    for (std::size_t index = section.begin; index < section.end; ++index) {
      if (const auto point = netpipe_console_point(sheet.text(index))) {
        reading.add_average(key, point->bytes, point->seconds);
      } else if (sheet.text(index).find("-->") != std::string_view::npos) {
        reading.leave_out(sheet.line(index), "it is no measurement");
      }
    }
    return;
  }

  const std::size_t time = version->width - 1;
  reading.begin_run({.numbers = {0, 1, time}, .width = version->width, .is_console = true});
  for (std::size_t index = section.begin; index < section.end; ++index) {
    const Line line = sheet.line(index);
    if (!reading.is_row(line)) continue;
    if (!agrees_with(*version, sheet, line)) {
      reading.leave_out(line, "its rate contradicts its size and time");
      continue;
    }
    const Bytes bytes = reading.size_at(line, 0);
    const double printed = reading.value_at(line, time, version->seconds);
    // Below a microsecond the time has two digits left, and the rate has more.
    const double step = version->time_step * version->seconds;
    const double from_rate =
        8 * static_cast<double>(bytes) / reading.value_at(line, 1, version->bits_per_second);
    const bool rate_is_finer =
        version->width == 3 && printed < 100 * step && std::abs(from_rate - printed) <= step;
    reading.add_average(key, bytes, rate_is_finer ? from_rate : printed);
  }
}

}  // namespace mpitwin::importers
