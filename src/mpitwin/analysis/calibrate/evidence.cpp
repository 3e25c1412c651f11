#include "mpitwin/analysis/calibrate/evidence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <tuple>

#include "mpitwin/analysis/calibrate/conditions.hpp"
#include "mpitwin/analysis/calibrate/trials.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/results/agreement.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/placements.hpp"
#include "mpitwin/results/rows.hpp"
#include "mpitwin/scenario/ping_pongs.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"

namespace mpitwin::calibrate {
namespace {

using topology::HostId;
using HostPair = std::pair<HostId, HostId>;
using NamePair = std::pair<std::string, std::string>;
/// For each launch, its ping-pong's hosts if the platform has them.
using LaunchPairs = std::vector<std::optional<HostPair>>;

/// The hosts of the first ping-pong that left its node, if the result says.
std::optional<NamePair> ping_pong_hosts(const Input& input, const std::vector<std::string>& hosts) {
  if (input.result.scenario.empty() || hosts.size() < 2) return std::nullopt;
  for (const NamePair& names : scenario::ping_pong_hosts(input.result, hosts, input.file)) {
    if (names.first != names.second) return names;
  }
  const auto other =
      std::ranges::find_if(hosts, [&](const auto& host) { return host != hosts[0]; });
  if (other == hosts.end()) return std::nullopt;
  return NamePair{hosts[0], *other};
}

/// The pair on which `p2p_model` measured each (level, variant).
std::map<NamePair, NamePair> representatives(const results::Result& result) {
  std::map<NamePair, NamePair> pairs;
  for (const auto& row : results::rows_of<results::PairRow>(result)) {
    if (row.role == "representative")
      pairs.try_emplace({row.level, row.variant}, row.host_a, row.host_b);
  }
  return pairs;
}

/// The most flows that `saturation` ran at each (level, variant).
std::map<NamePair, int> saturation_flows(const results::Result& result) {
  std::map<NamePair, int> flows;
  for (const auto& row : results::rows_of<results::FlowsRow>(result)) {
    int& most = flows[{row.level, row.variant}];
    most = std::max(most, std::clamp<int>(row.flows, 1, limits::ranks));
  }
  return flows;
}

double shortest_time(const Metrics& metrics) {
  const Samples& times = metrics.at(metric::one_way_time);
  return (times.single.empty() ? times.averages : times.single).begin()->second.median();
}

void merge_metrics(Metrics& into, const Metrics& more) {
  for (const auto& [metric, samples] : more) {
    for (const auto& [bytes, times] : samples.single) into[metric].single[bytes].merge(times);
    for (const auto& [bytes, launches] : samples.launches) {
      std::ranges::copy(launches, std::back_inserter(into[metric].launches[bytes]));
    }
    for (const auto& [bytes, times] : samples.averages) into[metric].averages[bytes].merge(times);
  }
}

class EvidenceSorter {
 public:
  explicit EvidenceSorter(const topology::Topology& platform)
      : platform_(platform), hierarchy_(platform), nearest_pair_(find_nearest_pair()) {
    for (topology::SwitchId id = 1; id < hierarchy_.switch_count(); ++id)
      below_root_.emplace(platform.switch_at(id).name, id);
  }

