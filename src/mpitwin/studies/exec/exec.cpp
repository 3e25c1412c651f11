#include "mpitwin/studies/exec/exec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>

#include "mpitwin/backends/launch/job.hpp"
#include "mpitwin/backends/mpi/launcher.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/base/version.hpp"
#include "mpitwin/results/summary.hpp"
#include "mpitwin/studies/exec/binary.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::exec {
namespace {

using launch::Backend;

/// On standard error, the stopwatch and mpitwin-sim put this before a time in seconds. On a twin,
/// mpitwin-sim also puts it before "basis " and what that time rests on.
constexpr std::string_view elapsed_marker = "@mpitwin-elapsed ";

/// Holds what the stopwatch says of each rank, as "RANK/SIZE/SLURM'S NODE/HOST@", against the plan.
class Attendance {
 public:
  static constexpr std::string_view marker = "@mpitwin-rank ";

  Attendance(const launch::Job& job, const launch::Options& options)
      : platform_(job.platform ? &*job.platform : nullptr), hosts_(at(job.ranks)) {
    if (options.backend == Backend::sim) return;
    call_ = launch::roll_call_for(job, options);
    by_node_name_ =
        launch::find_mpi_launcher(options).dialect == launch::MpiLauncher::Dialect::srun;
  }

  void hear(std::string_view report) {
    const std::vector<std::string_view> fields = split(report, '/');
    if (fields.size() < 4 || !fields.back().ends_with('@') || !fault_.empty()) return;
    const auto rank = parse_integer(fields[0]);
    const auto size = parse_count(fields[1], limits::ranks);
    if (!rank || !size || *rank < 0 || *rank >= *size) return;
    fault_ = call_.check_size(*size, "the program's MPI library");
    if (!fault_.empty() || *size != count_of(hosts_)) return;
    const std::string_view host(fields[3].data(), &fields.back().back());
    hosts_[static_cast<std::size_t>(*rank)] =
        by_node_name_ && !fields[2].empty() ? fields[2] : host;
    if (++heard_ == call_.ranks) conclude();
  }

  bool has_fault() const { return !fault_.empty(); }
  /// What is wrong with the ranks that were heard, or nothing.
  const std::string& conclude() {
    if (fault_.empty()) fault_ = call_.check_hosts(hosts_, platform_);
    return fault_;
  }

