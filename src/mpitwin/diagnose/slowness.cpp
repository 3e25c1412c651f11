#include "mpitwin/diagnose/slowness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "mpitwin/diagnose/effect.hpp"
#include "mpitwin/stats/order.hpp"

namespace mpitwin::diagnose {
namespace {

std::string slowness_evidence(const Finding& finding) {
  return fmt::format("{} takes {} instead of {} ({:.2f}x)", format_bytes(finding.bytes),
                     format_seconds(finding.measured), format_seconds(finding.expected),
                     finding.measured / finding.expected);
}

class Pursuit {
 public:
  Pursuit(const Fabric& fabric, const std::vector<Bytes>& sizes,
          const std::vector<Sighting>& sightings, const Expectation& expectation)
      : fabric_(fabric),
        sizes_(sizes),
        sightings_(sightings),
        expectation_(expectation),
        causes_(2 * at(fabric.size())),
        touched_(sightings.size()) {
    for (std::size_t i = 0; i < sightings.size(); ++i) {
      expected_.push_back(expectation.times(sightings[i].hosts));
      for (const int cause : causes_of(i)) causes_[at(cause)].sightings.push_back(i);
    }
  }

  Slowness run() {
    Slowness slowness;
    for (const std::size_t i : unexplained()) slowness.slow.push_back(sightings_[i]);
    std::vector<std::pair<int, Finding>> accepted;
    while (const std::optional<int> cause = likeliest())
      accepted.emplace_back(*cause, accept(*cause));
    for (auto& [cause, finding] : accepted) {
      if (accepted.size() > 1 && is_redundant(cause, accepted)) continue;
      if (suits_its_hosts(cause, finding)) {
        slowness.scaled_uplinks.push_back(finding.culprits.front());
      } else {
        slowness.findings.push_back(std::move(finding));
      }
    }
    explain_leftovers(slowness);
    slowness.levels = levels();
    return slowness;
  }

 private:
  /// Cause number e is the uplink of element e, and fabric.size() + e is switch e itself.
  struct Cause {
    std::vector<std::size_t> sightings;
    std::vector<std::optional<EffectFit>> fits;
    double gain = 0;
    bool is_stale = true;
    bool is_accepted = false;
  };

  std::vector<int> causes_of(std::size_t sighting) const {
    const auto [a, b] = sightings_[sighting].hosts;
    const std::vector<int> uplinks = fabric_.uplinks_between(a, b);
    std::vector<int> causes = uplinks;
    causes.push_back(fabric_.size() + fabric_.common_switch(a, b));
    for (const int id : uplinks) {
      if (!fabric_.is_host(id)) causes.push_back(fabric_.size() + id);
    }
    return causes;
  }

  Reading reading(std::size_t sighting, std::size_t size) const {
    const std::vector<double>& times = sightings_[sighting].times;
    const bool knows_start_up = size > 0 && sizes_.front() <= latency_sized;
    return {times[size], expected_[sighting][size], knows_start_up ? times.front() : 0};
  }

  void refit(Cause& cause) const {
    cause.fits.clear();
    cause.gain = 0;
    for (std::size_t size = 0; size < sizes_.size(); ++size) {
      std::vector<Reading> readings;
      for (const std::size_t i : cause.sightings) {
        if (!std::isnan(reading(i, size).excess())) readings.push_back(reading(i, size));
      }
      const auto& fit = cause.fits.emplace_back(fit_effect(readings, expectation_.threshold(size)));
      if (fit) cause.gain += fit->gain;
    }
    cause.is_stale = false;
  }

  /// Gains this close are a tie, which a cable wins over a switch.
  static constexpr double tie = 0.95;

  std::optional<int> likeliest() {
    std::optional<int> best;
    double best_gain = 0;
    for (int id = 0; id < count_of(causes_); ++id) {
      Cause& cause = causes_[at(id)];
      if (cause.is_accepted) continue;
      if (cause.is_stale) refit(cause);
      const double gain = id < fabric_.size() ? cause.gain : tie * cause.gain;
      if (gain <= best_gain) continue;
      best = id;
      best_gain = gain;
    }
    return best;
  }

  Finding blame_uplink(int element) const {
    return blame(fabric_, fabric_.is_host(element) ? Fault::slow_host : Fault::slow_uplink,
                 element);
  }

