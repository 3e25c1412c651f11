#include "mpitwin/diagnose/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace mpitwin::diagnose {
namespace {

constexpr std::size_t most_flows = 512;
/// Flows that compete share a link less evenly than one flow fills it.
constexpr double least_load_threshold = 1.3;

/// One load test, as a test of one uplink.
struct Trial {
  int uplink = none;
  const LoadTest* test = nullptr;
  /// For each uplink, the flows that cross it.
  std::map<int, double> crossings;
  /// What the slowest flow would take by itself.
  double alone = 0;
  /// The time that the ratings allow; NaN without them.
  double rated = 0;

  double flows() const { return count_of(test->flows); }
};

std::optional<Trial> trial_of(const LoadTest& test, const Fabric& fabric,
                              const Expectation& expectation, Bytes bytes) {
  const auto [source, target] = test.flows.front();
  const int top = fabric.common_switch(source, target);
  Trial trial{fabric.branch(top, source), &test};
  for (const Meeting flow : test.flows) {
    if (!fabric.is_under(flow.first, trial.uplink) ||
        fabric.common_switch(flow.first, flow.second) != top)
      return std::nullopt;
    for (const int id : fabric.uplinks_between(flow.first, flow.second)) ++trial.crossings[id];
    trial.alone = std::fmax(trial.alone, expectation.times(flow).back());
  }
  if (fabric.is_host(trial.uplink)) return std::nullopt;

  double byte_time = trial.flows() * fabric[top].backbone.byte_time;
  for (const auto& [id, flows] : trial.crossings) {
    byte_time = std::max(
        {byte_time, flows * fabric[id].uplink.byte_time, flows * fabric[id].backbone.byte_time});
  }
  trial.rated =
      std::max(byte_time * static_cast<double>(bytes) * expectation.byte_time_scale(), trial.alone);
  return trial;
}

/// Without ratings, it is not known whether uplinks grow with their racks. So an uplink is expected
/// to carry what two siblings of its kind did, or less in proportion if it has fewer hosts.
double time_by_siblings(const Trial& trial, const std::vector<Trial>& trials, const Fabric& fabric,
                        const std::vector<int>& places, const std::vector<double>& hosts) {
  const auto is_like_sibling = [&](int id) {
    return fabric.parent(id) == fabric.parent(trial.uplink) &&
           places[at(id)] == places[at(trial.uplink)];
  };
  std::map<int, double> by_sibling;
  for (const Trial& other : trials) {
    if (other.uplink == trial.uplink || !is_like_sibling(other.uplink)) continue;
    double time = trial.alone;
    for (const auto& [id, flows] : trial.crossings) {
      if (!is_like_sibling(id)) continue;
      time = std::max(time, other.test->time * flows / other.flows() *
                                std::max(1.0, hosts[at(other.uplink)] / hosts[at(id)]));
    }
    by_sibling[other.uplink] = time;
  }
  std::vector<double> times{HUGE_VAL, HUGE_VAL};
  for (const auto& [sibling, time] : by_sibling) times.push_back(time);
  std::ranges::sort(times);
  return times[1];
}

/// If every test falls short of its rating, the hosts or the switch above are the limit.
double common_shortfall(const Trial& trial, const std::vector<Trial>& trials,
                        const Fabric& fabric) {
  const int sibling = fabric.only_sibling(trial.uplink);
  double least = HUGE_VAL;
  for (const Trial& other : trials) {
    if (other.uplink != trial.uplink && other.uplink != sibling)
      least = std::min(least, other.test->time / other.rated);
  }
  return std::isinf(least) ? 1 : std::max(least, 1.0);
}

/// A narrow uplink also slows the tests of others that send across it. This is how much of all the
/// delays it accounts for, if it is as narrow as its own test suggests.
double load_gain(const Trial& culprit, const std::vector<Trial>& trials,
                 const std::vector<double>& expected) {
  double gain = 0;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const auto crossing = trials[i].crossings.find(culprit.uplink);
    if (crossing == trials[i].crossings.end() || std::isinf(expected[i])) continue;
    const double predicted =
        std::max(expected[i], culprit.test->time * crossing->second / culprit.flows());
    const double measured = trials[i].test->time;
    gain += std::abs(std::log(measured / expected[i])) - std::abs(std::log(measured / predicted));
  }
  return gain;
}

