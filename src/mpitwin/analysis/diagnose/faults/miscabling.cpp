#include "mpitwin/analysis/diagnose/faults/miscabling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "mpitwin/analysis/diagnose/baseline/scatter.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::diagnose {
namespace {

/// How many times greater a distance must be to differ, given groups of times that should not.
double telling_ratio(const std::vector<std::vector<double>>& alike) {
  return std::max(1.15, std::exp(3 * scatter(alike)));
}

/// How far each host is from the hosts of each switch. A distance without pairs is NaN, for which
/// every comparison below fails.
class Distances {
 public:
  Distances(const Fabric& fabric, const Rows& rows)
      : fabric_(fabric), rows_(rows), members_(fabric.children()) {
    for (auto& members : members_)
      std::erase_if(members, [&](int id) { return !fabric.is_host(id); });
    std::vector<std::vector<double>> at_home;
    for (int host = 0; host < fabric.hosts; ++host) {
      at_home.push_back(times_to(host, fabric.parent(host)));
      home_.push_back(among_the_least(at_home.back()));
      at_home.back().resize(std::min<std::size_t>(at_home.back().size(), 16));
    }
    margin_ = telling_ratio(at_home);
    for (const auto& members : members_) {
      within_.push_back(median_over(members, [this](int host) { return home_[at(host)]; }));
    }
    for (const double time : within_) closest_ = std::fmin(closest_, time);
  }

  std::optional<Stray> true_place(int host) const {
    if (!(home_[at(host)] > margin_ * closest_)) return std::nullopt;
    std::map<int, std::vector<double>> by_switch;
    for (const auto& [partner, timing] : rows_[at(host)])
      by_switch[fabric_.parent(partner)].push_back(timing.median);
    Stray nearest{.host = host, .time = home_[at(host)]};
    for (const auto& [to, times] : by_switch) {
      if (const double time = stats::median(times); time < nearest.time)
        nearest = {host, to, time, home_[at(host)], count_of(times)};
    }
    if (nearest.pairs < 2 || margin_ * nearest.time > home_[at(host)] ||
        !(nearest.time < margin_ * within_[at(nearest.to)])) {
      return std::nullopt;
    }
    std::vector<int> siblings = members_[at(fabric_.parent(host))];
    std::erase(siblings, host);
    const double siblings_time = median_over(
        siblings, [&](int other) { return stats::median(times_to(other, nearest.to)); });
    return siblings_time > margin_ * nearest.time ? std::optional(nearest) : std::nullopt;
  }

 private:
  /// The least time to each host of a switch.
  std::vector<double> times_to(int host, int element) const {
    std::map<int, double> least;
    for (const auto& [partner, timing] : rows_[at(host)]) {
      if (fabric_.parent(partner) != element) continue;
      double& time = least.try_emplace(partner, timing.median).first->second;
      time = std::min<double>(time, timing.median);
    }
    std::vector<double> times;
    times.reserve(least.size());
    for (const auto& [partner, time] : least) times.push_back(time);
    return times;
  }

  /// Slow neighbours must not make a host seem far from home, nor one that moved with it near.
  static double among_the_least(std::vector<double> times) {
    std::ranges::sort(times);
    return times.empty() ? NAN : times[times.size() / 5];
  }

  template <class Time>
  static double median_over(const std::vector<int>& hosts, const Time& time_of) {
    std::vector<double> times;
    for (const int host : hosts) {
      if (const double time = time_of(host); !std::isnan(time)) times.push_back(time);
    }
    return stats::median(times);
  }

  const Fabric& fabric_;
  const Rows& rows_;
  std::vector<std::vector<int>> members_;
  /// For each host, to the others of its switch; for each switch, among its hosts; the least of
  /// those.
  std::vector<double> home_;
  std::vector<double> within_;
  double closest_ = HUGE_VAL;
  double margin_ = 1;
};

}  // namespace

bool tells_switches_apart(const Fabric& fabric, const Rows& rows) {
  constexpr int sampled_hosts = 64;
  std::vector<double> near;
  std::vector<double> far;
  for (int host = 0; host < fabric.hosts; host += 1 + fabric.hosts / sampled_hosts) {
    for (const auto& [partner, timing] : rows[at(host)])
      (fabric.parent(partner) == fabric.parent(host) ? near : far).push_back(timing.median);
  }
  return far.empty() || stats::median(far) > telling_ratio({near}) * stats::median(near);
}

std::vector<Stray> find_strays(const Fabric& fabric, const Rows& rows) {
  const Distances distances(fabric, rows);
  std::vector<Stray> strays;
  for (int host = 0; host < fabric.hosts; ++host) {
    if (const auto stray = distances.true_place(host)) strays.push_back(*stray);
  }
  return strays;
}

std::vector<Finding> correct_cabling(Fabric& fabric, const Rows& rows, Bytes bytes) {
  const Fabric declared = fabric;
  std::vector<Finding> findings;
  for (const auto& [host, to, time, time_at_home, pairs] : find_strays(declared, rows)) {
    Finding& finding = findings.emplace_back(blame(declared, Fault::miscabled, host));
    finding.bytes = bytes;
    finding.measured = time_at_home;
    finding.expected = time;
    finding.pairs = pairs;
    finding.evidence = fmt::format(
        "it seems cabled to {}, not to {}; {} takes {} to the hosts of the first and {} to those "
        "of the second ({:.2f}x)",
        declared[to].name, declared[declared.parent(host)].name, format_bytes(bytes),
        format_seconds(finding.expected), format_seconds(finding.measured),
        finding.measured / finding.expected);
    --fabric.elements[at(declared.parent(host))].strays;
    ++fabric.elements[at(to)].strays;
    fabric.elements[at(host)] = *std::ranges::find(declared.elements, to, &Element::parent);
    fabric.elements[at(host)].name = declared[host].name;
  }
  return findings;
}

}  // namespace mpitwin::diagnose
