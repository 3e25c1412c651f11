// Checksums find the ranks and communicators at fault, so only theirs are held in memory.
#include "mpitwin/trace/matching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/trace/recorder/log.h"

namespace mpitwin::trace {
namespace {

struct PlacedStep {
  int rank = 0;
  ScriptWriter::Place place = 0;
  Step step;
};

template <class Visit>
void for_each_step(const ScriptWriter& script, int rank, const Visit& visit) {
  ScriptReader reader(script.path(), rank);
  Words words;
  for (Step step; reader.next(step, words);) visit(PlacedStep{rank, reader.place(), step}, words);
}

std::uint64_t mixed(std::uint64_t a, std::uint64_t b) { return Random(a, b).next(); }

std::uint64_t checksum_of_message(int sender, const Step& step) {
  return mixed(at(sender) << 32 | at(step.tag), step.bytes);
}

/// Of what all ranks must agree on.
std::uint64_t checksum_of_collective(const Step& step, const Words& blocks) {
  const bool differs_by_rank = step.family == family_gatherv || step.family == family_scatterv ||
                               step.family == family_alltoallv || step.family == family_alltoallw;
  std::uint64_t sum =
      mixed(at(step.peer) << 16 | at(step.family) << 8 | at(step.traits & trait_immediate),
            differs_by_rank ? 0 : step.bytes);
  for (const std::uint64_t bytes : blocks) sum = differs_by_rank ? sum : mixed(sum, bytes);
  return sum;
}

[[noreturn]] void refuse_step(const PlacedStep& at_fault, const std::string& fault) {
  throw InputError(fmt::format("rank {}, event {}: {} {}", at_fault.rank, at_fault.step.event,
                               call_kinds[at_fault.step.call].name, fault));
}

/// The messages to one rank.
struct Inbox {
  /// By sender, tag and size.
  std::map<std::tuple<int, int, Bytes>, std::deque<PlacedStep>> sent;
  std::vector<PlacedStep> receives;
};

std::uint64_t match_inbox(ScriptWriter& script, Inbox& inbox) {
  std::deque<PlacedStep> open;
  for (const PlacedStep& receive : inbox.receives) {
    const Step& step = receive.step;
    if (step.peer == Step::anyone) {
      open.push_back(receive);
      continue;
    }
    std::deque<PlacedStep>& candidates = inbox.sent[{step.peer, step.tag, step.bytes}];
    if (candidates.empty()) {
      refuse_step(receive, fmt::format("takes a message of {} that rank {} does not send",
                                       format_bytes(step.bytes), step.peer));
    }
    candidates.pop_front();
  }
  std::uint64_t anonymous = 0;
  for (auto& [envelope, sends] : inbox.sent) {
    for (PlacedStep& send : sends) {
      if (open.empty()) {
        refuse_step(send, fmt::format("sends a message of {} that rank {} does not receive",
                                      format_bytes(send.step.bytes), send.step.peer));
      }
      open.pop_front();
      send.step.tag = Step::anonymous_tag;
      script.replace(send.place, send.step);
      ++anonymous;
    }
  }
  for (PlacedStep& unanswered : open) {
    unanswered.step.action = Action::nothing;
    script.replace(unanswered.place, unanswered.step);
  }
  return anonymous;
}

std::uint64_t match_messages(ScriptWriter& script, int ranks, std::map<int, Inbox> inboxes) {
  for (int rank = 0; rank < ranks && !inboxes.empty(); ++rank) {
    for_each_step(script, rank, [&](const PlacedStep& placed, const Words&) {
      const Step& step = placed.step;
      if (step.action == Action::send && inboxes.contains(step.peer))
        inboxes[step.peer].sent[{rank, step.tag, step.bytes}].push_back(placed);
      if (step.action == Action::receive && inboxes.contains(rank))
        inboxes[rank].receives.push_back(placed);
    });
  }
  std::uint64_t anonymous = 0;
  for (auto& [rank, inbox] : inboxes) anonymous += match_inbox(script, inbox);
  return anonymous;
}

[[noreturn]] void refuse_collectives(const ScriptWriter& script, int communicator, int one,
                                     int other) {
  const auto calls_of = [&](int rank) {
    std::vector<std::pair<std::uint64_t, PlacedStep>> calls;
    for_each_step(script, rank, [&](const PlacedStep& placed, const Words& blocks) {
      if (placed.step.action == Action::collective && placed.step.object == communicator)
        calls.emplace_back(checksum_of_collective(placed.step, blocks), placed);
    });
    return calls;
  };
  const auto first = calls_of(one);
  const auto second = calls_of(other);
  const auto [a, b] = std::ranges::mismatch(
      first, second, [](const auto& x, const auto& y) { return x.first == y.first; });
  if (a == first.end()) refuse_step(b->second, fmt::format("is not called by rank {}", one));
  if (b == second.end()) refuse_step(a->second, fmt::format("is not called by rank {}", other));
  refuse_step(b->second, fmt::format("differs in kind, root or size from that of rank {} ({})", one,
                                     describe(a->second.step)));
}

}  // namespace

std::uint64_t match_steps(ScriptWriter& script,
                          const std::vector<std::vector<int>>& communicators) {
  const int ranks = count_of(communicators.front());
  std::vector<std::uint64_t> unreceived(at(ranks));
  std::map<int, Inbox> doubtful;
  // By communicator and rank.
  std::map<int, std::map<int, std::uint64_t>> collectives;
  for (int rank = 0; rank < ranks; ++rank) {
    for_each_step(script, rank, [&](const PlacedStep& placed, const Words& blocks) {
      const Step& step = placed.step;
      if (step.action == Action::send) unreceived[at(step.peer)] += checksum_of_message(rank, step);
      if (step.action == Action::receive)
        unreceived[at(rank)] -= checksum_of_message(step.peer, step);
      if (step.action != Action::collective) return;
      std::uint64_t& sum = collectives[step.object][rank];
      sum = mixed(sum, checksum_of_collective(step, blocks));
    });
  }
  for (auto& [communicator, sums] : collectives) {
    const std::vector<int>& members = communicators[at(communicator)];
    for (const int rank : members) {
      if (sums[rank] != sums[members.front()])
        refuse_collectives(script, communicator, members.front(), rank);
    }
  }
  for (int rank = 0; rank < ranks; ++rank) {
    if (unreceived[at(rank)] != 0) doubtful[rank];
  }
  return match_messages(script, ranks, std::move(doubtful));
}

}  // namespace mpitwin::trace
