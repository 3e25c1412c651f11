// The installed interface on real MPI: mpirun -np 2 multicast_execution. All ranks run every
// benchmark and take the time of the slowest.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <numeric>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/patterns/multicast.hpp"

namespace {

using namespace mpitwin;

thread_local std::int64_t allocations = 0;

/// Seconds for each call. The root moves on every time, so that calls cannot overlap.
template <class Broadcast>
double time_in_turns(int calls, const Broadcast& broadcast) {
  const int ranks = comm::size_of(MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  const double began = MPI_Wtime();
  for (int call = 0; call < calls; ++call) broadcast(call % ranks);
  double seconds = (MPI_Wtime() - began) / calls;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

void beside_library(benchmark::State& state, const patterns::MulticastOptions& options) {
  patterns::Multicaster caster(MPI_COMM_WORLD);
  const int bytes = static_cast<int>(state.range(0));
  std::vector<std::byte> buffer(static_cast<std::size_t>(bytes));
  const int calls = comm::size_of(MPI_COMM_WORLD) * std::clamp((1 << 20) / bytes, 1, 100);
  const auto ours = [&](int root) { caster.multicast(buffer, root, options); };
  const auto library = [&](int root) {
    MPI_Bcast(buffer.data(), bytes, MPI_BYTE, root, MPI_COMM_WORLD);
  };
  time_in_turns(calls, ours);

  std::vector<double> ratios;
  std::int64_t allocated = 0;
  while (state.KeepRunning()) {
    const std::int64_t before = allocations;
    const double seconds = time_in_turns(calls, ours);
    allocated += allocations - before;
    state.SetIterationTime(seconds);
    ratios.push_back(seconds / time_in_turns(calls, library));
  }
  state.counters["to_MPI_Bcast"] = stats::median(ratios);
  state.counters["allocations"] = static_cast<double>(allocated);
}

/// Also checks every byte, which the tests cannot afford at this size.
void beyond_2GiB(benchmark::State& state) {
  patterns::Multicaster caster(MPI_COMM_WORLD);
  std::vector<std::uint64_t> words((2 * GiB + 8 * MiB + 8) / 8);
  if (comm::rank_in(MPI_COMM_WORLD) == 0) std::iota(words.begin(), words.end(), 0);
  while (state.KeepRunning()) {
    state.SetIterationTime(time_in_turns(
        1, [&](int root) { caster.multicast(std::as_writable_bytes(std::span(words)), root); }));
  }
  int wrong = 0;
  for (std::size_t i = 0; i < words.size(); ++i) wrong |= words[i] != i ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  if (wrong != 0) state.SkipWithError("wrong bytes arrived");
}

BENCHMARK_CAPTURE(beside_library, auto, {}) -> Range(8, 16 << 20) -> UseManualTime()
    -> Iterations(41);
BENCHMARK_CAPTURE(beside_library, 16KiB_chunks, {.chunk = 16 * KiB})
    ->Arg(4 << 20)
    ->UseManualTime()
    ->Iterations(41);
BENCHMARK(beyond_2GiB)->UseManualTime()->Iterations(1)->Unit(benchmark::kMillisecond);

class SilentReporter : public benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(std::max<std::size_t>(bytes, 1))) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  benchmark::Initialize(&argc, argv);
  SilentReporter silent;
  benchmark::RunSpecifiedBenchmarks(comm::rank_in(MPI_COMM_WORLD) == 0 ? nullptr : &silent);
  comm::before_finalize();
  MPI_Finalize();
}
