#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "mpitwin/trace/definitions.hpp"
#include "mpitwin/trace/script.hpp"

namespace mpitwin::trace {

/// What reading has found in all ranks so far.
struct Findings {
  /// How often each call was made that replay leaves out, wholly or in part.
  std::map<std::string, std::uint64_t> unmodelled;
  std::uint64_t calls = 0;
  std::uint64_t interrupted_calls = 0;
  /// Vector collectives of which only the totals are known.
  std::uint64_t evened_collectives = 0;
  Bytes largest = 0;
};

/// Turns one rank's events into steps. The member for an event takes its OTF2 fields, and throws
/// InputError if it contradicts the definitions or earlier events.
class StepMaker {
 public:
  StepMaker(const Definitions& job, int rank, ScriptWriter& script, Findings& findings)
      : job_(job), rank_(rank), script_(script), findings_(findings) {}

  /// Before each event.
  void arrive(OTF2_TimeStamp time, std::uint64_t position, const OTF2_AttributeList* attributes);
  std::uint64_t position() const { return position_; }
  void finish();

  void enter(OTF2_RegionRef region);
  void leave(OTF2_RegionRef region);

  void send(std::uint32_t peer, OTF2_CommRef on, std::uint32_t tag, Bytes bytes);
  void receive(std::uint32_t peer, OTF2_CommRef on, std::uint32_t tag, Bytes bytes);
  void begin_send(std::uint32_t peer, OTF2_CommRef on, std::uint32_t tag, Bytes bytes,
                  std::uint64_t request);
  void end_send(std::uint64_t request);
  void begin_receive(std::uint64_t request);
  void end_receive(std::uint32_t peer, OTF2_CommRef on, std::uint32_t tag, Bytes bytes,
                   std::uint64_t request);
  void cancel(std::uint64_t request);

  void block(OTF2_ParameterRef parameter, Bytes bytes);
  void collective(OTF2_CollectiveOp operation, OTF2_CommRef on, std::uint32_t root, Bytes sent,
                  Bytes received);
  void begin_collective(std::uint64_t request);
  void end_collective(OTF2_CollectiveOp operation, OTF2_CommRef on, std::uint32_t root, Bytes sent,
                      Bytes received, std::uint64_t request);
  void create_communicator(OTF2_CommRef made);
  void free_communicator(OTF2_CommRef freed);

  void create_window(OTF2_RmaWinRef window);
  void free_window(OTF2_RmaWinRef window);
  void fence(OTF2_CollectiveOp operation, OTF2_RmaSyncLevel level, OTF2_RmaWinRef window,
             std::uint32_t root, Bytes sent, Bytes received);
  void synchronise(OTF2_RmaWinRef window, std::uint32_t target, OTF2_RmaSyncType type);
  void unlock(OTF2_RmaWinRef window, std::uint32_t target, std::uint64_t lock);
  void put(OTF2_RmaWinRef window, std::uint32_t target, Bytes bytes, std::uint64_t id);
  void get(OTF2_RmaWinRef window, std::uint32_t target, Bytes bytes, std::uint64_t id);
  void accumulate(OTF2_RmaWinRef window, std::uint32_t target, OTF2_RmaAtomicType type, Bytes sent,
                  Bytes received, std::uint64_t id);

 private:
  /// A step that is written, and may yet be corrected.
  struct Written {
    ScriptWriter::Place place = 0;
    Step step;
  };
  /// The call that the rank is in.
  struct Call {
    OTF2_RegionRef region = 0;
    CallNumber number = call_Init;
    OTF2_TimeStamp began = 0;
    bool has_events = false;
    bool has_steps = false;
    /// Held back, since the rest of the call decides how it is sent.
    std::optional<Step> send;
    std::optional<OTF2_CommRef> made;
    Words blocks;
    Words completed;
  };
  /// A communicator, and this rank's place in it.
  struct Membership {
    const Definitions::Communicator* communicator = nullptr;
    std::vector<int> alone;
    const std::vector<int>* members = nullptr;
    int rank = 0;
  };

  std::optional<std::uint64_t> attribute(Attribute which) const;
  /// An event outside any call that we know stands for the call `otherwise`.
  Call& call(CallNumber otherwise);
  const CallKind& kind() const { return call_kinds[call_->number]; }
  void end_call();
  Written add(Step step, const Words& words = {});
  void note_size(Bytes bytes, Bytes copies = 1);

  const Membership& membership(OTF2_CommRef on);
  static int place_of(const Membership& in, std::uint32_t peer);
  void address(Step& step, std::uint32_t peer, OTF2_CommRef on, std::uint32_t tag, Bytes bytes);
  int free_slot();
  void begin(std::uint64_t request, Step step, const Words& words = {});
  Written take(std::uint64_t request, Action action);
  void complete(const Written& request);
  void describe_collective(Step& step, OTF2_CollectiveOp operation, OTF2_CommRef on,
                           std::uint32_t root, Bytes sent, Bytes received);
  void make_communicator(OTF2_CommRef parent);
  void use_window(Action action, OTF2_RmaWinRef window, std::uint32_t target = 0, Bytes bytes = 0,
                  std::uint8_t traits = 0);

  const Definitions& job_;
  int rank_;
  ScriptWriter& script_;
  Findings& findings_;

  OTF2_TimeStamp time_ = 0;
  std::uint64_t position_ = 0;
  const OTF2_AttributeList* attributes_ = nullptr;
  std::optional<OTF2_TimeStamp> computing_since_;
  /// Seconds that no step has yet.
  double computation_ = 0;
  std::optional<Call> call_;
  bool has_finalized_ = false;
  bool names_completions_ = false;

  std::unordered_map<OTF2_CommRef, Membership> memberships_;
  std::unordered_set<OTF2_RmaWinRef> windows_;
  std::unordered_map<std::uint64_t, Written> requests_;
  std::vector<int> free_slots_;
  int slots_ = 0;
};

}  // namespace mpitwin::trace
