// What a resize costs beside a bare spawn and merge. Run it with `mpirun -n 4 --oversubscribe`:
// two ranks work, and two are the pool. All ranks run each benchmark, and rank 0 reports.
#include <benchmark/benchmark.h>
#include <malloc.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/spawn.hpp"
#include "mpitwin/comm/team.hpp"
#include "mpitwin/patterns/elastic.hpp"

namespace {

using namespace mpitwin;
using patterns::ElasticJob;
using patterns::RankSource;

constexpr int working = 2;
constexpr int added = 2;
/// Lets the processes of one spawn exit before the next is timed.
constexpr double settling_time = 0.15;

/// Every process that was added, on rank 0.
std::vector<int> added_processes;

void note_added_processes(MPI_Comm merged) {
  const std::vector<int> all = comm::Team(merged).gather(std::vector<int>{getpid()});
  if (!all.empty()) added_processes.insert(added_processes.end(), all.end() - added, all.end());
}

void end_bare_cycle(MPI_Comm merged, MPI_Comm bridge) {
  note_added_processes(merged);
  MPI_Barrier(merged);
  MPI_Comm_free(&merged);
  MPI_Comm_disconnect(&bridge);
}

double bare_cycle(MPI_Comm parents) {
  const std::string program = comm::own_command().front();
  std::string bare = "bare";
  std::array<char*, 2> arguments{bare.data(), nullptr};
  MPI_Comm bridge = MPI_COMM_NULL;
  MPI_Comm merged = MPI_COMM_NULL;
  MPI_Barrier(parents);
  const double began = MPI_Wtime();
  MPI_Comm_spawn(program.c_str(), arguments.data(), added, MPI_INFO_NULL, 0, parents, &bridge,
                 MPI_ERRCODES_IGNORE);
  MPI_Intercomm_merge(bridge, 0, &merged);
  const double time = MPI_Wtime() - began;
  end_bare_cycle(merged, bridge);
  return time;
}

void leave_again(ElasticJob& job) {
  note_added_processes(job.comm());
  job.scale_in({working, working + 1});
}

double library_cycle(ElasticJob& job) {
  MPI_Barrier(job.comm());
  const double began = MPI_Wtime();
  job.scale_out({.count = added});
  const double time = MPI_Wtime() - began;
  leave_again(job);
  return time;
}

/// Runs `work` on the working ranks. Any other process leaves whenever it is added.
void with_job(RankSource source, const std::function<void(ElasticJob&)>& work) {
  ElasticJob job(MPI_COMM_WORLD, {.initial_size = working, .source = source});
  while (const auto arrival = job.join()) {
    if (arrival->previous_size > 0) {
      leave_again(job);
    } else {
      work(job);
      job.finish();
    }
  }
}

void scale_out(benchmark::State& state) {
  std::vector<double> bare;
  std::vector<double> spawn;
  std::vector<double> pool;
  for ([[maybe_unused]] auto round : state) {
    with_job(RankSource::spawn, [&](ElasticJob& job) {
      const bool bare_first = bare.size() % 2 == 0;
      for (const bool is_bare : {bare_first, !bare_first}) {
        is_bare ? bare.push_back(bare_cycle(job.comm())) : spawn.push_back(library_cycle(job));
        comm::pause(settling_time);
      }
    });
    with_job(RankSource::pool, [&](ElasticJob& job) {
      comm::pause(0.02);  // so that the parked ranks are asleep
      pool.push_back(library_cycle(job));
    });
  }
  state.counters["bare_ms"] = 1e3 * stats::median(bare);
  state.counters["spawn_ms"] = 1e3 * stats::median(spawn);
  state.counters["pool_ms"] = 1e3 * stats::median(pool);
  state.counters["spawn/bare"] = stats::median(spawn) / stats::median(bare);
  state.counters["spawn/pool"] = stats::median(spawn) / stats::median(pool);
}
BENCHMARK(scale_out)->Iterations(60)->UseRealTime()->Unit(benchmark::kMillisecond);

struct Holdings {
  double heap_bytes = static_cast<double>(mallinfo2().uordblks);
  double descriptors =
      static_cast<double>(std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}));
};

/// What rank 0 holds after 100 cycles, over what it held after 3.
void cycles(benchmark::State& state, RankSource source, bool bare) {
  constexpr int counted = 100;
  const auto run = [bare](ElasticJob& job, int count) {
    for (int i = 0; i < count; ++i) bare ? bare_cycle(job.comm()) : library_cycle(job);
    comm::pause(4 * settling_time);
    for (int i = 0; i < 100; ++i) MPI_Barrier(job.comm());  // notices the closed connections
    return Holdings{};
  };
  added_processes.clear();
  added_processes.reserve(4 * counted);
  for ([[maybe_unused]] auto once : state) {
    with_job(source, [&](ElasticJob& job) {
      const Holdings before = run(job, 3);
      const Holdings after = run(job, counted);
      state.counters["heap_bytes/cycle"] = (after.heap_bytes - before.heap_bytes) / counted;
      state.counters["more_descriptors"] = after.descriptors - before.descriptors;
    });
  }
  if (source == RankSource::pool) return;
  state.counters["leftover_processes"] = static_cast<double>(
      std::ranges::count_if(added_processes, [](int process) { return kill(process, 0) == 0; }));
}
BENCHMARK_CAPTURE(cycles, spawn, RankSource::spawn, false)->Iterations(1)->UseRealTime();
BENCHMARK_CAPTURE(cycles, bare, RankSource::spawn, true)->Iterations(1)->UseRealTime();
BENCHMARK_CAPTURE(cycles, pool, RankSource::pool, false)->Iterations(1)->UseRealTime();

class Silence : public benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool spawned = comm::was_spawned();
  const bool bare = spawned && argc > 1 && std::string(argv[1]) == "bare";
  if (bare) {
    MPI_Comm bridge = MPI_COMM_NULL;
    MPI_Comm merged = MPI_COMM_NULL;
    MPI_Comm_get_parent(&bridge);
    MPI_Intercomm_merge(bridge, 1, &merged);
    end_bare_cycle(merged, bridge);
  } else if (spawned) {
    with_job(RankSource::spawn, {});
  } else {
    Silence silence;
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks(comm::rank_in(MPI_COMM_WORLD) == 0 ? nullptr : &silence);
  }
  MPI_Finalize();
  if (bare) comm::pause(0.05);  // as the library does, or a later spawn may hang
}
