#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/comm/backend.hpp"
#include "mpitwin/kernels/congestion/probe.hpp"
#include "mpitwin/kernels/congestion/study.hpp"
#include "mpitwin/kernels/congestion/visits.hpp"
#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/kernels/harness/rank_side.hpp"
#include "mpitwin/patterns/under_load.hpp"
#include "mpitwin/plan/shared_links.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/rows.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::kernels::congestion {
namespace {

/// Nothing if the platform does not list all of them.
std::optional<std::vector<topology::HostId>> hosts_of(const plan::NodeGroup& group,
                                                      const Study& study,
                                                      const topology::Topology& platform) {
  std::vector<topology::HostId> hosts;
  for (const int node : group.nodes) {
    const auto host = platform.find_host(study.nodes[at(node)]);
    if (!host) return {};
    hosts.push_back(*host);
  }
  return hosts;
}

bool is_known_to_share_no_link(const Study& study, const topology::Topology& platform) {
  std::vector<std::vector<topology::HostId>> congestors;
  for (const plan::NodeGroup& group : study.split.congestors) {
    const auto hosts = hosts_of(group, study, platform);
    if (!hosts) return false;
    congestors.push_back(*hosts);
  }
  const auto victims = hosts_of(study.split.victims, study, platform);
  return victims && !plan::share_a_link(platform, *victims, congestors);
}

/// One rank's way through a study.
class StudyRun {
 public:
  StudyRun(const harness::Context& context, const Study& study)
      : context_(context),
        study_(study),
        comms_(patterns::split_for_congestion(study.split, context.comm())) {}

  void run() {
    if (context_.world.leads()) {
      record_roles();
      note_what_to_expect();
    }
    if (study_.duration) congest_for(*study_.duration);
    for (const Test& test : study_.loaded_tests) compare_with_load(test);
    for (const Test& test : study_.isolated_tests)
      record(test, metric::isolated, run_isolated(test));
    record_throughput();
  }

 private:
  using Kind = results::Note::Kind;

  void note(Kind kind, const std::string& text) const {
    context_.note(kind, study_.label.empty() ? text : study_.label + ": " + text);
  }

  results::Key key(const std::string& variant, Bytes bytes, const std::string& metric) const {
    return {"", variant, study_.label, context_.ranks(), bytes, metric};
  }

  void record_roles() const {
    std::vector<results::RoleRow> roles;
    roles.reserve(study_.nodes.size());
    for (const std::string& node : study_.nodes)
      roles.push_back({node, study_.duration ? "idle" : "victim"});
    for (std::size_t group = 0; group < study_.congestors.size(); ++group) {
      for (const int node : study_.split.congestors[group].nodes) {
        roles[at(node)].role = study_.congestor_names[group];
      }
    }
    results::Table table = table_of(std::move(roles));
    if (!study_.label.empty()) table.name += " " + study_.label;
    context_.record(std::move(table));
  }

  void note_what_to_expect() const {
    for (const std::string& remark : study_.remarks) note(Kind::remark, remark);
    const auto& platform = context_.job.platform;
    if (study_.loaded_tests.empty()) return;
    if (study_.congestors.empty()) {
      note(Kind::remark, "no node congests, so the impact shows only how well the tests repeat");
    } else if (platform && is_known_to_share_no_link(study_, *platform)) {
      note(Kind::warning,
           "in at least one launch victims and congestors share no link, and there no impact can "
           "be expected from the network");
    } else if (platform && context_.job.is_simulated && !twin::read_terms(*platform).queues) {
      note(Kind::remark,
           "this platform has no queues, so small messages pass saturated links undelayed and "
           "their impact is understated; `calibrate` fits the queues from a measured congestion "
           "test");
    }
  }

  void congest_for(double duration) {
    context_.phase("loading the network for " + format_seconds(duration));
    const double end = MPI_Wtime() + duration;
    const auto is_over = [&] {
      context_.recorder.heartbeat();
      return MPI_Wtime() >= end;
    };
    if (comms_.is_victim()) {
      while (!is_over()) comm::pause(std::clamp(end - MPI_Wtime(), 1e-6, 0.1));
    } else {
      keep(patterns::congest(study_.congestors[at(comms_.group.index)], {.should_stop = is_over},
                             comms_.slice.comm.get()));
    }
  }

  void begin(const Test& test, const std::string& state) const {
    context_.phase(fmt::format("{}, {}, {}", test.name, format_bytes(test.bytes), state));
    context_.world.barrier();
  }

