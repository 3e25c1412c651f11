#include "mpitwin/analysis/diagnose/slowness/slowness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "mpitwin/analysis/diagnose/slowness/cause_search.hpp"
#include "mpitwin/analysis/diagnose/slowness/narrow_uplinks.hpp"
#include "mpitwin/analysis/diagnose/slowness/slow_latencies.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::diagnose {
namespace {

Finding with_times_of(Finding finding, const Ledger& ledger, std::size_t sighting) {
  const std::size_t size = ledger.slow_size(sighting).value_or(0);
  const Reading reading = ledger.reading(sighting, size);
  set_slowdown(finding, ledger.sizes()[size], reading.measured, reading.expected);
  return finding;
}

/// One bad cable among parallel ones slows only some of the pairs that cross an uplink. If nearly
/// all of the `slow` pairs cross one, they are put down to it and removed.
void blame_partly_slow_uplink(Ledger& ledger, std::vector<std::size_t>& slow, Slowness& slowness) {
  constexpr int least_pairs = 4;
  const Fabric& fabric = ledger.fabric();
  std::vector<Meeting> pairs;
  pairs.reserve(slow.size());
  for (const std::size_t i : slow) pairs.push_back(ledger.sightings()[i].hosts);
  Crossings crossings = fabric.crossings(pairs);
  if (crossings.empty()) return;
  const auto [id, most] = *std::ranges::max_element(crossings, {}, &Crossings::value_type::second);
  if (most < least_pairs || 5 * most < 4 * count_of(slow)) return;

  const Cause uplink{id};
  const auto crosses = [&](std::size_t i) { return ledger.affects(uplink, i); };
  const std::size_t example = *std::ranges::find_if(slow, crosses);
  std::erase_if(slow, crosses);
  if (ledger.is_charged(uplink)) return;
  Finding finding = with_times_of(blame(fabric, uplink), ledger, example);
  finding.pairs = most;
  finding.evidence += fmt::format(", but only for {} of its {} pairs that were checked", most,
                                  ledger.affected_by(uplink).size());
  if (const int rival = fabric.only_sibling(id); crossings[rival] == most)
    finding.alternatives.push_back(fabric[rival].name);
  slowness.findings.push_back(std::move(finding));
  ledger.charge(uplink, Effects(ledger.sizes().size()));
}

void blame_pairs(const Ledger& ledger, const std::vector<std::size_t>& slow, Slowness& slowness) {
  if (count_of(slow) > std::max(3, ledger.fabric().hosts / 4)) {
    slowness.scattered_pairs = count_of(slow);
    return;
  }
  for (const std::size_t i : slow) {
    const Meeting hosts = ledger.sightings()[i].hosts;
    Finding finding = with_times_of(blame(ledger.fabric(), Fault::slow_pair, hosts), ledger, i);
    finding.pairs = 1;
    finding.evidence += ", also alone; neither host is that slow with others";
    slowness.findings.push_back(std::move(finding));
  }
}

std::vector<bool> charged_links(const Ledger& ledger) {
  const Fabric& fabric = ledger.fabric();
  std::vector<bool> charged;
  charged.reserve(at(fabric.size()));
  for (int id = 0; id < fabric.size(); ++id)
    charged.push_back(ledger.is_charged({id}) || ledger.is_charged({fabric.parent(id), true}));
  return charged;
}

std::vector<Level> sound_levels(const Ledger& ledger) {
  const auto is_charged = [&ledger](Cause cause) { return ledger.is_charged(cause); };
  std::map<std::pair<int, Bytes>, std::vector<double>> times;
  for (std::size_t i = 0; i < ledger.sightings().size(); ++i) {
    const auto& [hosts, measured, solos] = ledger.sightings()[i];
    if (std::ranges::any_of(ledger.causes_of(hosts), is_charged)) continue;
    const int top = ledger.fabric().common_switch(hosts.first, hosts.second);
    for (std::size_t size = 0; size < measured.size(); ++size) {
      if (!std::isnan(measured[size])) times[{top, ledger.sizes()[size]}].push_back(measured[size]);
    }
  }
  std::vector<Level> levels;
  levels.reserve(times.size());
  for (const auto& [level, all] : times)
    levels.push_back({ledger.fabric()[level.first].name, level.second, stats::median(all)});
  return levels;
}

}  // namespace

Slowness explain_slowness(const Survey& survey, const Fabric& fabric,
                          const std::vector<Sighting>& sightings, const Expectation& expectation,
                          const Options& options) {
  Ledger ledger(fabric, survey.sizes, sightings, expectation);
  Slowness slowness;
  for (const std::size_t i : ledger.unexplained()) slowness.slow.push_back(sightings[i]);

  const auto add = [&slowness](const std::vector<Finding>& found) {
    slowness.findings.insert(slowness.findings.end(), found.begin(), found.end());
  };
  add(pursue_causes(ledger));
  add(find_delaying_links(ledger, options));
  slowness.levels = sound_levels(ledger);

  std::vector<std::size_t> left_over = ledger.unexplained();
  std::erase_if(left_over, [&sightings](std::size_t i) { return sightings[i].solos == 0; });
  blame_partly_slow_uplink(ledger, left_over, slowness);
  blame_pairs(ledger, left_over, slowness);

  add(find_narrow_uplinks(ledger, survey.load_tests));
  slowness.slow_links = charged_links(ledger);
  return slowness;
}

}  // namespace mpitwin::diagnose