  Finding accept(int id) {
    Cause& cause = causes_[at(id)];
    cause.is_accepted = true;
    Finding finding = id < fabric_.size() ? blame_uplink(id)
                                          : blame(fabric_, Fault::slow_switch, id - fabric_.size());
    if (const int rival = id < fabric_.size() ? fabric_.only_sibling(id) : none;
        rival != none && !causes_[at(rival)].is_accepted &&
        causes_[at(rival)].gain >= tie * cause.gain) {
      finding.alternatives.push_back(fabric_[rival].name);
    }
    double worst = 0;
    for (std::size_t size = 0; size < sizes_.size(); ++size) {
      const std::optional<EffectFit>& fit = cause.fits[size];
      if (!fit) continue;
      if (fit->predicted / fit->expected <= worst) continue;
      worst = fit->predicted / fit->expected;
      finding.bytes = sizes_[size];
      finding.measured = fit->predicted;
      finding.expected = fit->expected;
      finding.pairs = fit->confirmed;
    }
    for (const std::size_t i : cause.sightings) {
      apply(cause, i);
      touched_[i] = true;
      for (const int other : causes_of(i)) causes_[at(other)].is_stale = true;
    }
    finding.evidence = fmt::format("{}; borne out by {} pairs, free of contention",
                                   slowness_evidence(finding), finding.pairs);
    return finding;
  }

  /// Whether the other causes explain this one's pairs as well: an uplink looks slow until its
  /// switch is found to be. Such a cause is withdrawn.
  bool is_redundant(int id, const std::vector<std::pair<int, Finding>>& accepted) {
    if (fabric_.is_host(id)) return false;
    Cause without{causes_[at(id)].sightings};
    std::vector<std::vector<double>> before;
    for (const std::size_t i : without.sightings) {
      before.push_back(std::exchange(expected_[i], expectation_.times(sightings_[i].hosts)));
      for (const auto& [other, finding] : accepted) {
        const Cause& cause = causes_[at(other)];
        if (other != id && cause.is_accepted && std::ranges::binary_search(cause.sightings, i))
          apply(cause, i);
      }
    }
    refit(without);
    causes_[at(id)].is_accepted = without.gain > 0;
    if (!causes_[at(id)].is_accepted) return true;
    for (std::size_t k = 0; k < before.size(); ++k)
      expected_[without.sightings[k]] = std::move(before[k]);
    return false;
  }

  void apply(const Cause& cause, std::size_t sighting) {
    for (std::size_t size = 0; size < sizes_.size(); ++size) {
      if (const auto& fit = cause.fits[size])
        expected_[sighting][size] = fit->effect.on(reading(sighting, size));
    }
  }

  /// A small rack may have a narrow uplink by design. Ratings would say so; failing those, it is
  /// taken to if no quick peer is as small, and the uplink is no narrower than in proportion.
  bool suits_its_hosts(int cause, const Finding& finding) const {
    if (finding.fault == Fault::slow_host) return false;
    if (causes_[at(cause)].fits.front() && sizes_.front() <= latency_sized) return false;
    const std::vector<double> planned = fabric_.planned_hosts();
    const auto hosts_of = [&planned](int id) { return planned[at(id)]; };
    // A switch also seems slow if all the racks below it are small.
    const int id =
        cause < fabric_.size()
            ? cause
            : std::ranges::max(fabric_.children()[at(cause - fabric_.size())], {}, hosts_of);
    if (fabric_.is_host(id) || fabric_[id].uplink.byte_time > 0) return false;

    const auto size =
        static_cast<std::size_t>(std::ranges::find(sizes_, finding.bytes) - sizes_.begin());
    const auto is_quick = [&](std::size_t i) {
      return sightings_[i].times[size] < std::sqrt(finding.measured * finding.expected);
    };
    const std::vector<int> places = fabric_.places();
    double least = HUGE_VAL;
    for (int peer = fabric_.root(); peer < fabric_.size(); ++peer) {
      if (peer == id || places[at(peer)] != places[at(id)] ||
          std::ranges::none_of(causes_[at(peer)].sightings, is_quick))
        continue;
      least = std::min(least, hosts_of(peer) / hosts_of(id));
    }
    return least > 1 && std::isfinite(least) &&
           finding.measured < least * expectation_.threshold(size) * finding.expected;
  }

