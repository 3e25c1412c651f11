#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "mpitwin/base/random.hpp"
#include "mpitwin/twin/terms/passage.hpp"

/// The term for chance. A ping-pong sees one spread of times, but its causes add up differently
/// among many hosts: every message has its own luck, a host stalls at a rate in time however many
/// messages it gets, a spell hits all hosts at once, and a launch keeps its pace throughout.
namespace mpitwin::twin {

/// The spread of single messages, of which the mean of two comes closest to `halved_round_trips`.
/// It is wider, and a stall in it is twice as long and half as frequent. No ratio is below
/// `least`.
NoiseBand of_single_messages(NoiseBand halved_round_trips, double least = 0);

/// A level's noise at one size: see Level::noise_ratio. The level must have noise.
struct NoiseBlend {
  NoiseBlend(const Level& level, double bytes);

  double ratio_at(double probability) const;

  /// The bands on either side, which may be the same, and their weights.
  const NoiseBand* below;
  const NoiseBand* above;
  double low = 1;
  double high = 0;
};

/// For how long a host that gets a message every `period` is exposed, on account of each, to stalls
/// of `length`. One that is over before the message needs a CPU for `handling` delays nothing.
inline double exposure_to_stalls(double period, double length, double handling) {
  return std::min(period, length + handling);
}

bool has_noise(const Twin& twin);
Twin without_noise(Twin twin);

/// A quantile of two or more launches' paces, of which the i-th of n stands at i / (n + 1).
double pace_at(const std::vector<double>& paces, double probability);

/// Gives the levels the pace of launch number `launch`. Launch 0 is the median one, and those after
/// it come in pairs, a quicker and a slower, that fill the measured spread evenly.
void set_pace_of_launch(Twin& twin, std::uint64_t launch);

class Noise {
 public:
  Noise(int hosts, std::uint64_t seed) : hosts_(at(hosts)), random_(seed) {}

  /// Delays a message without loading its links. Only luck beyond the whole wait shortens the
  /// transfer. `level` must stay where it is.
  Passage disturb(const Level& level, const Message& message, const Cost& cost, Passage passage);

 private:
  /// A probability, and when it was drawn.
  struct Draw {
    double at = -1;
    double value = 0;
  };
  struct Host {
    /// The strata of the distribution that it has not yet drawn from in this round.
    std::array<std::uint8_t, 16> strata{};
    std::uint8_t strata_left = 0;
    Draw sent;
    /// When the latest message to it set out, and when its link has delivered them all.
    double addressed_at = -1;
    double inflow_end = 0;
    /// Its latest stall.
    double stalled_from = 0;
    double stalled_until = 0;

    double stall_left(double time) const;
  };

  /// The noise of round trips and of single messages at one size, and the band nearest to it.
  struct Spread {
    const Level* level;
    double bytes;
    NoiseBlend trips;
    NoiseBlend single;
    const NoiseBand* nearest;
  };

  double draw(Host& sender, double now);
  const NoiseBand* for_single_messages(const Level& level, const NoiseBand* band);
  const Spread& spread_at(const Level& level, double bytes);
  /// Where hosts and spells have their part in a level's tail.
  double delay_by_cause(const Level& level, const Message& message, const Cost& cost,
                        double flight);

  std::vector<Host> hosts_;
  Draw spell_;
  Random random_;
  /// These take long to find, so only those are that messages need.
  std::unordered_map<const NoiseBand*, NoiseBand> single_;
  std::optional<Spread> latest_;
};

}  // namespace mpitwin::twin
