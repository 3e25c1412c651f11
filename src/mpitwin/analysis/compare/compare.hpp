#pragma once

#include <functional>
#include <map>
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
  /// Every series must hold, tails included.
  bool strict = false;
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
  /// On a dense curve, the ratio of this size and its neighbours, on which its verdict rests.
  std::optional<double> pooled_ratio;
  Verdict verdict = Verdict::inconclusive;
  /// It differs in its p90 or p99 alone, which only a strict comparison asks.
  bool tail_differs = false;
  bool judged = true;
  /// Not judged, because it times the CPUs that emulated hosts share.
  bool cpu_bound = false;

  const results::Key& key() const { return measured.key; }
  double error() const { return median_ratio - 1; }
  /// Whether the twin was fitted on this series; absent if the second side is no twin's.
  std::optional<bool> fitted() const;
};

/// A ratio or its inverse, whichever is at least 1.
double factor_of(double ratio);

/// A measured series that has no counterpart.
struct Unmatched {
  results::Key key;
  std::string reason;
  /// With a counterpart, it would have been judged.
  bool is_missed = false;
};

/// The judged pairs of some group, added up.
struct Tally {
  int holding = 0;
  int differing = 0;
  int inconclusive = 0;
  /// The median of the errors without their signs, as a fraction, and of the factors.
  double median_error = 0;
  double median_factor = 1;
  /// The pair that is off by the largest factor; null in an empty group.
  const Pair* worst = nullptr;
  int within_ten_percent = 0;
  /// Of those that have a p90.
  int with_p90 = 0;
  int p90_within_ten_percent = 0;

  int count() const { return holding + differing + inconclusive; }
};

/// What keeps a comparison from holding although no series differs.
enum class Doubt { none, partial, cpu_bound, few_compared, few_hold, far_off, not_all_hold };

struct Comparison {
  Verdict verdict = Verdict::inconclusive;
  Doubt doubt = Doubt::none;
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
  /// How many series would have been judged, had they a counterpart.
  int missed() const;
  /// Too noisy to differ, but with a median that is off by about twice the tolerance or more.
  bool is_far_off(const Pair& pair) const;
};

/// `excused` says why `simulated` lacks some series. Throws InputError if no series can be judged.
Comparison compare(const results::Result& measured, const results::Result& simulated,
                   const Options& options = {}, const std::vector<Unmatched>& excused = {});

/// Whether two keys differ in size alone, and so lie on one curve.
bool on_one_curve(const results::Key& a, const results::Key& b);

/// Finds the counterpart of a measured series in another result, which must outlive this.
class Counterparts {
 public:
  Counterparts(const results::Result& measured, const results::Result& other);

  /// The series with the same key. Failing that, where levels do not tell series apart on either
  /// side, the one that differs in level alone; an unknown level prefers off_node. Else null.
  const results::Series* of(const results::Key& measured) const;

 private:
  using ByLevel = std::map<results::Key, std::map<std::string, const results::Series*>>;
  static ByLevel by_level(const results::Result& result);

  ByLevel measured_;
  ByLevel other_;
};

}  // namespace mpitwin::compare