  void add(const Input& input) {
    const std::map<NamePair, NamePair> pairs = representatives(input.result);
    const std::map<NamePair, int> flows = saturation_flows(input.result);
    const HostPair ping_pong =
        place(ping_pong_hosts(input, input.result.provenance.hosts)).value_or(nearest_pair_);
    LaunchPairs moved;
    for (const std::vector<std::string>& hosts : results::placements_of(input.result))
      moved.push_back(place(ping_pong_hosts(input, hosts)));
    for (const results::Series& series : input.result.series) {
      const results::Key& key = series.key;
      if (series.merged().empty()) continue;
      if (key.kernel == kernel_name::saturation && key.metric == metric::throughput) {
        const auto count = flows.find({key.level, key.variant});
        add_throughput(series, count == flows.end() ? 1 : count->second, moved.size() > 1);
      } else if (key.metric == metric::reduce_time && key.bytes > 0) {
        evidence_.reduce_time = series.merged().median() / static_cast<double>(key.bytes);
      } else if (results::is_stream(key)) {
        if (const auto hosts = pair_at(key.level, ping_pong))
          add_stream(input, series, metrics_for(key, *hosts, ""));
      } else if (key.kernel == kernel_name::ping_pong &&
                 metric::is_among(key.metric, metric::of_a_message)) {
        if (const auto hosts = pair_at(key.level, ping_pong))
          add_ping_pong(input, series, moved, *hosts);
      } else if (key.kernel == kernel_name::p2p_model &&
                 metric::is_among(key.metric, metric::of_a_message)) {
        const auto names = pairs.find({key.level, key.variant});
        const auto hosts = names == pairs.end() ? std::nullopt : place(names->second);
        const std::string kind = key.level + ", " + key.variant;
        const bool is_placed = hosts || key.level == twin::Level::on_node;
        add_times(
            input, series,
            is_placed ? metrics_for(key, hosts.value_or(nearest_pair_), kind) : unplaced_[kind]);
      }
    }
  }

  Evidence finish() {
    refuse_disagreements();
    const auto lacks_time = [](const Metrics& metrics) {
      return !metrics.contains(metric::one_way_time);
    };
    std::erase_if(unplaced_, [&](const auto& entry) { return lacks_time(entry.second); });
    if (!unplaced_.empty()) place_quickest_unplaced();
    merge_ping_pong_with_its_class();
    if (lacks_time(evidence_.on_node)) evidence_.on_node.clear();
    std::erase_if(paths_, [&](const auto& entry) { return lacks_time(entry.second.metrics); });

    for (auto& [where, path] : paths_) evidence_.paths.push_back(std::move(path));
    std::ranges::stable_sort(evidence_.paths, {}, [](const Path& path) {
      return std::pair(-std::ssize(path.metrics), shortest_time(path.metrics));
    });
    return std::move(evidence_);
  }

 private:
  /// A lowest common switch, and `p2p_model`'s name for the kind of route; empty for `ping_pong`.
  using Where = std::pair<topology::SwitchId, std::string>;

  /// Where a measurement is taken to be from if it does not say.
  HostPair find_nearest_pair() const {
    const std::vector<HostId> hosts = hierarchy_.hosts_under(topology::Hierarchy::root);
    HostPair nearest{hosts[0], hosts[1]};
    for (std::size_t i = 1; i < hosts.size(); ++i) {
      const HostPair pair{hosts[i - 1], hosts[i]};
      if (hierarchy_.leaf_of(pair.first) == hierarchy_.leaf_of(pair.second)) return pair;
      if (links_between(pair) < links_between(nearest)) nearest = pair;
    }
    return nearest;
  }

  /// Another tool's series may say that its hosts lay under different switches, or name the one at
  /// which they met. Empty, with a note, if the platform has no such pair.
  std::optional<HostPair> pair_at(const std::string& level, HostPair otherwise) {
    const auto [entry, is_new] = pairs_at_.try_emplace(level);
    const bool is_apart = level == level_name::other_switch;
    if (!is_apart && !below_root_.contains(level) && level != platform_.switch_at(0).name)
      return otherwise;
    std::optional<HostPair>& found = entry->second;
    if (!is_new) return found;
    const std::vector<HostId> hosts = hierarchy_.hosts_under(topology::Hierarchy::root);
    for (std::size_t i = 1; i < hosts.size(); ++i) {
      const HostPair pair{hosts[i - 1], hosts[i]};
      const bool fits =
          is_apart ? hierarchy_.leaf_of(pair.first) != hierarchy_.leaf_of(pair.second)
                   : platform_.switch_at(hierarchy_.lowest_common_switch(pair.first, pair.second))
                             .name == level;
      if (fits && (!found || links_between(pair) < links_between(*found))) found = pair;
    }
    if (!found) {
      evidence_.notes.push_back(fmt::format(
          "the topology has no pair of hosts at '{}', so those series are left out", level));
    }
    return found;
  }