  Observation run_isolated(const Test& test) const {
    begin(test, metric::isolated);
    return comms_.is_victim() ? visit_rings(context_, test, comms_) : Observation{};
  }

  /// Collective over the victims. Roughly: the load has risen when each congestor has had its turn.
  double burst_time(double rise_time) const {
    const auto& groups = study_.split.congestors;
    const int turns = groups.empty() ? 0 : count_of(groups.front().nodes);
    return comm::Team(comms_.group.comm.get()).max({rise_time}).front() / std::max(turns, 4);
  }

  /// Sets the test's pauses. Without them, all of a short test could fall into one lull of the
  /// load.
  Observation run_loaded(Test& test) {
    begin(test, metric::loaded);
    const double began = MPI_Wtime();
    Observation seen;
    keep(patterns::run_under_load(comms_, study_.congestors, [&] {
      if (!test.measures_bandwidth) test.longest_pause = burst_time(MPI_Wtime() - began);
      seen = visit_rings(context_, test, comms_);
    }));
    return seen;
  }

  /// The loaded test comes first: it decides how many visits there are, and the isolated test
  /// repeats exactly those, so that unlike rings cannot pass for an impact.
  void compare_with_load(Test test) {
    const Observation loaded = run_loaded(test);
    const auto visits = static_cast<int>(context_.world.max({1.0 * loaded.visits}).front());
    if (visits < test.repetitions.rule.minimum) {
      note(Kind::remark, fmt::format("max_time ended {} early under load", test.name));
    }
    test.repetitions.rule = stats::StoppingRule::exactly(visits);
    const Observation isolated = run_isolated(test);

    const stats::Histogram without = record(test, metric::isolated, isolated);
    const stats::Histogram with = record(test, metric::loaded, loaded);
    if (without.mean() > 0) {
      record_ratio(test, metric::impact, with.mean() / without.mean());
      record_ratio(test, metric::impact_p99, with.quantile(0.99) / without.quantile(0.99));
    }
    warn_of_shared_cores(isolated, loaded);
  }

  /// Rank 0 gets all victims' times.
  stats::Histogram record(const Test& test, const std::string& state,
                          const Observation& seen) const {
    stats::Histogram times = stats::Histogram::unpack(
        context_.world.gather(seen.times.empty() ? std::vector<double>{} : seen.times.pack()));
    context_.record(key(test.name, test.bytes, state), times);
    context_.record_merged(key(test.name, test.bytes, state + "_bandwidth"), seen.bandwidths,
                           "B/s");
    return times;
  }

  void record_ratio(const Test& test, const std::string& metric, double ratio) const {
    context_.record(key(test.name, test.bytes, metric), stats::Histogram({&ratio, 1}), "1");
  }

  void warn_of_shared_cores(const Observation& isolated, const Observation& loaded) const {
    const std::vector<double> totals =
        context_.world.sum({isolated.on_core, isolated.elapsed, loaded.on_core, loaded.elapsed});
    const double share_isolated = std::min(totals[0] / totals[1], 1.0);
    const double share_loaded = totals[2] / totals[3];
    if (share_loaded < 0.85 * share_isolated) {
      note(Kind::warning,
           "CPU contention could explain the impact: under load the victims had a core for less "
           "of the time. Give each rank its own core, or compare with a run in which no link is "
           "saturated");
    }
  }

  void keep(const patterns::Throughput& moved) {
    if (moved.seconds > 0) throughput_.add(static_cast<double>(moved.bytes) / moved.seconds);
  }

  void record_throughput() const {
    for (int group = 0; group < count_of(study_.congestors); ++group) {
      context_.record_merged(key(study_.congestor_names[at(group)],
                                 study_.congestors[at(group)].size, metric::throughput),
                             group == comms_.group.index ? throughput_ : stats::Histogram(), "B/s");
    }
  }

  const harness::Context& context_;
  const Study& study_;
  patterns::CongestionComms comms_;
  stats::Histogram throughput_;
};

void run_study(const harness::Context& context, const Study& study) {
  if (!study.probe_ranks.empty()) probe_queue(context, study.probe_ranks, study.label);
  if (!study.split.group_of_rank.empty()) StudyRun(context, study).run();
}

}  // namespace

harness::RankSide rank_side() { return harness::RankSide(run_study); }

}  // namespace mpitwin::kernels::congestion
