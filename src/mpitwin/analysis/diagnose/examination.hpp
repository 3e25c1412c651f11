#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/analysis/diagnose/slowness/slowness.hpp"

namespace mpitwin::diagnose {

/// All that follows from a survey as it stands. The diagnosis reports it, and the kernel decides by
/// it what to measure next.
class Examination {
 public:
  Examination(const Survey& survey, const std::optional<Fabric>& declared, const Options& options);
  Examination(const Examination&) = delete;
  Examination& operator=(const Examination&) = delete;

  /// As the hosts are really cabled, with the ratings that its links are held to.
  const Fabric& fabric() const { return fabric_; }
  const std::vector<Finding>& findings() const { return findings_; }
  const Expectation& expectation() const { return *expectation_; }
  const Slowness& slowness() const { return slowness_; }
  /// What kept it from seeing more, for the user.
  const std::vector<std::string>& doubts() const { return doubts_; }

 private:
  void add(const std::vector<Finding>& found);

  Fabric fabric_;
  std::vector<Finding> findings_;
  std::optional<Expectation> expectation_;
  Slowness slowness_;
  std::vector<std::string> doubts_;
};

}  // namespace mpitwin::diagnose
