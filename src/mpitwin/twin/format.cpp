#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/twin/library_algorithms.hpp"
#include "mpitwin/twin/twin.hpp"
#include "mpitwin/twin/upgrade.hpp"

namespace mpitwin::twin {
namespace {

constexpr const char* drain_time_prop = "mpitwin/queue_drain_time";
constexpr const char* flow_bytes_prop = "mpitwin/queue_flow_bytes";
constexpr const char* busy_bytes_prop = "mpitwin/queue_busy_bytes";
constexpr const char* compute_prop = "mpitwin/compute";
constexpr const char* rules_prop = "mpitwin/rules";

constexpr std::array cost_columns{&Cost::bytes,   &Cost::time,     &Cost::send,    &Cost::isend,
                                  &Cost::receive, &Cost::transfer, &Cost::crossing};

/// An optional table of a level's noise: its prop, and how many values, up to what, a band has.
struct NoisePart {
  const char* name;
  std::vector<double> NoiseBand::*values;
  std::size_t count = NoiseBand::probabilities.size();
  double most = 1;
};
constexpr std::array noise_parts{
    NoisePart{"noise_of_host", &NoiseBand::of_host}, NoisePart{"noise_of_job", &NoiseBand::of_job},
    NoisePart{"noise_of_launch", &NoiseBand::of_launch, NoiseBand::launch_quantiles, 1e18}};

std::string twin_prop(std::string_view name) { return fmt::format("{}/{}", twin_marker, name); }

std::string level_prop(std::size_t index, std::string_view part) {
  return twin_prop(fmt::format("level/{}/{}", index, part));
}

/// A twin's props are tables: rows between semicolons, of numbers that are never negative.
class TwinProps {
 public:
  using Numbers = std::vector<double>;

  TwinProps(const topology::Props& props, std::string file)
      : props_(props), file_(std::move(file)) {}

  [[noreturn]] void refuse(const std::string& name, std::string_view reason) const {
    throw InputError({file_},
                     fmt::format("the twin's prop '{}' {}; calibrate it again", name, reason));
  }

  const std::string& text(const std::string& name) const {
    const auto found = props_.find(name);
    if (found == props_.end()) refuse(name, "is missing");
    return found->second;
  }

  double number(const std::string& name, std::string_view word, double most = 1e18) const {
    const std::optional<double> value = parse_number(word);
    if (!value || *value < 0 || *value > most) refuse(name, fmt::format("cannot hold '{}'", word));
    return *value;
  }

  /// Rows ascend by their first column.
  std::vector<Numbers> table(const std::string& name, std::size_t columns) const {
    std::vector<Numbers> rows;
    for (const std::string_view line : split(text(name), ';')) {
      Numbers row;
      for (const std::string_view word : words_of(line)) row.push_back(number(name, word));
      if (row.empty()) continue;
      if (row.size() != columns) refuse(name, fmt::format("needs {} numbers a row", columns));
      if (!rows.empty() && row[0] <= rows.back()[0]) refuse(name, "has sizes that do not ascend");
      rows.push_back(std::move(row));
    }
    return rows;
  }

  std::vector<Numbers> optional_table(const std::string& name, std::size_t columns) const {
    return props_.contains(name) ? table(name, columns) : std::vector<Numbers>();
  }

  Numbers row(const std::string& name, std::size_t columns) const {
    const std::vector<Numbers> rows = table(name, columns);
    if (rows.size() != 1) refuse(name, "needs one row");
    return rows.front();
  }

  bool has(const std::string& name) const { return props_.contains(name); }

  /// The position of `word` among `names`.
  std::size_t word(const std::string& name, std::string_view word, const auto& names) const {
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) refuse(name, fmt::format("cannot hold '{}'", word));
    return static_cast<std::size_t>(found - names.begin());
  }

  int count(const std::string& name) const {
    return static_cast<int>(number(name, trim(text(name)), limits::ranks));
  }

