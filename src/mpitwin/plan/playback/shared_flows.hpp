#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "mpitwin/plan/playback/agenda.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::plan::playback {

/// A platform's lanes, shared as SimGrid shares them: max-min fairly, and in inverse proportion to
/// the routes' latencies. Three things keep the cost of a flow from growing with their number:
///
/// - A flow whose lanes have room for all that cross them has a closed form.
/// - Flows of one key are one stream to the sharing.
/// - A large set of streams that hold each other up is shared out anew only after a small part of
///   their lifetime, the laxity. Until then a newcomer gets an even share of its fullest lane.
class SharedFlows {
 public:
  /// It puts its own events on `agenda`, which must outlive it.
  SharedFlows(const std::vector<double>& lane_bandwidths, Agenda& agenda);

  /// While there is no flow.
  void prepare(double laxity) { laxity_ = laxity; }

  struct Flow {
    int message = 0;
    double copies = 1;
    /// How long it would take alone.
    double transfer = 0;
  };
  /// Keys are small numbers, and flows of one key must have the same lanes.
  void start(double now, int key, std::span<const int> lanes, twin::RouteValues route,
             const Flow& flow);
  /// Adds the messages that end with this event to `ended`.
  void handle(double now, const Happening& event, std::vector<int>& ended);
  /// After all the changes of an instant.
  void share(double now);

  /// These two are for a key with one flow. It shares in inverse proportion to its penalty.
  double part_left(double now, int key) const;
  void set_penalty(int key, double penalty);

 private:
  static constexpr double never = std::numeric_limits<double>::infinity();

  struct Transfer {
    /// It ends when its stream has served this.
    double end = 0;
    double began = 0;
    float copies = 1;
    int message = 0;

    bool operator<(const Transfer& other) const { return end > other.end; }
  };
  /// Names a lane and the place among its members, or a stream and the place among its lanes.
  struct Crossing {
    int other = 0;
    int place = 0;
  };
  struct Stream {
    int key = -1;
    bool has_changed = false;
    /// The number of the latest sharing that met it, and of the latest that gave it a rate.
    std::uint32_t met = 0;
    std::uint32_t settled = 0;
    /// These hold for each copy of each transfer.
    double weight = 0;
    double bound = 0;
    double rate = 0;
    double next_rate = 0;
    double served = 0;
    double served_at = 0;
    double copies = 0;
    double wakes_at = never;
    /// A heap.
    std::vector<Transfer> transfers;
    std::vector<Crossing> lanes;
  };
  struct Lane {
    double bandwidth = 0;
    /// The sums of its flows' bounds and weights.
    double demand = 0;
    double weight = 0;
    /// It is not shared out again before this.
    double due = 0;
    /// While sharing: what is still to be had, and the weight and number of those who want it.
    double left = 0;
    double open_weight = 0;
    int open = 0;
    std::uint32_t met = 0;
    bool is_stale = false;
    bool is_on_agenda = false;
    std::vector<Crossing> members;

    bool is_contended() const { return demand > bandwidth * (1 + 1e-7); }
  };

  int open_stream(double now, int key, std::span<const int> lanes, twin::RouteValues route);
  void close_stream(int id);
  void change_load(int id, double copies, double weight);
  void set_rate(double now, int id, double rate, double interval);
  void gather_from(int first);
  void settle(Stream& stream, double level);
  void fill();
  void solve(double now, int lane);

  Agenda& agenda_;
  double laxity_ = 0;
  std::vector<Lane> lanes_;
  std::vector<Stream> streams_;
  std::vector<int> idle_streams_;
  std::vector<int> stream_of_key_;
  /// In this instant.
  std::vector<int> changed_streams_;
  std::vector<int> stale_lanes_;

  /// Of the sharing under way. `levels_` is a heap of lanes, and of streams as their complements.
  std::uint32_t sharing_ = 0;
  std::size_t unsettled_ = 0;
  std::vector<int> met_streams_;
  std::vector<int> met_lanes_;
  std::vector<std::pair<double, int>> levels_;
};

}  // namespace mpitwin::plan::playback
