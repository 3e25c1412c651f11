#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/plan/multicast/plan.hpp"

/// The pure half of kernel `multicast`: what to measure, and what the measurements say.
namespace mpitwin::kernels {

struct MulticastCase {
  enum class Kind { planned, library, bound };
  Kind kind = Kind::planned;
  /// Empty for the bound.
  std::string variant;
  Bytes bytes = 0;
  std::optional<plan::MulticastPlan> plan;
};

struct MulticastStudy {
  plan::MulticastGroup group;
  /// The bound is the time of one plain message from the root to this rank.
  int farthest = 0;
  harness::Repetitions repetitions;
  std::vector<Bytes> sizes;
  /// In the order of running.
  std::vector<MulticastCase> cases;
  results::Table plans;
  /// Why something that was asked for is not among the cases.
  std::vector<std::string> omissions;
};

MulticastStudy read_multicast_study(scenario::Keys& keys, const harness::Job& job);

/// Records each algorithm's ratio to the bound, and the winner at each size. `times` is by case.
void record_multicast_findings(const harness::Context& context, const MulticastStudy& study,
                               const std::vector<std::vector<double>>& times);

}  // namespace mpitwin::kernels
