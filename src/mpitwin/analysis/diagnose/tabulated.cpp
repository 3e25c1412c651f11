#include "mpitwin/analysis/diagnose/tabulated.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "mpitwin/analysis/diagnose/baseline/inferred_hierarchy.hpp"
#include "mpitwin/analysis/diagnose/examination.hpp"
#include "mpitwin/analysis/diagnose/slowness/cause_effect.hpp"
#include "mpitwin/topology/host_list.hpp"

namespace mpitwin::diagnose {
namespace {

using pair_tables::PairValue;

/// `values` are times, between positions in `survey.hosts`.
void add_solos(Survey& survey, std::vector<PairValue> values) {
  std::ranges::sort(values, {}, [](const PairValue& each) {
    return std::tuple(ordered(each.from, each.to), each.from, each.value);
  });
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto [from, to, seconds] = values[i];
    if (i > 0 && values[i - 1].from == from && values[i - 1].to == to) continue;
    if (survey.solos.empty() || survey.solos.back().hosts != ordered(from, to))
      survey.solos.push_back({ordered(from, to), {Timing{}}});
    Timing& timing = survey.solos.back().timings.front();
    timing.median = timing.tail = std::max(timing.median, static_cast<float>(seconds));
  }
}

/// A single value a pair is noisy enough to split a rack, so a first guess only tells the noise.
Fabric guessed_through_noise(const Survey& survey) {
  const Rows rows = rows_of(survey, 0);
  const Fabric first = guess_fabric(survey.hosts, rows);
  const Expectation peers(first, survey.sizes, sightings_of(survey, {}), {});
  return guess_fabric(survey.hosts, rows, peers.noise(0));
}

bool is_of_bandwidths(const Survey& survey) {
  return survey.sizes.front() == tabulated_bandwidth_size;
}

/// A table has no message's size, and does not tell whether its pairs were alone.
std::string tabulated_evidence(const Finding& finding) {
  if (finding.fault == Fault::miscabled) return finding.evidence;
  const auto rate = [](double seconds) { return format_rate(tabulated_bandwidth_size / seconds); };
  const std::string values =
      finding.bytes == tabulated_bandwidth_size
          ? fmt::format("bandwidth {} instead of {}", rate(finding.measured),
                        rate(finding.expected))
          : fmt::format("latency {} instead of {}", format_seconds(finding.measured),
                        format_seconds(finding.expected));
  return fmt::format("{} ({:.2f}x); {}", values, finding.measured / finding.expected,
                     finding.fault == Fault::slow_pair
                         ? "neither host is that slow with others"
                         : fmt::format("borne out by {} pairs", finding.pairs));
}

/// Gives a slow host the values of the middle one of its slow pairs, which the table has, in place
/// of those of the fitted delay.
void quote_a_pair(Finding& finding, const Examination& examination) {
  if (finding.fault != Fault::slow_host) return;
  std::vector<Reading> readings;
  for (const Sighting& slow : examination.slowness().slow) {
    const auto is_culprit = [&](int host) {
      return examination.fabric()[host].name == finding.culprits.front();
    };
    if (is_culprit(slow.hosts.first) || is_culprit(slow.hosts.second))
      readings.push_back({slow.times.front(), examination.expectation().times(slow.hosts).front()});
  }
  if (count_of(readings) < 2) return;
  const auto middle = readings.begin() + count_of(readings) / 2;
  std::ranges::nth_element(readings, middle, {}, &Reading::excess);
  finding.measured = middle->measured;
  finding.expected = middle->expected;
}

void add_findings(Diagnosis& diagnosis, const Examination& examination) {
  for (Finding finding : examination.findings()) {
    quote_a_pair(finding, examination);
    finding.evidence = tabulated_evidence(finding);
    const auto known = std::ranges::find_if(
        diagnosis.findings, [&](const Finding& other) { return other.is_same(finding); });
    if (known == diagnosis.findings.end())
      diagnosis.findings.push_back(std::move(finding));
    else
      known->evidence += "; " + finding.evidence;
  }
}

void add_remarks(Diagnosis& diagnosis, const Survey& survey, const Examination& examination) {
  const char* const quantity = is_of_bandwidths(survey) ? "bandwidth" : "latency";
  const std::size_t hosts = survey.hosts.size();
  diagnosis.remarks.push_back(
      fmt::format("{}: {} of the {} pairs of {} hosts; their noise is under {:.0f}%", quantity,
                  survey.solos.size(), hosts * (hosts - 1) / 2, hosts,
                  1 + std::floor(100 * examination.expectation().noise(0))));
  std::vector<int> pairs(hosts);
  for (const Solo& solo : survey.solos) {
    ++pairs[at(solo.hosts.first)];
    ++pairs[at(solo.hosts.second)];
  }
  std::vector<std::string> unjudged;
  for (std::size_t host = 0; host < hosts; ++host) {
    if (pairs[host] < 2) unjudged.push_back(survey.hosts[host]);
  }
  if (!unjudged.empty()) {
    diagnosis.remarks.push_back(
        fmt::format("{}: with fewer than two pairs, these cannot be judged: {:.200}", quantity,
                    topology::compress_host_list(unjudged)));
  }
  for (const std::string& doubt : examination.doubts())
    diagnosis.remarks.push_back(fmt::format("{}: {}", quantity, doubt));
}

}  // namespace

