#include "mpitwin/studies/tune/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <future>
#include <list>

#include "mpitwin/analysis/trust/expected_error.hpp"
#include "mpitwin/backends/emu/protocol.hpp"
#include "mpitwin/backends/launch/platform_edits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/plan/collectives/forecast.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/twin/basis.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

namespace mpitwin::tune {
namespace {

using plan::collectives::Forecaster;
using twin::Algorithm;
using twin::Choice;
using twin::Collective;

std::vector<Choice> variations_of(const twin::Offer& offer, const Cell& cell,
                                  const Request& request) {
  std::vector<Choice> all;
  for (const int fanout : offer.has(twin::Offer::takes_fanout) ? request.fanouts : std::vector{1}) {
    if (fanout > 1 && 2 * fanout >= cell.ranks) continue;
    if (!offer.has(twin::Offer::needs_segment)) all.push_back({offer.algorithm, false, 0, fanout});
    const Bytes cut = cell.bytes / (offer.algorithm == Algorithm::ring ? at(cell.ranks) : 1);
    for (const Bytes segment : request.segments) {
      if (offer.has(twin::Offer::takes_segment) && 2 * segment <= cut)
        all.push_back({offer.algorithm, false, segment, fanout});
    }
  }
  return all;
}

/// The site, with one thing that nothing measured made worse.
struct Doubt {
  twin::Twin twin;
  topology::Topology platform;
};

/// Fills cells. One thread uses it.
class CellSearch {
 public:
  CellSearch(const Site& site, const Request& request, const std::vector<Doubt>& doubts)
      : twin_(site.twin),
        request_(request),
        hosts_(transformed(
            site.hosts, [&](const std::string& name) { return site.platform.host_named(name); })),
        job_(twin_, site.platform, hosts_) {
    for (const Doubt& doubt : doubts)
      doubted_jobs_.emplace_back(doubt.twin, doubt.platform, hosts_);
  }

  void fill(Cell& cell) {
    const twin::Decision usual = decision_for(cell);
    cell.usual = {job_.suited(cell.collective, cell.bytes, usual.choice), time(job_, cell, usual)};
    // Whatever explains the measured times, a rule that names the default changes nothing.
    const Choice unruled =
        job_.suited(cell.collective, cell.bytes, library_default(cell.collective, cell.bytes));
    cell.default_ends = end_of_default(cell);
    for (const twin::Offer& offer : twin::offers_of(twin::library_family(twin_.library))) {
      if (offer.collective != cell.collective || is_out_of_reach(cell)) continue;
      for (const Choice& wanted : variations_of(offer, cell, request_)) {
        const twin::Decision decision = decision_for(cell, wanted);
        const Choice choice = job_.suited(cell.collective, cell.bytes, decision.choice);
        if (!runs_as_named(cell, decision.choice) || choice == cell.usual.choice ||
            choice == unruled || cell.find(choice) != nullptr)
          continue;
        cell.others.push_back({choice, time(job_, cell, decision), is_safe(cell, offer)});
      }
    }
    std::ranges::stable_sort(cell.others, {}, &Candidate::predicted);
    const auto best = std::ranges::find(cell.others, true, &Candidate::is_safe);
    if (best != cell.others.end()) cell.needed_gain = needed_gain(cell, *best);
  }

 private:
  twin::Decision decision_for(const Cell& cell, std::optional<Choice> forced = {}) const {
    return decide(twin_, cell.collective, job_.demand(cell.bytes), forced);
  }
  Choice library_default(Collective collective, Bytes bytes) const {
    return choose(twin::default_rules(twin_.library), collective, job_.demand(bytes));
  }
  static double time(Forecaster& job, const Cell& cell, const twin::Decision& decision) {
    return std::max(job.time(cell.collective, cell.bytes, decision, false).slowest, 1e-12);
  }

  Bytes end_of_default(const Cell& cell) const {
    const Choice here = library_default(cell.collective, cell.bytes);
    for (Bytes bytes = std::bit_ceil(cell.bytes + 1); bytes <= GiB; bytes *= 2) {
      if (library_default(cell.collective, bytes) != here) return bytes;
    }
    return twin::Rule::any_size;
  }

  /// Within one host, MPICH's device runs these without asking the selection file.
  bool is_out_of_reach(const Cell& cell) const {
    return twin::is_mpich_itself(twin_.library) && job_.nodes() == 1 &&
           cell.collective <= Collective::allreduce;
  }

  /// An algorithm that shares a vector out gives way to a slow one if there are fewer elements than
  /// ranks. A rule sees only bytes, so it must do for doubles.
  bool runs_as_named(const Cell& cell, const Choice& choice) const {
    const Bytes as_few_elements = cell.bytes / (cell.collective == Collective::broadcast ? 8 : 2);
    const Choice whole{choice.algorithm, choice.through_leaders};
    return job_.suited(cell.collective, as_few_elements, whole).algorithm == choice.algorithm;
  }