 private:
  kernels::RollCall call_;
  const topology::Topology* platform_;
  bool by_node_name_ = false;
  std::vector<std::string> hosts_;
  int heard_ = 0;
  std::string fault_;
};

std::string locate(const std::string& name) {
  if (std::filesystem::is_regular_file(name)) return std::filesystem::absolute(name);
  if (const auto path = process::find_on_path(name)) return *path;
  throw InputError({name}, "no such program");
}

void require_built_for_simulation(const std::string& path) {
  if (library_of(path) == Library::smpi) return;
  throw InputError(
      {path},
      "it was not built for the simulator. Build it with smpicc, smpicxx or smpif90 in "
      "place of mpicc, mpicxx or mpif90, or run it with --backend emu or mpi");
}

void require_built_natively(const std::string& path, const launch::Options& options) {
  using Dialect = launch::MpiLauncher::Dialect;
  const Library library = library_of(path);
  if (library == Library::smpi) {
    throw InputError({path},
                     "it was built for the simulator. Build it with mpicc, mpicxx or mpif90 in "
                     "place of smpicc, smpicxx or smpif90, or run it with --backend sim");
  }
  if (!process::find_on_path(path)) throw InputError({path}, "it is not executable");
  // Under another library's launcher each rank would run alone, and succeed.
  const Dialect dialect = launch::find_mpi_launcher(options).dialect;
  if (library == Library::mpich && dialect == Dialect::open_mpi) {
    throw InputError({path},
                     "it was built with MPICH, and the launcher is Open MPI's: add --launcher "
                     "mpiexec.mpich, or whatever MPICH's is called here");
  }
  if (library == Library::open_mpi && (dialect == Dialect::mpich || dialect == Dialect::intel)) {
    throw InputError(
        {path},
        "it was built with Open MPI, and the launcher is MPICH's or Intel's: add --launcher "
        "mpiexec.openmpi, or whatever Open MPI's is called here");
  }
}

/// Ranks share cores only on a host that is known to have too few.
void give_ranks_cores(launch::Job& job) {
  std::map<std::string, int> ranks_on;
  int most = 0;
  for (const std::string& host : job.hosts) most = std::max(most, ++ranks_on[host]);
  bool changed = false;
  for (topology::HostId id = 0; id < count_of(job.platform->hosts()); ++id) {
    topology::Host& host = job.platform->host(id);
    if (host.cores >= most || topology::has_stated_cores(host)) continue;
    host.cores = topology::ample_cores;
    changed = true;
  }
  if (!changed) return;
  job.rewritten_platform =
      std::make_shared<const process::MemoryFile>(topology::to_simgrid_xml(*job.platform));
}

void prepare_simulation(const Program& program, launch::Job& job) {
  require_built_for_simulation(job.program.front());
  give_ranks_cores(job);
  job.elapsed_marker = elapsed_marker;
  job.simulator_settings = {
      fmt::format("smpi/simulate-computation:{}", program.computes ? "yes" : "no")};
  const double speed = job.platform->host(job.platform->host_named(job.hosts.front())).speed;
  const topology::Props defaults{
      {"smpi/wtime", "1e-8"},          // or a loop that watches the clock never ends
      {"smpi/cpu-threshold", "1e-5"},  // shorter bursts are mostly the cost of reading the clock
      {"smpi/host-speed", fmt::format("{}f", speed)}};
  for (const auto& [name, value] : defaults) {
    if (!job.platform->config.contains(name))
      job.simulator_settings.push_back(fmt::format("{}:{}", name, value));
  }
  job.simulator_settings.insert(job.simulator_settings.end(), program.simulator_settings.begin(),
                                program.simulator_settings.end());
}

/// A shell on each host adds the stopwatch to whatever is preloaded there. It is found through the
/// library path, since a preloaded name cannot hold a space.
void prepare_native_run(const launch::Options& options, launch::Job& job) {
  require_built_natively(job.program.front(), options);
  // Threads would all share their rank's one core.
  if (parse_integer(environment_value("OMP_NUM_THREADS")).value_or(1) > 1) job.binds = false;
  const auto stopwatch = process::find_sibling("mpitwin-stopwatch.so");
  if (!stopwatch) throw InputError("exec needs mpitwin-stopwatch.so beside this program");
  job.program.insert(job.program.begin(),
                     {"/bin/sh", "-c",
                      R"(export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$0" )"
                      R"(LD_PRELOAD="mpitwin-stopwatch.so $LD_PRELOAD"; exec "$@")",
                      std::filesystem::path(*stopwatch).parent_path()});
}

std::string failure_of(const process::Exit& exit, double timeout) {
  if (exit.succeeded()) return {};
  if (!exit.timed_out) return "the program " + exit.describe();
  return fmt::format(
      "the program printed nothing for {} and was stopped: it is deadlocked, or needs a longer "
      "--timeout",
      format_seconds(timeout));
}

/// From "basis 3 uplinks".
std::optional<results::Grounds> grounds_in(std::string_view report) {
  for (int basis = 0; basis <= static_cast<int>(results::Basis::assumed); ++basis) {
    const std::string start = fmt::format("basis {} ", basis);
    if (report.starts_with(start))
      return {{static_cast<results::Basis>(basis), std::string(report.substr(start.size()))}};
  }
  return std::nullopt;
}

