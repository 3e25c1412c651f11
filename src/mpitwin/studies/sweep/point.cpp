#include "mpitwin/studies/sweep/point.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <map>

#include "mpitwin/backends/emu/protocol.hpp"
#include "mpitwin/backends/launch/platform_edits.hpp"
#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/backends/mpi/launcher.hpp"
#include "mpitwin/backends/mpi/slurm.hpp"
#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/safekeeping.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/scenario/document.hpp"

namespace mpitwin::sweep {
namespace {

/// The fewest whose range holds the median with more than 90% confidence.
constexpr int default_launches = 5;

/// Changes when `program` is built or installed anew.
std::string stamp_of(const std::string& program) {
  return fmt::format("{} {}\n", std::filesystem::file_size(program),
                     std::filesystem::last_write_time(program).time_since_epoch().count());
}

/// Every field is named, so that a new one does not compile until it has been thought of.
std::string options_text(const launch::Options& options) {
  const auto& [backend, hostfile, launcher, launcher_arguments, rank_program, on_progress,
               emulation, platform_edits, deadline] = options;
  return fmt::format("{} {} {} {} {} {}\n{}", launch::name_of(backend), launcher,
                     launcher_arguments, emulation, platform_edits, rank_program,
                     hostfile.empty() ? "" : read_file(hostfile));
}

std::string machines_text(const launch::Options& options) {
  const std::string this_machine = read_file("/proc/sys/kernel/hostname");
  if (options.backend == launch::Backend::emu)  // its cores decide how far the links are slowed
    return this_machine + std::to_string(emulation::usable_cores());
  if (launch::slurm::in_allocation()) {
    return environment_value("SLURM_JOB_NODELIST") + ' ' +
           environment_value("SLURM_JOB_CPUS_PER_NODE");
  }
  return options.hostfile.empty() ? this_machine : "";
}

/// What the user's program or trace is, or else our own rank program.
std::string subject_text(const Request& request) {
  if (!request.program) return stamp_of(launch::rank_program(request.launch));
  const exec::Program& program = *request.program;
  return fmt::format("{} {} {}\n{}", program.words, program.computes, program.simulator_settings,
                     program.trace ? trace::stamp_of(program.trace->path())
                                   : stamp_of(exec::locate(program.words.front())));
}

std::string settings_text(const exec::Program& program) {
  const exec::Neighbour& neighbour = program.neighbour;
  return fmt::format("{} {} {}\n{}", program.compute_speed, neighbour.name, neighbour.hosts,
                     neighbour.is_trace() ? trace::stamp_of(neighbour.name) : "");
}

}  // namespace

class Point::Inputs {
 public:
  explicit Inputs(const Request& asked)
      : request(asked),
        scenario_text(asked.program ? "" : read_file(asked.scenario, limits::scenario_bytes)) {
    if (asked.program || !scenario::parse_document(scenario_text, request.scenario)
                              .top.values.contains("launches")) {
      request.overrides.insert(request.overrides.begin(),
                               fmt::format("launches={}", default_launches));
    }
  }

  const std::string& platform_digest(const std::string& path) {
    if (!platform_digests_.contains(path))
      platform_digests_.emplace(path, digest_of(read_file(path)));
    return platform_digests_.at(path);
  }

  Request request;
  std::string scenario_text;

 private:
  std::map<std::string, std::string> platform_digests_{{"", ""}};
};

Point::Point(Inputs& inputs, std::vector<std::string> values)
    : values_(std::move(values)), launch_(inputs.request.launch), program_(inputs.request.program) {
  const Request& request = inputs.request;
  std::vector<std::string> varied;
  for (std::size_t i = 0; i < values_.size(); ++i)
    varied.push_back(request.axes[i].key + '=' + values_[i]);
  label_ = join(varied, " ");
  varied.insert(varied.begin(), request.overrides.begin(), request.overrides.end());

  launch_.platform_edits = launch::take_platform_edits(varied);
  std::string identity = request.conditions + join(launch_.platform_edits, "\n") + '\n';
  try {
    scenario_ = program_ ? exec::read_settings(varied, *program_)
                         : scenario::parse(inputs.scenario_text, request.scenario, varied);
    if (program_) identity += settings_text(*program_);
    identity += scenario::to_toml(scenario_) + inputs.platform_digest(platform());
  } catch (const InputError& error) {
    refusal_ = error.what();
    identity += label_;
  }
  stem_ = std::filesystem::absolute(request.directory) / "points" / digest_of(identity);
}

bool Point::is_done() const { return std::filesystem::exists(stem_ + ".json"); }

results::Result Point::measure() const {
  if (!refusal_.empty()) throw InputError(refusal_);
  if (!program_) return launch::run(scenario_, launch_);
  // A point prints nothing, so its last words go with its failure.
  exec::Program program = *program_;
  std::string last_words;
  program.on_error = [&last_words](std::string_view line) {
    if (!trim(line).empty()) last_words = line;
  };
  results::Result result = exec::run(program, scenario_, launch_);
  if (!result.is_complete() && !last_words.empty()) result.failure += ": " + last_words;
  return result;
}

void Point::run() const {
  results::Result result;
  try {
    result = measure();
  } catch (const InputError& error) {
    return write_file(stem_ + ".refused", error.what());
  } catch (const RunError& error) {
    result.failure = error.what();
  }
  if (result.is_complete())
    return write_or_rescue(stem_ + ".json", results::to_json(result) + '\n');
  if (!process::interrupted()) write_file(stem_ + ".failed", result.failure);
}

void Point::forget_if_damaged() const {
  try {
    if (!is_done() || results::load(stem_ + ".json").is_complete()) return;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is cut off or corrupt
  }
  std::filesystem::remove(stem_ + ".json");
}

void Point::forget_failure() const {
  for (const char* ending : {".failed", ".refused"}) std::filesystem::remove(stem_ + ending);
}

Outcome Point::outcome() const {
  if (is_done()) return {results::load(stem_ + ".json")};
  if (std::filesystem::exists(stem_ + ".refused")) return {{}, read_file(stem_ + ".refused"), true};
  return {{},
          std::filesystem::exists(stem_ + ".failed") ? read_file(stem_ + ".failed")
                                                     : "it did not run to its end"};
}

std::vector<Point> plan_points(const Request& request, std::optional<int> only) {
  Point::Inputs inputs(request);
  const std::vector<std::vector<std::string>> all = combinations(request.axes);
  if (only) {
    if (at(*only) >= all.size())
      throw InputError(fmt::format("the points go from 0 to {}", all.size() - 1));
    return {Point(inputs, all[at(*only)])};
  }
  std::vector<Point> points;
  points.reserve(all.size());
  for (const std::vector<std::string>& values : all) points.emplace_back(inputs, values);
  return points;
}

std::string digest_of(std::string_view text) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(text));
}

std::string conditions_of(const Request& request,
                          const std::optional<std::vector<std::string>>& sbatch_arguments) {
  const launch::Options& options = request.launch;
  std::string text = options_text(options) + stamp_of(own_program()) + subject_text(request);
  if (options.backend == launch::Backend::sim)
    return digest_of(text + stamp_of(launch::simulator_program()));

  text += fmt::format("{}\n", mpi_tuning_variables());
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD", "SLURM_MPI_TYPE"})
    text += environment_value(name) + '\n';
  if (sbatch_arguments) return digest_of(fmt::format("{}sbatch {}", text, *sbatch_arguments));
  return digest_of(text + stamp_of(launch::find_mpi_launcher(options).program) +
                   machines_text(options));
}

}  // namespace mpitwin::sweep