  /// The size at which a sighting is slowest against its expectation, if it is slow at all.
  std::optional<std::size_t> slow_size(std::size_t sighting) const {
    std::optional<std::size_t> worst;
    for (std::size_t size = 0; size < sizes_.size(); ++size) {
      const double excess = reading(sighting, size).excess();
      if (excess > expectation_.threshold(size) &&
          (!worst || excess > reading(sighting, *worst).excess()))
        worst = size;
    }
    return worst;
  }

  std::vector<std::size_t> unexplained() const {
    std::vector<std::size_t> slow;
    for (std::size_t i = 0; i < sightings_.size(); ++i) {
      if (slow_size(i)) slow.push_back(i);
    }
    return slow;
  }

  Finding with_times_of(Finding finding, std::size_t sighting) const {
    const std::size_t size = slow_size(sighting).value_or(0);
    finding.bytes = sizes_[size];
    finding.measured = reading(sighting, size).measured;
    finding.expected = reading(sighting, size).expected;
    finding.evidence = slowness_evidence(finding);
    return finding;
  }

  /// One bad cable among parallel ones slows only some of the pairs that cross an uplink.
  std::optional<Finding> partly_slow_uplink(std::vector<std::size_t>& slow) const {
    constexpr int least_pairs = 4;
    std::vector<int> crossings(at(fabric_.size()));
    for (const std::size_t i : slow) {
      for (const int id :
           fabric_.uplinks_between(sightings_[i].hosts.first, sightings_[i].hosts.second))
        ++crossings[at(id)];
    }
    const auto most = std::ranges::max_element(crossings);
    const int id = static_cast<int>(most - crossings.begin());
    if (*most < least_pairs || 5 * *most < 4 * count_of(slow)) return std::nullopt;

    const std::vector<std::size_t>& across = causes_[at(id)].sightings;
    const auto crosses = [&across](std::size_t i) { return std::ranges::binary_search(across, i); };
    Finding finding = with_times_of(blame_uplink(id), *std::ranges::find_if(slow, crosses));
    finding.pairs = *most;
    finding.evidence +=
        fmt::format(", but only for {} of its {} pairs that were checked", *most, across.size());
    if (const int rival = fabric_.only_sibling(id);
        rival != none && crossings[at(rival)] == *most) {
      finding.alternatives.push_back(fabric_[rival].name);
    }
    std::erase_if(slow, crosses);
    if (causes_[at(id)].is_accepted) return std::nullopt;
    return finding;
  }

  void explain_leftovers(Slowness& slowness) const {
    std::vector<std::size_t> slow = unexplained();
    std::erase_if(slow, [this](std::size_t i) { return sightings_[i].solos == 0; });
    if (auto finding = partly_slow_uplink(slow)) slowness.findings.push_back(std::move(*finding));
    if (count_of(slow) > std::max(3, fabric_.hosts / 4)) {
      slowness.scattered_pairs = count_of(slow);
      return;
    }
    for (const std::size_t i : slow) {
      Finding finding = with_times_of(blame(fabric_, Fault::slow_pair, sightings_[i].hosts), i);
      finding.pairs = 1;
      finding.evidence += ", also alone; neither host is that slow with others";
      slowness.findings.push_back(std::move(finding));
    }
  }

  std::vector<Level> levels() const {
    std::vector<Level> all;
    for (int id = fabric_.root(); id < fabric_.size(); ++id) {
      for (std::size_t size = 0; size < sizes_.size(); ++size) {
        std::vector<double> times;
        for (const std::size_t i : causes_[at(fabric_.size() + id)].sightings) {
          const auto& [hosts, measured, solos] = sightings_[i];
          const bool turns_here = fabric_.common_switch(hosts.first, hosts.second) == id;
          if (turns_here && !touched_[i] && !std::isnan(measured[size]))
            times.push_back(measured[size]);
        }
        if (!times.empty()) all.push_back({fabric_[id].name, sizes_[size], stats::median(times)});
      }
    }
    return all;
  }

  const Fabric& fabric_;
  const std::vector<Bytes>& sizes_;
  const std::vector<Sighting>& sightings_;
  const Expectation& expectation_;
  std::vector<Cause> causes_;
  /// For each sighting: its times under the accepted causes, and whether any of those affects it.
  std::vector<std::vector<double>> expected_;
  std::vector<bool> touched_;
};

}  // namespace

Slowness explain_slowness(const Fabric& fabric, const std::vector<Bytes>& sizes,
                          const std::vector<Sighting>& sightings, const Expectation& expectation) {
  return Pursuit(fabric, sizes, sightings, expectation).run();
}

}  // namespace mpitwin::diagnose