 private:
  const topology::Props& props_;
  std::string file_;
};

Level read_twin_level(const TwinProps& props, std::size_t index) {
  const TwinProps::Numbers route = props.row(level_prop(index, "route"), 2);
  if (route[1] == 0) props.refuse(level_prop(index, "route"), "has no bandwidth");
  Level level{.name = props.text(level_prop(index, "name")),
              .height = props.count(level_prop(index, "height")),
              .reference = {route[0], route[1]}};

  for (const auto& row : props.table(level_prop(index, "costs"), cost_columns.size())) {
    Cost& cost = level.costs.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) cost.*cost_columns[i] = row[i];
  }
  if (level.costs.size() < 2) props.refuse(level_prop(index, "costs"), "needs two rows");

  for (const auto& row :
       props.table(level_prop(index, "noise"), NoiseBand::probabilities.size() + 1)) {
    NoiseBand& band = level.noise.emplace_back(NoiseBand{.bytes = row[0]});
    std::copy(row.begin() + 1, row.end(), band.ratios.begin());
  }
  for (const auto& [part, values, count, most] : noise_parts) {
    const std::string name = level_prop(index, part);
    for (const auto& row : props.optional_table(name, count + 1)) {
      const auto band = std::ranges::find(level.noise, row[0], &NoiseBand::bytes);
      if (band == level.noise.end()) continue;
      (*band).*values = {row.begin() + 1, row.end()};
      if (std::ranges::max((*band).*values) > most) props.refuse(name, "has a share above 1");
    }
  }
  return level;
}

/// Each row is "kernel,variant,level,metric,ranks," and its sizes.
std::set<results::Key> read_fitted_keys(const TwinProps& props) {
  const std::string name = twin_prop("fitted");
  std::set<results::Key> keys;
  for (const std::string_view row : split(props.text(name), ';')) {
    if (row.empty()) continue;
    const std::vector<std::string_view> fields = split(row, ',');
    if (fields.size() != 6) props.refuse(name, "needs 6 fields a row");
    for (const std::string_view size : words_of(fields[5])) {
      keys.insert({.kernel = percent_decode(fields[0]),
                   .variant = percent_decode(fields[1]),
                   .level = percent_decode(fields[2]),
                   .ranks = static_cast<int>(props.number(name, fields[4], limits::ranks)),
                   .bytes = static_cast<Bytes>(props.number(name, size)),
                   .metric = percent_decode(fields[3])});
    }
  }
  return keys;
}

std::string fitted_keys_text(const std::set<results::Key>& keys) {
  std::map<std::string, std::vector<std::string>> sizes;
  for (const results::Key& key : keys) {
    sizes[fmt::format("{},{},{},{},{},", percent_encode(key.kernel), percent_encode(key.variant),
                      percent_encode(key.level), percent_encode(key.metric), key.ranks)]
        .push_back(std::to_string(key.bytes));
  }
  std::vector<std::string> rows;
  rows.reserve(sizes.size());
  for (const auto& [series, list] : sizes) rows.push_back(series + join(list, " "));
  return join(rows, "; ");
}

/// Each row is a tier, a bandwidth, "measured" or "assumed", a latency, the same again, and
/// perhaps a lower bound.
std::vector<LinkKind> read_link_kinds(const TwinProps& props) {
  const std::string name = twin_prop("links");
  const auto is_measured = [&](std::string_view word) {
    if (word != "measured" && word != "assumed")
      props.refuse(name, fmt::format("cannot hold '{}'", word));
    return word == "measured";
  };
  constexpr double any = std::numeric_limits<float>::max();
  std::vector<LinkKind> kinds;
  for (const std::string_view row : split(props.text(name), ';')) {
    const std::vector<std::string_view> words = words_of(row);
    if (words.empty()) continue;
    if (words.size() != 5 && words.size() != 6) props.refuse(name, "needs 5 words a row, or 6");
    kinds.push_back({std::string(words[0]), props.number(name, words[1], any),
                     props.number(name, words[3], any), is_measured(words[2]),
                     is_measured(words[4]),
                     words.size() == 6 ? props.number(name, words[5], any) : 0});
  }
  return kinds;
}

