#include "mpitwin/analysis/diagnose/diagnose.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "mpitwin/analysis/diagnose/follow_up/suspects.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::diagnose {
namespace {

std::vector<std::string> remarks_on(const Survey& survey, const Examination& examination) {
  std::size_t meetings = 0;
  for (const Round& round : survey.rounds) meetings += round.ranks.size();
  const std::size_t ranks = survey.host_of_rank.size();
  std::vector<std::string> remarks{fmt::format(
      "hosts: {}; pairs of ranks: {} of {}; measurements alone: {}; load tests of uplinks: {}",
      survey.hosts.size(), meetings, ranks * (ranks - 1) / 2, survey.solos.size(),
      survey.load_tests.size())};
  if (survey.hosts.size() < 3)
    remarks.emplace_back(
        "with fewer than three hosts no pair has peers, so only corruption can be found");
  if (survey.sizes.back() < bandwidth_sized)
    remarks.emplace_back("only short messages were timed, which a narrow link does not slow");
  if (const Screening screening = screen_rounds(survey, examination, 0); screening.cleared > 0) {
    remarks.push_back(
        fmt::format("{} pairs were slow in their round, and {} of them proved sound when measured "
                    "alone: that is contention among the round's own pairs, not a fault",
                    screening.slow_in_rounds, screening.cleared));
  }
  remarks.insert(remarks.end(), examination.doubts().begin(), examination.doubts().end());
  return remarks;
}

/// The findings of each launch, by what they say.
class Tally {
 public:
  void add(const Finding& finding, int launch) {
    auto known = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return entry.finding.is_same(finding); });
    if (known == entries_.end()) known = entries_.insert(known, {finding});
    known->launches.insert(launch);
  }

  void add_hosts(const std::vector<std::string>& hosts, int launch) {
    hosts_of_launch_[launch].insert(hosts.begin(), hosts.end());
  }

  void report(Diagnosis& diagnosis) const {
    for (auto [finding, seen_in] : entries_) {
      const std::size_t launches = std::max(seen_in.size(), launches_with(finding));
      if (launches > 1)
        finding.evidence += fmt::format("; in {} of {} launches", seen_in.size(), launches);
      if (2 * seen_in.size() > launches || finding.fault == Fault::corruption) {
        diagnosis.findings.push_back(std::move(finding));
      } else {
        diagnosis.remarks.push_back("not confirmed: " + describe(finding));
      }
    }
  }

 private:
  struct Entry {
    Finding finding;
    std::set<int> launches;
  };

  /// Under a random placement, a launch without these hosts could not have found their fault.
  std::size_t launches_with(const Finding& finding) const {
    const bool blames_hosts = finding.hosts == finding.culprits || finding.hosts.empty();
    std::size_t launches = 0;
    for (const auto& entry : hosts_of_launch_) {
      const auto took_part = [&entry](const std::string& host) {
        return entry.second.contains(host);
      };
      if (blames_hosts ? std::ranges::all_of(finding.hosts, took_part)
                       : std::ranges::any_of(finding.hosts, took_part))
        ++launches;
    }
    return launches;
  }

  std::vector<Entry> entries_;
  std::map<int, std::set<std::string>> hosts_of_launch_;
};

}  // namespace

Diagnosis diagnose(const Survey& survey, const std::optional<Fabric>& fabric,
                   const Options& options) {
  const Examination examination(survey, fabric, options);
  Diagnosis diagnosis{.findings = examination.findings(),
                      .levels = examination.slowness().levels,
                      .remarks = remarks_on(survey, examination)};
  const auto under = examination.fabric().hosts_under();
  for (const int host : under[at(examination.fabric().root())])
    diagnosis.hosts.push_back(survey.hosts[at(host)]);
  if (!fabric && survey.hosts.size() > 2) {
    diagnosis.remarks.emplace_back(
        "no topology lists these hosts, so their switches were guessed from the times");
  }
  return diagnosis;
}

Diagnosis diagnose(const results::Result& result, const std::optional<topology::Topology>& topology,
                   const Options& options) {
  std::vector<Survey> surveys = surveys_in(result);
  if (surveys.empty()) {
    throw InputError("the result has no pair matrix; run a scenario with the kernel pair_latency");
  }
  Diagnosis whole;
  Tally tally;
  std::set<std::string> listed;
  std::map<std::pair<std::string, Bytes>, std::vector<double>> level_times;
  for (Survey& survey : surveys) {
    // A scenario's platform only lends a real cluster its hierarchy.
    if (survey.fabric && result.provenance.backend == "mpi") survey.fabric->forget_ratings();
    Diagnosis one =
        diagnose(survey, topology ? fabric_of(*topology, survey.hosts) : survey.fabric, options);
    for (const Finding& finding : one.findings) tally.add(finding, survey.launch);
    tally.add_hosts(survey.hosts, survey.launch);
    if (survey.transport != surveys.front().transport) continue;
    for (const Level& level : one.levels)
      level_times[{level.name, level.bytes}].push_back(level.time);
    if (whole.hosts.empty()) whole.remarks = std::move(one.remarks);
    for (const std::string& host : one.hosts) {
      if (listed.insert(host).second) whole.hosts.push_back(host);
    }
  }
  tally.report(whole);
  for (const auto& [level, times] : level_times)
    whole.levels.push_back({level.first, level.second, stats::median(times)});
  for (const results::Note& note : result.notes) {
    if (note.kind == results::Note::Kind::warning)
      whole.remarks.push_back("the run warned: " + note.text);
  }
  if (!result.is_complete()) whole.remarks.push_back("this result is partial: " + result.failure);
  return whole;
}

}  // namespace mpitwin::diagnose
