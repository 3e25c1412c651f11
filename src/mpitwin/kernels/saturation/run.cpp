#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/kernels/harness/rank_side.hpp"
#include "mpitwin/kernels/saturation/study.hpp"
#include "mpitwin/plan/pairs/saturation.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::kernels::saturation {
namespace {

/// One rank's part in a saturation test: at most one flow out and one in. Sends are synchronous,
/// so that no buffer hides how slow the link is, and two are under way, so that no handshake leaves
/// it idle.
class GreedyRank {
 public:
  GreedyRank(const harness::Context& context, const comm::Team& team, Bytes largest)
      : context_(context),
        team_(team),
        out_(context.payload(largest)),
        in_(context.payload(largest)),
        second_in_(context.payload(largest)) {}

  void take_part_in(std::span<const plan::GreedyFlow> flows) {
    receiver_ = sender_ = MPI_PROC_NULL;
    for (const plan::GreedyFlow& flow : flows) {
      if (flow.from == context_.rank()) receiver_ = flow.to;
      if (flow.to == context_.rank()) sender_ = flow.from;
    }
  }

  /// Every flow sends one message, which is checked. Returns how long the slowest took.
  double try_once(Bytes bytes) {
    out_.fill(at(context_.rank()), 0, bytes);
    const double start = agree_on_start();
    const int count = static_cast<int>(bytes);
    MPI_Sendrecv(out_.data(), count, MPI_BYTE, receiver_, 0, in_.inbox(), count, MPI_BYTE, sender_,
                 0, team_.comm(), MPI_STATUS_IGNORE);
    const double took = context_.clock.now() - start;
    if (!team_.all(sender_ == MPI_PROC_NULL || in_.holds(at(sender_), 0, bytes))) {
      throw RunError("a payload arrived with wrong bytes");
    }
    return team_.max({took})[0];
  }