std::string link_kinds_text(const std::vector<LinkKind>& kinds) {
  const auto word = [](bool is_measured) { return is_measured ? "measured" : "assumed"; };
  std::vector<std::string> rows;
  rows.reserve(kinds.size());
  for (const LinkKind& kind : kinds) {
    rows.push_back(fmt::format("{} {} {} {} {}", kind.tier, kind.bandwidth,
                               word(kind.bandwidth_measured), kind.latency,
                               word(kind.latency_measured)));
    if (kind.at_least > 0) rows.back() += fmt::format(" {}", kind.at_least);
  }
  return join(rows, "; ");
}

constexpr std::array<std::string_view, 2> seating_names{"flat", "leaders"};

/// A heading of measure, nodes and ranks a node. Then each row is a size, an algorithm or
/// "default", its seating and segment, the two corrections, the error and the drift.
LearntCollective read_collective(const TwinProps& props, const std::string& name) {
  LearntCollective learnt;
  for (const std::string_view line : split(props.text(name), ';')) {
    const std::vector<std::string_view> words = words_of(line);
    const auto number = [&](std::size_t i, double most = 1e18) {
      return props.number(name, words[i], most);
    };
    if (words.size() != (learnt.most_nodes == 0 ? 3 : 8))
      props.refuse(name, "has a row of the wrong length");
    if (learnt.most_nodes == 0) {
      learnt = {static_cast<Measure>(props.word(name, words[0], measure_names)),
                std::max(static_cast<int>(number(1, limits::ranks)), 1),
                std::max(static_cast<int>(number(2, limits::ranks)), 1)};
      continue;
    }
    LearntCollective::Row row{.size = number(0),
                              .correction = {number(4), number(5)},
                              .error = number(6),
                              .drift = number(7)};
    if (words[1] != "default") {
      row.choice = {static_cast<Algorithm>(props.word(name, words[1], algorithm_names)),
                    props.word(name, words[2], seating_names) == 1, static_cast<Bytes>(number(3))};
    }
    if (row.correction.within == 0 || row.correction.between == 0)
      props.refuse(name, "has a factor of 0");
    if (!learnt.rows.empty() && row.size <= learnt.rows.back().size)
      props.refuse(name, "has sizes that do not ascend");
    learnt.rows.push_back(row);
  }
  if (learnt.rows.empty()) props.refuse(name, "needs a row");
  return learnt;
}

std::string collective_text(const LearntCollective& learnt) {
  std::string text =
      fmt::format("{} {} {}", measure_names.at(static_cast<std::size_t>(learnt.measure)),
                  learnt.most_nodes, learnt.most_ranks_per_node);
  for (const auto& [size, choice, correction, error, drift] : learnt.rows) {
    const Choice shown = choice.value_or(Choice{});
    text += fmt::format("; {} {} {} {} {:.4g} {:.4g} {:.3g} {:.3g}", size,
                        choice ? describe({shown.algorithm}) : "default",
                        seating_names.at(shown.through_leaders ? 1 : 0), shown.segment,
                        correction.within, correction.between, error, drift);
  }
  return text;
}

std::string collective_prop(std::string_view name) {
  return twin_prop(fmt::format("collective/{}", name));
}

std::string algorithm_prop(Collective collective, Algorithm algorithm) {
  return collective_prop(fmt::format("{}+{}", name_of(collective), describe({algorithm})));
}

