#pragma once

#include <cstdint>

#include "mpitwin/twin/terms/noise.hpp"
#include "mpitwin/twin/terms/token_buckets.hpp"
#include "mpitwin/twin/terms/turns.hpp"

/// What a twin adds to a flow simulator, which shares bandwidth and knows nothing else.
namespace mpitwin::twin {

/// Times each message from its level's table and the state of the network, term by term.
class Traffic {
 public:
  Traffic(int hosts, std::uint64_t seed, double burst = 0)
      : buckets_(burst), turns_(hosts), noise_(hosts, seed) {}

  /// `level` holds on rested links, as those of a LevelMap do.
  Passage admit(const Level& level, const Message& message);

 private:
  TokenBuckets buckets_;
  Turns turns_;
  Noise noise_;
};

}  // namespace mpitwin::twin
