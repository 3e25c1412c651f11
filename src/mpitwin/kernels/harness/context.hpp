#pragma once

#include <mpi.h>

#include <span>
#include <string>

#include "mpitwin/comm/clock.hpp"
#include "mpitwin/comm/team.hpp"
#include "mpitwin/kernels/harness/payload.hpp"
#include "mpitwin/kernels/job.hpp"
#include "mpitwin/results/result.hpp"

namespace mpitwin::harness {

/// Where rank 0's findings go. On the other ranks it drops them.
class Recorder {
 public:
  virtual ~Recorder() = default;
  /// Names what runs now, for the progress line and the watchdog.
  virtual void phase(const std::string& what) = 0;
  /// Tells the watchdog that the phase is advancing.
  virtual void heartbeat() = 0;
  virtual void add(results::Series series) = 0;
  virtual void add(results::Table table) = 0;
  virtual void add(results::Note note) = 0;
};

/// One rank's view of the launch while a kernel runs.
struct Context {
  const kernels::Job& job;
  /// All ranks of the launch.
  const comm::Team& world;
  comm::Clock& clock;
  Recorder& recorder;
  /// The running kernel's name.
  std::string kernel;
  /// Set when a simulation's buffers would be too large to keep apart.
  bool fold_payloads = false;

  MPI_Comm comm() const { return world.comm(); }
  int rank() const { return world.index(); }
  int ranks() const { return world.size(); }
  Payload payload(Bytes bytes) const { return {bytes, fold_payloads}; }

  /// These fill in the kernel's name, and take effect on rank 0 only.
  void phase(const std::string& what) const;
  void record(results::Key key, stats::Histogram samples, std::string unit = "s") const;
  void record(results::Table table) const;
  void note(results::Note::Kind kind, std::string text) const;
  /// Says what kind of pair two real ranks are, if they share a host.
  void note_pair(int a, int b) const;

  /// Collective over `world`: records the merge of every rank's samples, if there are any.
  void record_merged(results::Key key, const stats::Histogram& mine, std::string unit = "s") const;
};

}  // namespace mpitwin::harness
