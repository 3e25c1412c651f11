#include "mpitwin/studies/exec/exec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <map>

#include "mpitwin/backends/launch/job.hpp"
#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/backends/mpi/launcher.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/base/version.hpp"
#include "mpitwin/plan/playback/stage.hpp"
#include "mpitwin/results/breakdown.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/results/summary.hpp"
#include "mpitwin/studies/exec/binary.hpp"
#include "mpitwin/studies/exec/run_error.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/simgrid/values.hpp"
#include "mpitwin/topology/write.hpp"
#include "mpitwin/trace/signals.hpp"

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

int most_ranks_on_a_host(const std::vector<std::string>& hosts) {
  std::map<std::string, int> ranks_on;
  int most = 0;
  for (const std::string& host : hosts) most = std::max(most, ++ranks_on[host]);
  return most;
}

/// Whether every rank has a core of its own, and all of them one speed at all times.
bool computes_at_one_pace(const launch::Job& job) {
  const std::vector<topology::Host>& hosts = job.platform->hosts();
  const std::string text = read_file(job.platform_file);
  return !plan::playback::mentions_profiles(text) && text.find("speed_file") == text.npos &&
         std::ranges::all_of(hosts, [&hosts, most = most_ranks_on_a_host(job.hosts)](auto& host) {
           return host.speed == hosts.front().speed && host.cores >= most;
         });
}

void prepare_simulation(const Program& program, launch::Job& job) {
  give_ranks_cores(job, job.hosts);
  job.elapsed_marker = elapsed_marker;
  job.simulator_settings = {fmt::format("smpi/simulate-computation:{}",
                                        program.computes && !program.trace ? "yes" : "no"),
                            fmt::format("{}:yes", trace::signals::breakdown_option)};
  const double speed =
      job.platform->host(job.platform->host_named(job.hosts.front())).speed / program.compute_speed;
  if (program.trace) {
    const bool pauses = computes_at_one_pace(job);
    job.program = {player_program(), program.trace->script(),
                   fmt::format("{}", program.computes && !pauses ? speed : 0),
                   fmt::format("{}", program.computes && pauses ? 1 / program.compute_speed : 0)};
    job.simulator_settings.emplace_back("smpi/privatization:no");
  } else {
    require_built_for_simulation(job.program.front());
  }
  if (const auto stated = job.platform->config.find("smpi/host-speed");
      stated != job.platform->config.end() && program.compute_speed != 1) {
    const auto flops = topology::parse_measure(stated->second, topology::Quantity::speed);
    job.simulator_settings.push_back(
        fmt::format("smpi/host-speed:{}f", flops.value().value / program.compute_speed));
  }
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

/// A shell on each host adds the stopwatch and the recorder to whatever is preloaded there. They
/// are found through the library path, since a preloaded name cannot hold a space.
void prepare_native_run(const Program& program, const launch::Options& options, launch::Job& job) {
  if (program.trace) throw InputError("a trace is replayed in the simulator, not on emu or mpi");
  if (program.neighbour.is_set() || program.compute_speed != 1)
    throw InputError("a neighbour and compute_speed are simulated, so they need --backend sim");
  require_built_natively(job.program.front(), options);
  // Threads would all share their rank's one core.
  if (parse_integer(environment_value("OMP_NUM_THREADS")).value_or(1) > 1) job.binds = false;
  std::vector<std::string> preloads{"mpitwin-stopwatch.so"};
  if (program.recording != nullptr) preloads.insert(preloads.begin(), "mpitwin-recorder.so");
  std::filesystem::path directory;
  for (const std::string& name : preloads) {
    const auto path = process::find_sibling(name);
    if (!path) throw InputError(fmt::format("{} is missing beside this program", name));
    directory = std::filesystem::path(*path).parent_path();
  }
  job.program.insert(job.program.begin(),
                     {"/bin/sh", "-c",
                      R"(export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$0" )"
                      R"(LD_PRELOAD=")" +
                          join(preloads, " ") + R"( $LD_PRELOAD"; exec "$@")",
                      directory});
  if (program.recording != nullptr)
    job.program.insert(job.program.begin(), {"env", program.recording->variable()});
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

