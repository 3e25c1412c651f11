#include "mpitwin/kernels/pair_latency/inquiry.hpp"

#include <algorithm>
#include <functional>

#include "mpitwin/analysis/diagnose/follow_up/next_measurements.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::kernels::pair_latency {
namespace {

using diagnose::Meeting;
using diagnose::Timing;

/// Lets rank 0 have any pairs of hosts do a task, and returns the times that the first host took.
class Dispatcher {
 public:
  /// Runs on all of `ranks`, in which each pair's two follow each other.
  using Task = std::function<std::vector<Timing>(const std::vector<int>& ranks)>;

  Dispatcher(const harness::Context& context, Task task)
      : context_(context), task_(std::move(task)) {}

  /// Collective over the launch: rank 0 runs `direct`, and the others do as it calls.
  void run(const std::function<void()>& direct) {
    if (!context_.world.leads()) return obey();
    rank_of_host_.resize(context_.job.hosts.size());
    for (int rank = context_.ranks(); rank-- > 0;)
      rank_of_host_[at(context_.job.host_of_rank[at(rank)])] = rank;
    direct();
    for (int rank = 1; rank < context_.ranks(); ++rank) line_to(rank).broadcast(std::vector<int>{});
  }

  std::vector<Timing> call(const std::vector<Meeting>& hosts) const {
    std::vector<int> ranks;
    for (const auto [first, second] : hosts)
      ranks.insert(ranks.end(), {rank_of_host_[at(first)], rank_of_host_[at(second)]});
    for (const int rank : ranks) {
      if (rank != 0) line_to(rank).broadcast(ranks);
    }
    std::vector<Timing> timings;
    if (std::ranges::count(ranks, 0) > 0) timings = task_(ranks);
    if (ranks.front() != 0) timings = line_to(ranks.front()).gather(std::vector<Timing>{});
    context_.recorder.heartbeat();
    return timings;
  }

 private:
  comm::Team line_to(int rank) const { return {context_.comm(), {0, rank}}; }

  void obey() const {
    const comm::Team line = line_to(context_.rank());
    while (true) {
      const std::vector<int> ranks = line.broadcast(std::vector<int>{});
      if (ranks.empty()) return;
      const std::vector<Timing> timings = task_(ranks);
      if (ranks.front() == context_.rank()) line.gather(timings);
    }
  }

  const harness::Context& context_;
  Task task_;
  std::vector<int> rank_of_host_;
};

double time_flows(const harness::Context& context, const Study& study,
                  const std::vector<int>& ranks) {
  constexpr int repetitions = 5;
  const comm::Team team(context.comm(), ranks);
  const int peer = team.rank_of(team.index() ^ 1);
  const harness::Payload payload(study.sizes.back(), context.job.is_simulated);
  const int count = count_of(payload.bytes());
  const auto flow = [&] {
    if (team.index() % 2 == 0) {
      MPI_Send(payload.data(), count, MPI_BYTE, peer, 0, team.comm());
    } else {
      MPI_Recv(payload.data(), count, MPI_BYTE, peer, 0, team.comm(), MPI_STATUS_IGNORE);
    }
  };
  return stats::median(
      harness::completion_times(context, team, {.run = flow},
                                {.rule = stats::StoppingRule::exactly(repetitions), .warm_up = 0}));
}

}  // namespace

void measure_suspects_alone(const harness::Context& context, const Study& study, Rallies& rallies,
                            diagnose::Survey& survey) {
  context.phase("pairs alone");
  Dispatcher dispatcher(context, [&](const std::vector<int>& ranks) {
    const int peer = ranks[ranks[0] == context.rank() ? 1 : 0];
    std::vector<Timing> timings;
    for (std::size_t size = 0; size < study.sizes.size(); ++size)
      timings.push_back(rallies.with(peer, size, study.alone[size]).timing());
    return timings;
  });
  dispatcher.run([&] {
    diagnose::measure_suspects(survey, study.recheck,
                               [&](Meeting hosts) { return dispatcher.call({hosts}); });
  });
}

void measure_uplinks_under_load(const harness::Context& context, const Study& study,
                                diagnose::Survey& survey) {
  context.phase("uplinks under load");
  Dispatcher dispatcher(context, [&](const std::vector<int>& ranks) {
    return std::vector<Timing>{{.median = static_cast<float>(time_flows(context, study, ranks))}};
  });
  dispatcher.run([&] {
    diagnose::load_uplinks(survey, [&](const std::vector<Meeting>& flows) {
      return dispatcher.call(flows).front().median;
    });
  });
}

}  // namespace mpitwin::kernels::pair_latency
