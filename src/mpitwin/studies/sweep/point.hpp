#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/backends/launch/launch.hpp"
#include "mpitwin/studies/exec/exec.hpp"
#include "mpitwin/studies/sweep/grid.hpp"

namespace mpitwin::sweep {

struct Request {
  std::string scenario;
  /// As `key=value`; they apply to every point, and may edit the platform too.
  std::vector<std::string> overrides;
  std::vector<Axis> axes;
  launch::Options launch;
  std::string directory;
  /// From `conditions_of`.
  std::string conditions;
  /// A program or trace, in place of the scenario.
  std::optional<exec::Program> program;
};

/// What became of a point.
struct Outcome {
  /// Set if it ran to its end.
  std::optional<results::Result> result;
  std::string failure;
  bool refused = false;
};

/// One combination of values. Its files are named after all that decides its result, so a sweep
/// that is resumed or extended finds what it has done, and never takes a stale result for it.
class Point {
 public:
  /// What the points of a sweep read once and share.
  class Inputs;
  Point(Inputs& inputs, std::vector<std::string> values);

  const std::vector<std::string>& values() const { return values_; }
  /// "ranks=8 placement=block"
  const std::string& label() const { return label_; }
  /// The platform before any edit; empty if there is none.
  const std::string& platform() const { return scenario_.platform; }

  bool is_done() const;
  /// Stores the result or the cause of failure; only an interrupt leaves neither.
  void run() const;
  /// Removes a stored result that does not open whole, so that the point runs again.
  void forget_if_damaged() const;
  void forget_failure() const;
  Outcome outcome() const;

 private:
  results::Result measure() const;

  std::vector<std::string> values_;
  std::string label_;
  launch::Options launch_;
  scenario::Scenario scenario_;
  std::optional<exec::Program> program_;
  /// Why the scenario cannot take these values.
  std::string refusal_;
  std::string stem_;
};

/// Every point, or `only` the one at that position. Throws InputError if the scenario is at fault
/// whatever the values.
std::vector<Point> plan_points(const Request& request, std::optional<int> only = {});

/// Sixteen hexadecimal digits that stand for `text`.
std::string digest_of(std::string_view text);

/// A digest of all that decides a result beside its scenario and platform: the options, the
/// programs or trace and, unless it is simulated, the machines and the MPI library's settings. For
/// a job array, `sbatch_arguments` stand for the machines. Throws InputError if a program is
/// missing.
std::string conditions_of(const Request& request,
                          const std::optional<std::vector<std::string>>& sbatch_arguments);

}  // namespace mpitwin::sweep