  std::size_t links_between(HostPair hosts) const {
    return topology::static_route(platform_, hosts.first, hosts.second).size();
  }

  std::optional<HostPair> place(const std::optional<NamePair>& names) const {
    if (!names) return std::nullopt;
    const std::optional<HostId> a = platform_.find_host(names->first);
    const std::optional<HostId> b = platform_.find_host(names->second);
    if (!a || !b || *a == *b) return std::nullopt;
    return HostPair{*a, *b};
  }

  /// If launches were placed differently, each tells of the path between its own two hosts.
  void add_ping_pong(const Input& input, const results::Series& series, const LaunchPairs& pairs,
                     HostPair otherwise) {
    if (std::ranges::none_of(pairs, [](const auto& pair) { return pair.has_value(); }))
      return add_times(input, series, metrics_for(series.key, otherwise, ""));
    results::Series one_launch = series;
    for (std::size_t launch = 0; launch < std::min(pairs.size(), series.launches.size());
         ++launch) {
      one_launch.launches = {series.launches[launch]};
      if (const std::optional<HostPair>& pair = pairs[launch])
        add_times(input, one_launch, metrics_for(series.key, *pair, ""));
    }
  }

  Metrics& metrics_for(const results::Key& key, HostPair hosts, const std::string& kind) {
    if (key.level == twin::Level::on_node) return evidence_.on_node;
    const Where where{hierarchy_.lowest_common_switch(hosts.first, hosts.second), kind};
    return paths_.try_emplace(where, Path{hosts.first, hosts.second}).first->second.metrics;
  }

  void add_times(const Input& input, const results::Series& series, Metrics& metrics) {
    Samples& samples = metrics[series.key.metric];
    stats::Histogram& pool =
        (series.averages_only ? samples.averages : samples.single)[series.key.bytes];
    if (series.key.metric == metric::one_way_time) compare(input, series, samples);
    pool.merge(series.merged());
    if (!series.averages_only) {
      std::ranges::copy(series.launches, std::back_inserter(samples.launches[series.key.bytes]));
    }
    evidence_.used.insert(series.key);
  }

  /// With what an earlier input put into the same `samples`.
  void compare(const Input& input, const results::Series& series, const Samples& samples) {
    const Pool pool{&samples, series.averages_only, series.key.bytes};
    const results::Agreement::Point point(series);
    const auto& [earlier, first] = first_in_pool_.try_emplace(pool, &input, point).first->second;
    if (earlier == &input) return;
    const bool is_on_node = series.key.level == twin::Level::on_node;
    agreements_[{earlier, &input, is_on_node, &samples}].add(first, point);
  }

  /// Pairs within a host share more or less of it, so they may differ.
  void refuse_disagreements() {
    for (const auto& [which, agreement] : agreements_) {
      const auto objection = agreement.objection();
      if (!objection) continue;
      const auto& [first, second, is_on_node, samples] = which;
      const std::string text =
          fmt::format("{} and {} disagree: {}", first->file, second->file, *objection);
      if (!is_on_node) {
        throw InputError(text +
                         ". If they measured different paths, import each with its --level; if "
                         "they are launches of one thing, import them together with --pool");
      }
      evidence_.notes.push_back(text + "; they are pooled as pairs within a host");
    }
  }

  /// The time for each message of a stream is the gap.
  void add_stream(const Input& input, const results::Series& series, Metrics& metrics) {
    const double rate = series.merged().median();
    if (rate <= 0 || series.key.bytes == 0) return;
    compare(input, series, metrics[metric::gap]);
    metrics[metric::gap].averages[series.key.bytes].add(static_cast<double>(series.key.bytes) /
                                                        rate);
    evidence_.used.insert(series.key);
  }

