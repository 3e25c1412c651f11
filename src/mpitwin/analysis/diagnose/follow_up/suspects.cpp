#include "mpitwin/analysis/diagnose/follow_up/suspects.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <queue>
#include <set>

namespace mpitwin::diagnose {
namespace {

/// The two greatest of some values, so that each can be set against the greatest of the others.
struct Greatest {
  double first = 1;
  double second = 1;

  void add(double value) {
    if (value > second) second = value;
    if (second > first) std::swap(first, second);
  }
  double besides(double value) const { return value < first ? first : second; }
};

/// For each pair of a round, how much slower than expected it was, and how much slower than any
/// other that left its switches, or that like it stayed within one.
class RoundExcess {
 public:
  RoundExcess(const Survey& survey, const Round& round, const Examination& examination)
      : excess_(round.ranks.size()), standing_(round.ranks.size()) {
    const Fabric& fabric = examination.fabric();
    std::vector<const std::vector<double>*> expected;
    for (const Meeting ranks : round.ranks) {
      const Meeting hosts = survey.hosts_of(ranks);
      expected.push_back(hosts.first == hosts.second ? nullptr
                                                     : &examination.expectation().times(hosts));
    }
    for (std::size_t size = 0; size < survey.sizes.size(); ++size) {
      std::vector<Greatest> crowds(2 * at(fabric.size() - fabric.hosts));
      const auto for_each_slow = [&](const auto& visit) {
        for (std::size_t i = 0; i < expected.size(); ++i) {
          if (expected[i] == nullptr) continue;
          const double excess = round.timings[size][i].median / (*expected[i])[size];
          if (!(excess > examination.expectation().threshold(size))) continue;
          const Meeting hosts = survey.hosts_of(round.ranks[i]);
          const int a = fabric.parent(hosts.first) - fabric.hosts;
          const int b = fabric.parent(hosts.second) - fabric.hosts;
          const int stays = a == b ? 1 : 0;
          visit(i, excess, crowds[at(2 * a + stays)], crowds[at(2 * b + stays)]);
        }
      };
      for_each_slow([](std::size_t, double excess, Greatest& a, Greatest& b) {
        a.add(excess);
        if (&a != &b) b.add(excess);
      });
      for_each_slow([this](std::size_t i, double excess, const Greatest& a, const Greatest& b) {
        excess_[i] = std::max(excess_[i], excess);
        standing_[i] =
            std::max(standing_[i], excess / std::max(a.besides(excess), b.besides(excess)));
      });
    }
  }

  bool is_slow(std::size_t pair) const { return excess_[pair] > 0; }
  double standing(std::size_t pair) const { return standing_[pair]; }

 private:
  std::vector<double> excess_;
  std::vector<double> standing_;
};

}  // namespace

Screening screen_rounds(const Survey& survey, const Examination& examination, std::size_t most) {
  std::vector<std::map<int, bool>> slow_alone(survey.hosts.size());
  for (const Solo& solo : survey.solos) slow_alone[at(solo.hosts.first)][solo.hosts.second] = false;
  for (const Sighting& slow : examination.slowness().slow)
    slow_alone[at(slow.hosts.first)][slow.hosts.second] = true;
  // The pairs of a host that is known to be slow would crowd out all others.
  std::set<std::string> named;
  for (const Finding& finding : examination.findings()) {
    if (finding.fault == Fault::slow_host) named.insert(finding.culprits.front());
  }
  std::vector<bool> is_known;
  for (const std::string& host : survey.hosts) is_known.push_back(named.contains(host));

  Screening screening;
  using Ranked = std::pair<double, Meeting>;
  std::priority_queue<Ranked, std::vector<Ranked>, std::greater<>> kept;
  for (const Round& round : survey.rounds) {
    const RoundExcess excess(survey, round, examination);
    for (std::size_t i = 0; i < round.ranks.size(); ++i) {
      if (!excess.is_slow(i)) continue;
      ++screening.slow_in_rounds;
      const Meeting met = survey.hosts_of(round.ranks[i]);
      const auto [a, b] = ordered(met.first, met.second);
      if (const auto alone = slow_alone[at(a)].find(b); alone != slow_alone[at(a)].end()) {
        if (!alone->second) ++screening.cleared;
      } else if (most > 0 && !is_known[at(a)] && !is_known[at(b)]) {
        kept.emplace(excess.standing(i), Meeting{a, b});
        if (kept.size() > most) kept.pop();
      }
    }
  }
  for (; !kept.empty(); kept.pop()) screening.suspects.push_back(kept.top().second);
  std::ranges::reverse(screening.suspects);
  return screening;
}

}  // namespace mpitwin::diagnose
