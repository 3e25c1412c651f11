#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/kernels/harness/rank_side.hpp"
#include "mpitwin/kernels/saturation/study.hpp"
#include "mpitwin/plan/pairs/saturation.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::kernels::saturation {
namespace {

/// One rank's part in a saturation test: at most one flow out and one in. Sends are synchronous,
/// so that no buffer hides how slow the link is.
class GreedyRank {
 public:
  GreedyRank(const harness::Context& context, const comm::Team& team,
             const plan::SaturationTest& test, Bytes largest)
      : context_(context),
        team_(team),
        out_(context.payload(largest)),
        in_(context.payload(largest)) {
    for (const plan::GreedyFlow& flow : test.flows) {
      if (flow.from == context.rank()) receiver_ = flow.to;
      if (flow.to == context.rank()) sender_ = flow.from;
    }
  }

  /// Every flow sends one message, which is checked. Returns how long the slowest took.
  double try_once(Bytes bytes) {
    out_.fill(at(context_.rank()), 0, bytes);
    const double start = agree_on_start();
    const int count = static_cast<int>(bytes);
    MPI_Sendrecv(out_.data(), count, MPI_BYTE, receiver_, 0, in_.data(), count, MPI_BYTE, sender_,
                 0, team_.comm(), MPI_STATUS_IGNORE);
    const double took = context_.clock.now() - start;
    if (!team_.all(sender_ == MPI_PROC_NULL || in_.holds(at(sender_), 0, bytes))) {
      throw RunError("a payload arrived with wrong bytes");
    }
    return team_.max({took})[0];
  }

  /// The bytes a second of all flows together, once all run and before any stops.
  double throughput(Bytes bytes, double duration) {
    const std::vector<double> arrivals = stream(static_cast<int>(bytes), duration);
    const double mine = plan::arrival_rate(arrivals, 0.15 * duration, 0.85 * duration);
    return team_.sum({mine})[0] * static_cast<double>(bytes);
  }

 private:
  double agree_on_start() const {
    context_.clock.synchronise(team_);
    const double began = team_.max({context_.clock.now()})[0];
    const double now = context_.clock.now();
    const std::vector<double> latest = team_.max({now, now - began});
    const double start = latest[0] + 2 * latest[1];
    context_.clock.pause_until(start);
    return start;
  }

  /// Returns when each message arrived. An empty message ends a flow.
  std::vector<double> stream(int count, double duration) {
    const double start = agree_on_start();
    std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    auto& [sending, receiving] = requests;
    bool sends = receiver_ != MPI_PROC_NULL;
    bool receives = sender_ != MPI_PROC_NULL;
    std::vector<double> arrivals;
    while (true) {
      if (receives && receiving == MPI_REQUEST_NULL) {
        MPI_Irecv(in_.data(), count, MPI_BYTE, sender_, 0, team_.comm(), &receiving);
      }
      if (sends && sending == MPI_REQUEST_NULL) {
        sends = context_.clock.now() < start + duration;
        MPI_Issend(out_.data(), sends ? count : 0, MPI_BYTE, receiver_, 0, team_.comm(), &sending);
      }
      int finished = MPI_UNDEFINED;
      MPI_Status status;
      MPI_Waitany(2, requests.data(), &finished, &status);
      if (finished == MPI_UNDEFINED) return arrivals;
      if (finished == 0) continue;
      int received = 0;
      MPI_Get_count(&status, MPI_BYTE, &received);
      receives = received > 0;
      if (receives) arrivals.push_back(context_.clock.now() - start);
    }
  }

  const harness::Context& context_;
  const comm::Team& team_;
  int receiver_ = MPI_PROC_NULL;
  int sender_ = MPI_PROC_NULL;
  harness::Payload out_;
  harness::Payload in_;
};

/// Rank 0 takes part in every test, to record it.
std::vector<int> saturating_ranks(const plan::SaturationTest& test) {
  std::vector<int> ranks{0};
  for (const plan::GreedyFlow& flow : test.flows) ranks.insert(ranks.end(), {flow.from, flow.to});
  std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  return ranks;
}

/// Returns the size of its messages, which is chosen so that each lasts long beside a latency.
Bytes saturate(const harness::Context& context, const comm::Team& team,
               const plan::SaturationTest& test, const Study& study) {
  constexpr double wanted_message_time = 20e-3;
  constexpr int messages_a_flow = 10;
  GreedyRank me(context, team, test, study.largest_message);
  Bytes bytes = std::min(128 * KiB, study.largest_message);
  me.try_once(bytes);  // opens the connections
  double took = me.try_once(bytes);
  while (2 * took < wanted_message_time && 2 * bytes <= study.largest_message) {
    bytes *= 2;
    took *= 2;
  }

  const double duration = messages_a_flow * took;
  const std::vector<double> samples =
      harness::repeat(study.repetitions, [&](const auto& batch, std::vector<double>& rates) {
        for (int i = 0; i < batch.count; ++i) {
          rates.push_back(me.throughput(bytes, duration));
          context.recorder.heartbeat();
        }
        return batch.count * duration;
      });
  context.record({.variant = test.variant,
                  .level = test.level,
                  .ranks = context.ranks(),
                  .metric = metric::throughput},
                 stats::Histogram(samples), "B/s");
  return bytes;
}

/// On rank 0 alone.
void time_reducing(const harness::Context& context, const Study& study) {
  const Bytes words = study.largest_message / sizeof(unsigned);
  const harness::Payload terms = context.payload(study.largest_message);
  harness::Payload sums = context.payload(study.largest_message);
  const auto reduce = [&] {
    MPI_Reduce_local(terms.data(), sums.data(), static_cast<int>(words), MPI_UNSIGNED, MPI_SUM);
  };
  context.record({.level = "on_node",
                  .ranks = 1,
                  .bytes = words * sizeof(unsigned),
                  .metric = metric::reduce_time},
                 stats::Histogram(harness::leader_times(context, comm::Team(context.comm(), {0}),
                                                        {.run = reduce}, study.repetitions)));
}

void run_saturation(const harness::Context& context, const Study& study) {
  if (study.tests.empty()) {
    context.note(results::Note::Kind::not_applicable, "a single rank fills no link");
    return;
  }
  if (!study.knows_hierarchy) {
    context.note(results::Note::Kind::remark,
                 "no platform lists this job's hosts, so no uplink was measured");
  }
  std::vector<results::FlowsRow> rows;
  for (const plan::SaturationTest& test : study.tests) {
    context.phase(fmt::format("{}, {}", test.variant, test.level));
    const std::vector<int> ranks = saturating_ranks(test);
    if (!std::ranges::binary_search(ranks, context.rank())) continue;
    const Bytes bytes = saturate(context, comm::Team(context.comm(), ranks), test, study);
    rows.push_back({test.variant, test.level, count_of(test.flows), bytes});
  }
  context.record(table_of(std::move(rows)));
  if (context.world.leads()) time_reducing(context, study);
}

}  // namespace

harness::RankSide rank_side() { return harness::RankSide(run_saturation); }

}  // namespace mpitwin::kernels::saturation
