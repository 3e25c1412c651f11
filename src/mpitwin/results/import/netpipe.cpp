#include <algorithm>
#include <cmath>
#include <utility>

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
  /// How many messages of that size its rate stands for; 0 if the rate has too few digits to tell.
  int messages = 0;
};

/// "12:   64 bytes  3620 times -->  17.50 Mbps in  27.61 usec"
std::optional<NetpipePoint> netpipe_console_point(std::string_view text) {
  if (text.find("-->") == std::string_view::npos) return std::nullopt;
  auto words = words_of(text);
  if (words.front().ends_with(':')) words.erase(words.begin());
  if (words.size() < 10 || words[3] != "times" || words[7] != "in") return std::nullopt;
  const auto bytes = parse_bytes(std::string(words[0]).append(words[1] == "bytes" ? "" : words[1]));
  const auto time = parse_number(words[8]);
  const auto unit = time_unit_in(keywords_of(words[9]));
  if (!bytes || !time || !unit || *time < 0 || *time > 1e9 ||
      mentions(keywords_of(text), "failures"))
    return std::nullopt;
  NetpipePoint point{*bytes, *time * *unit};
  const double rate = parse_number(words[5]).value_or(0);
  const std::size_t prefix = std::string_view("bkmgt").find(lower_case(words[6]).front());
  if (rate < 1 || *time < 0.1 || *bytes == 0 || prefix == std::string_view::npos) return point;
  const double bits = rate * std::pow(1e3, static_cast<double>(prefix)) * point.seconds;
  point.messages =
      static_cast<int>(std::lround(std::min(bits / 8 / static_cast<double>(*bytes), 1e5)));
  return point;
}

/// The points of one launch, and what the lines above them say.
struct NetpipeRun {
  std::size_t first_line = 0;
  std::vector<NetpipePoint> points;
  bool is_both_ways = false;
  bool is_stream = false;
};

/// Both ways, the console has the size of one direction and the rate of both.
void add_netpipe_console_run(Reading& reading, const NetpipeRun& run) {
  if (run.points.empty()) return;
  const int messages = std::ranges::max(run.points, {}, &NetpipePoint::bytes).messages;
  const bool is_both_ways = run.is_both_ways || (messages == 2 && !run.is_stream);
  const int pairs = messages / (is_both_ways ? 2 : 1);
  const std::string& given = reading.options().metric;
  results::Key key = reading.ping_pong(is_both_ways    ? metric::exchange_time
                                       : run.is_stream ? metric::gap
                                       : given.empty() ? metric::one_way_time
                                                       : given);
  if (pairs > 1) {
    key.kernel = "netpipe";
    key.ranks = 2 * pairs;
  }
  reading.begin_run(run.first_line, {});
  for (const NetpipePoint& point : run.points) reading.add_average(key, point.bytes, point.seconds);
}

void read_netpipe_console(Reading& reading, const Section& section) {
  const Sheet& sheet = reading.sheet();
  NetpipeRun run;
  const auto end_run = [&] {
    if (!run.points.empty()) add_netpipe_console_run(reading, std::exchange(run, {}));
  };
  for (std::size_t index = section.begin; index < section.end; ++index) {
    const std::string_view text = sheet.text(index);
    const std::string keywords = keywords_of(text);
    if (const auto point = netpipe_console_point(text)) {
      if (!run.points.empty() && point->bytes < run.points.back().bytes / 2 + 1) end_run();
      if (run.points.empty()) run.first_line = index;
      run.points.push_back(*point);
    } else if (text.find("times -->") != std::string_view::npos) {
      reading.leave_out(sheet.line(index), mentions(keywords, "failures")
                                               ? "its payload failed validation"
                                               : "it is no measurement");
    } else if (mentions_any(keywords, {"bidirectional mode", "bi directional mode",
                                       "data in both directions"})) {
      end_run();
      run.is_both_ways = true;
    } else if (mentions_any(keywords,
                            {"streaming data in one direction", "streaming in one direction"})) {
      end_run();
      run.is_stream = true;
    }
  }
  end_run();
}

