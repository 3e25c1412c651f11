#include "mpitwin/analysis/diagnose/slowness/cause_ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace mpitwin::diagnose {

Ledger::Ledger(const Fabric& fabric, const std::vector<Bytes>& sizes,
               const std::vector<Sighting>& sightings, const Expectation& expectation)
    : fabric_(fabric), sizes_(sizes), sightings_(sightings), expectation_(expectation) {
  for (std::size_t i = 0; i < sightings.size(); ++i) {
    expected_.push_back(expectation.times(sightings[i].hosts));
    for (const Cause cause : causes_of(sightings[i].hosts)) affected_[cause].push_back(i);
  }
}

std::vector<Cause> Ledger::causes_of(Meeting hosts) const {
  const auto [a, b] = hosts;
  std::vector<Cause> causes{{fabric_.common_switch(a, b), true}};
  for (const int id : fabric_.uplinks_between(a, b)) {
    causes.push_back({id});
    if (!fabric_.is_host(id)) causes.push_back({id, true});
  }
  return causes;
}

const std::vector<std::size_t>& Ledger::affected_by(Cause cause) const {
  static const std::vector<std::size_t> nothing;
  const auto found = affected_.find(cause);
  return found == affected_.end() ? nothing : found->second;
}

bool Ledger::affects(Cause cause, std::size_t sighting) const {
  return std::ranges::binary_search(affected_by(cause), sighting);
}

void Ledger::charge(Cause cause, const Effects& effects) {
  charges_.emplace_back(cause, effects);
  for (const std::size_t i : affected_by(cause))
    apply(effects, sightings_[i].times.front(), expected_[i]);
}

void Ledger::withdraw(Cause cause) {
  std::erase_if(charges_, [cause](const auto& charge) { return charge.first == cause; });
  for (const std::size_t i : affected_by(cause)) {
    expected_[i] = expectation_.times(sightings_[i].hosts);
    for (const auto& [other, effects] : charges_) {
      if (affects(other, i)) apply(effects, sightings_[i].times.front(), expected_[i]);
    }
  }
}

bool Ledger::is_charged(Cause cause) const {
  return std::ranges::any_of(charges_,
                             [cause](const auto& charge) { return charge.first == cause; });
}

std::vector<double> Ledger::times_alone(Meeting hosts) const {
  std::vector<double> times = expectation_.times(hosts);
  const std::vector<Cause> causes = causes_of(hosts);
  for (const auto& [cause, effects] : charges_) {
    if (std::ranges::count(causes, cause) > 0) apply(effects, times.front(), times);
  }
  const auto pair = ordered(hosts.first, hosts.second);
  const auto seen = std::ranges::lower_bound(sightings_, pair, {}, &Sighting::hosts);
  if (seen == sightings_.end() || seen->hosts != pair) return times;
  for (std::size_t size = 0; size < times.size(); ++size)
    times[size] = std::fmax(times[size], seen->times[size]);
  return times;
}

Reading Ledger::reading(std::size_t sighting, std::size_t size) const {
  const std::vector<double>& times = sightings_[sighting].times;
  return {times[size], expected_[sighting][size], start_up(size, times.front())};
}

std::optional<std::size_t> Ledger::slow_size(std::size_t sighting) const {
  std::optional<std::size_t> worst;
  for (std::size_t size = 0; size < sizes_.size(); ++size) {
    const double excess = reading(sighting, size).excess();
    if (excess > expectation_.threshold(size) &&
        (!worst || excess > reading(sighting, *worst).excess()))
      worst = size;
  }
  return worst;
}

std::vector<std::size_t> Ledger::unexplained() const {
  std::vector<std::size_t> slow;
  for (std::size_t i = 0; i < sightings_.size(); ++i) {
    if (slow_size(i)) slow.push_back(i);
  }
  return slow;
}

void Ledger::apply(const Effects& effects, double short_time, std::vector<double>& expected) const {
  for (std::size_t size = 0; size < sizes_.size(); ++size) {
    if (const auto& effect = effects[size])
      expected[size] =
          effect->on({.expected = expected[size], .start_up = start_up(size, short_time)});
  }
}

double Ledger::start_up(std::size_t size, double short_time) const {
  return size > 0 && sizes_.front() <= latency_sized ? short_time : 0;
}

Finding blame(const Fabric& fabric, Cause cause) {
  if (cause.is_switch) return blame(fabric, Fault::slow_switch, cause.element);
  return blame(fabric, fabric.is_host(cause.element) ? Fault::slow_host : Fault::slow_uplink,
               cause.element);
}

void set_slowdown(Finding& finding, Bytes bytes, double measured, double expected) {
  finding.bytes = bytes;
  finding.measured = measured;
  finding.expected = expected;
  finding.evidence =
      fmt::format("{} takes {} instead of {} ({:.2f}x)", format_bytes(bytes),
                  format_seconds(measured), format_seconds(expected), measured / expected);
}

}  // namespace mpitwin::diagnose
