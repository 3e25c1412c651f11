#include "mpitwin/analysis/infer/pair_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "mpitwin/analysis/diagnose/survey/survey.hpp"
#include "mpitwin/analysis/pair_tables/pair_table.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/results/rows.hpp"
#include "mpitwin/topology/host_list.hpp"

namespace mpitwin::infer {
namespace {

/// Takes the median where a pair was measured more than once.
class PairCollector {
 public:
  int host(const std::string& name, const Location& where) {
    const auto [entry, is_new] = positions_.emplace(name, count_of(names_));
    if (!is_new) return entry->second;
    if (const auto fault = topology::fault_in_name(name)) throw InputError(where, *fault);
    names_.push_back(name);
    return entry->second;
  }

  void add(int a, int b, double seconds) {
    if (a != b && seconds > 0) found_.emplace_back(std::minmax(a, b), seconds);
  }

  PairTimes finish(const std::string& file) && {
    if (names_.size() < 2) throw InputError({file}, "has no times between two hosts");
    PairTimes times(names_);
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

PairTimes surveyed_times(const std::vector<diagnose::Survey>& surveys, const std::string& file) {
  PairCollector collector;
  for (const diagnose::Survey& survey : surveys) {
    if (survey.transport != surveys.front().transport || survey.sizes.empty()) continue;
    std::vector<int> hosts;
    for (const std::string& name : survey.hosts) hosts.push_back(collector.host(name, {file}));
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

PairTimes predicted_times(p2p_models::ClusterModel cluster, const std::string& file) {
  const p2p_models::Predictor predictor(std::move(cluster), "");
  PairTimes times(predictor.cluster().hosts);
  if (times.size() < 2) throw InputError({file}, "has no times between two hosts");
  std::vector<topology::HostId> hosts;
  for (const std::string& name : times.hosts())
    hosts.push_back(predictor.network().host_named(name));
  for (int a = 0; a < times.size(); ++a) {
    for (int b = a + 1; b < times.size(); ++b) {
      const p2p_models::Predictor::Class& found =
          *predictor.match(hosts[at(a)], hosts[at(b)]).found;
      times.set(a, b, std::max(found.time(found.route().measured.front().bytes), 1e-12));
    }
  }
  return times;
}

PairTimes tabulated_times(std::string_view text, const std::string& file) {
  const pair_tables::PairTable table = pair_tables::read(text, file);
  if (table.has_assumed_unit)
    throw InputError({file}, "needs its units in its headings, as in latency_us");
  PairCollector collector;
  for (const std::string& name : table.hosts) collector.host(name, {file});
  for (const auto& [from, to, seconds] : table.latencies) collector.add(from, to, seconds);
  return std::move(collector).finish(file);
}

}  // namespace

p2p_models::ClusterModel parse_cluster_model(std::string_view text, const std::string& file) {
  if (p2p_models::is_archive(text)) return p2p_models::from_archive(text, file);
  return p2p_models::cluster_model_of(results::from_json(text, file), file);
}

ReadPairTimes parse_pair_times(std::string_view text, const std::string& file) {
  if (p2p_models::is_archive(text))
    return {predicted_times(p2p_models::from_archive(text, file), file), true};
  if (!trim(text).starts_with('{')) return {tabulated_times(text, file)};
  const results::Result result = results::from_json(text, file);
  const std::vector<diagnose::Survey> surveys = diagnose::surveys_in(result);
  if (!surveys.empty()) return {surveyed_times(surveys, file)};
  if (results::tables_of<results::ModelRow>(result).empty())
    throw InputError({file},
                     "holds no times of pairs; run a scenario with the kernel pair_latency");
  return {predicted_times(p2p_models::cluster_model_of(result, file), file), true};
}

}  // namespace mpitwin::infer