/// Both ways, np.out has the sum of the two directions' sizes, and nothing else says so.
bool holds_doubled_sizes(Reading& reading, const std::vector<NetpipePoint>& points,
                         std::size_t line) {
  const std::string& given = reading.options().metric;
  if (!given.empty()) return given == metric::exchange_time;
  if (std::ranges::any_of(points, [](const auto& point) { return point.bytes % 2 != 0; }))
    return false;
  // NetPIPE also tries 3 bytes more and less than each size.
  bool is_doubled = reading.is_named("bidir") || reading.is_named("both_ways");
  for (std::size_t i = 2; i < points.size() && !is_doubled; ++i) {
    is_doubled = points[i].bytes > 64 && points[i].bytes == points[i - 1].bytes + 6 &&
                 points[i].bytes == points[i - 2].bytes + 12;
  }
  if (is_doubled)
    reading.note("taken as both directions at once, and its sizes halved (--metric overrides)");
  if (is_doubled || points.front().bytes != 2) return is_doubled;
  throw InputError(reading.sheet().where(line),
                   "NetPIPE starts at 2 bytes when it sends both ways at once; give --metric "
                   "exchange_time if it did, and --metric one_way_time if not");
}

void add_netpipe_file_run(Reading& reading, const NetpipeRun& run) {
  if (run.points.empty()) return;
  const bool is_doubled = holds_doubled_sizes(reading, run.points, run.first_line);
  const std::string& given = reading.options().metric;
  const results::Key key = reading.ping_pong(is_doubled      ? metric::exchange_time
                                             : given.empty() ? metric::one_way_time
                                                             : given);
  reading.begin_run(run.first_line, {});
  for (const NetpipePoint& point : run.points)
    reading.add_average(key, point.bytes / (is_doubled ? 2 : 1), point.seconds);
}

NetpipePoint netpipe_file_point(const Reading& reading, const NetpipeVersion& version,
                                const Line& line) {
  const Bytes bytes = reading.size_at(line, 0);
  const double printed = reading.value_at(line, version.width - 1, version.seconds);
  // Below a microsecond the time has two digits left, and the rate has more.
  const double step = version.time_step * version.seconds;
  const double from_rate =
      8 * static_cast<double>(bytes) / reading.value_at(line, 1, version.bits_per_second);
  const bool rate_is_finer =
      version.width == 3 && printed < 100 * step && std::abs(from_rate - printed) <= step;
  return {bytes, rate_is_finer ? from_rate : printed};
}

/// Its rate tells each row from any other program's, wherever it stands.
void read_netpipe_file(Reading& reading, const Section& section, const NetpipeVersion& version) {
  const Sheet& sheet = reading.sheet();
  const Layout layout{
      .numbers = {0, 1, version.width - 1}, .width = version.width, .is_console = true};
  NetpipeRun run;
  for (std::size_t index = section.begin; index < section.end; ++index) {
    const Line line = sheet.line(index);
    if (line.cells.empty() || !is_quantity(line.cells.front())) continue;
    if (!agrees_with(version, sheet, line)) {
      reading.leave_out(line, "it has no rate that agrees with a size and a time");
      continue;
    }
    const NetpipePoint point = netpipe_file_point(reading, version, line);
    if (!run.points.empty() && point.bytes < run.points.back().bytes / 2 + 1)
      add_netpipe_file_run(reading, std::exchange(run, {}));
    if (run.points.empty()) {
      run.first_line = index;
      reading.begin_run(index, layout);
    }
    if (reading.is_row(line)) run.points.push_back(point);
  }
  add_netpipe_file_run(reading, run);
}

}  // namespace

bool holds_netpipe_console(const Sheet& sheet) {
  for (std::size_t index = 0; index < sheet.size(); ++index) {
    if (netpipe_console_point(sheet.text(index))) return true;
  }
  return false;
}

bool holds_netpipe(const Sheet& sheet) {
  return holds_netpipe_console(sheet) || netpipe_version_of(sheet) != nullptr;
}

void read_netpipe(Reading& reading, const Section& section) {
  const NetpipeVersion* const version = netpipe_version_of(reading.sheet());
  if (version == nullptr || holds_netpipe_console(reading.sheet()))
    return read_netpipe_console(reading, section);
  read_netpipe_file(reading, section, *version);
}

}  // namespace mpitwin::importers