  /// If the ranks were moved between launches, some launches had too few flows to fill the link.
  void add_throughput(const results::Series& series, int flows, bool was_moved) {
    const results::Key& key = series.key;
    const auto lower = below_root_.find(key.level);
    const bool of_host = key.variant.starts_with("host");
    const bool of_memory = key.level == twin::Level::on_node;
    if (!of_host && !of_memory && !platform_.is_tree()) {
      evidence_.used.insert(key);  // through the rates of its flows
      return;
    }
    if (!of_host && !of_memory && !key.variant.starts_with("uplink")) return;
    if (!of_host && !of_memory && lower == below_root_.end()) {
      if (key.variant != "uplink") return;
      evidence_.notes.push_back(fmt::format(
          "the uplink of '{}' was measured, but the topology has no such uplink", key.level));
      return;
    }
    Throughput& measured = of_host     ? evidence_.host_link
                           : of_memory ? evidence_.memory
                                       : evidence_.uplinks[lower->second];
    const bool is_duplex = key.variant.ends_with("duplex");
    // Interference only ever lowers a throughput, so of several inputs the best counts.
    double& rate = is_duplex ? measured.duplex : measured.one_way;
    rate = std::max(
        rate, was_moved ? std::ranges::max(series.launch_medians()) : series.merged().median());
    if (!is_duplex) measured.flows = std::max(measured.flows, flows);
    evidence_.used.insert(key);
  }

  void place_quickest_unplaced() {
    const auto quickest = std::ranges::min_element(
        unplaced_, {}, [](const auto& entry) { return shortest_time(entry.second); });
    const bool is_needed =
        std::ranges::all_of(paths_, [](const auto& entry) { return entry.first.second.empty(); });
    if (is_needed) merge_metrics(metrics_for({}, nearest_pair_, ""), quickest->second);
    if (unplaced_.size() > (is_needed ? 1U : 0U)) {
      evidence_.notes.push_back(fmt::format(
          "{} kinds of route were measured between hosts that the topology lacks; {}",
          unplaced_.size(), is_needed ? "only the quickest is used" : "they are left out"));
    }
  }

  void merge_ping_pong_with_its_class() {
    for (auto entry = paths_.begin(); entry != paths_.end();) {
      const Path& path = entry->second;
      const auto& [meeting, kind] = entry->first;
      const auto others = std::next(entry);
      const auto end = kind.empty() ? paths_.lower_bound({meeting + 1, ""}) : others;
      const auto alike = std::find_if(others, end, [&](const auto& other) {
        return links_between({other.second.from, other.second.to}) ==
               links_between({path.from, path.to});
      });
      if (alike == end) {
        ++entry;
      } else {
        merge_metrics(alike->second.metrics, path.metrics);
        entry = paths_.erase(entry);
      }
    }
  }

  const topology::Topology& platform_;
  topology::Hierarchy hierarchy_;
  HostPair nearest_pair_;
  std::map<std::string, topology::SwitchId> below_root_;
  std::map<std::string, std::optional<HostPair>> pairs_at_;
  std::map<Where, Path> paths_;
  std::map<std::string, Metrics> unplaced_;
  /// Averages or not, at one size.
  using Pool = std::tuple<const Samples*, bool, Bytes>;
  std::map<Pool, std::pair<const Input*, results::Agreement::Point>> first_in_pool_;
  std::map<std::tuple<const Input*, const Input*, bool, const Samples*>, results::Agreement>
      agreements_;
  Evidence evidence_;
};

}  // namespace

Evidence gather_evidence(const std::vector<Input>& inputs, const topology::Topology& platform) {
  std::vector<std::string> notes;
  const std::vector<Input> alike = under_like_conditions(inputs, notes);
  EvidenceSorter sorter(platform);
  for (const Input& input : alike) sorter.add(input);
  Evidence evidence = sorter.finish();
  evidence.trials = trials_in(alike, platform);
  evidence.notes.insert(evidence.notes.begin(), notes.begin(), notes.end());
  return evidence;
}

}  // namespace mpitwin::calibrate
