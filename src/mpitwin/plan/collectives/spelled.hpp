#pragma once

#include <cstdint>
#include <vector>

#include "mpitwin/base/units.hpp"
#include "mpitwin/plan/collectives/steps.hpp"

/// Collectives spelled out in point-to-point messages, as one rank sees them. Broadcasts start at
/// rank 0.
namespace mpitwin::plan::spelled {

struct Message {
  int peer = 0;
  /// In the rank's one buffer.
  Bytes offset = 0;
  Bytes length = 0;
};

/// Messages that are posted together and all complete before the next step.
struct Step {
  std::vector<Message> receives;
  std::vector<Message> sends;
};

/// A part of the buffer, and a number that names its content across all ranks.
struct Piece {
  Bytes offset = 0;
  Bytes length = 0;
  std::uint64_t content = 0;
};

struct Script {
  Bytes buffer = 0;
  std::vector<Step> steps;
  /// What the rank holds at the start, and must hold at the end.
  std::vector<Piece> given;
  std::vector<Piece> expected;
};

struct Spelling {
  /// The steps of all ranks, counted in bytes.
  collectives::Phase (*phase)(int ranks, Bytes bytes);
  /// A script without steps.
  Script (*contents)(int rank, int ranks, Bytes bytes);

  Script script(int rank, int ranks, Bytes bytes) const;
};

/// Receives, then sends to its children one after another, the largest subtree first.
extern const Spelling binomial_broadcast;
/// Receives, then sends to both children at once.
extern const Spelling binary_broadcast;
/// Posts all receives and sends; `bytes` go to each peer.
extern const Spelling linear_alltoall;
/// In round r, sends to rank + 2^r and receives from rank - 2^r.
extern const Spelling dissemination;
/// `ranks` steps, each passing one of `ranks` parts of `bytes` to the next rank.
extern const Spelling ring;

}  // namespace mpitwin::plan::spelled
