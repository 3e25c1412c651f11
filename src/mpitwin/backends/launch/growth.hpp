#pragma once

#include "mpitwin/backends/launch/job.hpp"

namespace mpitwin::launch {

/// As `plan_job`, but with room for the kernels that grow, which are told how they will. Where they
/// spawn, the job has hosts for ranks that are not launched.
Job plan_with_room_to_grow(scenario::Scenario& scenario, const Options& options);

/// Tells the kernels that spawn on which of the job's hosts to do so.
void name_spawn_hosts(scenario::Scenario& scenario, const Job& job);

}  // namespace mpitwin::launch
