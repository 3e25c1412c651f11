#include "mpitwin/backends/launch/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <csignal>
#include <iterator>

#include "mpitwin/backends/launch/placement.hpp"
#include "mpitwin/backends/launch/platform_edits.hpp"
#include "mpitwin/backends/mpi/launcher.hpp"
#include "mpitwin/backends/mpi/slurm.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/memory_limits.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/placements.hpp"
#include "mpitwin/results/summary.hpp"
#include "mpitwin/topology/host_list.hpp"
#include "mpitwin/topology/reach.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"
#include "mpitwin/twin/upgrade.hpp"

namespace mpitwin::launch {
namespace {

void place_job(Job& job, const scenario::Scenario& scenario,
               const std::vector<Candidate>& candidates, const std::string& source) {
  job.hosts = place_ranks(scenario, candidates, source);
  job.ranks = count_of(job.hosts);
  if (scenario.placement != "random" || !scenario.hosts.empty()) return;
  job.draw_hosts = [scenario, candidates, source](std::uint64_t seed) {
    scenario::Scenario reseeded = scenario;
    reseeded.seed = seed;
    return place_ranks(reseeded, candidates, source);
  };
}

std::shared_ptr<const process::MemoryFile> as_simgrid_file(const topology::Topology& platform) {
  return std::make_shared<const process::MemoryFile>(topology::to_simgrid_xml(platform));
}

/// An item of `hosts` may be a Slurm host list.
std::vector<std::string> listed_hosts(const scenario::Scenario& scenario,
                                      const topology::Topology* platform) {
  std::vector<std::string> names;
  for (const std::string& item : scenario.hosts) {
    const bool is_list =
        item.find('[') != item.npos && !(platform != nullptr && platform->find_host(item));
    std::ranges::move(is_list ? topology::expand_host_list(item) : std::vector{item},
                      std::back_inserter(names));
    if (count_of(names) > limits::hosts)
      throw InputError(fmt::format("'hosts' names more than {} hosts", limits::hosts));
  }
  return names;
}

/// A job on the scenario's platform, for `sim` and `emu`.
Job plan_on_platform(const scenario::Scenario& scenario, const Options& options) {
  const Backend backend = options.backend;
  if (scenario.platform.empty()) {
    throw InputError(fmt::format(
        "the {} back end needs a platform: give --platform FILE, or 'platform' in the scenario",
        name_of(backend)));
  }
  Job job{.platform = topology::load(scenario.platform), .platform_file = scenario.platform};
  twin::upgrade_twin(*job.platform, scenario.platform);  // and refuses a corrupt one
  if (!options.platform_edits.empty()) {
    edit_platform(*job.platform, options.platform_edits);
    job.edited_platform = as_simgrid_file(*job.platform);
  }
  if (!scenario.faults.empty()) job.healthy_platform = job.platform;
  apply_faults(*job.platform, scenario.faults);

  std::vector<Candidate> candidates;
  for (const std::string& name : listed_hosts(scenario, &*job.platform)) {
    candidates.push_back({job.platform->host(job.platform->host_named(name)).name});
  }
  if (candidates.empty()) candidates = candidates_in(*job.platform, false);
  place_job(job, scenario, candidates,
            scenario.hosts.empty() ? scenario.platform : "the list 'hosts'");
  try {
    topology::require_routes(
        *job.platform, job.draw_hosts ? transformed(candidates, &Candidate::name) : job.hosts);
  } catch (const InputError& error) {
    throw InputError({scenario.platform},
                     fmt::format("{}; list 'hosts' that reach each other", error.what()));
  }
  if (backend != Backend::sim) return job;

  if (!job.platform->source_loads_in_simgrid || !scenario.faults.empty() || job.edited_platform)
    job.rewritten_platform = as_simgrid_file(*job.platform);
  return job;
}

/// The machines that the user has named or been given; none leaves it to the launcher.
std::vector<Candidate> real_hosts(const scenario::Scenario& scenario, const Options& options) {
  std::vector<Candidate> candidates;
  for (const std::string& name : listed_hosts(scenario, nullptr)) candidates.push_back({name});
  if (!candidates.empty()) return candidates;
  if (!options.hostfile.empty()) return candidates_in(topology::load(options.hostfile), true);
  return slurm::in_allocation() ? slurm::allocated_hosts() : candidates;
}

/// Launchers read other signs as syntax of their host files, or pass them on to ssh as an option.
void require_machine_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-' || c == '@';
  };
  if (std::ranges::all_of(name, is_plain) && !name.empty() && name.front() != '-') return;
  throw InputError(
      fmt::format("'{}' cannot be the name of a real machine, which has letters, digits, '.', '_' "
                  "and '-', and does not start with '-'",
                  name));
}

