#include "mpitwin/analysis/pair_tables/headings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cctype>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/results/import/sheet.hpp"

namespace mpitwin::pair_tables {
namespace {

using importers::keywords_of;
using importers::mentions_any;

/// Bytes a second in a unit such as "MB/s", "Mbytes/sec", "gb_per_s" or "Gbps".
std::optional<double> rate_unit_in(const std::string& text) {
  std::vector<std::string> words;
  boost::split(
      words, text, [](unsigned char c) { return std::isalnum(c) == 0; }, boost::token_compress_on);
  words.emplace_back();
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string word = lower_case(words[i]);
    const bool ends_in_ps = word.ends_with("bps");
    if (!ends_in_ps && !mentions_any(keywords_of(words[i + 1]), {"s", "sec", "second", "per"}))
      continue;
    const std::size_t b = word.find('b');
    if (b > 2) continue;
    const auto bytes = parse_bytes(fmt::format("1{}b", word.substr(0, b)));
    const std::string_view name = std::string_view(word).substr(b);
    if (!bytes) continue;
    const auto unit = static_cast<double>(*bytes);
    if (name == "byte" || name == "bytes") return unit;
    if (name == "bit" || name == "bits") return unit / 8;
    // In "mb_s" the case tells nothing, and bytes are meant; in "gbps", bits.
    const bool has_case = word != words[i];
    if (name == "b" || name == "bps")
      return words[i][b] == 'B' || (!has_case && !ends_in_ps) ? unit : unit / 8;
  }
  return std::nullopt;
}

std::optional<Measure> measure_in(const std::string& text) {
  const std::string keywords = keywords_of(text);
  const bool is_round_trip = mentions_any(keywords, {"rtt", "round trip", "roundtrip"});
  const bool names_latency =
      is_round_trip || mentions_any(keywords, {"lat", "latency", "latencies", "delay"});
  const bool names_bandwidth =
      mentions_any(keywords, {"bw", "bandwidth", "bandwidths", "throughput", "busbw"});
  if (names_latency && names_bandwidth) return std::nullopt;
  if (const auto rate = rate_unit_in(text); rate || names_bandwidth)
    return names_latency ? std::nullopt : std::optional(Measure{true, rate});
  const auto unit = importers::time_unit_in(keywords);
  if (!unit && !names_latency && !importers::mentions(keywords, "time")) return std::nullopt;
  return Measure{false, unit, is_round_trip};
}

/// How well a column stands for its pair; 0 if not at all.
int merit_of(const std::string& heading, const Measure& measure) {
  const std::string keywords = keywords_of(heading);
  if (mentions_any(keywords, {"std", "stddev", "stdev", "sd", "dev", "sigma", "err", "error",
                              "jitter", "start", "end", "stamp", "timestamp", "duration", "elapsed",
                              "inverse", "per byte", "messages"}))
    return 0;
  if (keywords == " seconds ") return 6;
  if (mentions_any(keywords, {"median", "p50", "typical"})) return 5;
  if (mentions_any(keywords, {"avg", "mean", "average"})) return 4;
  if (mentions_any(keywords, {"min", "max", "minimum", "maximum", "peak", "p90", "p95", "p99"}))
    return 1;
  if (!importers::mentions(keywords, "time")) return 3;
  return measure.unit ? 2 : 0;  // of day, perhaps
}

/// For each quantity, the column that the options name, or else the best.
std::vector<Measure> headed_measures(const std::vector<std::string>& headings,
                                     const Options& options, const Location& where) {
  constexpr int merit_of_the_named = 7;
  std::array<std::vector<Measure>, 2> best;
  std::array<int, 2> merits{1, 1};
  for (std::size_t column = 0; column < headings.size(); ++column) {
    auto measure = measure_in(headings[column]);
    if (!measure) continue;
    measure->column = column;
    const bool is_named =
        std::ranges::count(options.columns, keywords_of(headings[column]), keywords_of) > 0;
    const int merit = is_named ? merit_of_the_named : merit_of(headings[column], *measure);
    const std::size_t quantity = measure->is_bandwidth ? 1 : 0;
    if (merit > merits[quantity]) best[quantity].clear();
    if (merit >= merits[quantity]) best[quantity].push_back(*measure);
    merits[quantity] = std::max(merits[quantity], merit);
  }
  if (std::ranges::count(merits, merit_of_the_named) < count_of(options.columns))
    throw InputError(where, "--column takes the heading of one latency, of one bandwidth, or both");
  std::vector<Measure> chosen;
  for (const std::vector<Measure>& tied : best) {
    if (tied.size() > 1) {
      throw InputError(where,
                       fmt::format("which is meant, '{:.60}' or '{:.60}'? Name it with --column",
                                   headings[tied[0].column], headings[tied[1].column]));
    }
    chosen.insert(chosen.end(), tied.begin(), tied.end());
  }
  return chosen;
}

std::vector<Measure> given_measures(const Options& options) {
  std::vector<Measure> given;
  for (const std::string& list : options.units) {
    for (const std::string_view unit : split(list, ',')) {
      const auto measure = measure_in(std::string(unit));
      if (!measure || !measure->unit)
        throw InputError(
            fmt::format("--unit takes units such as us, MB/s or Gbps, not '{}'", unit));
      given.push_back(*measure);
    }
  }
  return given;
}

/// The column that names one end of a pair. A host's name is preferred to its rank.
std::optional<std::size_t> end_column(const std::vector<std::string>& keywords,
                                      std::initializer_list<std::string_view> words,
                                      std::initializer_list<std::string_view> marks) {
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < keywords.size(); ++column) {
    const std::string name = boost::replace_all_copy(keywords[column], " ", "");
    bool fits = mentions_any(keywords[column], words);
    for (const std::string_view noun : {"host", "node", "rank"}) {
      fits |= name.starts_with(noun) && std::ranges::count(marks, name.substr(noun.size())) > 0;
    }
    if (fits && (!found || (keywords[*found].find("rank") != std::string::npos &&
                            name.find("rank") == std::string::npos)))
      found = column;
  }
  return found;
}

}  // namespace

