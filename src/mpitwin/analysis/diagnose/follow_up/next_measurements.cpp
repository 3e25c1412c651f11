#include "mpitwin/analysis/diagnose/follow_up/next_measurements.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "mpitwin/analysis/diagnose/follow_up/load_plan.hpp"
#include "mpitwin/analysis/diagnose/follow_up/suspects.hpp"

namespace mpitwin::diagnose {
namespace {

constexpr int passes = 4;
/// One slow reading may be a passing disturbance.
constexpr int readings_of_a_slow_pair = 3;

/// Pairs that show where an accused host is slow: with a host of each switch, and more of its own.
std::vector<Meeting> cross_examination(const Fabric& fabric, int host) {
  constexpr std::size_t of_its_own_switch = 6;
  std::vector<Meeting> pairs;
  const auto children = fabric.children();
  for (int id = fabric.root(); id < fabric.size(); ++id) {
    std::vector<int> others = children[at(id)];
    std::erase_if(others, [&](int other) { return other == host || !fabric.is_host(other); });
    const bool is_own = id == fabric.parent(host);
    others.resize(std::min(others.size(), is_own ? of_its_own_switch : 2));
    for (const int other : others)
      pairs.insert(is_own ? pairs.begin() : pairs.end(), ordered(host, other));
  }
  return pairs;
}

/// What to measure alone next, the most telling first.
std::vector<Meeting> open_questions(const Survey& survey, const Examination& examination,
                                    std::size_t most) {
  std::vector<Meeting> questions;
  std::set<Meeting> asked;
  for (const Solo& solo : survey.solos) asked.insert(solo.hosts);
  const auto ask_once = [&](const std::vector<Meeting>& pairs, std::size_t limit) {
    for (const Meeting hosts : pairs) {
      if (questions.size() < limit && asked.insert(hosts).second) questions.push_back(hosts);
    }
  };

  for (const Sighting& slow : examination.slowness().slow) {
    if (slow.solos < readings_of_a_slow_pair && questions.size() < most / 3)
      questions.push_back(slow.hosts);
  }
  for (const Finding& finding : examination.findings()) {
    if (finding.hosts != finding.culprits || finding.fault == Fault::corruption) continue;
    for (const std::string& name : finding.hosts) {
      const auto host =
          static_cast<int>(std::ranges::find(survey.hosts, name) - survey.hosts.begin());
      ask_once(cross_examination(examination.fabric(), host), 2 * most / 3);
    }
  }
  ask_once(screen_rounds(survey, examination, most).suspects, most);
  return questions;
}

}  // namespace

void measure_suspects(Survey& survey, int budget, const MeasureAlone& measure) {
  std::set<Meeting> measured;
  for (int pass = 0; pass <= passes; ++pass) {
    const Examination examination(survey, survey.fabric, {});
    // A miscabled host that is moved changes the baseline.
    std::vector<Meeting> pairs = baseline_pairs(examination.fabric());
    std::erase_if(pairs, [&](Meeting hosts) { return measured.contains(hosts); });
    if (pass > 0) {
      const int share = pass == passes ? budget : budget / 2;
      const std::vector<Meeting> questions = open_questions(survey, examination, at(share));
      budget -= count_of(questions);
      pairs.insert(pairs.end(), questions.begin(), questions.end());
    }
    if (pairs.empty()) return;
    for (const Meeting hosts : pairs) {
      survey.solos.push_back({hosts, measure(hosts)});
      measured.insert(hosts);
    }
  }
}

void load_uplinks(Survey& survey, const MeasureLoad& measure) {
  if (survey.sizes.back() < bandwidth_sized) return;
  std::vector<bool> avoided;
  for (int pass = 0; pass < passes; ++pass) {
    const Examination examination(survey, survey.fabric, {});
    std::vector<bool> slow_links = examination.slowness().slow_links;
    if (pass == 0) slow_links.assign(slow_links.size(), false);
    if (slow_links == avoided) return;
    avoided = std::move(slow_links);
    for (const auto& flows : plan_load_tests(examination.fabric(), avoided)) {
      if (std::ranges::count(survey.load_tests, flows, &LoadTest::flows) > 0) continue;
      survey.load_tests.push_back({flows, measure(flows)});
    }
  }
}

}  // namespace mpitwin::diagnose
