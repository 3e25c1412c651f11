#pragma once

#include <mpi.h>

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/comm/window.hpp"
#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/plan/splits.hpp"

/// What the victims of a congestion test do.
namespace mpitwin::kernels::congestion {

enum class Operation { exchange, exchange_and_barrier, get, put, allreduce, alltoall };

struct Test {
  std::string name;
  Operation operation = Operation::exchange;
  bool measures_bandwidth = false;
  Bytes bytes = 0;
  /// The messages to each neighbour in one step, and whether they go as one.
  int window = 1;
  bool fuse_window = false;
  /// How many random rings are visited in turn; 0 for the ring in rank order.
  int rings = 0;
  /// A repetition is one visit to a ring, which takes so many samples.
  int samples_in_visit = 1;
  harness::Repetitions repetitions;
  /// Between visits lies a random pause of up to so long.
  double longest_pause = 0;

  Bytes memory(int slice_ranks) const;
};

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
