#include "mpitwin/analysis/diagnose/slowness/cause_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

namespace mpitwin::diagnose {
namespace {

/// Gains this close are a tie, which a cable wins over a switch.
constexpr double tied_gain = 0.95;

/// The case against one cause.
struct Indictment {
  Effects effects;
  double gain = 0;
  /// Where it shows most.
  std::size_t size = 0;
  EffectFit plainest;
};

Indictment indict(const Ledger& ledger, Cause cause) {
  Indictment indictment{Effects(ledger.sizes().size())};
  for (std::size_t size = 0; size < ledger.sizes().size(); ++size) {
    std::vector<Reading> readings;
    for (const std::size_t i : ledger.affected_by(cause)) {
      if (const Reading reading = ledger.reading(i, size); !std::isnan(reading.excess()))
        readings.push_back(reading);
    }
    const std::optional<EffectFit> fit = fit_effect(readings, ledger.sizes()[size] > latency_sized,
                                                    ledger.expectation().threshold(size));
    if (!fit) continue;
    indictment.effects[size] = fit->effect;
    indictment.gain += fit->gain;
    if (fit->slowdown() <= indictment.plainest.slowdown()) continue;
    indictment.size = size;
    indictment.plainest = *fit;
  }
  return indictment;
}

/// The causes that are not charged and would explain something.
using Indictments = std::map<Cause, Indictment>;

/// Reconsiders every cause that has a share in these sightings.
void update_indictments(const Ledger& ledger, const std::vector<std::size_t>& sightings,
                        Indictments& open) {
  std::set<Cause> causes;
  for (const std::size_t i : sightings) {
    for (const Cause cause : ledger.causes_of(ledger.sightings()[i].hosts)) causes.insert(cause);
  }
  for (const Cause cause : causes) {
    open[cause] = indict(ledger, cause);
    if (open[cause].gain <= 0 || ledger.is_charged(cause)) open.erase(cause);
  }
}

Cause likeliest_cause(const Indictments& open) {
  return std::ranges::max_element(open, {},
                                  [](const auto& entry) {
                                    return entry.second.gain *
                                           (entry.first.is_switch ? tied_gain : 1);
                                  })
      ->first;
}

Finding finding_against(const Ledger& ledger, Cause cause, const Indictments& open) {
  const Indictment& indictment = open.at(cause);
  const EffectFit& fit = indictment.plainest;
  Finding finding = blame(ledger.fabric(), cause);
  set_slowdown(finding, ledger.sizes()[indictment.size], fit.predicted, fit.expected);
  finding.pairs = fit.confirmed;
  finding.evidence += fmt::format("; borne out by {} pairs, free of contention", finding.pairs);
  if (cause.is_switch) return finding;
  const auto rival = open.find({ledger.fabric().only_sibling(cause.element)});
  if (rival != open.end() && rival->second.gain >= tied_gain * indictment.gain)
    finding.alternatives.push_back(ledger.fabric()[rival->first.element].name);
  return finding;
}

/// Withdraws a cause whose pairs the others explain as well: an uplink looks slow until its switch
/// is found to be.
bool withdraw_if_redundant(Ledger& ledger, Cause cause, const Effects& effects) {
  if (ledger.fabric().is_host(cause.element)) return false;
  ledger.withdraw(cause);
  if (indict(ledger, cause).gain <= 0) return true;
  ledger.charge(cause, effects);
  return false;
}

}  // namespace

std::vector<Finding> pursue_causes(Ledger& ledger) {
  struct Accepted {
    Cause cause;
    Effects effects;
    Finding finding;
  };
  std::vector<Accepted> accepted;
  Indictments open;
  update_indictments(ledger, ledger.unexplained(), open);
  while (!open.empty()) {
    const Cause cause = likeliest_cause(open);
    accepted.push_back({cause, open.at(cause).effects, finding_against(ledger, cause, open)});
    ledger.charge(cause, accepted.back().effects);
    update_indictments(ledger, ledger.affected_by(cause), open);
  }

  std::vector<Finding> findings;
  for (auto& [cause, effects, finding] : accepted) {
    if (!withdraw_if_redundant(ledger, cause, effects)) findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace mpitwin::diagnose
