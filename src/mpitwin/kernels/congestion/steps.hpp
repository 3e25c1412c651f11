#pragma once

#include <mpi.h>

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/kernels/congestion/study.hpp"
#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/plan/splits.hpp"

/// What the victims of a congestion test do.
namespace mpitwin::kernels::congestion {

/// One rank's steps in a test. Making and destroying this object are collective over the slice.
class Steps {
 public:
  Steps(const Test& test, const harness::Payload& memory, MPI_Comm slice);

  /// Nothing on a rank that is alone in its slice.
  std::optional<double> sample(const plan::RingPlace& place);
  void step(const plan::RingPlace& place);
  /// What this rank sends in one step.
  Bytes bytes_in_step() const;

 private:
  void exchange(const plan::RingPlace& place);
  void access_neighbours(const plan::RingPlace& place);

  const Test& test_;
  /// A burst to send, then one received from each neighbour.
  std::byte* memory_;
  MPI_Comm slice_;
  int ranks_;
  Bytes burst_;
  /// Of one message as it is sent.
  int length_;
  int messages_;
  std::optional<comm::Window> window_;
  std::vector<MPI_Request> requests_;
};

/// Collective over `slice`: whether one step delivers the right bytes to this rank.
bool delivers_intact(const harness::Context& context, const Test& test, MPI_Comm slice);

}  // namespace mpitwin::kernels::congestion
