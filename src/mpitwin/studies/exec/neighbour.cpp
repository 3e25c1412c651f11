#include "mpitwin/studies/exec/neighbour.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/plan/congestors.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/studies/exec/exec.hpp"
#include "mpitwin/topology/reach.hpp"
#include "mpitwin/trace/signals.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::exec {
namespace {

/// One for each of its ranks.
std::vector<std::string> place_neighbour(const Neighbour& neighbour, const launch::Job& job) {
  const topology::Topology& platform = *job.platform;
  const std::set<std::string> taken(job.hosts.begin(), job.hosts.end());
  std::vector<std::string> hosts;
  for (const std::string& name : neighbour.hosts) {
    if (taken.contains(hosts.emplace_back(platform.host(platform.host_named(name)).name)))
      throw InputError(fmt::format("neighbour_hosts has {}, on which the job itself runs", name));
  }
  for (const topology::Host& host : platform.hosts()) {
    if (neighbour.hosts.empty() && !taken.contains(host.name)) hosts.push_back(host.name);
  }
  if (hosts.size() < 2) {
    throw InputError(
        fmt::format("a neighbour needs two hosts that the job leaves free, and has {}; raise "
                    "ranks_per_host, racks or hosts_per_rack",
                    hosts.size()));
  }
  topology::require_routes(platform, hosts);
  if (!neighbour.trace) return hosts;
  const std::size_t ranks = at(neighbour.trace->ranks());
  const std::size_t each = (ranks - 1) / hosts.size() + 1;
  std::vector<std::string> placed(ranks);
  for (std::size_t rank = 0; rank < ranks; ++rank) placed[rank] = hosts[rank / each];
  return placed;
}

/// As the kernel `congestion` runs it by default.
std::string congestor_text(const std::string& name, std::size_t hosts, const launch::Job& job) {
  const plan::CongestorOptions usual;
  const Bytes window = std::clamp<Bytes>(64 * MiB / hosts / usual.size, 1, at(usual.window));
  return fmt::format("congestor {} {} {:d}",
                     std::ranges::find(plan::congestor_names, name) - plan::congestor_names.begin(),
                     window, twin::read_terms(*job.platform, job.platform_file).queues.has_value());
}

bool knows_congestion(const launch::Job& job) {
  return std::ranges::any_of(twin::read_terms(*job.platform, job.platform_file).fitted,
                             [](const auto& key) { return key.kernel == kernel_name::congestion; });
}

}  // namespace

bool Neighbour::is_trace() const {
  return is_set() && std::ranges::count(plan::congestor_names, name) == 0;
}

Company::Company(const Neighbour& neighbour, launch::Job job)
    : neighbour_(neighbour),
      job_(std::move(job)),
      hosts_(place_neighbour(neighbour, job_)),
      host_file_(join(hosts_, "\n")) {
  namespace signals = trace::signals;
  give_ranks_cores(job_, hosts_);
  const double speed = job_.platform->host(job_.platform->host_named(hosts_.front())).speed;
  job_.simulator_settings.insert(
      job_.simulator_settings.end(),
      {fmt::format("{}:{}", signals::player_option, player_program()),
       fmt::format("{}:{}", signals::neighbour_hosts_option, host_file_.path()),
       fmt::format("{}:{}", signals::neighbour_option,
                   neighbour.trace ? fmt::format("trace {} {}", neighbour.trace->script(), speed)
                                   : congestor_text(neighbour.name, hosts_.size(), job_))});
}

void Company::compare(results::Result& beside, const results::Series& alone) const {
  beside.provenance.settings["neighbour"] =
      fmt::format("{} on {} hosts", neighbour_.name, std::set(hosts_.begin(), hosts_.end()).size());
  results::Series& loaded = beside.series.front();
  loaded.algorithm = alone.algorithm;
  loaded.grounds = alone.grounds;
  if (loaded.grounds && !knows_congestion(job_)) {
    const bool has_others = loaded.grounds->basis == results::Basis::assumed;
    loaded.grounds = {results::Basis::assumed,
                      has_others ? loaded.grounds->reason + ", queues" : "queues"};
  }
  results::Series ratio{
      .key = loaded.key, .unit = "1", .launches = {{}}, .grounds = loaded.grounds};
  const double unloaded = alone.merged().median();
  ratio.key.metric = metric::impact;
  ratio.launches.front().add(unloaded > 0 ? loaded.merged().median() / unloaded : 1);
  beside.series.push_back(alone);
  beside.series.back().key.metric = metric::isolated;
  beside.series.push_back(ratio);
  if (!neighbour_.trace) return;
  for (const std::string& warning : neighbour_.trace->warnings())
    beside.add_note({results::Note::Kind::warning, "", "the neighbour: " + warning});
}

std::string slowdown_text(const results::Result& result) {
  const auto median_of = [&result](const char* name) {
    results::Key key = result.series.front().key;
    key.metric = name;
    return stats::median(result.find(key)->launch_medians());
  };
  if (!result.provenance.settings.contains("neighbour")) return {};
  return fmt::format("slowdown {:.4g}x beside {}, against {:.6g} s alone\n",
                     median_of(metric::impact), result.provenance.settings.at("neighbour"),
                     median_of(metric::isolated));
}

}  // namespace mpitwin::exec
