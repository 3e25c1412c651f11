#pragma once

#include <algorithm>
#include <vector>

#include "mpitwin/base/units.hpp"

namespace mpitwin::plan {

/// One rank's part in a multicast: all that the executor knows of any algorithm.
///
/// Both ends of a link list its chunks in the same order, and all ranks' lists follow one global
/// order. So they cannot deadlock, even if each send waits for its receive.
struct MulticastSchedule {
  struct Receive {
    int chunk = 0;
    /// A position in `sources`.
    int source = 0;
  };
  struct Send {
    int chunk = 0;
    /// A position in `targets`.
    int target = 0;
    /// The chunk is here once this many of `receives` are complete.
    int after = 0;
  };

  int root = 0;
  Bytes bytes = 0;
  int chunks = 1;
  /// The ranks that this one hears from and talks to.
  std::vector<int> sources;
  std::vector<int> targets;
  std::vector<Receive> receives;
  std::vector<Send> sends;
  /// The most requests of each kind that are posted at once.
  int send_window = 1;
  int receive_window = 1;
  /// The send of one chunk in so many waits for its receiver, so that the window holds.
  int confirm_every = 1;

  /// Chunks differ in length by one byte at most. `chunk` may be `chunks`, for the end.
  Bytes offset_of(int chunk) const {
    const auto count = static_cast<Bytes>(chunks);
    const auto before = static_cast<Bytes>(chunk);
    return bytes / count * before + std::min(bytes % count, before);
  }
  Bytes length_of(int chunk) const { return offset_of(chunk + 1) - offset_of(chunk); }
};

}  // namespace mpitwin::plan
