#include "mpitwin/analysis/calibrate/calibrate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "mpitwin/analysis/calibrate/collectives/identify.hpp"
#include "mpitwin/analysis/calibrate/collectives/implied.hpp"
#include "mpitwin/analysis/calibrate/costs.hpp"
#include "mpitwin/analysis/calibrate/evidence.hpp"
#include "mpitwin/analysis/calibrate/layout.hpp"
#include "mpitwin/analysis/calibrate/links/links.hpp"
#include "mpitwin/analysis/calibrate/node.hpp"
#include "mpitwin/analysis/calibrate/noise.hpp"
#include "mpitwin/analysis/calibrate/queue.hpp"
#include "mpitwin/analysis/calibrate/resizing.hpp"
#include "mpitwin/analysis/calibrate/stock.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/hierarchy.hpp"

namespace mpitwin::calibrate {
namespace {

[[noreturn]] void refuse_without_times(const std::vector<Input>& inputs) {
  std::vector<std::string> files;
  files.reserve(inputs.size());
  for (const Input& input : inputs) files.push_back(input.file);
  throw InputError(fmt::format(
      "{}: no point-to-point time to calibrate from; add a ping-pong measurement, such as a run of "
      "scenarios/calibration.toml or the output of osu_latency",
      join(files, ", ")));
}

Curves curves_with_rate(const Metrics& metrics, std::vector<std::string>& notes) {
  Curves curves = fit_curves(metrics);
  const fitting::Knot& largest = curves.time.knots().back();
  if (curves.rate == 0) curves.rate = topology::assumed_link.bandwidth;
  if (largest.bytes / curves.rate < largest.seconds / 2) {
    const std::string note = fmt::format(
        "messages of up to {} are too small to show the bandwidth; measure 1 MiB or more",
        format_bytes(static_cast<Bytes>(largest.bytes)));
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  }
  return curves;
}

twin::RouteValues route_values(const Curves& curves) {
  return {zero_byte_time(curves), sustained_rate(curves)};
}

std::vector<Bytes> timed_sizes(const Metrics& metrics) {
  const Samples& times = metrics.at(metric::one_way_time);
  std::set<Bytes> sizes;
  for (const auto* samples : {&times.single, &times.averages}) {
    for (const auto& [bytes, histogram] : *samples) sizes.insert(bytes);
  }
  return {sizes.begin(), sizes.end()};
}

/// Gives all hosts one fat pipe, or with `only_missing` those that have no loopback.
void set_loopback(topology::Topology& tree, twin::RouteValues values, bool only_missing) {
  const auto needs_one = [&](const topology::Host& host) {
    return !only_missing || host.loopback == topology::none;
  };
  if (std::ranges::none_of(tree.hosts(), needs_one)) return;
  const topology::Link pipe{"on_node", values.bandwidth, values.latency,
                            topology::Sharing::fat_pipe};
  const auto existing = std::ranges::find(tree.links(), pipe.name, &topology::Link::name);
  const auto id = static_cast<topology::LinkId>(existing - tree.links().begin());
  if (existing == tree.links().end()) tree.add_link(pipe);
  tree.link(id) = pipe;
  for (topology::HostId host = 0; host < count_of(tree.hosts()); ++host) {
    if (needs_one(tree.host(host))) tree.host(host).loopback = id;
  }
}

void add_on_node_level(const Metrics& metrics, Calibration& calibration) {
  if (metrics.empty()) {
    const topology::LinkValues assumed = topology::assumed_loopback;
    set_loopback(calibration.platform, {assumed.latency, assumed.bandwidth}, true);
    calibration.notes.emplace_back(
        "ranks on one host were not measured; messages between them cross a link of assumed "
        "values");
    return;
  }
  const Curves curves = curves_with_rate(metrics, calibration.notes);
  const twin::RouteValues values = route_values(curves);
  set_loopback(calibration.platform, values, false);
  const Carrier carrier{.bandwidth = values.bandwidth,
                        .buffered_limit = calibration.protocol.buffered_limit};
  calibration.twin.levels.push_back(
      {.name = std::string(twin::Level::on_node),
       .reference = values,
       .costs = split_costs(curves, curves, carrier),
       .noise = fit_noise(metrics.at(metric::one_way_time), curves.time),
       .sizes = timed_sizes(metrics)});
}

/// One level a switch, from its first path. Its other kinds of route differ by their links.
void add_switch_levels(const Evidence& evidence, const std::vector<Curves>& curves,
                       Calibration& calibration) {
  const std::vector<Path>& paths = evidence.paths;
  const topology::Topology& tree = calibration.platform;
  const topology::Hierarchy hierarchy(tree);
  std::set<topology::SwitchId> done;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const topology::SwitchId id = hierarchy.lowest_common_switch(paths[i].from, paths[i].to);
    if (!done.insert(id).second) continue;
    const topology::Route route = tree.route(paths[i].from, paths[i].to);
    const topology::Link& host_link = tree.link(tree.host(paths[0].from).uplinks[0]);
    const Carrier carrier{.bandwidth = tree.bandwidth(route),
                          .burst = calibration.twin.burst,
                          .half_duplex = host_link.sharing == topology::Sharing::shared,
                          .buffered_limit = calibration.protocol.buffered_limit,
                          .adapter_rates = &evidence.adapter_rates};
    calibration.twin.levels.push_back(
        {.name = tree.switch_at(id).name,
         .height = hierarchy.height(id),
         .reference = {topology::kind_of_route(tree, paths[i].from, paths[i].to).latency,
                       carrier.bandwidth},
         .costs = split_costs(curves[i], curves[0], carrier),
         .noise = fit_noise(paths[i].metrics.at(metric::one_way_time), curves[i].time),
         .sizes = timed_sizes(paths[i].metrics)});
  }
}

twin::UnmeasuredLinks add_network(const Evidence& evidence, const Options& options,
                                  Calibration& calibration) {
  std::vector<Curves> curves;
  std::vector<MeasuredRoute> routes;
  for (const Path& path : evidence.paths) {
    curves.push_back(curves_with_rate(path.metrics, calibration.notes));
    routes.push_back({path.from, path.to, route_values(curves.back())});
  }
  // What the first path's trains showed of its host links holds for the paths that had none.
  for (std::size_t i = 1; i < routes.size(); ++i) {
    if (curves[i].gap.empty() && curves[i].rate > 0.9 * curves[0].rate) {
      routes[i].values.bandwidth *= routes[0].values.bandwidth / curves[0].rate;
    }
  }
  calibration.twin.error = interpolation_error(curves[0].time.knots());
  calibration.protocol = find_protocol(curves[0]);
  calibration.twin.burst = find_burst(curves[0]);
  for (Curves& path : curves) path.time = with_bucket_bend(path, calibration.twin.burst);
  twin::UnmeasuredLinks unmeasured = fit_links(calibration.platform, routes, evidence,
                                               options.oversubscription, calibration.notes);
  add_switch_levels(evidence, curves, calibration);
  if (curves[0].send.empty() && curves[0].gap.empty()) {
    calibration.notes.emplace_back(
        "neither overheads nor gap were measured, so the pace of small messages in a burst is "
        "assumed");
  }
  return unmeasured;
}

/// A ping-pong keeps two ranks busy, however many its job has.
void record_job(const results::Result& result, twin::Twin& twin) {
  twin.most_ranks = std::max(twin.most_ranks, count_of(result.provenance.hosts));
  const auto involves_all = [&twin](const results::Series& series) {
    return series.key.ranks > 2 && twin.fitted.contains(series.key);
  };
  if (std::ranges::none_of(result.series, involves_all)) return;
  std::map<std::string, int> ranks_on;
  for (const std::string& host : result.provenance.hosts)
    twin.most_ranks_per_host = std::max(twin.most_ranks_per_host, ++ranks_on[host]);
  twin.most_hosts = std::max(twin.most_hosts, count_of(ranks_on));
}

void record_links(twin::UnmeasuredLinks unmeasured, bool left_a_host, bool shared_a_host,
                  Calibration& calibration) {
  for (const topology::Host& host : calibration.platform.hosts()) {
    for (auto* links : {&unmeasured.bandwidths, &unmeasured.latencies}) {
      if (!left_a_host) links->insert(host.uplinks.begin(), host.uplinks.end());
      if (!shared_a_host) links->insert(host.loopback);
    }
  }
  if (!left_a_host) unmeasured.at_least.clear();
  calibration.twin.links = twin::list_link_kinds(calibration.platform, unmeasured);
}

/// The hosts of each rank, by the number of ranks and of those on a host.
using JobsApart = std::map<std::pair<int, int>, std::vector<std::string>>;

/// Gives hosts to the collectives that ran across switches. They point into what is returned.
JobsApart place_jobs_apart(std::vector<CollectiveTime>& collectives, Calibration& calibration) {
  JobsApart jobs;
  const auto is_apart = [](const CollectiveTime& time) {
    return time.series->key.level == level_name::other_switch;
  };
  for (CollectiveTime& time : collectives) {
    if (!is_apart(time)) continue;
    const auto [job, is_new] = jobs.try_emplace({time.ranks(), time.ranks_per_node});
    if (is_new)
      job->second = one_host_a_leaf(calibration.platform, time.ranks(), time.ranks_per_node);
    time.hosts = job->second;
  }
  const auto has_no_place = [&](const CollectiveTime& time) {
    return is_apart(time) && time.hosts.empty();
  };
  if (std::erase_if(collectives, has_no_place) > 0) {
    calibration.notes.emplace_back(
        "collectives across switches are left out, since the twin has too few switches");
  }
  return jobs;
}

void record_coverage(const std::vector<Input>& inputs, const Evidence& evidence, twin::Twin& twin) {
  twin.fitted = evidence.used;
  std::set<Bytes> sizes;
  for (const results::Key& key : twin.fitted) {
    if (key.metric == metric::one_way_time) sizes.insert(key.bytes);
  }
  if (sizes.empty()) sizes.insert(twin.levels[0].sizes.begin(), twin.levels[0].sizes.end());
  twin.smallest_size = *sizes.begin();
  twin.largest_size = *sizes.rbegin();
  twin.most_ranks = twin.most_hosts = 2;
  twin.most_ranks_per_host = evidence.on_node.empty() ? 1 : 2;
  for (const Input& input : inputs) {
    record_job(input.result, twin);
    const std::string& library = input.result.provenance.mpi_library;
    if (twin.library.empty()) twin.library = library.substr(0, library.find_first_of(",\n"));
  }
}

}  // namespace