/// What the stopwatch or the simulator says of a launch.
struct Reports {
  std::optional<double> elapsed;
  std::optional<results::Grounds> grounds;
  std::vector<std::string> algorithms;
  std::vector<results::Table> breakdown;
  /// The ranks of a replay that cannot go on.
  std::vector<std::string> stuck;

  void hear(std::string_view report) {
    elapsed = std::max(elapsed, parse_number(report));
    if (!grounds) grounds = grounds_in(report);
    if (constexpr std::string_view word = "algorithm "; report.starts_with(word))
      algorithms.emplace_back(report.substr(word.size()));
    if (constexpr std::string_view word = "breakdown "; report.starts_with(word))
      breakdown = results::from_json(report.substr(word.size()), "the simulator's report").tables;
  }
};

[[noreturn]] void refuse_deadlock(const trace::Trace& trace, std::vector<std::string> stuck) {
  constexpr std::size_t most_named = 4;
  if (const std::size_t ranks = stuck.size(); ranks > most_named) {
    stuck.resize(most_named);
    stuck.push_back(fmt::format("{} more", ranks - most_named));
  }
  throw InputError(
      {trace.path()},
      fmt::format("its ranks wait for each other: {}. The trace is inconsistent, or the "
                  "program needs more buffering than this platform's MPI has "
                  "(--cfg smpi/send-is-detached-thresh:BYTES)",
                  join(stuck, "; ")));
}

results::Result launch_once(const Program& program, const launch::Job& job,
                            const launch::Options& options, double timeout, bool is_first) {
  Reports reports;
  process::Watch watch{.silence_limit = timeout};
  if (is_first) watch.on_output = program.on_output;
  Attendance attendance(job, options);
  watch.wants_stop = [&attendance] { return attendance.has_fault(); };
  watch.on_error = [&](std::string_view line) {
    if (const std::size_t start = line.find(Attendance::marker); start != line.npos) {
      if (start > 0) program.on_error(line.substr(0, start));
      return attendance.hear(line.substr(start + Attendance::marker.size()));
    }
    if (line.starts_with(trace::signals::stuck_marker))
      return void(reports.stuck.emplace_back(line.substr(trace::signals::stuck_marker.size())));
    const std::size_t marker = line.find(elapsed_marker);
    if (marker != 0) program.on_error(line.substr(0, marker));
    if (marker != line.npos) reports.hear(line.substr(marker + elapsed_marker.size()));
  };
  const auto began = std::chrono::steady_clock::now();
  const launch::Outcome outcome = launch::run_job(job, options, watch);
  const std::chrono::duration<double> wall_time = std::chrono::steady_clock::now() - began;
  if (program.trace && !reports.stuck.empty()) refuse_deadlock(*program.trace, reports.stuck);

  results::Result result{.failure = failure_of(outcome.exit, timeout),
                         .provenance = {.backend = launch::name_of(options.backend),
                                        .mpitwin_version = std::string(version()),
                                        .hosts = job.hosts}};
  if (!attendance.conclude().empty()) result.failure = attendance.conclude();
  outcome.annotate(result);
  if (!result.is_complete()) return result;
  if (!reports.elapsed) {
    result.add_note({results::Note::Kind::warning, results::program_kernel,
                     "no call of MPI_Finalize was seen, so the run time includes the launch"});
  }
  stats::Histogram sample;
  sample.add(reports.elapsed.value_or(wall_time.count()));
  result.series.push_back({.key = {.kernel = results::program_kernel,
                                   .ranks = job.ranks,
                                   .metric = results::run_time_metric},
                           .launches = {sample},
                           .algorithm = join(reports.algorithms, "; "),
                           .grounds = reports.grounds});
  result.tables.insert(result.tables.end(), reports.breakdown.begin(), reports.breakdown.end());
  return result;
}