/// Each row is a collective, the ranks, the first and the last size, and an algorithm.
std::vector<Departure> read_departures(const TwinProps& props) {
  std::vector<Departure> rules;
  if (!props.has(rules_prop)) return rules;
  for (const std::string_view line : split(props.text(rules_prop), ';')) {
    const std::vector<std::string_view> words = words_of(line);
    if (words.size() != 5) props.refuse(rules_prop, "has a row of the wrong length");
    const auto collective =
        static_cast<Collective>(props.word(rules_prop, words[0], collective_names));
    const std::optional<NamedAlgorithm> named = algorithm_named("", collective, words[4]);
    if (!named) props.refuse(rules_prop, fmt::format("cannot hold '{}'", words[4]));
    rules.push_back({collective,
                     static_cast<int>(props.number(rules_prop, words[1], limits::ranks)),
                     static_cast<Bytes>(props.number(rules_prop, words[2])),
                     static_cast<Bytes>(props.number(rules_prop, words[3])), named->choice});
  }
  return rules;
}

void write_departures(const std::vector<Departure>& rules, topology::Props& props) {
  props.erase(rules_prop);
  if (rules.empty()) return;
  props[rules_prop] =
      join(transformed(rules,
                       [](const Departure& rule) {
                         return fmt::format("{} {} {} {} {}", name_of(rule.collective), rule.ranks,
                                            rule.first, rule.last, word_for(rule.choice));
                       }),
           "; ");
}

void read_full_nodes(const TwinProps& props, Twin& twin) {
  if (const std::string name = twin_prop("node"); props.has(name)) {
    const TwinProps::Numbers node = props.row(name, 3);
    if (node[0] == 0) props.refuse(name, "has no bandwidth");
    twin.node = {node[0], node[1], node[2] > 0};
  }
  if (props.has(twin_prop("error"))) twin.error = props.row(twin_prop("error"), 1)[0];
  for (std::size_t i = 0; i < collective_names.size(); ++i) {
    const auto collective = static_cast<Collective>(i);
    if (const std::string name = collective_prop(collective_names.at(i)); props.has(name))
      twin.collectives[collective] = read_collective(props, name);
    for (const Algorithm algorithm : algorithms_of(collective)) {
      if (const std::string name = algorithm_prop(collective, algorithm); props.has(name))
        twin.algorithms[{collective, algorithm}] = read_collective(props, name);
    }
  }
}

void write_full_nodes(const Twin& twin, topology::Props& props) {
  if (twin.node) {
    props[twin_prop("node")] = fmt::format("{:.6g} {:.6g} {:d}", twin.node->memory_bandwidth,
                                           twin.node->reduce_time, twin.node->is_measured);
  }
  if (twin.error) props[twin_prop("error")] = fmt::format("{:.3g}", *twin.error);
  for (const auto& [collective, learnt] : twin.collectives)
    props[collective_prop(name_of(collective))] = collective_text(learnt);
  for (const auto& [which, learnt] : twin.algorithms)
    props[algorithm_prop(which.first, which.second)] = collective_text(learnt);
}

void read_coverage(const TwinProps& props, Twin& twin) {
  twin.most_hosts = props.count(twin_prop("hosts"));
  twin.most_ranks_per_host = props.count(twin_prop("ranks_per_host"));
  twin.library = props.text(twin_prop("library"));
  twin.links = read_link_kinds(props);
  for (std::size_t i = 0; i < twin.levels.size(); ++i) {
    for (const auto& row : props.table(level_prop(i, "sizes"), 1))
      twin.levels[i].sizes.push_back(static_cast<Bytes>(row[0]));
  }
}

