#pragma once

#include <string>
#include <utility>
#include <vector>

#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/comm/team.hpp"
#include "mpitwin/kernels/job.hpp"
#include "mpitwin/twin/collective_rules.hpp"

namespace mpitwin::kernels::collective {

/// Before MPI_Init, in a job that will force algorithms.
void allow_forcing();

/// While it lives, `collective` on `comm()` runs the algorithm called `name`. All ranks make it
/// together. Throws InputError if the library cannot be made to.
class ForcedAlgorithm {
 public:
  ForcedAlgorithm(const comm::Team& world, const Job& job, twin::Collective collective,
                  const std::string& name);
  ForcedAlgorithm(const ForcedAlgorithm&) = delete;
  ForcedAlgorithm& operator=(const ForcedAlgorithm&) = delete;
  ~ForcedAlgorithm();

  MPI_Comm comm() const { return own_ ? own_.get() : world_; }

 private:
  MPI_Comm world_;
  comm::OwnedComm own_;
  /// The library's control variables, with the values to put back.
  std::vector<std::pair<std::string, int>> earlier_;
};

}  // namespace mpitwin::kernels::collective
