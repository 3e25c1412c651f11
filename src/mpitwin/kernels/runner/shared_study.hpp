#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mpitwin/comm/team.hpp"
#include "mpitwin/kernels/kernel.hpp"
#include "mpitwin/kernels/roll_call.hpp"
#include "mpitwin/scenario/scenario.hpp"

namespace mpitwin::runner {

/// A scenario checked against the launch and planned; the same on every rank.
struct Study {
  struct Kernel {
    std::string name;
    kernels::Prepared prepared;
    bool folded = false;
  };

  scenario::Scenario scenario;
  kernels::Job job;
  std::vector<Kernel> kernels;
  std::vector<results::Note> notes;
  /// Of this rank's machine, if it is real.
  int cores = 0;
};

/// Collective over `world`; `scenario` counts on the leader alone, which also reads its platform.
/// Binds real ranks. Throws RunError if they do not answer `call` or have loaded different
/// libraries, and InputError if any kernel cannot run.
std::shared_ptr<const Study> share_study(const comm::Team& world,
                                         const scenario::Scenario& scenario,
                                         const kernels::RollCall& call);

}  // namespace mpitwin::runner
