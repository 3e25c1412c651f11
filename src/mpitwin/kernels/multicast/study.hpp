#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/kernels/kernel.hpp"
#include "mpitwin/plan/multicast/plan.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::kernels::multicast {

struct Case {
  enum class Kind { planned, library, bound };
  Kind kind = Kind::planned;
  /// Empty for the bound.
  std::string variant;
  Bytes bytes = 0;
  std::optional<plan::MulticastPlan> plan;
  Repetitions repetitions;

  /// For the progress line.
  std::string name() const {
    return (kind == Kind::bound ? "link bound" : variant) + ", " + format_bytes(bytes);
  }
};

struct Study {
  plan::MulticastGroup group;
  /// The bound is the time of one plain message from the root to this rank.
  int farthest = 0;
  std::vector<Bytes> sizes;
  /// In the order of running.
  std::vector<Case> cases;
  std::vector<results::PlanRow> plans;
  /// Why something that was asked for is not among the cases.
  std::vector<std::string> omissions;
};

Playbill playbill_of(const std::any& prepared, const Job& job, const topology::Topology& platform);

}  // namespace mpitwin::kernels::multicast
