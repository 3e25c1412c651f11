#include "mpitwin/kernels/runner/shared_study.hpp"

#include <fmt/core.h>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/kernels/catalogue.hpp"
#include "mpitwin/kernels/runner/resources.hpp"
#include "mpitwin/topology/read.hpp"

namespace mpitwin::runner {
namespace {

using Note = results::Note;

/// What the leader sends to all: the scenario, its platform, and for each rank its host and
/// machine.
enum Field : std::size_t { scenario_field, platform_field, first_rank_field };

kernels::Job job_of(const std::vector<std::string>& fields, const scenario::Scenario& scenario) {
  kernels::Job job{.seed = scenario.seed,
                   .is_simulated = comm::capabilities().simulated,
                   .library = comm::library_version()};
  if (!scenario.platform.empty()) {
    job.platform = topology::parse(fields[platform_field], scenario.platform);
  }
  std::vector<std::string> hosts;
  for (std::size_t i = first_rank_field; i < fields.size(); i += 2) hosts.push_back(fields[i]);
  job.place(hosts);
  return job;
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

Study plan_study(const std::string& text) {
  const std::vector<std::string> fields = nul_terminated_fields(text);
  Study study{.scenario = scenario::unpack(fields[scenario_field])};
  study.job = job_of(fields, study.scenario);
  note_launch_keys(study);

  Resources resources(study.job.is_simulated);
  for (std::size_t i = first_rank_field; i < fields.size(); i += 2) {
    resources.add_rank(fields[i], fields[i + 1]);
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
  if (const std::string crowding = resources.crowding(); !crowding.empty()) {
    study.notes.push_back({Note::Kind::warning, "", crowding});
  }
  return study;
}

}  // namespace

std::shared_ptr<const Study> share_study(const comm::Team& world,
                                         const scenario::Scenario& scenario) {
  std::string mine;
  if (world.leads()) {
    mine += scenario::pack(scenario) + '\0';
    mine += (scenario.platform.empty() ? "" : read_file(scenario.platform)) + '\0';
  }
  const bool speaks_for_machine = world.leads() || !comm::capabilities().one_address_space;
  mine += comm::host_name() + '\0' + (speaks_for_machine ? describe_machine() : "") + '\0';
  const std::vector<char> all = world.gather(std::vector(mine.begin(), mine.end()));
  return world.share<Study>({all.begin(), all.end()}, plan_study);
}

}  // namespace mpitwin::runner