void write_twin_level(const Level& level, std::size_t index, topology::Props& props) {
  std::vector<std::string> costs;
  for (const Cost& cost : level.costs) {
    std::string& row = costs.emplace_back(fmt::format("{}", cost.bytes));
    for (std::size_t i = 1; i < cost_columns.size(); ++i) {
      row += fmt::format(" {:.8g}", cost.*cost_columns[i]);
    }
  }
  std::vector<std::string> noise;
  for (const NoiseBand& band : level.noise) {
    std::string& row = noise.emplace_back(fmt::format("{}", band.bytes));
    for (const double ratio : band.ratios) row += fmt::format(" {:.4g}", ratio);
  }
  for (const auto& [part, values, count, most] : noise_parts) {
    std::vector<std::string> rows;
    for (const NoiseBand& band : level.noise) {
      if ((band.*values).empty()) continue;
      std::string& row = rows.emplace_back(fmt::format("{}", band.bytes));
      for (const double value : band.*values) row += fmt::format(" {:.4g}", value);
    }
    props.erase(level_prop(index, part));
    if (!rows.empty()) props[level_prop(index, part)] = join(rows, "; ");
  }
  std::vector<std::string> sizes;
  sizes.reserve(level.sizes.size());
  for (const Bytes bytes : level.sizes) sizes.push_back(std::to_string(bytes));
  props[level_prop(index, "sizes")] = join(sizes, "; ");
  props[level_prop(index, "name")] = level.name;
  props[level_prop(index, "height")] = std::to_string(level.height);
  props[level_prop(index, "route")] =
      fmt::format("{} {}", level.reference.latency, level.reference.bandwidth);
  props[level_prop(index, "costs")] = join(costs, "; ");
  props[level_prop(index, "noise")] = join(noise, "; ");
}

std::optional<QueueLimits> read_queue_limits(const topology::Topology& platform,
                                             const std::string& file) {
  const auto& props = platform.props;
  if (!props.contains(drain_time_prop) && !props.contains(flow_bytes_prop) &&
      !props.contains(busy_bytes_prop))
    return {};
  QueueLimits limits;
  const auto read = [&](double& limit, const char* name, const auto& parse, const char* expected) {
    const auto prop = props.find(name);
    if (prop == props.end()) return;
    const auto value = parse(prop->second);
    if (!value)
      throw InputError(
          {file}, fmt::format("the prop {} must be {}, not '{}'", name, expected, prop->second));
    limit = static_cast<double>(*value);
  };
  read(limits.drain_time, drain_time_prop, parse_seconds, "a time such as 2ms");
  read(limits.flow_bytes, flow_bytes_prop, parse_bytes, "a size such as 64KiB");
  read(limits.busy_bytes, busy_bytes_prop, parse_bytes, "a size such as 4KiB");
  return limits;
}

void write_queue_limits(const QueueLimits& limits, topology::Topology& platform) {
  for (const char* name : {drain_time_prop, flow_bytes_prop, busy_bytes_prop})
    platform.props.erase(name);
  if (limits.drain_time < QueueLimits::unlimited) {
    platform.props[drain_time_prop] = fmt::format("{:.3f}us", limits.drain_time * 1e6);
  }
  if (limits.flow_bytes < QueueLimits::unlimited) {
    platform.props[flow_bytes_prop] = fmt::format("{:.0f}", limits.flow_bytes);
  }
  if (limits.busy_bytes > 0)
    platform.props[busy_bytes_prop] = fmt::format("{:.0f}", limits.busy_bytes);
}

/// The four members of the spawn's cost, and then those of the merge's.
SpawnCost read_spawn(const TwinProps& props) {
  const TwinProps::Numbers numbers = props.row(spawn_prop, 8);
  const auto part = [&numbers](std::size_t first) {
    return GrowthCost{numbers[first], numbers[first + 1], numbers[first + 2],
                      static_cast<int>(std::min<double>(numbers[first + 3], limits::ranks))};
  };
  return {.spawn = part(0), .merge = part(4)};
}

void write_terms(const Twin& twin, topology::Topology& platform) {
  write_queue_limits(twin.queues.value_or(QueueLimits{}), platform);
  write_departures(twin.departures, platform.props);
  const auto text = [](const GrowthCost& part) {
    return fmt::format("{:.6g} {:.6g} {:.6g} {}", part.fixed, part.per_process, part.per_member,
                       part.most_members);
  };
  if (twin.spawn)
    platform.props[spawn_prop] = text(twin.spawn->spawn) + ' ' + text(twin.spawn->merge);
  if (twin.compute)
    platform.props[compute_prop] =
        fmt::format("{:.4g} {:g}", twin.compute->cell_time, twin.compute->shared_cpus);
}