std::vector<Survey> surveys_in(const pair_tables::PairTable& table) {
  // Rows come in the order in which ranks happened to print them, on which nothing may depend.
  Survey blank{.hosts = table.hosts, .host_of_rank = std::vector<int>(table.hosts.size())};
  std::iota(blank.host_of_rank.begin(), blank.host_of_rank.end(), 0);
  const auto by_number = [](const std::string& name) {
    return std::pair(name.size(), std::string_view(name));
  };
  std::ranges::sort(blank.hosts, {}, by_number);
  const std::vector<int> sorted = transformed(table.hosts, [&](const std::string& name) {
    return static_cast<int>(std::ranges::lower_bound(blank.hosts, by_number(name), {}, by_number) -
                            blank.hosts.begin());
  });

  std::vector<Survey> surveys;
  for (const Bytes size : {tabulated_latency_size, tabulated_bandwidth_size}) {
    const bool are_rates = size == tabulated_bandwidth_size;
    std::vector<PairValue> times = are_rates ? table.bandwidths : table.latencies;
    if (times.empty()) continue;
    for (PairValue& each : times)
      each = {sorted[at(each.from)], sorted[at(each.to)],
              are_rates ? static_cast<double>(size) / each.value : each.value};
    surveys.emplace_back(blank).sizes = {size};
    add_solos(surveys.back(), std::move(times));
  }
  return surveys;
}

Diagnosis diagnose(const pair_tables::PairTable& table,
                   const std::optional<topology::Topology>& topology, const Options& options) {
  Diagnosis diagnosis{.remarks = table.remarks};
  std::optional<Fabric> fabric;
  for (const Survey& survey : surveys_in(table)) {
    if (!fabric)
      fabric = topology ? fabric_of(*topology, survey.hosts) : guessed_through_noise(survey);
    const Examination examination(survey, fabric, options);
    // Latencies show the switches best, so the bandwidths are judged by the hierarchy of those.
    fabric = examination.fabric();
    add_findings(diagnosis, examination);
    add_remarks(diagnosis, survey, examination);
    const std::vector<Level>& levels = examination.slowness().levels;
    diagnosis.levels.insert(diagnosis.levels.end(), levels.begin(), levels.end());
    const auto under = fabric->hosts_under();
    diagnosis.hosts = transformed(under[at(fabric->root())],
                                  [&survey](int host) { return survey.hosts[at(host)]; });
  }
  if (!topology)
    diagnosis.remarks.emplace_back("without --topology, the switches were guessed from the values");
  return diagnosis;
}

}  // namespace mpitwin::diagnose
