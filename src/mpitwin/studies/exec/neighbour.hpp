#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mpitwin/backends/launch/job.hpp"
#include "mpitwin/trace/trace.hpp"

namespace mpitwin::exec {

/// A second job, which keeps the network busy from the start of the first to its end.
struct Neighbour {
  /// A congestor's, or the path of a trace; empty for none.
  std::string name;
  /// Once it has been read.
  std::shared_ptr<const trace::Trace> trace;
  /// By default, all that the first job leaves free.
  std::vector<std::string> hosts;

  bool is_set() const { return !name.empty(); }
  bool is_trace() const;
};

/// One launch of a simulated job beside its neighbour.
class Company {
 public:
  /// Throws InputError if there is no room for the neighbour.
  Company(const Neighbour& neighbour, launch::Job job);

  const launch::Job& job() const { return job_; }
  /// To the launch `beside` the neighbour, adds the time `alone` and the ratio of the two.
  void compare(results::Result& beside, const results::Series& alone) const;

 private:
  const Neighbour& neighbour_;
  launch::Job job_;
  std::vector<std::string> hosts_;
  process::MemoryFile host_file_;
};

/// The line "slowdown 1.52x beside alltoall on 4 hosts, against 0.3 s alone", or nothing.
std::string slowdown_text(const results::Result& result);

}  // namespace mpitwin::exec
