#include "mpitwin/kernels/congestion/visits.hpp"

#include <array>
#include <ctime>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/comm/backend.hpp"

namespace mpitwin::kernels::congestion {
namespace {

/// MPI ranks poll while they wait, so one that has a core to itself uses all of it.
double seconds_on_core() {
  if (comm::capabilities().simulated) return MPI_Wtime();
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

class Visitor {
 public:
  Visitor(const harness::Context& context, const Test& test, const patterns::CongestionComms& comms)
      : context_(context),
        test_(test),
        comms_(comms),
        slice_(comms.slice.comm.get()),
        // The payload has been verified, so a simulation need not copy it.
        memory_(test.memory(comm::size_of(slice_)), context.job.is_simulated),
        steps_(test, memory_, slice_) {}

  Observation run() {
    MPI_Barrier(comms_.group.comm.get());
    began_ = MPI_Wtime();
    harness::repeat(test_.repetitions, [this](const auto& batch, std::vector<double>& means) {
      const double before = agreed_elapsed_;
      for (int i = 0; i < batch.count; ++i) means.push_back(visit());  // each warms up by itself
      return agreed_elapsed_ - before;
    });
    return seen_;
  }

 private:
  plan::RingPlace next_place() const {
    const int rank = comm::rank_in(slice_);
    const int ranks = comm::size_of(slice_);
    if (test_.rings == 0) return plan::place_in_natural_ring(rank, ranks);
    const std::uint64_t seed = Random(context_.job.seed, at(comms_.slice.index)).next();
    return plan::place_in_random_ring(rank, ranks, seed, seen_.visits % test_.rings);
  }

  /// Returns the mean of all victims' samples.
  double visit() {
    const plan::RingPlace place = next_place();
    if (test_.longest_pause > 0) {
      comm::pause(pauses_.uniform() * test_.longest_pause);
      MPI_Barrier(comms_.group.comm.get());
    }
    for (int i = 0; i < test_.repetitions.warm_up; ++i) steps_.sample(place);

    std::vector<double> samples;
    samples.reserve(at(test_.samples_in_visit));
    const double began_on_core = seconds_on_core();
    const double began = MPI_Wtime();
    for (int i = 0; i < test_.samples_in_visit; ++i) {
      if (const auto sample = steps_.sample(place)) samples.push_back(*sample);
    }
    if (!samples.empty()) {
      seen_.elapsed += MPI_Wtime() - began;
      seen_.on_core += seconds_on_core() - began_on_core;
    }
    ++seen_.visits;
    context_.recorder.heartbeat();
    return keep(samples);
  }

  /// Its reduction also holds all victims back until the visit is over.
  double keep(const std::vector<double>& samples) {
    std::array<double, 3> totals{
        0, static_cast<double>(samples.size()),
        comm::rank_in(comms_.group.comm.get()) == 0 ? MPI_Wtime() - began_ : 0};
    auto& [sum, count, elapsed] = totals;
    for (const double sample : samples) {
      sum += sample;
      seen_.times.add(sample);
      if (test_.measures_bandwidth && sample > 0) {
        seen_.bandwidths.add(static_cast<double>(steps_.bytes_in_step()) / sample);
      }
    }
    // Not MPI_Allreduce, whose sums may be rounded differently from rank to rank.
    std::array<double, 3> mine = totals;
    MPI_Reduce(mine.data(), totals.data(), count_of(totals), MPI_DOUBLE, MPI_SUM, 0,
               comms_.group.comm.get());
    MPI_Bcast(totals.data(), count_of(totals), MPI_DOUBLE, 0, comms_.group.comm.get());
    agreed_elapsed_ = elapsed;
    return sum / count;
  }

  const harness::Context& context_;
  const Test& test_;
  const patterns::CongestionComms& comms_;
  MPI_Comm slice_;
  harness::Payload memory_;
  Steps steps_;
  Observation seen_;
  Random pauses_{context_.job.seed};
  double began_ = 0;
  double agreed_elapsed_ = 0;
};

}  // namespace

Observation visit_rings(const harness::Context& context, const Test& test,
                        const patterns::CongestionComms& comms) {
  const bool intact = delivers_intact(context, test, comms.slice.comm.get());
  if (!comm::Team(comms.group.comm.get()).all(intact)) {
    throw RunError("a payload arrived with wrong bytes");
  }
  return Visitor(context, test, comms).run();
}

}  // namespace mpitwin::kernels::congestion