std::optional<Twin> read_calibration(const topology::Topology& platform, const std::string& file) {
  const std::string marker(twin_marker);
  if (!platform.props.contains(marker)) return std::nullopt;
  const TwinProps props(platform.props, file);
  const int version = props.count(marker);
  if (version > twin_format_version) {
    throw InputError({file}, fmt::format("this twin has format version {}, and this mpitwin reads "
                                         "up to {}; use a newer release",
                                         version, twin_format_version));
  }

  const TwinProps::Numbers sizes = props.row(twin_prop("sizes"), 2);
  Twin twin{.burst = props.row(twin_prop("burst"), 1)[0],
            .smallest_size = static_cast<Bytes>(sizes[0]),
            .largest_size = static_cast<Bytes>(sizes[1]),
            .most_ranks = props.count(twin_prop("ranks")),
            .fitted = read_fitted_keys(props)};
  for (int i = 0; i < props.count(twin_prop("levels")); ++i) {
    twin.levels.push_back(read_twin_level(props, at(i)));
  }
  if (version == 1) {
    infer_coverage(twin, platform);
  } else {
    read_coverage(props, twin);
    read_full_nodes(props, twin);
  }
  return twin;
}

}  // namespace

bool mentions_twin(std::string_view text) {
  return text.find(twin_marker) != text.npos || text.find("mpitwin/queue") != text.npos ||
         text.find(rules_prop) != text.npos;
}

SpawnCost read_spawn_cost(const std::string& value) {
  return read_spawn({{{spawn_prop, value}}, ""});
}

Twin read_terms(const topology::Topology& platform, const std::string& file) {
  Twin twin = read_calibration(platform, file).value_or(Twin{});
  const TwinProps props(platform.props, file);
  twin.queues = read_queue_limits(platform, file);
  twin.departures = read_departures(props);
  if (platform.props.contains(spawn_prop)) twin.spawn = read_spawn(props);
  if (platform.props.contains(compute_prop)) {
    const TwinProps::Numbers numbers = props.row(compute_prop, 2);
    twin.compute = {numbers[0], numbers[1]};
  }
  return twin;
}

std::optional<Twin> read_twin(const topology::Topology& platform, const std::string& file) {
  if (!platform.props.contains(std::string(twin_marker))) return std::nullopt;
  return read_terms(platform, file);
}

void write_twin(const Twin& twin, topology::Topology& platform) {
  std::erase_if(platform.props,
                [](const auto& prop) { return prop.first.starts_with(twin_marker); });
  write_terms(twin, platform);
  if (twin.levels.empty() && twin.library.empty()) return;
  topology::Props& props = platform.props;
  props[std::string(twin_marker)] = std::to_string(twin_format_version);
  props[twin_prop("burst")] = fmt::format("{}", twin.burst);
  props[twin_prop("sizes")] = fmt::format("{} {}", twin.smallest_size, twin.largest_size);
  props[twin_prop("ranks")] = std::to_string(twin.most_ranks);
  props[twin_prop("fitted")] = fitted_keys_text(twin.fitted);
  props[twin_prop("hosts")] = std::to_string(twin.most_hosts);
  props[twin_prop("ranks_per_host")] = std::to_string(twin.most_ranks_per_host);
  props[twin_prop("links")] = link_kinds_text(twin.links);
  props[twin_prop("library")] = twin.library;
  write_full_nodes(twin, props);
  props[twin_prop("levels")] = std::to_string(twin.levels.size());
  for (std::size_t i = 0; i < twin.levels.size(); ++i) write_twin_level(twin.levels[i], i, props);
}

}  // namespace mpitwin::twin