std::optional<Finding> narrowest_uplink(const std::vector<Trial>& trials, const Fabric& fabric,
                                        Bytes bytes, double threshold, std::vector<bool>& suspect) {
  const std::vector<int> places = fabric.places();
  const std::vector<double> hosts = fabric.planned_hosts();
  std::vector<double> expected;
  expected.reserve(trials.size());
  for (const Trial& trial : trials) {
    expected.push_back(std::isnan(trial.rated)
                           ? time_by_siblings(trial, trials, fabric, places, hosts)
                           : trial.rated * common_shortfall(trial, trials, fabric));
  }
  std::map<int, double> gains;
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].test->time < threshold * expected[i]) continue;
    const double gain = gains[trials[i].uplink] = load_gain(trials[i], trials, expected);
    if (!best || gain > gains[trials[*best].uplink]) best = i;
  }
  if (!best) return std::nullopt;

  const Trial& trial = trials[*best];
  Finding finding = blame(fabric, Fault::slow_uplink, trial.uplink);
  if (const int rival = fabric.only_sibling(trial.uplink);
      gains.contains(rival) && gains[rival] > 0.9 * gains[trial.uplink]) {
    finding.alternatives.push_back(fabric[rival].name);
  }
  finding.bytes = bytes;
  finding.measured = trial.test->time;
  finding.expected = expected[*best];
  finding.pairs = count_of(trial.test->flows);
  const double carried = trial.flows() * static_cast<double>(bytes);
  finding.evidence =
      fmt::format("with {} flows at once it carries {} instead of {} ({:.2f}x)", finding.pairs,
                  format_rate(carried / finding.measured), format_rate(carried / finding.expected),
                  finding.measured / finding.expected);
  for (int host = 0; host < fabric.hosts; ++host) {
    if (fabric.is_under(host, trial.uplink)) suspect[at(host)] = true;
  }
  return finding;
}

}  // namespace

std::vector<std::vector<Meeting>> plan_load_tests(const Fabric& fabric,
                                                  const std::vector<bool>& suspect) {
  if (fabric.links_between) return {};  // how flows spread over parallel routes is not known
  const auto children = fabric.children();
  const auto all_under = fabric.hosts_under();
  auto under = all_under;
  for (auto& hosts : under) std::erase_if(hosts, [&](int host) { return suspect[at(host)]; });

  std::vector<std::vector<Meeting>> tests;
  for (int id = fabric.root() + 1; id < fabric.size(); ++id) {
    const std::vector<int>& inside = under[at(id)];
    std::vector<int> outside = under[at(fabric.parent(id))];
    std::erase_if(outside, [&](int host) { return fabric.is_under(host, id); });
    const std::size_t count = std::min({inside.size(), outside.size(), most_flows});
    // With many of its hosts out, the few racks that are left would limit a pod, not its uplink.
    const bool is_depleted = 5 * inside.size() < 4 * all_under[at(id)].size() &&
                             !fabric.is_host(children[at(id)].front());
    if (count < 2 || is_depleted) continue;
    std::vector<Meeting>& flows = tests.emplace_back();
    for (std::size_t i = 0; i < count; ++i) {
      flows.push_back({inside[i * inside.size() / count], outside[i * outside.size() / count]});
    }
  }
  return tests;
}

std::vector<Finding> find_narrow_uplinks(const Survey& survey, const Fabric& fabric,
                                         const Expectation& expectation,
                                         std::vector<bool>& suspect) {
  std::vector<Trial> trials;
  for (const LoadTest& test : survey.load_tests) {
    if (auto trial = trial_of(test, fabric, expectation, survey.sizes.back()))
      trials.push_back(std::move(*trial));
  }
  const auto involves_suspect = [&suspect](const Trial& trial) {
    return std::ranges::any_of(trial.test->flows, [&](Meeting flow) {
      return suspect[at(flow.first)] || suspect[at(flow.second)];
    });
  };
  const double threshold =
      std::max(least_load_threshold, expectation.threshold(survey.sizes.size() - 1));
  std::vector<Finding> findings;
  while (true) {
    std::erase_if(trials, involves_suspect);
    auto finding = narrowest_uplink(trials, fabric, survey.sizes.back(), threshold, suspect);
    if (!finding) return findings;
    findings.push_back(std::move(*finding));
  }
}

}  // namespace mpitwin::diagnose
