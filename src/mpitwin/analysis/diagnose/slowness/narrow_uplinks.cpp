#include "mpitwin/analysis/diagnose/slowness/narrow_uplinks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace mpitwin::diagnose {
namespace {

/// Flows that compete share a link less evenly than one flow fills it.
constexpr double least_load_threshold = 1.3;

/// One load test. Its times leave out the start-up.
struct Trial {
  Crossings crossings;
  double measured = 0;
  /// What the ratings allow.
  double rated = 0;
  /// The same with the faults found so far.
  double expected = 0;
};

/// Nothing if the ratings say nothing about the test, or it turns at a slow switch.
std::optional<Trial> trial_of(const LoadTest& test, const Ledger& ledger) {
  const Fabric& fabric = ledger.fabric();
  double alone = 0;
  double start_up = 0;
  std::map<int, int> turns;
  for (const Meeting flow : test.flows) {
    const std::vector<double> times = ledger.times_alone(flow);
    alone = std::fmax(alone, times.back());
    if (ledger.sizes().front() <= latency_sized) start_up = std::fmax(start_up, times.front());
    ++turns[fabric.common_switch(flow.first, flow.second)];
  }

  Trial trial{fabric.crossings(test.flows), test.time - start_up};
  double byte_time = 0;
  for (const auto& [id, flows] : turns) {
    if (ledger.is_charged({id, true})) return std::nullopt;
    byte_time = std::max(byte_time, flows * fabric[id].backbone.byte_time);
  }
  for (const auto& [id, flows] : trial.crossings) {
    byte_time = std::max(
        {byte_time, flows * fabric[id].uplink.byte_time, flows * fabric[id].backbone.byte_time});
  }
  trial.rated = byte_time * static_cast<double>(ledger.sizes().back()) *
                ledger.expectation().byte_time_scale();
  trial.expected = std::max(trial.rated, alone - start_up);
  return trial.rated > 0 && trial.measured > 0 ? std::optional(trial) : std::nullopt;
}

/// For each uplink of a switch, the least time a flow that any trial shows it to be capable of.
std::map<int, double> best_flow_times(const Fabric& fabric, const std::vector<Trial>& trials) {
  std::map<int, double> best;
  for (const Trial& trial : trials) {
    for (const auto& [id, flows] : trial.crossings) {
      if (fabric.is_host(id)) continue;
      double& least = best.try_emplace(id, HUGE_VAL).first->second;
      least = std::min(least, trial.measured / flows);
    }
  }
  return best;
}

/// If even the best trial falls short of its rating, the hosts or the software are the limit.
void allow_for_common_shortfall(std::vector<Trial>& trials) {
  double shortfall = HUGE_VAL;
  for (const Trial& trial : trials) shortfall = std::min(shortfall, trial.measured / trial.rated);
  for (Trial& trial : trials) trial.expected = std::max(trial.expected, shortfall * trial.rated);
}

double time_if_narrow(const Trial& trial, int uplink, double flow_time) {
  const auto crossing = trial.crossings.find(uplink);
  if (crossing == trial.crossings.end()) return trial.expected;
  return std::max(trial.expected, crossing->second * flow_time);
}

void assume_narrow(std::vector<Trial>& trials, int uplink, double flow_time) {
  for (Trial& trial : trials) trial.expected = time_if_narrow(trial, uplink, flow_time);
}

/// What it would explain if an uplink were no wider than it has shown itself.
struct Narrowness {
  /// By how much it lessens the sum of the logarithmic errors.
  double gain = 0;
  /// Where it shows most.
  int flows = 0;
  double predicted = 1;
  double expected = 1;
};

Narrowness narrowness_of(int uplink, double flow_time, const std::vector<Trial>& trials) {
  Narrowness found;
  for (const Trial& trial : trials) {
    const double predicted = time_if_narrow(trial, uplink, flow_time);
    found.gain += std::log(predicted / trial.expected);
    if (predicted / trial.expected > found.predicted / found.expected)
      found = {found.gain, trial.crossings.at(uplink), predicted, trial.expected};
  }
  return found;
}

std::map<int, Narrowness> narrow_candidates(const std::map<int, double>& flow_times,
                                            const std::vector<Trial>& trials, double threshold) {
  std::map<int, Narrowness> candidates;
  for (const auto& [id, flow_time] : flow_times) {
    const Narrowness found = narrowness_of(id, flow_time, trials);
    if (found.predicted > threshold * found.expected) candidates[id] = found;
  }
  return candidates;
}

Finding narrow_uplink(const Ledger& ledger, int uplink, const Narrowness& narrowness) {
  Finding finding = blame(ledger.fabric(), Fault::slow_uplink, uplink);
  finding.bytes = ledger.sizes().back();
  finding.measured = narrowness.predicted;
  finding.expected = narrowness.expected;
  finding.pairs = narrowness.flows;
  const double carried = narrowness.flows * static_cast<double>(finding.bytes);
  finding.evidence =
      fmt::format("with {} flows at once it carries {} instead of {} ({:.2f}x)", finding.pairs,
                  format_rate(carried / finding.measured), format_rate(carried / finding.expected),
                  finding.measured / finding.expected);
  return finding;
}

}  // namespace

std::vector<Finding> find_narrow_uplinks(Ledger& ledger, const std::vector<LoadTest>& tests) {
  std::vector<Trial> trials;
  for (const LoadTest& test : tests) {
    if (auto trial = trial_of(test, ledger)) trials.push_back(std::move(*trial));
  }
  const std::map<int, double> flow_times = best_flow_times(ledger.fabric(), trials);
  // Two uplinks are in every trial, so what they have in common may be the fault itself.
  if (flow_times.size() > 2) allow_for_common_shortfall(trials);
  for (const auto& [id, flow_time] : flow_times) {
    if (ledger.is_charged({id}) || ledger.is_charged({id, true}))
      assume_narrow(trials, id, flow_time);
  }

  const std::size_t sizes = ledger.sizes().size();
  const double threshold =
      std::max(least_load_threshold, ledger.expectation().threshold(sizes - 1));
  std::vector<Finding> findings;
  for (auto open = narrow_candidates(flow_times, trials, threshold); !open.empty();) {
    const auto [culprit, narrowness] =
        *std::ranges::max_element(open, {}, [](const auto& entry) { return entry.second.gain; });
    Finding& finding = findings.emplace_back(narrow_uplink(ledger, culprit, narrowness));
    ledger.charge({culprit}, Effects(sizes));
    assume_narrow(trials, culprit, flow_times.at(culprit));
    auto still_open = narrow_candidates(flow_times, trials, threshold);
    for (const auto& [rival, as_good] : open) {
      if (rival != culprit && !still_open.contains(rival) && as_good.gain > 0.9 * narrowness.gain)
        finding.alternatives.push_back(ledger.fabric()[rival].name);
    }
    open = std::move(still_open);
  }
  return findings;
}

}  // namespace mpitwin::diagnose
