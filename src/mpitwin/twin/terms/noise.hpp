#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "mpitwin/base/random.hpp"
#include "mpitwin/twin/terms/passage.hpp"

/// The term for chance: every message draws its own time.
namespace mpitwin::twin {

/// The spread of single messages, of which the mean of two comes closest to `halved_round_trips`.
/// It is wider, and a stall in it is twice as long and half as frequent. No ratio is below
/// `least`.
NoiseBand of_single_messages(NoiseBand halved_round_trips, double least = 0);

class Noise {
 public:
  Noise(int hosts, std::uint64_t seed) : hosts_(at(hosts)), random_(seed) {}

  /// Delays a message without loading its links. Only luck beyond the whole wait shortens the
  /// transfer. `level` must stay where it is.
  Passage disturb(const Level& level, const Message& message, const Cost& cost, Passage passage);

 private:
  struct Host {
    /// The strata of the distribution that it has not yet drawn from in this round.
    std::vector<std::uint8_t> strata;
    double drawn_at = -1;
    double drawn = 0;
    /// When its link has delivered all that was sent to it.
    double inflow_end = 0;
  };

  double draw(Host& sender, double now);
  const Level& for_single_messages(const Level& level);

  std::vector<Host> hosts_;
  Random random_;
  std::unordered_map<const Level*, Level> single_;
};

}  // namespace mpitwin::twin
