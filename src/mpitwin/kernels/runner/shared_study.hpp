#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mpitwin/comm/team.hpp"
#include "mpitwin/kernels/kernel.hpp"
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
};

/// Collective over `world`; `scenario` counts on the leader alone, which also reads its platform.
/// Throws InputError if any kernel cannot run.
std::shared_ptr<const Study> share_study(const comm::Team& world,
                                         const scenario::Scenario& scenario);

}  // namespace mpitwin::runner
