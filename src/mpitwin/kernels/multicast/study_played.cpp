#include <algorithm>
#include <memory>

#include "mpitwin/kernels/multicast/study_findings.hpp"
#include "mpitwin/plan/collectives/library.hpp"
#include "mpitwin/plan/playback/chunks.hpp"
#include "mpitwin/plan/playback/playback.hpp"

namespace mpitwin::kernels::multicast {
namespace {

namespace playback = plan::playback;

/// Of the planned multicast, or of the bound's one message.
std::vector<plan::MulticastSchedule> schedules_of(const Study& study, const Case& which,
                                                  int ranks) {
  std::vector<plan::MulticastSchedule> schedules(at(ranks));
  if (which.plan) {
    for (const int rank : study.group.ranks()) schedules[at(rank)] = which.plan->schedule_of(rank);
    return schedules;
  }
  const int root = study.group.root();
  schedules[at(root)] = {.bytes = which.bytes, .targets = {study.farthest}, .sends = {{}}};
  schedules[at(study.farthest)] = {.bytes = which.bytes, .sources = {root}, .receives = {{}}};
  return schedules;
}

/// The members as the ranks of a communicator: all in their own order, or else from the root on.
playback::Stage stage_of_members(const Study& study, const playback::Stage& stage) {
  if (study.group.size() == stage.ranks()) return stage;
  playback::Stage members = stage;
  members.hosts = transformed(study.group.ranks(), [&](int rank) { return stage.hosts[at(rank)]; });
  return members;
}

results::Result play_case(const Study& study, const Case& which, const playback::Stage& stage,
                          std::uint64_t seed, const playback::Heartbeat& heartbeat,
                          std::vector<double>& times) {
  results::Result result;
  const auto repeat = [&](const playback::Stage& on, const std::string& algorithm,
                          const auto& play) {
    playback::Transit transit(on, seed, heartbeat);
    const auto take = [&] {
      const double time = play(transit);
      return Take{time, time};
    };
    times = repeat_playing(which.repetitions, transit, true, take, kernel_name::multicast, result);
    result.series.push_back(series_of(study, which, times, algorithm));
  };
  if (which.kind != Case::Kind::library) {
    const playback::ChunkScript script(stage, schedules_of(study, which, stage.ranks()));
    repeat(stage, "", [&script](playback::Transit& transit) { return script.play(transit); });
    return result;
  }
  const playback::Stage members = stage_of_members(study, stage);
  const int root = members.ranks() == stage.ranks() ? study.group.root() : 0;
  const plan::collectives::Library library(stage.twin, members.hosts, root);
  const playback::Pattern broadcast = library.pattern(twin::Collective::broadcast, which.bytes);
  const playback::Playback call(members, broadcast, playback::usual_most_messages);
  if (playback::volume_of(broadcast, playback::usual_most_messages).is_sampled)
    result.add_note(
        {.kernel = kernel_name::multicast, .text = "the library's rounds were sampled"});
  repeat(members, broadcast.algorithm, [&](playback::Transit& transit) {
    return std::ranges::max(call.play(transit, std::vector<double>(members.hosts.size())));
  });
  return result;
}

}  // namespace

Playbill playbill_of(const std::any& prepared, const Job& job, const topology::Topology& platform) {
  const auto study = std::make_shared<const Study>(std::any_cast<const Study&>(prepared));
  const auto times = std::make_shared<std::vector<std::vector<double>>>(study->cases.size());
  const auto stage = stage_of(job, platform);
  Playbill bill{.conclude = [study, times] { return findings_of(*study, *times); }};
  for (std::size_t i = 0; i < study->cases.size(); ++i) {
    const std::string name = std::string(kernel_name::multicast) + ": " + study->cases[i].name();
    bill.pieces.push_back({name, [=, seed = seed_of(job, name)](const playback::Heartbeat& beat) {
                             return play_case(*study, study->cases[i], *stage, seed, beat,
                                              (*times)[i]);
                           }});
  }
  return bill;
}

}  // namespace mpitwin::kernels::multicast
