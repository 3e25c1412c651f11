#include "mpitwin/trace/steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/random.hpp"

namespace mpitwin::trace {
namespace {

constexpr int modes = trait_synchronous | trait_buffered;

std::uint8_t as_traits(int traits) { return static_cast<std::uint8_t>(traits); }

bool has_blocks(int family) {
  return family == family_gatherv || family == family_scatterv || family == family_allgatherv ||
         family == family_alltoallv || family == family_alltoallw ||
         family == family_reduce_scatter;
}

/// What one rank gives to another, or an even share of a vector collective's total.
Bytes block_of(int family, Bytes sent, Bytes received, Bytes ranks, Bytes rank,
               bool counts_copies) {
  const Bytes others = std::max<Bytes>(ranks - 1, 1);
  switch (family) {
    case family_barrier:
      return 0;
    case family_broadcast:
    case family_scatter:
      return received > 0 || !counts_copies ? received : sent / others;
    case family_reduce:
    case family_gather:
      return sent > 0 || !counts_copies ? sent : received / others;
    case family_gatherv:
      return sent;
    case family_allgatherv:
      return received / ranks;
    case family_scan:
      return counts_copies ? (sent + received) / (ranks + 1) : sent;
    case family_exclusive_scan:
      return !counts_copies ? sent : rank == 0 ? sent / others : received / rank;
    default:
      if (has_blocks(family)) return sent / ranks;
      // With MPI_IN_PLACE, a rank's own copy is not counted.
      return !counts_copies ? received : received / (received % ranks == 0 ? ranks : others);
  }
}

}  // namespace

void StepMaker::arrive(OTF2_TimeStamp time, std::uint64_t position,
                       const OTF2_AttributeList* attributes) {
  if (call_ && call_->region == OTF2_UNDEFINED_REGION) end_call();
  position_ = position;
  if (time < time_) throw InputError("it is earlier than the event before it");
  time_ = time;
  attributes_ = attributes;
  if (!computing_since_) computing_since_ = time;
}

std::optional<std::uint64_t> StepMaker::attribute(Attribute which) const {
  const auto reference = static_cast<OTF2_AttributeRef>(which);
  std::uint64_t value = 0;
  if (!job_.is_ours || attributes_ == nullptr ||
      !OTF2_AttributeList_TestAttributeByID(attributes_, reference) ||
      OTF2_AttributeList_GetUint64(attributes_, reference, &value) != OTF2_SUCCESS)
    return std::nullopt;
  return value;
}

StepMaker::Call& StepMaker::call(CallNumber otherwise) {
  if (!call_) {
    const OTF2_TimeStamp ticks =
        attribute(Attribute::computation).value_or(time_ - computing_since_.value_or(time_));
    if (!has_finalized_) computation_ += job_.seconds_per_tick * static_cast<double>(ticks);
    call_ = {OTF2_UNDEFINED_REGION, otherwise, time_};
  }
  call_->has_events = true;
  return *call_;
}

StepMaker::Written StepMaker::add(Step step, const Words& words) {
  step.call = static_cast<std::uint8_t>(call_->number);
  step.begins_call = !std::exchange(call_->has_steps, true);
  step.computation = std::exchange(computation_, 0);
  step.event = position_;
  step.words = words.size() & 0x7fff'ffff;
  return {script_.add(step, words), step};
}

void StepMaker::note_size(Bytes bytes, Bytes copies) {
  if (bytes > at(std::numeric_limits<int>::max())) {
    throw InputError(
        fmt::format("it moves {}, and the simulator's limit is 2 GiB", format_bytes(bytes)));
  }
  findings_.largest = std::max(findings_.largest, bytes * copies);
}

void StepMaker::enter(OTF2_RegionRef region) {
  const auto known = job_.calls.find(region);
  if (known == job_.calls.end()) return;
  if (call_ && job_.is_ours) throw InputError(fmt::format("{} has not returned", kind().name));
  if (call_) return;
  Call& entered = call(known->second);
  entered.region = region;
  entered.has_events = false;
  findings_.calls += attribute(Attribute::failed_polls).value_or(1);
}

void StepMaker::leave(OTF2_RegionRef region) {
  if (!call_ || call_->region != region) {
    if (job_.is_ours) throw InputError("it leaves a call that was not entered");
    return;
  }
  const CallFamily family = kind().family;
  const bool is_interrupted = attribute(Attribute::interrupted).has_value();
  findings_.interrupted_calls += is_interrupted ? 1 : 0;
  if (is_interrupted && call_->send) call_->send->traits = trait_buffered | trait_immediate;
  if (const auto peer = attribute(Attribute::probed_rank)) {
    Step probe{.action = Action::probe};
    address(probe, static_cast<std::uint32_t>(*peer),
            static_cast<OTF2_CommRef>(attribute(Attribute::probed_communicator).value_or(0)),
            static_cast<std::uint32_t>(attribute(Attribute::probed_tag).value_or(0)), 0);
    add(probe);
  }

  // Another tool may have written no more than that the call was made.
  const bool moves_data = family < family_init ||
                          (!job_.is_ours && (family == family_exchange || family >= family_expose));
  if (family >= family_file || attribute(Attribute::unmodelled) ||
      (moves_data && !call_->has_events && !is_interrupted))
    ++findings_.unmodelled[kind().name];
  const bool waits =
      family >= family_wait_one && family <= family_wait_some && (kind().traits & trait_polls) == 0;
  if (waits && !job_.is_ours && !names_completions_)
    add({.action = family == family_wait_all ? Action::wait_for_all : Action::wait_for_any});
  if (family == family_file)
    computation_ += job_.seconds_per_tick * static_cast<double>(time_ - call_->began);
  if (family == family_init) computation_ = 0;
  if (family == family_finalize) add({});
  has_finalized_ = has_finalized_ || family == family_finalize;
  end_call();
}

void StepMaker::end_call() {
  if (call_->send) {
    if (kind().family == family_exchange && !call_->send->has(trait_immediate)) {
      call_->send->traits = trait_immediate;
      call_->completed.push_back(at(call_->send->slot = free_slot()));
    }
    add(*call_->send);
  }
  if (!call_->completed.empty())
    add({.action = Action::wait, .traits = as_traits(kind().traits & trait_polls)},
        call_->completed);
  for (const std::uint64_t slot : call_->completed) free_slots_.push_back(static_cast<int>(slot));
  call_.reset();
  computing_since_ = time_;
}

void StepMaker::finish() {
  attributes_ = nullptr;
  if (call_ && call_->region == OTF2_UNDEFINED_REGION) end_call();
  if (call_ && kind().family != family_finalize)
    throw InputError(fmt::format("the trace ends within {}", kind().name));
  if (job_.is_ours && !has_finalized_) throw InputError("the trace ends before MPI_Finalize");
  if (!has_finalized_) {
    call(call_Finalize);
    add({});
  }
  for (auto& [id, request] : requests_) {
    if (request.step.action != Action::collective) continue;
    position_ = request.step.event;
    throw InputError(fmt::format("{} is never completed", call_kinds[request.step.call].name));
  }
  script_.end_rank(names_completions_);
}

const StepMaker::Membership& StepMaker::membership(OTF2_CommRef on) {
  if (const auto known = memberships_.find(on); known != memberships_.end()) return known->second;
  const auto defined = job_.communicators.find(on);
  if (defined == job_.communicators.end())
    throw InputError(fmt::format("communicator {} is not defined", on));
  Membership& in = memberships_[on] = {&defined->second, {rank_}};
  in.members = &job_.members[at(defined->second.number)];
  if (in.members->empty()) in.members = &in.alone;
  in.rank = static_cast<int>(std::ranges::find(*in.members, rank_) - in.members->begin());
  if (in.rank == count_of(*in.members))
    throw InputError(fmt::format("the rank is not in communicator {}", on));
  return in;
}

int StepMaker::place_of(const Membership& in, std::uint32_t peer) {
  std::size_t place = peer;
  if (in.communicator->has_world_ranks) {
    place = static_cast<std::size_t>(std::ranges::find(*in.members, static_cast<int>(peer)) -
                                     in.members->begin());
  } else if (in.rank < in.communicator->second_group.value_or(0)) {
    place += at(*in.communicator->second_group);
  }
  if (place >= in.members->size())
    throw InputError(fmt::format("it names rank {} of {}", peer, in.members->size()));
  return static_cast<int>(place);
}

void StepMaker::address(Step& step, std::uint32_t peer, OTF2_CommRef on, std::uint32_t tag,
                        Bytes bytes) {
  const Membership& in = membership(on);
  step.peer = (*in.members)[at(place_of(in, peer))];
  const int number = in.communicator->number;
  step.tag = static_cast<int>((number == 0 ? tag : Random(tag, at(number)).next()) %
                              at(Step::anonymous_tag));
  note_size(step.bytes = bytes);
}

void StepMaker::send(std::uint32_t peer, OTF2_CommRef on, std::uint32_t tag, Bytes bytes) {
  Call& in = call(call_Send);
  if (static_cast<int>(peer) < 0) return;  // MPI_PROC_NULL, in another tool's trace
  if (in.send) add(*in.send);
  Step step{.action = Action::send, .traits = as_traits(kind().traits & modes)};
  address(step, peer, on, tag, bytes);
  in.send = step;
}

void StepMaker::receive(std::uint32_t peer, OTF2_CommRef on, std::uint32_t tag, Bytes bytes) {
  Call& in = call(call_Recv);
  if (static_cast<int>(peer) < 0) return;
  Step step{.action = Action::receive};
  address(step, peer, on, tag, bytes);
  if (in.send) {
    Step sent = *std::exchange(in.send, std::nullopt);
    // What a rank exchanges with itself is a mere copy.
    if (sent.peer == rank_ && step.peer == rank_ && sent.tag == step.tag) return;
    sent.traits = trait_immediate;
    in.completed = {at(sent.slot = free_slot()), at(step.slot = free_slot())};
    add(sent);
  }
  add(step);
}

int StepMaker::free_slot() {
  if (free_slots_.empty()) return slots_++;
  const int slot = free_slots_.back();
  free_slots_.pop_back();
  return slot;
}

void StepMaker::begin(std::uint64_t request, Step step, const Words& words) {
  if (const auto earlier = requests_.find(request); earlier != requests_.end()) {
    if (job_.is_ours || earlier->second.step.action == Action::collective)
      throw InputError(fmt::format("request {} is still under way", request));
    // Its number is free again, so it was complete by now.
    step.slot = earlier->second.step.slot;
    add({.action = Action::wait}, {at(step.slot)});
  } else {
    step.slot = free_slot();
  }
  requests_[request] = add(step, words);
}

StepMaker::Written StepMaker::take(std::uint64_t request, Action action) {
  const auto found = requests_.find(request);
  if (found == requests_.end() ||
      (action != Action::nothing && found->second.step.action != action))
    throw InputError(fmt::format("it completes request {}, which was not begun so", request));
  const Written taken = found->second;
  requests_.erase(found);
  names_completions_ = true;
  return taken;
}

void StepMaker::complete(const Written& request) {
  script_.replace(request.place, request.step);
  call(call_Wait).completed.push_back(at(request.step.slot));
}

void StepMaker::begin_send(std::uint32_t peer, OTF2_CommRef on, std::uint32_t tag, Bytes bytes,
                           std::uint64_t request) {
  call(call_Isend);
  Step step{.action = Action::nothing,
            .traits = as_traits((kind().traits & modes) | trait_immediate |
                                (attribute(Attribute::synchronous) ? trait_synchronous : 0) |
                                (attribute(Attribute::buffered) ? trait_buffered : 0))};
  if (static_cast<int>(peer) >= 0) {
    step.action = Action::send;
    address(step, peer, on, tag, bytes);
  }
  begin(request, step);
}

void StepMaker::end_send(std::uint64_t request) {
  Written sent = take(request, Action::nothing);
  if (sent.step.action != Action::send && sent.step.action != Action::nothing)
    throw InputError(fmt::format("it completes request {}, which is no send", request));
  if (call(call_Wait).number != call_Request_free) return complete(sent);
  // Nobody waits for it.
  free_slots_.push_back(std::exchange(sent.step.slot, Step::none));
  sent.step.traits = trait_buffered | trait_immediate;
  script_.replace(sent.place, sent.step);
}

void StepMaker::begin_receive(std::uint64_t request) {
  call(call_Irecv);
  begin(request, {.action = Action::receive, .peer = Step::anyone, .tag = Step::anonymous_tag});
}

void StepMaker::end_receive(std::uint32_t peer, OTF2_CommRef on, std::uint32_t tag, Bytes bytes,
                            std::uint64_t request) {
  if (static_cast<int>(peer) < 0) return cancel(request);
  Written posted = take(request, Action::receive);
  address(posted.step, peer, on, tag, bytes);
  complete(posted);
}

void StepMaker::cancel(std::uint64_t request) {
  Written cancelled = take(request, Action::nothing);
  cancelled.step.action = Action::nothing;
  complete(cancelled);
}

void StepMaker::block(OTF2_ParameterRef /*parameter*/, Bytes bytes) {
  if (!job_.is_ours || !call_) return;
  note_size(bytes);
  call_->blocks.push_back(bytes);
}

void StepMaker::describe_collective(Step& step, OTF2_CollectiveOp operation, OTF2_CommRef on,
                                    std::uint32_t root, Bytes sent, Bytes received) {
  const Membership& in = membership(on);
  const Bytes ranks = in.members->size();
  if (operation >= family_init) throw InputError("its collective is none of MPI's");
  if (in.communicator->second_group) ++findings_.unmodelled[call_kinds[step.call].name];
  const bool is_played = ranks > 1 && !in.communicator->second_group;
  step.action = is_played ? Action::collective : Action::nothing;
  if (!is_played) return;

  step.family = operation;
  step.object = in.communicator->number;
  const bool has_root =
      (operation >= family_broadcast && operation <= family_scatterv) || operation == family_reduce;
  step.peer = has_root ? place_of(in, root) : 0;
  step.bytes = block_of(operation, sent, received, ranks, at(in.rank), job_.counts_every_copy);
  const bool is_in_one_piece = operation == family_broadcast || operation == family_allreduce ||
                               operation == family_reduce || operation == family_scan ||
                               operation == family_exclusive_scan;
  note_size(operation == family_scatterv && in.rank != step.peer ? received : 0);
  note_size(step.bytes, is_in_one_piece ? 1 : ranks);
  if (has_blocks(operation)) findings_.largest = std::max({findings_.largest, sent, received});

  const Bytes element =
      attribute(Attribute::element_bytes).value_or(std::gcd(step.bytes, Bytes{8}));
  note_size(element);
  step.tag = static_cast<int>(std::max<Bytes>(element, 1));
  if (attribute(Attribute::keeps_order)) step.traits = as_traits(step.traits | Step::is_special);

  const bool both_ways = operation == family_alltoallv || operation == family_alltoallw;
  if (step.words != 0 && step.words != (both_ways ? 2 : 1) * ranks)
    throw InputError(
        fmt::format("it has {} blocks for {} ranks", std::uint32_t{step.words}, ranks));
  if (!job_.is_ours && has_blocks(operation) && in.rank == 0) ++findings_.evened_collectives;
}

void StepMaker::collective(OTF2_CollectiveOp operation, OTF2_CommRef on, std::uint32_t root,
                           Bytes sent, Bytes received) {
  if (operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE) return make_communicator(on);
  // EZTrace ends a non-blocking collective in whichever wait happens to reuse its request.
  if (operation >= family_init || (call_ && kind().family >= family_init)) return;
  const auto* const blocking = std::ranges::find(call_kinds, operation, &CallKind::family);
  const Call& in = call(static_cast<CallNumber>(blocking - std::begin(call_kinds)));
  Step step{.call = static_cast<std::uint8_t>(in.number)};
  step.words = in.blocks.size() & 0x7fff'ffff;
  describe_collective(step, operation, on, root, sent, received);
  add(step, in.blocks);
}

void StepMaker::begin_collective(std::uint64_t request) {
  begin(request, {.action = Action::collective, .traits = trait_immediate},
        call(call_Ibarrier).blocks);
}

void StepMaker::end_collective(OTF2_CollectiveOp operation, OTF2_CommRef on, std::uint32_t root,
                               Bytes sent, Bytes received, std::uint64_t request) {
  Written begun = take(request, Action::collective);
  if (operation < family_init) {
    describe_collective(begun.step, operation, on, root, sent, received);
  } else {
    begun.step.action = Action::nothing;
  }
  complete(begun);
}

void StepMaker::create_communicator(OTF2_CommRef made) {
  if (call_) call_->made = made;
}

void StepMaker::make_communicator(OTF2_CommRef parent) {
  // Without this step, a communicator is made for its first collective.
  if (!call_ || !job_.is_ours) return;
  Step step{.action = kind().family == family_split ? Action::split : Action::create};
  if (step.action == Action::split) step.peer = membership(parent).communicator->number;
  if (call_->made) {
    step.object = membership(*call_->made).communicator->number;
    step.tag = membership(*call_->made).rank;
  }
  add(step);
}

void StepMaker::free_communicator(OTF2_CommRef freed) {
  if (call_ && job_.is_ours)
    add({.action = Action::free, .object = membership(freed).communicator->number});
}

void StepMaker::use_window(Action action, OTF2_RmaWinRef window, std::uint32_t target, Bytes bytes,
                           std::uint8_t traits) {
  call(call_Win_fence);
  const auto defined = job_.windows.find(window);
  if (defined == job_.windows.end() || windows_.contains(window) == (action == Action::expose))
    throw InputError(fmt::format("window {} is not defined, or not in a state for this", window));
  const Membership& in = membership(defined->second);
  if (action == Action::expose) windows_.insert(window);
  if (action == Action::hide) windows_.erase(window);
  note_size(bytes);
  if (in.members->size() == 1) return;
  add({.action = action,
       .traits = traits,
       .peer = action == Action::expose ? in.communicator->number
               : bytes > 0              ? place_of(in, target)
                                        : 0,
       .object = static_cast<int>(window),
       .bytes = bytes});
}

void StepMaker::create_window(OTF2_RmaWinRef window) { use_window(Action::expose, window); }
void StepMaker::free_window(OTF2_RmaWinRef window) { use_window(Action::hide, window); }

void StepMaker::fence(OTF2_CollectiveOp operation, OTF2_RmaSyncLevel level, OTF2_RmaWinRef window,
                      std::uint32_t /*root*/, Bytes /*sent*/, Bytes /*received*/) {
  if (operation != OTF2_COLLECTIVE_OP_BARRIER) return;
  use_window(Action::fence, window, 0, 0,
             (level & OTF2_RMA_SYNC_LEVEL_MEMORY) == 0 ? Step::is_special : 0);
}

void StepMaker::synchronise(OTF2_RmaWinRef window, std::uint32_t /*target*/,
                            OTF2_RmaSyncType /*type*/) {
  use_window(Action::flush, window);
}

void StepMaker::unlock(OTF2_RmaWinRef window, std::uint32_t /*target*/, std::uint64_t /*lock*/) {
  use_window(Action::flush, window);
}

void StepMaker::put(OTF2_RmaWinRef window, std::uint32_t target, Bytes bytes,
                    std::uint64_t /*id*/) {
  use_window(Action::put, window, target, bytes);
}

void StepMaker::get(OTF2_RmaWinRef window, std::uint32_t target, Bytes bytes,
                    std::uint64_t /*id*/) {
  use_window(Action::get, window, target, bytes);
}

void StepMaker::accumulate(OTF2_RmaWinRef window, std::uint32_t target, OTF2_RmaAtomicType /*type*/,
                           Bytes sent, Bytes received, std::uint64_t /*id*/) {
  use_window(received > 0 ? Action::fetch : Action::accumulate, window, target,
             std::max(sent, received));
}

}  // namespace mpitwin::trace
