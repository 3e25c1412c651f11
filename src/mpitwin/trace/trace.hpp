#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mpitwin/twin/collective_rules.hpp"

/// Traces of MPI programs: recording, reading and playing them, and accounting for a run's time.
namespace mpitwin::trace {

/// Whether `path` is an OTF2 anchor file, or a directory with one.
bool is_trace(const std::string& path);

/// Changes whenever one of the trace's files does. Throws InputError if it is none.
std::string stamp_of(const std::string& path);

/// Blocking calls for which a library's rules choose an algorithm.
struct CollectiveUse {
  twin::Collective collective = twin::Collective::barrier;
  int ranks = 0;
  /// As in twin::Demand.
  Bytes bytes = 0;
  /// Each counts once for its whole communicator.
  std::int64_t count = 0;

  bool operator==(const CollectiveUse&) const = default;
};

class ScriptWriter;

/// An OTF2 archive, read and checked.
class Trace {
 public:
  /// Throws InputError, with the rank and event, if it is cut short or inconsistent.
  explicit Trace(const std::string& path);

  const std::string& path() const { return path_; }
  int ranks() const { return count_; }
  std::uint64_t calls() const { return calls_; }
  /// What replay leaves out or has to guess.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// By collective, ranks and size.
  std::vector<CollectiveUse> collectives() const;
  /// The file of its steps, for mpitwin-player. It lasts as long as this.
  std::string script() const;

 private:
  std::string path_;
  int count_ = 0;
  std::uint64_t calls_ = 0;
  std::vector<std::string> warnings_;
  std::vector<std::vector<int>> communicators_;
  std::shared_ptr<ScriptWriter> script_;
};

}  // namespace mpitwin::trace
