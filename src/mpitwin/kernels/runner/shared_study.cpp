#include "mpitwin/kernels/runner/shared_study.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/kernels/catalogue.hpp"
#include "mpitwin/kernels/runner/binding.hpp"
#include "mpitwin/kernels/runner/resources.hpp"
#include "mpitwin/topology/read.hpp"

namespace mpitwin::runner {
namespace {

using Note = results::Note;

/// What the leader sends to all: the scenario, its platform, and then the fields of each rank.
enum Field : std::size_t { scenario_field, platform_field, first_rank_field };
enum RankField : std::size_t { host_field, machine_field, seat_field };

/// Simulated ranks have no seat.
std::size_t fields_a_rank() { return comm::capabilities().simulated ? 2 : 3; }

std::vector<std::string> of_each_rank(const std::vector<std::string>& fields, RankField field) {
  std::vector<std::string> values;
  for (std::size_t i = first_rank_field + std::size_t{field}; i < fields.size();
       i += fields_a_rank())
    values.push_back(fields[i]);
  return values;
}

/// Slurm and its topology go by a node's NodeName, which need not be its host name.
std::string own_node_name() {
  const std::string node = environment_value("SLURMD_NODENAME");
  return !comm::capabilities().simulated && was_started_by_srun() && !node.empty()
             ? node
             : comm::host_name();
}

void require_none(const std::string& fault) {
  if (!fault.empty()) throw RunError(fault);
}

void require_one_library(const comm::Team& world) {
  const std::string mine = comm::library_version();
  const std::string leaders = world.broadcast(mine);
  const std::vector<std::string> strays =
      world.gather_text(mine == leaders ? "" : fmt::format("{} loaded {}", own_node_name(), mine));
  for (const std::string& stray : strays) {
    if (stray.empty()) continue;
    throw RunError(
        fmt::format("rank 0 loaded {}, but a rank on {}; give all hosts the same modules and "
                    "LD_LIBRARY_PATH",
                    leaders, stray));
  }
}

kernels::Job job_of(const std::vector<std::string>& fields, const scenario::Scenario& scenario,
                    const kernels::RollCall& call) {
  kernels::Job job{.seed = scenario.seed,
                   .is_simulated = comm::capabilities().simulated,
                   .library = comm::library_version()};
  if (!scenario.platform.empty()) {
    job.platform = topology::parse(fields[platform_field], scenario.platform);
  }
  const std::vector<std::string> hosts = of_each_rank(fields, host_field);
  require_none(call.check_hosts(hosts, job.platform ? &*job.platform : nullptr));
  job.place(job.platform ? call.as_known_to(*job.platform, hosts) : hosts);
  if (job.is_simulated) return job;
  for (const std::string& word : of_each_rank(fields, seat_field))
    job.seats.push_back(kernels::Seat::unpack(word));
  return job;
}

std::string platform_text(const scenario::Scenario& scenario) {
  if (scenario.platform.empty()) return {};
  if (!comm::capabilities().simulated && !std::filesystem::exists(scenario.platform)) {
    throw InputError({scenario.platform},
                     fmt::format("rank 0 reads this file, and it is not there on {}; keep it on a "
                                 "file system that this host shares",
                                 own_node_name()));
  }
  return read_file(scenario.platform);
}

/// What only `mpitwin run` can honour.
void note_launch_keys(Study& study) {
  scenario::Scenario& scenario = study.scenario;
  const auto warn = [&study](std::string text) {
    study.notes.push_back({Note::Kind::warning, "", std::move(text)});
  };
  if (scenario.ranks != 0 && scenario.ranks != study.job.ranks()) {
    warn(fmt::format("the scenario asks for {} ranks, and the launcher started {}", scenario.ranks,
                     study.job.ranks()));
  }
  if (scenario.launches > 1) warn("this is one launch; 'launches' needs mpitwin run");
  if (!scenario.faults.empty()) warn("no fault was injected; [[fault]] needs mpitwin run");
  scenario.ranks = study.job.ranks();
  scenario.launches = 1;
  scenario.faults.clear();
}

Study plan_study(const std::string& text, const kernels::RollCall& call) {
  const std::vector<std::string> fields = nul_terminated_fields(text);
  Study study{.scenario = scenario::unpack(fields[scenario_field])};
  study.job = job_of(fields, study.scenario, call);
  note_launch_keys(study);

  Resources resources(study.job.is_simulated);
  for (std::size_t i = first_rank_field; i < fields.size(); i += fields_a_rank()) {
    resources.add_rank(fields[i + host_field], fields[i + machine_field]);
  }
  for (const scenario::KernelRequest& request : study.scenario.kernels) {
    Study::Kernel& kernel = study.kernels.emplace_back(
        Study::Kernel{request.name, kernels::prepare(request, study.job)});
    resources.require_room(kernel.prepared, request.settings.where);
    kernel.folded = resources.should_fold(kernel.prepared);
    if (!kernel.folded) continue;
    study.notes.push_back(
        {Note::Kind::remark, request.name,
         "ranks share their buffers to save memory, so payloads are not verified"});
  }
  if (const std::string crowding = resources.crowding(study.job.seats); !crowding.empty()) {
    study.notes.push_back({Note::Kind::warning, "", crowding});
  } else if (study.scenario.bind) {
    comm::keep_core();
  }
  return study;
}

}  // namespace

std::shared_ptr<const Study> share_study(const comm::Team& world,
                                         const scenario::Scenario& scenario,
                                         const kernels::RollCall& call) {
  const bool is_real = !comm::capabilities().simulated;
  if (is_real) {
    require_none(call.check_size(world.size(), comm::library_version()));
    require_one_library(world);
  }
  const Binding binding = take_seat(world, scenario.bind);

  std::string mine;
  if (world.leads()) mine = scenario::pack(scenario) + '\0' + platform_text(scenario) + '\0';
  const bool speaks_for_machine = world.leads() || !comm::capabilities().one_address_space;
  mine += own_node_name() + '\0' + (speaks_for_machine ? describe_machine() : "") + '\0';
  if (is_real) mine += binding.seat.pack() + '\0';
  const std::vector<char> all = world.gather(std::vector(mine.begin(), mine.end()));
  return world.share<Study>({all.begin(), all.end()}, [&](const std::string& text) {
    Study study = plan_study(text, call);
    study.cores = binding.cores;
    return study;
  });
}

}  // namespace mpitwin::runner
