#include "mpitwin/kernels/playing.hpp"

#include <algorithm>
#include <limits>

#include "mpitwin/base/random.hpp"
#include "mpitwin/base/stats/start_schedule.hpp"
#include "mpitwin/plan/playback/transit.hpp"

namespace mpitwin::kernels {
namespace {

/// So few take SimGrid no time, and on ranks their payloads are checked.
constexpr int few_ranks = 32;

std::string obstacle_in(const Job& job) {
  if (job.has_profiles) return "its profiles";
  return job.platform ? plan::playback::obstacle_in(*job.platform) : "";
}

}  // namespace

Method::Method(scenario::Keys& keys, const Job& job)
    : keeps_minimum_(keys.has("repetitions") || keys.has("min_repetitions")),
      budget_(static_cast<double>(keys.long_integer("repetition_budget", 500'000, 1,
                                                    std::numeric_limits<std::int64_t>::max()))) {
  const std::string method = keys.choice("method", "auto", {"auto", "messages", "plans"});
  if (!job.is_simulated) budget_ = std::numeric_limits<double>::infinity();
  if (!job.is_simulated || !job.platform) return;
  const twin::Twin twin = twin::read_terms(*job.platform);
  has_chance_ = twin::has_noise(twin) || twin.burst > 0;
  if (method == "messages" || (method == "auto" && job.ranks() <= few_ranks)) return;
  const std::string obstacle = obstacle_in(job);
  plays_ = obstacle.empty();
  if (!plays_ && method == "plans")
    keys.refuse("method",
                "cannot be \"plans\" on this platform: only SimGrid can follow " + obstacle);
}

Repetitions Method::afford(Repetitions repetitions, double messages) const {
  stats::StoppingRule& rule = repetitions.rule;
  const double affordable = std::max(budget_ / std::max(messages, 1.0), 1.0);
  if (!has_chance_ || affordable >= rule.maximum) return repetitions;
  if (!keeps_minimum_) rule.minimum = std::min(rule.minimum, static_cast<int>(affordable));
  repetitions.is_budgeted = rule.minimum < rule.maximum;
  rule.maximum = std::max(rule.minimum, static_cast<int>(affordable));
  return repetitions;
}

double Method::messages_in(const Repetitions& afforded, double messages) const {
  return messages * (has_chance_ ? afforded.rule.minimum : 1);
}

bool reads_quick_sharing(scenario::Keys& keys, const Job& job) {
  const std::string sharing = keys.choice("sharing", "auto", {"auto", "exact", "quick"});
  if (!job.is_simulated || !job.platform) return false;
  if (sharing == "exact" || (sharing == "auto" && job.ranks() <= few_ranks)) return false;
  const std::string obstacle = obstacle_in(job);
  if (!obstacle.empty() && sharing == "quick")
    keys.refuse("sharing",
                "cannot be \"quick\" on this platform: only SimGrid can follow " + obstacle);
  return obstacle.empty();
}

std::shared_ptr<const plan::playback::Stage> stage_of(const Job& job,
                                                      const topology::Topology& platform) {
  twin::Twin twin = twin::read_terms(platform);
  twin::set_pace_of_launch(twin, at(job.launch));
  const std::vector<topology::HostId> hosts =
      transformed(job.hosts, [&](const std::string& name) { return platform.host_named(name); });
  return std::make_shared<const plan::playback::Stage>(
      std::move(twin), platform,
      transformed(job.host_of_rank, [&hosts](int host) { return hosts[at(host)]; }));
}

std::uint64_t seed_of(const Job& job, const std::string& name) {
  std::uint64_t seed = job.seed;
  for (const char letter : name) seed = Random(seed, static_cast<unsigned char>(letter)).next();
  return seed;
}

std::vector<double> repeat_playing(const Repetitions& repetitions, plan::playback::Transit& transit,
                                   bool from_rest, const std::function<Take()>& play,
                                   const std::string& kernel, results::Result& result) {
  const auto remark = [&](const std::string& text) {
    if (!text.empty()) result.add_note({.kernel = kernel, .text = text});
  };
  remark("played from plans, without ranks or payloads; method = \"messages\" runs it in SimGrid");
  std::vector<double> samples;
  double elapsed = 0;
  bool is_steady = false;
  Take take;
  while (const int count = repetitions.rule.next_batch(samples, elapsed)) {
    for (int i = 0; i < count; ++i) {
      if (!is_steady) take = play();
      is_steady = from_rest && !transit.has_memory();
      samples.push_back(take.sample);
      const double window =
          from_rest ? stats::window_for({take.duration}) + repetitions.rest : take.duration;
      if (transit.has_memory()) transit.rest(window - take.duration);
      elapsed += window;
    }
  }
  if (is_steady && samples.size() > 1) remark(Repetitions::are_alike);
  if (!is_steady) remark(repetitions.shortfall(samples));
  return samples;
}

}  // namespace mpitwin::kernels
