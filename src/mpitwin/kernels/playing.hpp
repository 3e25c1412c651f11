#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mpitwin/kernels/job.hpp"
#include "mpitwin/kernels/repetitions.hpp"
#include "mpitwin/results/result.hpp"

namespace mpitwin::plan::playback {
struct Stage;
class Transit;
}  // namespace mpitwin::plan::playback

/// What the kernels share that the simulator can play from their plans, with no rank started.
namespace mpitwin::kernels {

/// A kernel's series, as work that may be done in any order, and at once.
struct Playbill {
  struct Piece {
    /// For the progress line.
    std::string name;
    /// It tells its argument now and then how many more messages it has played.
    std::function<results::Result(const std::function<void(double)>&)> play;
  };
  std::vector<Piece> pieces;
  /// What follows from all of them, if anything.
  std::function<results::Result()> conclude;
};

/// The keys `method` and `repetition_budget`, which only a simulation heeds.
class Method {
 public:
  Method(scenario::Keys& keys, const Job& job);

  bool plays() const { return plays_; }
  /// Fewer repetitions of a series of so many messages, if they would pass the budget.
  Repetitions afford(Repetitions repetitions, double messages) const;
  /// About how many messages that series has in all.
  double messages_in(const Repetitions& afforded, double messages) const;

 private:
  bool plays_ = false;
  /// Repetitions differ, by noise or by the tokens that they find.
  bool has_chance_ = false;
  bool keeps_minimum_;
  double budget_;
};

/// The key `sharing`, for a kernel whose ranks load many links at once.
bool reads_quick_sharing(scenario::Keys& keys, const Job& job);

/// The job on `platform`, which must outlive it, and at its launch's pace.
std::shared_ptr<const plan::playback::Stage> stage_of(const Job& job,
                                                      const topology::Topology& platform);

/// A piece's own, so that its samples depend on no other.
std::uint64_t seed_of(const Job& job, const std::string& name);

/// One repetition's sample, and how long it lasted.
struct Take {
  double sample = 0;
  double duration = 0;
};
/// The samples of a series, which `play` takes on `transit`: each `from_rest`, or back to back.
/// Where they would be alike, one stands for the rest. Adds to `result` what its reader should
/// know.
std::vector<double> repeat_playing(const Repetitions& repetitions, plan::playback::Transit& transit,
                                   bool from_rest, const std::function<Take()>& play,
                                   const std::string& kernel, results::Result& result);

}  // namespace mpitwin::kernels