/// Alone, and then with the same seed beside the neighbour if there is one.
results::Result launch_in_company(const Program& program, const launch::Job& job,
                                  const launch::Options& options, double timeout) {
  if (!program.neighbour.is_set())
    return launch_once(program, job, options, timeout, job.launch == 0);
  const Company company(program.neighbour, job);
  results::Result alone = launch_once(program, job, options, timeout, job.launch == 0);
  if (!alone.is_complete()) return alone;
  results::Result beside = launch_once(program, company.job(), options, timeout, false);
  if (beside.is_complete()) company.compare(beside, alone.series.front());
  return beside;
}

/// That of the launch nearest to the median stays.
void keep_one_breakdown(results::Result& result) {
  const std::vector<double> times = result.series.front().launch_medians();
  const auto typical = std::ranges::min_element(
      times, {}, [median = stats::median(times)](double time) { return std::abs(time - median); });
  std::erase_if(result.tables, [launch = typical - times.begin()](const results::Table& table) {
    return table.kernel == results::program_kernel && table.launch != launch;
  });
}

/// A replay whose first two launches agree exactly has no noise to show.
bool repeats_itself(const Program& program, const launch::Job& job, const results::Result& so_far) {
  const std::vector<double> times = so_far.series.front().launch_medians();
  return program.trace && !job.draw_hosts && times.size() > 1 && times[0] == times[1];
}

}  // namespace

std::string locate(const std::string& name) {
  if (std::filesystem::is_regular_file(name)) return std::filesystem::absolute(name);
  if (const auto path = process::find_on_path(name)) return *path;
  throw InputError({name}, "no such program");
}

std::string player_program() {
  launch::simulator_program();  // says what to install
  if (const auto path = process::find_sibling("mpitwin-player")) return *path;
  throw InputError("mpitwin-player is missing beside this program");
}

void give_ranks_cores(launch::Job& job, const std::vector<std::string>& hosts) {
  const int most = most_ranks_on_a_host(hosts);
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

results::Result run(Program program, scenario::Scenario scenario, const launch::Options& options) {
  if (program.trace && scenario.ranks != 0 && scenario.ranks != program.trace->ranks()) {
    throw InputError({program.trace->path()},
                     fmt::format("the trace has {} ranks, and cannot tell what {} would do",
                                 program.trace->ranks(), scenario.ranks));
  }
  if (program.trace) scenario.ranks = program.trace->ranks();
  launch::Job job = launch::plan_job(scenario, options);
  job.program = program.words;
  if (!program.trace) job.program.front() = locate(program.words.front());
  if (options.backend == Backend::sim) {
    prepare_simulation(program, job);
  } else {
    prepare_native_run(program, options, job);
  }

  if (program.neighbour.is_trace())
    program.neighbour.trace = std::make_shared<const trace::Trace>(program.neighbour.name);

  results::Result next = launch_in_company(program, job, options, scenario.timeout);
  results::Result result = next;
  for (int launch = 1; launch < scenario.launches && result.is_complete(); ++launch) {
    options.on_progress(fmt::format("launch {} of {}", launch + 1, scenario.launches));
    launch::prepare_launch(job, scenario.seed, launch);
    if (!repeats_itself(program, job, result))
      next = launch_in_company(program, job, options, scenario.timeout);
    if (!next.is_complete())
      result.failure = fmt::format("launch {}: {}", launch + 1, next.failure);
    results::add_launch(result, next);
  }
  result.provenance.settings["seed"] = std::to_string(scenario.seed);
  if (program.compute_speed != 1)
    result.provenance.settings["compute_speed"] = fmt::format("{}x", program.compute_speed);
  if (program.trace) {
    result.provenance.settings["trace"] = program.trace->path();
    for (const std::string& warning : program.trace->warnings())
      result.add_note({results::Note::Kind::warning, "", warning});
  }
  if (result.is_complete() && options.backend == Backend::sim) {
    keep_one_breakdown(result);
    set_expected_error(result, job);
  }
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
