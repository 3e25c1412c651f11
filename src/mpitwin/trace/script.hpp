#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mpitwin/base/units.hpp"

/// A trace as the simulator plays it: each rank's steps, with all that the trace tells only later,
/// such as whom a receive matched. It is a file without a name, so memory does not grow with it.
namespace mpitwin::trace {

enum class Action : std::uint8_t {
  nothing,
  send,
  receive,
  probe,
  /// For the requests in the slots that its words name.
  wait,
  /// A wait of which the trace does not say what it completed.
  wait_for_any,
  wait_for_all,
  collective,
  /// `object` is made of `peer`.
  split,
  create,
  free,
  /// A window on the communicator `peer`.
  expose,
  fence,
  flush,
  put,
  get,
  accumulate,
  fetch,
  hide
};

struct Step {
  static constexpr int none = -1;
  /// A peer and tag for messages of which the trace does not say which receive took them.
  static constexpr int anyone = -2;
  static constexpr int anonymous_tag = (1 << 30) - 1;
  /// A trait beside those of calls: a reduction does not commute, or a fence completes nothing.
  static constexpr int is_special = 128;

  Action action = Action::nothing;
  /// A CallNumber, a CallFamily and CallTraits.
  std::uint8_t call = 0;
  std::uint8_t family = 0;
  std::uint8_t traits = 0;
  /// A rank of the world; a root or target is one of the communicator.
  int peer = none;
  /// It stands for the communicator too. Of a reduction: the bytes of an element.
  int tag = 0;
  /// Where its request is kept.
  int slot = none;
  /// A communicator, of which 0 is the world, or a window.
  int object = none;
  /// So many words follow: slots, or the blocks of a vector collective.
  std::uint32_t words : 31 = 0;
  bool begins_call : 1 = false;
  Bytes bytes = 0;
  /// Seconds, before it.
  double computation = 0;
  /// Its number among the rank's events, from 1.
  std::uint64_t event = 0;

  bool has(int trait) const { return (traits & trait) != 0; }
};

/// "MPI_Recv, event 17"
std::string describe(const Step& step);

using Words = std::vector<std::uint64_t>;

/// Everything throws RunError if the disk fails.
class ScriptWriter {
 public:
  using Place = std::uint64_t;

  explicit ScriptWriter(int ranks);
  ScriptWriter(const ScriptWriter&) = delete;
  ScriptWriter& operator=(const ScriptWriter&) = delete;
  ~ScriptWriter();

  /// Other processes can open it too, while this lives.
  std::string path() const;

  Place add(Step step, const Words& words = {});
  void replace(Place place, const Step& step);
  /// `names_completions` voids the rank's waits that name no request.
  void end_rank(bool names_completions);
  /// `largest` is the most bytes that a call holds.
  void finish(const std::vector<std::vector<int>>& communicators, Bytes largest);

 private:
  void append(const void* data, std::size_t size);
  void write_at(Place place, const void* data, std::size_t size) const;
  void flush();

  int file_;
  Words heading_;
  Place flushed_;
  std::string buffer_;
};

class ScriptReader {
 public:
  ScriptReader(std::string path, int rank);

  Bytes largest() const { return largest_; }
  bool names_completions() const { return names_completions_; }
  std::vector<int> members_of(int communicator) const;

  /// False at the rank's end.
  bool next(Step& step, Words& words);
  /// Of the step that was read last.
  ScriptWriter::Place place() const { return place_; }

 private:
  void read_at(std::uint64_t place, void* data, std::size_t size) const;
  void take(void* data, std::size_t size);

  /// It is opened for each read, since ranks outnumber the files that a process may have open.
  std::string path_;
  Bytes largest_ = 0;
  std::uint64_t communicators_ = 0;
  bool names_completions_ = false;
  std::uint64_t place_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t end_ = 0;
  std::string buffer_;
  std::size_t taken_ = 0;
};

}  // namespace mpitwin::trace
