#include "mpitwin/analysis/diagnose/changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace mpitwin::diagnose {
namespace {

const Finding* counterpart(const Finding& finding, const Diagnosis& other) {
  // Which of two indistinguishable uplinks is named first is a matter of noise.
  const auto found = std::ranges::find_if(other.findings, [&](const Finding& candidate) {
    return candidate.is_same(finding) ||
           (candidate.fault == finding.fault && candidate.alternatives == finding.culprits);
  });
  return found == other.findings.end() ? nullptr : &*found;
}

Change change_of(const Finding& before, const Finding& now, double threshold) {
  const bool counts_bits = now.fault == Fault::corruption;
  const auto size = [=](const Finding& finding) {
    return finding.measured / (counts_bits ? 1 : finding.expected);
  };
  std::string kind = "unchanged";
  if (size(now) > threshold * size(before)) kind = "worse";
  if (size(before) > threshold * size(now)) kind = "better";
  return {kind, headline(now),
          fmt::format("from {:.3g} to {:.3g}{}", size(before), size(now),
                      counts_bits ? " wrong bits" : "x")};
}

void add_level_changes(const Diagnosis& earlier, const Diagnosis& now, double threshold,
                       std::vector<Change>& changes) {
  std::map<std::pair<std::string, Bytes>, double> before;
  for (const auto& [name, bytes, time] : earlier.levels) before[{name, bytes}] = time;
  for (const auto& [name, bytes, time] : now.levels) {
    const auto found = before.find({name, bytes});
    if (found == before.end()) continue;
    const double ratio = time / found->second;
    if (std::max(ratio, 1 / ratio) < threshold) continue;
    changes.push_back(
        {ratio > 1 ? "slower" : "faster", name,
         fmt::format("{} across it took {} and now takes {} ({:.2f}x)", format_bytes(bytes),
                     format_seconds(found->second), format_seconds(time), ratio)});
  }
}

}  // namespace

std::vector<Change> changes_since(const Diagnosis& earlier, const Diagnosis& now,
                                  const Options& options) {
  const std::set<std::string> hosts_before(earlier.hosts.begin(), earlier.hosts.end());
  const std::set<std::string> hosts_now(now.hosts.begin(), now.hosts.end());
  std::vector<Change> changes;
  for (const Finding& finding : now.findings) {
    const Finding* const before = counterpart(finding, earlier);
    changes.push_back(before != nullptr ? change_of(*before, finding, options.threshold)
                                        : Change{"new", headline(finding)});
  }
  for (const Finding& finding : earlier.findings) {
    if (counterpart(finding, now) != nullptr) continue;
    const bool was_measured = std::ranges::any_of(
        finding.hosts, [&](const std::string& host) { return hosts_now.contains(host); });
    changes.push_back(
        {"gone", headline(finding), was_measured ? "" : "it was not measured this time"});
  }
  add_level_changes(earlier, now, options.threshold, changes);
  for (const std::string& host : now.hosts) {
    if (!hosts_before.contains(host)) changes.push_back({"added", host});
  }
  for (const std::string& host : earlier.hosts) {
    if (!hosts_now.contains(host)) changes.push_back({"missing", host});
  }
  return changes;
}

std::string describe(const Change& change) {
  return fmt::format("{}: {}{}{}", change.kind, change.subject, change.detail.empty() ? "" : ": ",
                     change.detail);
}

bool is_healthy(const Diagnosis& diagnosis, const std::vector<Change>& changes) {
  return diagnosis.findings.empty() && std::ranges::count(changes, "slower", &Change::kind) == 0;
}

}  // namespace mpitwin::diagnose
