#include "mpitwin/platform/pair_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/diagnose/survey.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/stats/order.hpp"

namespace mpitwin::platform {
namespace {

bool is_result_text(std::string_view text) { return trim(text).starts_with('{'); }

/// Takes the median where a pair was measured more than once.
class PairCollector {
 public:
  int host(const std::string& name) {
    const auto [entry, is_new] = positions_.emplace(name, count_of(names_));
    if (is_new) names_.push_back(name);
    return entry->second;
  }

  void add(int a, int b, double seconds) {
    if (a != b && seconds > 0) found_.emplace_back(std::minmax(a, b), seconds);
  }

  model::PairTimes finish(const std::string& file) && {
    if (names_.size() < 2) throw InputError({file}, "has no times between two hosts");
    model::PairTimes times(names_);
    std::ranges::sort(found_);
    std::size_t pairs = 0;
    for (auto next = found_.begin(); next != found_.end(); ++pairs) {
      const std::pair<int, int> pair = next->first;
      std::vector<double> repeats;
      for (; next != found_.end() && next->first == pair; ++next) repeats.push_back(next->second);
      times.set(pair.first, pair.second, stats::median(std::move(repeats)));
    }
    const std::size_t all = names_.size() * (names_.size() - 1) / 2;
    if (pairs < all)
      throw InputError(
          {file},
          fmt::format("has times for {} of the {} pairs of hosts; all are needed", pairs, all));
    return times;
  }

 private:
  std::vector<std::string> names_;
  std::map<std::string, int> positions_;
  std::vector<std::pair<std::pair<int, int>, double>> found_;
};

model::PairTimes surveyed_times(const std::vector<diagnose::Survey>& surveys,
                                const std::string& file) {
  PairCollector collector;
  for (const diagnose::Survey& survey : surveys) {
    if (survey.transport != surveys.front().transport || survey.sizes.empty()) continue;
    std::vector<int> hosts;
    for (const std::string& name : survey.hosts) hosts.push_back(collector.host(name));
    for (const diagnose::Round& round : survey.rounds) {
      for (std::size_t pair = 0; pair < round.ranks.size(); ++pair) {
        const diagnose::Meeting meeting = survey.hosts_of(round.ranks[pair]);
        collector.add(hosts[at(meeting.first)], hosts[at(meeting.second)],
                      round.timings.front()[pair].median);
      }
    }
  }
  return std::move(collector).finish(file);
}

model::PairTimes predicted_times(model::ClusterModel cluster, const std::string& file) {
  const model::Predictor predictor(std::move(cluster), "");
  model::PairTimes times(predictor.cluster().hosts);
  if (times.size() < 2) throw InputError({file}, "has no times between two hosts");
  std::vector<topology::HostId> hosts;
  for (const std::string& name : times.hosts())
    hosts.push_back(predictor.network().host_named(name));
  for (int a = 0; a < times.size(); ++a) {
    for (int b = a + 1; b < times.size(); ++b) {
      const model::Predictor::Class& found = *predictor.match(hosts[at(a)], hosts[at(b)]).found;
      times.set(a, b, std::max(found.time(found.route().measured.front().bytes), 1e-12));
    }
  }
  return times;
}

std::vector<std::string> pair_table_cells(std::string_view line, char separator) {
  std::vector<std::string> cells;
  for (std::string_view cell : separator == ' ' ? words_of(line) : split(line, separator)) {
    if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"'))
      cell = trim(cell.substr(1, cell.size() - 2));
    cells.emplace_back(cell);
  }
  return cells;
}

struct PairColumns {
  char separator = ' ';
  std::size_t host_a = 0;
  std::size_t host_b = 0;
  std::size_t time = 0;
  std::size_t count = 0;
};

std::optional<PairColumns> pair_columns_in(std::string_view line) {
  const std::string heading = lower_case(line.substr(line.starts_with('#') ? 1 : 0));
  const std::size_t mark = heading.find_first_of(",;|\t");
  const char separator = mark == std::string::npos ? ' ' : heading[mark];
  const std::vector<std::string> cells = pair_table_cells(heading, separator);
  const auto column = [&](const char* name) {
    return static_cast<std::size_t>(std::ranges::find(cells, name) - cells.begin());
  };
  const std::size_t time = column("seconds") < cells.size() ? column("seconds") : column("latency");
  const PairColumns columns{separator, column("host_a"), column("host_b"), time, cells.size()};
  if (std::max({columns.host_a, columns.host_b, columns.time}) == cells.size()) return std::nullopt;
  return columns;
}

model::PairTimes tabulated_times(std::string_view text, const std::string& file) {
  PairCollector collector;
  std::optional<PairColumns> columns;
  std::size_t line = 0;
  for (const std::string_view content : lines_of(text)) {
    ++line;
    if (const auto heading = pair_columns_in(content)) {
      columns = heading;
      continue;
    }
    if (!columns || content.starts_with('#') ||
        content.find_first_not_of(" \t,;|\"") == std::string_view::npos)
      continue;
    const std::vector<std::string> cells = pair_table_cells(content, columns->separator);
    if (cells.size() != columns->count)
      throw InputError({file, line}, fmt::format("{} cells, where the heading has {}", cells.size(),
                                                 columns->count));
    const auto seconds = parse_number(cells[columns->time]);
    const bool is_pair = cells[columns->host_a] != cells[columns->host_b];
    if (!seconds || (is_pair && *seconds <= 0))
      throw InputError({file, line},
                       fmt::format("'{}' is not a positive number of seconds, such as 1.5e-6",
                                   cells[columns->time]));
    const int a = collector.host(cells[columns->host_a]);
    collector.add(a, collector.host(cells[columns->host_b]), *seconds);
  }
  if (!columns)
    throw InputError({file},
                     "is neither a result nor a table with the columns host_a, host_b and seconds");
  return std::move(collector).finish(file);
}

}  // namespace

model::ClusterModel parse_cluster_model(std::string_view text, const std::string& file) {
  if (model::is_archive(text)) return model::from_archive(text, file);
  return model::cluster_model_of(results::from_json(text, file), file);
}

ReadPairTimes parse_pair_times(std::string_view text, const std::string& file) {
  if (model::is_archive(text))
    return {predicted_times(model::from_archive(text, file), file), true};
  if (!is_result_text(text)) return {tabulated_times(text, file)};
  const results::Result result = results::from_json(text, file);
  const std::vector<diagnose::Survey> surveys = diagnose::surveys_in(result);
  if (!surveys.empty()) return {surveyed_times(surveys, file)};
  if (result.tables_named("p2p_model", "model").empty())
    throw InputError({file},
                     "holds no times of pairs; run a scenario with the kernel pair_latency");
  return {predicted_times(model::cluster_model_of(result, file), file), true};
}

}  // namespace mpitwin::platform
