#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/results/result.hpp"

/// Measured against simulated, or one real run against another; docs/validation.md has the rules.
namespace mpitwin::compare {

enum class Verdict { holds, differs, inconclusive };

std::string name_of(Verdict verdict);

using KeyTest = std::function<bool(const results::Key&)>;

struct Options {
  /// By how much a median may be off, as a fraction of the measured one.
  double tolerance = 0.10;
  /// Series that fail this are shown, but have no say in the verdict.
  KeyTest is_judged = [](const results::Key&) { return true; };
  /// Whether the twin was fitted on a measured series; empty if that is not known.
  KeyTest was_fitted;
};

/// One series on both sides. Ratios are simulated over measured.
struct Pair {
  results::Series measured;
  results::Series simulated;
  double median_ratio = 1;
  /// Absent where either side has only averages, or too few samples for that quantile.
  std::optional<double> p90_ratio;
  std::optional<double> p99_ratio;
  /// `stats::log_distance`; absent for averages.
  std::optional<double> distance;
  /// How uncertain the ratio of medians is, as a fraction: the larger of the launch-to-launch and
  /// the sampling spread, of both sides together.
  double spread = 0;
  Verdict verdict = Verdict::inconclusive;
  bool judged = true;
  std::optional<bool> fitted;

  const results::Key& key() const { return measured.key; }
  double error() const { return median_ratio - 1; }
};

/// A measured series that has no counterpart.
struct Unmatched {
  results::Key key;
  std::string reason;
};

/// The judged pairs of some group, added up. Errors are absolute fractions.
struct Tally {
  int holding = 0;
  int differing = 0;
  int inconclusive = 0;
  double median_error = 0;
  double worst_error = 0;
  results::Key worst;
  int within_ten_percent = 0;
  /// Of those that have a p90.
  int with_p90 = 0;
  int p90_within_ten_percent = 0;

  int count() const { return holding + differing + inconclusive; }
};

struct Comparison {
  /// Differs if any judged series does; holds if none does and at least half hold.
  Verdict verdict = Verdict::inconclusive;
  double tolerance = 0;
  /// By kernel, metric, variant, level, ranks and size.
  std::vector<Pair> pairs;
  std::vector<Unmatched> unmatched;
  results::Provenance measured;
  results::Provenance simulated;
  /// What the reader of the verdict should know.
  std::vector<std::string> cautions;

  /// Of the judged pairs that `include` accepts.
  Tally tally(const std::function<bool(const Pair&)>& include = nullptr) const;
};

/// `excused` says why `simulated` lacks some series. Throws InputError if no series can be judged.
Comparison compare(const results::Result& measured, const results::Result& simulated,
                   const Options& options = {}, const std::vector<Unmatched>& excused = {});

/// Whether two keys differ in size alone, and so lie on one curve.
bool on_one_curve(const results::Key& a, const results::Key& b);

}  // namespace mpitwin::compare