/// A job on real machines. The platform only tells which of them share a rack.
Job plan_on_machines(const scenario::Scenario& scenario, const Options& options) {
  if (!scenario.faults.empty()) {
    throw InputError(scenario.faults.front().where,
                     "faults can be injected on the sim and emu back ends, not on real MPI");
  }
  Job job{.ranks = scenario.ranks > 0 ? scenario.ranks : std::max(2, scenario.ranks_per_host)};
  if (!scenario.platform.empty()) job.platform = topology::load(scenario.platform);
  std::vector<Candidate> candidates = real_hosts(scenario, options);
  if (candidates.empty()) return job;

  for (Candidate& candidate : candidates) {
    const auto known = job.platform ? job.platform->find_host(candidate.name) : std::nullopt;
    if (known) candidate.rack = job.platform->host(*known).parent;
  }
  scenario::Scenario sized = scenario;
  if (candidates.size() == 1 && candidates[0].slots > 1) sized.ranks = job.ranks;
  place_job(job, sized, candidates,
            !scenario.hosts.empty()    ? "the list 'hosts'"
            : options.hostfile.empty() ? "the Slurm allocation"
                                       : options.hostfile);
  std::ranges::for_each(job.hosts, require_machine_name);
  if (job.draw_hosts) {
    for (const Candidate& candidate : candidates) require_machine_name(candidate.name);
  }
  return job;
}

/// The simulator's own refusals are bad input, and no failure of the program that it runs.
Outcome run_on_sim_or_refuse(const Job& job, const process::Watch& watch) {
  constexpr std::string_view prefix = "mpitwin-sim: ";
  std::string last_word;
  process::Watch listening = watch;
  listening.on_error = [&](std::string_view line) {
    if (!line.starts_with(prefix)) return watch.on_error(line);
    if (!last_word.empty()) watch.on_error(last_word);
    last_word = line;
  };
  Outcome outcome = run_on_sim(job, listening);
  if (last_word.empty()) return outcome;
  if (outcome.exit.status == exit_bad_input) throw InputError(last_word.substr(prefix.size()));
  watch.on_error(last_word);
  return outcome;
}

Outcome run_on_backend(const Job& job, const Options& options, const process::Watch& watch) {
  if (options.backend == Backend::sim) return run_on_sim_or_refuse(job, watch);
  if (options.backend == Backend::emu) return run_on_emu(job, options, watch);
  return run_on_mpi(job, options, watch);
}

}  // namespace

Job plan_job(const scenario::Scenario& scenario, const Options& options) {
  if (!options.hostfile.empty() && options.backend != Backend::mpi) {
    throw InputError(
        "--hostfile names real machines; sim and emu take their hosts from --platform");
  }
  if (!options.emulation.empty() && options.backend != Backend::emu)
    throw InputError("--emu sets up the emulated cluster, so it needs --backend emu");
  if (!options.platform_edits.empty() && options.backend == Backend::mpi) {
    throw InputError(options.platform_edits.front() +
                     " changes the platform, which needs --platform and the sim or emu back end");
  }
  Job job = options.backend == Backend::mpi ? plan_on_machines(scenario, options)
                                            : plan_on_platform(scenario, options);
  job.seed = scenario.seed;
  job.binds = options.backend == Backend::mpi && scenario.bind &&
              !find_mpi_launcher(options).has_own_binding();
  return job;
}

std::uint64_t launch_seed(std::uint64_t seed, int launch) {
  return launch == 0 ? seed : Random(seed, at(launch)).next() >> 1;  // TOML's integers are signed
}

void prepare_launch(Job& job, std::uint64_t seed, int launch) {
  job.seed = launch_seed(seed, launch);
  job.launch = launch;
  if (job.draw_hosts) job.hosts = job.draw_hosts(job.seed);
}

Outcome run_job(const Job& job, const Options& options, const process::Watch& watch) {
  const Bytes kills_before = out_of_memory_kills();
  Outcome outcome = run_on_backend(job, options, watch);
  if (outcome.exit.status == 128 + SIGKILL && out_of_memory_kills() > kills_before) {
    throw InputError(
        fmt::format("the job was killed for needing more than {}; use fewer ranks or "
                    "smaller sizes",
                    resident_limit().describe()));
  }
  std::map<std::string, std::string> links;
  if (job.platform) links = describe_edited_links(*job.platform, options.platform_edits);
  outcome.annotate = [of_backend = outcome.annotate, links,
                      edits = join(options.platform_edits, " "),
                      is_drawn = bool(job.draw_hosts)](results::Result& launch) {
    of_backend(launch);
    if (!edits.empty()) launch.provenance.settings["platform_edits"] = edits;
    for (const auto& [edit, values] : links)
      launch.provenance.settings[std::string(results::edited_links_setting) + edit] = values;
    if (is_drawn) results::record_placement(launch);
  };
  return outcome;
}

}  // namespace mpitwin::launch