  /// The bytes a second that this rank receives, once all flows run and before any stops.
  double rate(Bytes bytes, double duration) {
    // The two messages under way may arrive at any distance from each other, so pairs are counted.
    const std::vector<double> arrivals = stream(static_cast<int>(bytes), duration);
    std::vector<double> of_pairs;
    for (std::size_t i = 1; i < arrivals.size(); i += 2) of_pairs.push_back(arrivals[i]);
    return 2 * plan::arrival_rate(of_pairs, 0.25 * duration, 0.85 * duration) *
           static_cast<double>(bytes);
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

  /// Returns when each message arrived. The first has half the size, which keeps the two out of
  /// step, and an empty one ends each of the two.
  std::vector<double> stream(int count, double duration) {
    const double start = agree_on_start();
    std::array<MPI_Request, 4> requests{};
    requests.fill(MPI_REQUEST_NULL);
    const auto post = [&](int slot, int length) {
      if (slot < 2) {
        MPI_Issend(out_.data(), length, MPI_BYTE, receiver_, 0, team_.comm(), &requests[at(slot)]);
      } else {
        MPI_Irecv((slot == 2 ? in_ : second_in_).data(), count, MPI_BYTE, sender_, 0, team_.comm(),
                  &requests[at(slot)]);
      }
    };
    for (int slot = 2; slot < 4 && sender_ != MPI_PROC_NULL; ++slot) post(slot, count);
    for (int slot = 0; slot < 2 && receiver_ != MPI_PROC_NULL; ++slot)
      post(slot, slot == 0 ? (count + 1) / 2 : count);

    std::array<bool, 2> has_ended{};
    std::vector<double> arrivals;
    while (true) {
      int slot = MPI_UNDEFINED;
      MPI_Status status;
      MPI_Waitany(4, requests.data(), &slot, &status);
      if (slot == MPI_UNDEFINED) return arrivals;
      const double now = context_.clock.now() - start;
      if (slot < 2) {
        if (!std::exchange(has_ended[at(slot)], now >= duration || has_ended[at(slot)]))
          post(slot, now < duration ? count : 0);
        continue;
      }
      int received = 0;
      MPI_Get_count(&status, MPI_BYTE, &received);
      if (received == 0) continue;
      arrivals.push_back(now);
      post(slot, count);
    }
  }

  const harness::Context& context_;
  const comm::Team& team_;
  int receiver_ = MPI_PROC_NULL;
  int sender_ = MPI_PROC_NULL;
  harness::Payload out_;
  harness::Payload in_;
  harness::Payload second_in_;
};

/// Rank 0 takes part in every test, to record it.
std::vector<int> saturating_ranks(const plan::SaturationTest& test) {
  std::vector<int> ranks{0};
  for (const plan::GreedyFlow& flow : test.flows) ranks.insert(ranks.end(), {flow.from, flow.to});
  std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  return ranks;
}

/// What rank 0 has found so far.
struct SaturationTables {
  std::vector<results::FlowsRow> tests;
  std::vector<results::FlowRateRow> flows;
};

/// Records the test's throughput, and each flow's rate beside that of the first one alone, which
/// tells a limit of the senders or receivers from one of the links between them.
void saturate(const harness::Context& context, const std::vector<int>& ranks,
              const plan::SaturationTest& test, const Study& study, SaturationTables& tables) {
  constexpr double wanted_message_time = 20e-3;
  constexpr int messages_a_flow = 10;
  const comm::Team team(context.comm(), ranks);
  GreedyRank me(context, team, study.largest_message);
  me.take_part_in(test.flows);
  Bytes bytes = std::min(128 * KiB, study.largest_message);
  me.try_once(bytes);  // opens the connections
  double took = me.try_once(bytes);
  while (2 * took < wanted_message_time && 2 * bytes <= study.largest_message) {
    bytes *= 2;
    took *= 2;
  }

  const double duration = messages_a_flow * took;
  std::vector<double> mine;
  const std::vector<double> samples =
      harness::repeat(study.repetitions, [&](const auto& batch, std::vector<double>& rates) {
        for (int i = 0; i < batch.count; ++i) {
          rates.push_back(team.sum({mine.emplace_back(me.rate(bytes, duration))})[0]);
          context.recorder.heartbeat();
        }
        return batch.count * duration;
      });
  context.record({.variant = test.variant,
                  .level = test.level,
                  .ranks = context.ranks(),
                  .metric = metric::throughput},
                 stats::Histogram(samples), "B/s");
  tables.tests.push_back({test.variant, test.level, count_of(test.flows), bytes});
  if (test.variant == "memory" || test.variant.starts_with("host") ||
      test.variant.ends_with("duplex"))
    return;

  const std::vector<double> rates = team.gather(std::vector{stats::median(mine)});
  me.take_part_in({test.flows.data(), 1});
  const double alone = team.sum({me.rate(bytes, messages_a_flow * me.try_once(bytes))})[0];
  if (!team.leads()) return;
  for (const plan::GreedyFlow& flow : test.flows) {
    const auto member = std::ranges::lower_bound(ranks, flow.to) - ranks.begin();
    tables.flows.push_back({test.variant, test.level, context.job.host_of(flow.from),
                            context.job.host_of(flow.to), rates[static_cast<std::size_t>(member)],
                            alone});
  }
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
  SaturationTables tables;
  for (const plan::SaturationTest& test : study.tests) {
    context.phase(fmt::format("{}, {}", test.variant, test.level));
    const std::vector<int> ranks = saturating_ranks(test);
    if (!std::ranges::binary_search(ranks, context.rank())) continue;
    saturate(context, ranks, test, study, tables);
  }
  context.record(table_of(std::move(tables.tests)));
  if (!tables.flows.empty()) context.record(table_of(std::move(tables.flows)));
  if (context.world.leads()) time_reducing(context, study);
}

}  // namespace

harness::RankSide rank_side() { return harness::RankSide(run_saturation); }

}  // namespace mpitwin::kernels::saturation