std::optional<RowColumns> row_columns(const std::vector<std::string>& headings) {
  const std::vector<std::string> keywords = transformed(headings, keywords_of);
  const auto from = end_column(keywords, {"src", "source", "from", "sender", "client", "origin"},
                               {"a", "1", "i"});
  const auto to = end_column(
      keywords, {"dst", "dest", "destination", "to", "target", "receiver", "server", "peer"},
      {"b", "2", "j"});
  if (!from || !to || from == to || headings.size() < 3) return std::nullopt;
  RowColumns columns{.from = *from, .to = *to, .is_own = keywords[*from] == " host a "};
  for (std::size_t column = 0; column < headings.size(); ++column) {
    if (mentions_any(keywords[column], {"size", "bytes"}) && !measure_in(headings[column]))
      columns.size = column;
  }
  return columns;
}

std::vector<Measure> measures_of(const std::vector<std::string>& headings, std::size_t first,
                                 const std::vector<std::string>& titles, const Options& options,
                                 const Location& where) {
  const std::vector<Measure> given = given_measures(options);
  std::vector<Measure> measures = headed_measures(headings, options, where);
  std::vector<Measure> titled;
  for (const std::string& title : titles) {
    if (const auto measure = measure_in(title); measure && merit_of(title, *measure) > 0)
      titled.push_back(*measure);
  }
  if (measures.empty() && headings.size() == first + std::max<std::size_t>(given.size(), 1)) {
    measures = given;
    const bool agrees =
        !titled.empty() &&
        (given.empty() || (given.size() == 1 && given[0].is_bandwidth == titled[0].is_bandwidth));
    if (agrees) measures = {{titled[0].is_bandwidth, {}, titled[0].is_round_trip}};
    for (std::size_t i = 0; i < measures.size(); ++i) measures[i].column = first + i;
  }
  if (measures.empty()) {
    throw InputError(where,
                     "are these values latencies or bandwidths? Say so in a heading, or give "
                     "each column's unit, as in --unit us or --unit us,MB/s");
  }
  titled.insert(titled.begin(), given.begin(), given.end());
  for (Measure& measure : measures) {
    for (const Measure& other : titled) {
      if (!measure.unit && other.is_bandwidth == measure.is_bandwidth) measure.unit = other.unit;
    }
  }
  return measures;
}

}  // namespace mpitwin::pair_tables
