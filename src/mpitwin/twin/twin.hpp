#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/base/units.hpp"
#include "mpitwin/results/result.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/topology.hpp"
#include "mpitwin/twin/link_kinds.hpp"
#include "mpitwin/twin/terms/learnt_collectives.hpp"
#include "mpitwin/twin/terms/memory.hpp"
#include "mpitwin/twin/terms/queue.hpp"
#include "mpitwin/twin/terms/resize_cost.hpp"

/// What a twin knows beyond its links. It rides in the outermost zone's `<prop>` elements, which
/// stock SimGrid ignores; docs/calibration.md describes them.
namespace mpitwin::twin {

/// What one message costs on an idle network, in seconds.
struct Cost {
  double bytes = 0;
  /// From the start of MPI_Send to the end of MPI_Recv. It includes `send`, `transfer`, `receive`.
  double time = 0;
  /// How long MPI_Send, MPI_Isend and MPI_Recv keep their caller busy.
  double send = 0;
  double isend = 0;
  double receive = 0;
  /// How long the message occupies its links: the part that concurrent messages share.
  double transfer = 0;
  /// What it loses by crossing a message that its receiver sends to its sender.
  double crossing = 0;

  double latency() const { return time - send - transfer - receive; }
  bool operator==(const Cost&) const = default;
};

/// The spread of times for sizes round `bytes`: quantiles over the median.
struct NoiseBand {
  static constexpr std::array probabilities{0.0, 0.02, 0.1, 0.2,  0.3,   0.4,  0.5,   0.6,   0.7,
                                            0.8, 0.85, 0.9, 0.95, 0.975, 0.99, 0.997, 0.999, 1.0};
  double bytes = 0;
  std::array<double, probabilities.size()> ratios{};
  /// Each of these two is empty, or has a value for each probability. The shares of the samples at
  /// that quantile that a stall of a host made slow, and a spell of the whole job; the rest is the
  /// message's own.
  std::vector<double> of_host;
  std::vector<double> of_job;
  /// Empty, or a launch's median over the median launch's, at probabilities 1/16 to 15/16.
  /// `ratios` hold within a launch.
  static constexpr std::size_t launch_quantiles = 15;
  std::vector<double> of_launch;

  double ratio_at(double probability) const;
  bool operator==(const NoiseBand&) const = default;
};

/// The sum of the latencies, and the least bandwidth, of a route's links.
struct RouteValues {
  double latency = 0;
  double bandwidth = 0;

  bool operator==(const RouteValues&) const = default;
};

/// The messages within a host, or between hosts with the same lowest common switch.
struct Level {
  static constexpr std::string_view on_node = "on_node";

  /// `on_node` or the switch's name.
  std::string name;
  /// The switch's; see topology::Hierarchy.
  int height = 0;
  /// The route on which `costs` hold.
  RouteValues reference;
  /// At least two, by ascending size. Other sizes are interpolated, and larger ones extrapolated.
  std::vector<Cost> costs;
  /// By ascending size; empty if only averages were measured.
  std::vector<NoiseBand> noise;
  /// The sizes whose time was measured, ascending.
  std::vector<Bytes> sizes;

  /// A route that differs from the reference adds its further latency and time for each byte, so
  /// that edits to a twin's links take effect.
  Cost cost(double bytes, const RouteValues& route) const;
  Cost cost(double bytes) const { return cost(bytes, reference); }
  /// The quantile of a message's time over its median. Between bands, quantiles are interpolated
  /// as times: a stall of fixed length weighs less on a longer message.
  double noise_ratio(double bytes, double probability) const;

  bool operator==(const Level&) const = default;
};

struct Twin {
  std::vector<Level> levels;
  /// What an idle link lets through at once, where a token bucket shapes it; otherwise 0.
  double burst = 0;
  /// The measured range. Beyond it the twin extrapolates.
  Bytes smallest_size = 0;
  Bytes largest_size = 0;
  int most_ranks = 0;
  int most_hosts = 0;
  int most_ranks_per_host = 0;
  /// The series that calibration used.
  std::set<results::Key> fitted;
  /// The MPI library that was measured, such as "Open MPI v4.1.4"; empty if no input names it.
  std::string library;
  /// The links as they were calibrated.
  std::vector<LinkKind> links;
  /// Without it, ranks of a host do not slow each other.
  std::optional<Node> node;
  std::map<Collective, LearntCollective> collectives;
  /// What was measured of algorithms that the library was made to run.
  std::map<std::pair<Collective, Algorithm>, LearntCollective> algorithms;
  /// The site's rules.
  std::vector<Departure> departures;
  /// The standard deviation of the logarithm of a lone message's time, as far as the measurements
  /// show it; empty in a twin of format 1.
  std::optional<double> error;
  /// A plain platform may have these terms too.
  std::optional<QueueLimits> queues;
  std::optional<SpawnCost> spawn;
  std::optional<ComputeCost> compute;

  bool operator==(const Twin&) const = default;
};

/// What the library does with a call.
struct Decision {
  Choice choice;
  Stretch correction;
};
/// Unless an algorithm is `forced`: by the site's rules, by what was measured of the collective,
/// and otherwise by the library's defaults.
Decision decide(const Twin& twin, Collective collective, const Demand& demand,
                std::optional<Choice> forced = {});

inline constexpr int twin_format_version = 2;
/// The prop that holds that version, and so marks a twin.
inline constexpr std::string_view twin_marker = "mpitwin/twin";

/// Empty for a plain platform. Throws InputError, naming `file`, if the props are corrupt or newer.
std::optional<Twin> read_twin(const topology::Topology& platform, const std::string& file = {});
/// The same, but a plain platform gives a twin without levels, and with the terms that it has.
Twin read_terms(const topology::Topology& platform, const std::string& file = {});
/// For simulated ranks, which see a twin's props one at a time. It throws InputError.
inline constexpr const char* spawn_prop = "mpitwin/spawn";
SpawnCost read_spawn_cost(const std::string& value);
/// False if a platform file certainly has none of our props.
bool mentions_twin(std::string_view text);
/// Without levels or a library, `platform` gets the other terms and stays a plain one.
void write_twin(const Twin& twin, topology::Topology& platform);

/// A twin's levels, laid over a platform. A switch without a level of its own, such as one that a
/// sweep added, takes that of the switch nearest in height.
class LevelMap {
 public:
  LevelMap(const Twin& twin, const topology::Topology& platform);

  /// Null where nothing was measured, so that the links alone decide.
  const Level* between(topology::HostId a, topology::HostId b) const;

 private:
  std::vector<Level> levels_;
  topology::Hierarchy hierarchy_;
  int on_node_ = topology::none;
  std::vector<int> level_of_switch_;
};

/// One message between two hosts of `platform`, for which `levels` was made.
Cost message_cost(const LevelMap& levels, const topology::Topology& platform, topology::HostId from,
                  topology::HostId to, double bytes);

}  // namespace mpitwin::twin