results::Result launch_once(const Program& program, const launch::Job& job,
                            const launch::Options& options, double timeout, bool is_first) {
  std::optional<double> elapsed;
  std::optional<results::Grounds> grounds;
  std::vector<std::string> algorithms;
  process::Watch watch{.silence_limit = timeout};
  if (is_first) watch.on_output = program.on_output;
  Attendance attendance(job, options);
  watch.wants_stop = [&attendance] { return attendance.has_fault(); };
  watch.on_error = [&](std::string_view line) {
    if (const std::size_t start = line.find(Attendance::marker); start != line.npos) {
      if (start > 0) program.on_error(line.substr(0, start));
      return attendance.hear(line.substr(start + Attendance::marker.size()));
    }
    const std::size_t marker = line.find(elapsed_marker);
    if (marker != 0) program.on_error(line.substr(0, marker));
    if (marker == line.npos) return;
    const std::string_view report = line.substr(marker + elapsed_marker.size());
    elapsed = std::max(elapsed, parse_number(report));
    if (!grounds) grounds = grounds_in(report);
    if (constexpr std::string_view word = "algorithm "; report.starts_with(word))
      algorithms.emplace_back(report.substr(word.size()));
  };
  const auto began = std::chrono::steady_clock::now();
  const launch::Outcome outcome = launch::run_job(job, options, watch);
  const std::chrono::duration<double> wall_time = std::chrono::steady_clock::now() - began;

  results::Result result{.failure = failure_of(outcome.exit, timeout),
                         .provenance = {.backend = launch::name_of(options.backend),
                                        .mpitwin_version = std::string(version()),
                                        .hosts = job.hosts}};
  if (!attendance.conclude().empty()) result.failure = attendance.conclude();
  outcome.annotate(result);
  if (!result.is_complete()) return result;
  if (!elapsed) {
    result.add_note({results::Note::Kind::warning, "exec",
                     "no call of MPI_Finalize was seen, so the run time includes the launch"});
  }
  stats::Histogram sample;
  sample.add(elapsed.value_or(wall_time.count()));
  result.series.push_back({.key = {.kernel = "exec", .ranks = job.ranks, .metric = "run_time"},
                           .launches = {sample},
                           .algorithm = join(algorithms, "; "),
                           .grounds = grounds});
  return result;
}

}  // namespace

results::Result run(const Program& program, const scenario::Scenario& scenario,
                    const launch::Options& options) {
  launch::Job job = launch::plan_job(scenario, options);
  job.program = program.words;
  job.program.front() = locate(program.words.front());
  if (options.backend == Backend::sim) {
    prepare_simulation(program, job);
  } else {
    prepare_native_run(options, job);
  }

  results::Result result = launch_once(program, job, options, scenario.timeout, true);
  for (int launch = 1; launch < scenario.launches && result.is_complete(); ++launch) {
    options.on_progress(fmt::format("launch {} of {}", launch + 1, scenario.launches));
    launch::prepare_launch(job, scenario.seed, launch);
    results::Result next = launch_once(program, job, options, scenario.timeout, false);
    if (!next.is_complete())
      result.failure = fmt::format("launch {}: {}", launch + 1, next.failure);
    results::add_launch(result, std::move(next));
  }
  result.provenance.settings["seed"] = std::to_string(scenario.seed);
  return result;
}

std::string conclusion(const results::Result& result) {
  const std::vector<double> times = result.series.front().launch_medians();
  const std::string& backend = result.provenance.backend;
  const std::optional<results::Grounds>& grounds = result.series.front().grounds;
  const std::string basis = grounds ? "; basis: " + results::basis_text(*grounds) : "";
  if (times.size() == 1) {
    return fmt::format("run time {:.6g} s in one launch on {}; --launches 6 gives an interval{}",
                       times.front(), backend, basis);
  }
  const stats::Interval interval = stats::median_interval(times);
  return fmt::format(
      "run time {:.6g} s ({:.0f}% interval {:.6g} to {:.6g} s), the median of {} launches on {}{}",
      stats::median(times), 100 * interval.confidence, interval.low, interval.high, times.size(),
      backend, basis);
}

}  // namespace mpitwin::exec