Calibration fit(const std::vector<Input>& inputs, const std::optional<topology::Topology>& layout,
                const Options& options) {
  Calibration calibration;
  std::vector<std::string>& notes = calibration.notes;
  for (const Input& input : inputs) {
    if (input.result.is_complete()) continue;
    notes.push_back(fmt::format("{} is partial: {}", input.file, input.result.failure));
  }
  topology::Topology& platform = calibration.platform;
  std::vector<CollectiveTime> collectives = collective_times(inputs);
  int most_nodes = 0;
  for (const CollectiveTime& time : collectives) most_nodes = std::max(most_nodes, time.nodes());
  platform = twin_layout(inputs, layout, options.hosts, most_nodes, notes);
  set_cores(platform, inputs, options.cores);
  const JobsApart jobs_apart = place_jobs_apart(collectives, calibration);
  Evidence evidence = gather_evidence(inputs, platform);
  notes.insert(notes.end(), evidence.notes.begin(), evidence.notes.end());
  std::optional<ImpliedMessages> implied;
  if (evidence.paths.empty() && evidence.on_node.empty()) {
    implied = messages_implied_by(collectives);
    if (!implied) refuse_without_times(inputs);
    evidence.paths.push_back({0, 1, implied->metrics});
    evidence.reduce_time = implied->reduce_time;
  }
  const bool left_a_host = !evidence.paths.empty();
  if (!left_a_host) {
    evidence.paths.push_back({0, 1, evidence.on_node});
    notes.emplace_back("only ranks on one host were measured; the network is a copy of that path");
  }

  add_full_nodes(inputs, collectives, evidence);
  twin::UnmeasuredLinks unmeasured = add_network(evidence, options, calibration);
  add_on_node_level(evidence.on_node, calibration);
  const topology::Host& host = platform.host(0);
  calibration.twin.node = fit_node(evidence, platform.link(host.loopback).bandwidth, host.cores);
  record_coverage(inputs, evidence, calibration.twin);
  for (twin::Level& level : calibration.twin.levels) {
    if (!options.noise) level.noise.clear();
  }
  for (const auto& [name, value] :
       stock_options(calibration.twin.levels[0], calibration.protocol)) {
    platform.config[name] = value;
  }
  for (topology::LinkId id = 0; !platform.is_tree() && id < count_of(platform.links()); ++id)
    platform.link(id).props.clear();
  platform.bandwidths_assumed = platform.latencies_assumed = platform.source_loads_in_simgrid =
      false;
  add_queues(inputs, calibration);
  add_resize_costs(inputs, calibration);
  record_links(std::move(unmeasured), left_a_host, !evidence.on_node.empty(), calibration);
  if (implied) mark_as_implied(*implied, calibration);
  identify_collectives(collectives, calibration);
  twin::write_twin(calibration.twin, platform);
  return calibration;
}

}  // namespace mpitwin::calibrate
