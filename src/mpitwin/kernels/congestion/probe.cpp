#include "mpitwin/kernels/congestion/probe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/base/index.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/kernels/congestion/study.hpp"
#include "mpitwin/patterns/bursts.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::kernels::congestion {
namespace {

/// The probe behind one number of flows.
class QueueProbe {
 public:
  QueueProbe(const harness::Context& context, const std::vector<int>& ranks, int flows)
      : context_(context), hub_(ranks.back()), senders_(&ranks[1], &ranks[1] + flows) {}

  /// Rank 0 gets the round trips taken while all flows ran, and then their joint `rate`.
  stats::Histogram run() {
    if (context_.rank() == 0) return ask();
    if (context_.rank() == hub_) answer();
    for (std::size_t flow = 0; flow < senders_.size(); ++flow) {
      if (context_.rank() == senders_[flow]) stream(flow);
    }
    return {};
  }

  double rate() const { return reply_; }

 private:
  static constexpr int probe_tag = 2;
  static constexpr int bursts = 6;
  static constexpr Bytes length = probe_burst;
  static constexpr std::uint64_t most_samples = 500;
  /// The hub's replies before its last one, which is the rate.
  static constexpr double starting = -1;
  static constexpr double loaded = -2;

  harness::Payload buffer(int count) const {
    return {at(count) * length, context_.job.is_simulated};
  }

  /// How much a connection keeps in the network can depend on the size of its messages, so every
  /// second flow sends small ones.
  patterns::BurstStream bursts_of(std::size_t flow, std::byte* memory) const {
    constexpr Bytes small = 4 * KiB;
    const bool is_whole = flow % 2 == 0 || context_.job.is_simulated;
    return {{small, length / small, is_whole}, memory, context_.comm()};
  }

  void stream(std::size_t flow) const {
    const harness::Payload payload = buffer(1);
    patterns::BurstStream load = bursts_of(flow, payload.data());
    for (int burst = 1; burst <= bursts; ++burst) {
      MPI_Request closing = load.send(hub_, burst == bursts);
      MPI_Wait(&closing, MPI_STATUS_IGNORE);
      load.finish();
    }
  }

  /// A question says whether rank 0 has had enough. If so, the hub answers only at the end.
  stats::Histogram ask() {
    stats::Histogram round_trips;
    for (reply_ = starting; reply_ < 0;) {
      const bool was_loaded = reply_ == loaded;
      const double has_enough = round_trips.count() >= most_samples ? 1 : 0;
      const double began = MPI_Wtime();
      MPI_Send(&has_enough, 1, MPI_DOUBLE, hub_, probe_tag, context_.comm());
      MPI_Recv(&reply_, 1, MPI_DOUBLE, hub_, probe_tag, context_.comm(), MPI_STATUS_IGNORE);
      const double took = MPI_Wtime() - began;
      if (was_loaded && reply_ == loaded) round_trips.add(took);
      if (reply_ == starting) comm::pause(10 * took);
    }
    return round_trips;
  }

  void answer() const {
    const int flows = count_of(senders_);
    const harness::Payload payload = buffer(flows);
    std::vector<int> received(at(flows));
    double has_enough = 0;
    // The question comes first, so that MPI_Waitany keeps it waiting for nothing else.
    std::vector<MPI_Request> requests(at(flows) + 1);
    const auto expect_question = [&] {
      MPI_Irecv(&has_enough, 1, MPI_DOUBLE, 0, probe_tag, context_.comm(), requests.data());
    };
    std::vector<patterns::BurstStream> loads;
    const auto expect_load = [&](std::size_t flow) {
      requests[flow + 1] = loads[flow].receive(senders_[flow]);
    };
    const double began = MPI_Wtime();
    expect_question();
    for (std::size_t flow = 0; flow < at(flows); ++flow) {
      loads.push_back(bursts_of(flow, payload.data() + flow * length));
      expect_load(flow);
    }

    for (int index = 0;;) {
      MPI_Waitany(count_of(requests), requests.data(), &index, MPI_STATUS_IGNORE);
      if (index == MPI_UNDEFINED) break;
      if (index > 0) {
        const std::size_t flow = at(index - 1);
        loads[flow].finish();
        if (++received[flow] < bursts) expect_load(flow);
      } else if (has_enough == 0 && std::ranges::count(received, bursts) == 0) {
        const double state = std::ranges::count(received, 0) == 0 ? loaded : starting;
        MPI_Send(&state, 1, MPI_DOUBLE, 0, probe_tag, context_.comm());
        expect_question();
      }
    }
    const double rate = flows == 0 ? 0 : 1.0 * flows * bursts * length / (MPI_Wtime() - began);
    MPI_Send(&rate, 1, MPI_DOUBLE, 0, probe_tag, context_.comm());
  }

  const harness::Context& context_;
  int hub_;
  std::vector<int> senders_;
  double reply_ = 0;
};

}  // namespace

void probe_queue(const harness::Context& context, const std::vector<int>& ranks,
                 const std::string& label) {
  const int most = std::min(count_of(ranks) - 2, most_probe_flows);
  if (most < 2) {
    context.note(
        results::Note::Kind::not_applicable,
        fmt::format("the queue probe needs at least 4 nodes, and the job has {}", ranks.size()));
    return;
  }
  std::vector<results::ProbeRow> rows;
  for (const int flows : std::set{0, 1, 2, std::min(4, most), most}) {
    const std::string variant = fmt::format("probe_behind_{}_flows", flows);
    context.phase(variant);
    context.world.barrier();
    QueueProbe probe(context, ranks, flows);
    const stats::Histogram round_trips = probe.run();
    if (round_trips.empty()) continue;
    context.record({"", variant, label, context.ranks(), sizeof(double), metric::round_trip_time},
                   round_trips);
    rows.push_back({flows, round_trips.median(), probe.rate(), context.job.host_of(ranks.front()),
                    context.job.host_of(ranks[1]), context.job.host_of(ranks.back())});
  }
  context.record(table_of(std::move(rows)));
}

}  // namespace mpitwin::kernels::congestion