  bool is_safe(const Cell& cell, const twin::Offer& offer) const {
    if (twin::is_mpich_itself(twin_.library)) return true;  // its rules can ask about the call
    if (offer.has(twin::Offer::needs_commutative)) return request_.commutative;
    if (request_.send_counts ||
        (cell.collective != Collective::gather && cell.collective != Collective::scatter))
      return true;
    // Open MPI looks a rule up by the send count, even on a rank for which MPI ignores it. That
    // rank may run the default, so the two must send the same messages.
    const auto is_linear = [](Algorithm algorithm) {
      return algorithm == Algorithm::linear || algorithm == Algorithm::linear_at_once;
    };
    return is_linear(offer.algorithm) &&
           is_linear(library_default(cell.collective, cell.bytes).algorithm);
  }

  /// Beside the errors of both times, it counts how the gain would move if what nothing measured
  /// were worse.
  double needed_gain(const Cell& cell, const Candidate& best) {
    const std::array decisions{decision_for(cell), decision_for(cell, best.choice)};
    double deviation = 0;
    for (const twin::Decision& decision : decisions) {
      deviation = std::hypot(deviation, trust::deviation_in_contest(twin_, job_, cell.collective,
                                                                    cell.bytes, decision));
    }
    const auto doubt = [&](Forecaster& job, double within) {
      const auto slowed = [&](twin::Decision decision) {
        decision.correction.within *= within;
        return time(job, cell, decision);
      };
      const double gain = slowed(decisions[0]) / slowed(decisions[1]);
      deviation = std::hypot(deviation, std::log(gain * best.predicted / cell.usual.predicted));
    };
    if (best.predicted < cell.usual.predicted) {
      const auto learnt = twin_.collectives.find(cell.collective);
      if (job_.nodes() < cell.ranks &&
          (learnt == twin_.collectives.end() || learnt->second.most_ranks_per_node == 1))
        doubt(job_, 2);
      for (Forecaster& job : doubted_jobs_) doubt(job, 1);
    }
    return std::exp(trust::four_in_five * deviation);
  }

  const twin::Twin& twin_;
  const Request& request_;
  std::vector<topology::HostId> hosts_;
  Forecaster job_;
  std::list<Forecaster> doubted_jobs_;
};

std::vector<Doubt> doubts_about(const Site& site) {
  std::vector<Doubt> doubts;
  if (std::ranges::count(assumptions_of(site), "uplinks") > 0) {
    doubts.push_back({site.twin, site.platform});
    launch::edit_platform(doubts.back().platform, "uplink.bandwidth", "0.5x");
  }
  const auto shows_pace = [](const results::Key& key) {
    return key.metric == metric::send_overhead || key.metric == metric::gap ||
           results::is_stream(key);
  };
  if (site.twin.levels.empty() || std::ranges::any_of(site.twin.fitted, shows_pace)) return doubts;
  // A ping-pong does not say how much of a message's time keeps its ranks busy.
  doubts.push_back({site.twin, site.platform});
  for (twin::Level& level : doubts.back().twin.levels) {
    const double call = level.costs.front().latency() / 4;
    for (twin::Cost& cost : level.costs) {
      const double more = std::min(call, cost.latency() / 2);
      for (double* part : {&cost.send, &cost.isend, &cost.receive}) *part += more;
    }
  }
  return doubts;
}

}  // namespace

std::vector<std::string> assumptions_of(const Site& site) {
  if (site.twin.levels.empty()) return {};
  results::Result probe{.series = {{.key = {.kernel = kernel_name::collective,
                                            .ranks = count_of(site.hosts),
                                            .bytes = site.twin.largest_size}}}};
  twin::set_grounds(probe, site.twin, site.platform, site.hosts, {});
  const results::Grounds grounds = probe.series.front().grounds.value_or(results::Grounds{});
  if (grounds.basis != results::Basis::assumed) return {};
  return transformed(split(grounds.reason, ','),
                     [](std::string_view reason) { return std::string(reason); });
}

std::vector<Cell> search(const Site& site, const Request& request, const launch::Options& options) {
  std::vector<Cell> cells;
  for (const auto& [call, sizes] : request.calls) {
    if (call.first != count_of(site.hosts)) continue;
    for (const Bytes bytes : sizes) cells.push_back({call.first, call.second, bytes});
  }
  const std::vector<Doubt> doubts = doubts_about(site);
  std::atomic<std::size_t> next = 0;
  const auto work = [&](bool reports) {
    CellSearch searching(site, request, doubts);
    for (std::size_t i = 0; (i = next++) < cells.size();) {
      if (reports) {
        options.on_progress(fmt::format("{} ranks: {}, {}", cells[i].ranks,
                                        name_of(cells[i].collective),
                                        format_bytes(cells[i].bytes)));
      }
      searching.fill(cells[i]);
    }
  };
  std::vector<std::future<void>> others;
  for (int core = 1; core < std::min(emulation::usable_cores(), 16); ++core)
    others.push_back(std::async(std::launch::async, work, false));
  work(true);
  for (std::future<void>& other : others) other.get();
  return cells;
}

}  // namespace mpitwin::tune
