#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/kernels/harness/message_costs.hpp"
#include "mpitwin/kernels/harness/rank_side.hpp"
#include "mpitwin/kernels/ping_pong/study.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::kernels::ping_pong {
namespace {

/// On both members of the pair, and on rank 0, which records; it may be one of them.
void run_ping_pong(const harness::Context& context, const Study& study) {
  if (study.pair.empty()) {
    context.note(results::Note::Kind::not_applicable,
                 "no two ranks of this job lie at the level asked for");
    return;
  }
  const bool takes_part = std::ranges::count(study.pair, context.rank()) > 0;
  if (!takes_part && context.rank() != 0) return;
  context.note_pair(study.pair[0], study.pair[1]);
  const auto pair = [&] { return comm::Team(context.comm(), study.pair); };
  const bool relays = std::ranges::count(study.pair, 0) == 0 && context.rank() != study.pair[1];

  for (const Bytes bytes : study.sizes) {
    context.phase(format_bytes(bytes));
    std::vector<double> one_way;
    if (takes_part) one_way = harness::one_way_times(context, pair(), bytes, study.repetitions);
    for (const std::string& metric : study.metrics) {
      std::vector<double> samples = one_way;
      if (metric != metric::one_way_time) {
        context.phase(fmt::format("{}, {}", format_bytes(bytes), metric));
        if (takes_part) {
          samples = harness::message_cost_samples(context, pair(), metric, bytes,
                                                  stats::median(one_way), study.repetitions);
        }
      }
      if (relays) samples = comm::Team(context.comm(), {0, study.pair[0]}).gather(samples);
      context.record({.level = context.job.level_between(study.pair[0], study.pair[1]),
                      .ranks = 2,
                      .bytes = bytes,
                      .metric = metric},
                     stats::Histogram(samples));
    }
  }
}

}  // namespace

harness::RankSide rank_side() { return harness::RankSide(run_ping_pong); }

}  // namespace mpitwin::kernels::ping_pong
